package transfer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/transfer/source"
)

// Inspect reads a whole file and shows what importing it would create.
func Inspect(ctx context.Context, path string, opts Options) (preview *Preview, err error) {
	format, err := source.FormatOf(path)
	if err != nil {
		return nil, err
	}
	defer nameFile(&err, path)
	if format == source.Script {
		return inspectScript(ctx, path)
	}
	file, err := source.Open(ctx, path, opts, meter(opts.Progress).within(0, 1))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return file.Preview(ctx)
}

// Import puts a file's tables into the database in one transaction: on an
// error, nothing has changed. The connection must be a draft's, with no
// transaction open. A value with two meanings gives a *Question as the error.
func Import(ctx context.Context, conn *sql.Conn, path string, opts Options) (report *Report, err error) {
	format, err := source.FormatOf(path)
	if err != nil {
		return nil, err
	}
	defer nameFile(&err, path)
	report = &Report{Tables: []TableReport{}, Notes: []string{}}
	err = inTransaction(ctx, conn, func() error {
		if format == source.Script {
			return importScript(ctx, conn, path, opts, report)
		}
		return importTables(ctx, conn, path, opts, report)
	})
	if err != nil {
		return nil, err
	}
	meter(opts.Progress).within(0, 1)(1)
	return report, nil
}

func nameFile(err *error, path string) {
	if *err != nil {
		*err = fmt.Errorf("%s: %w", filepath.Base(path), *err)
	}
}

func (r *Report) add(table TableReport) {
	r.Tables, r.Rows = append(r.Tables, table), r.Rows+table.Rows
}

// meter reports progress in thousandths.
type meter func(done, total int64)

// within returns the meter of a step that makes up one stretch of the whole.
func (m meter) within(from, to float64) func(share float64) {
	last := int64(-1)
	return func(share float64) {
		if done := int64(1000 * (from + min(share, 1)*(to-from))); m != nil && done > last {
			last = done
			m(done, 1000)
		}
	}
}

// sessionSettings are those that an import or a dump changes.
var sessionSettings = []string{"foreign_key_checks", "unique_checks", "sql_mode", "time_zone", "autocommit"}

func inTransaction(ctx context.Context, conn *sql.Conn, work func() error) (err error) {
	// A rollback is not enough, since a script can commit, through a procedure for one.
	undo, err := sqlserver.Checkpoint(conn)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			undo()
		}
	}()
	saved := join(sessionSettings, func(name string) string { return "@import_" + name + " = @@" + name })
	if _, err := conn.ExecContext(ctx, "SET "+saved); err != nil {
		return err
	}
	defer func() {
		restored := join(sessionSettings, func(name string) string { return name + " = @import_" + name })
		_, restoreErr := conn.ExecContext(context.WithoutCancel(ctx), "SET "+restored)
		err = errors.Join(err, restoreErr)
	}()
	// Cancelling must not roll back behind work's back, or its next statement would commit by itself.
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	if err = work(); err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func importTables(ctx context.Context, conn *sql.Conn, path string, opts Options, report *Report) error {
	const reading, loading = 0.2, 0.97 // where these steps end
	file, err := source.Open(ctx, path, opts, meter(opts.Progress).within(0, reading))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	existing, err := readCatalog(ctx, conn)
	if err != nil {
		return err
	}
	jobs, total, err := plan(file, existing, opts)
	if err != nil {
		return err
	}
	if _, err := conn.ExecContext(ctx, "SET foreign_key_checks = 0, sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO')"); err != nil {
		return err
	}
	reached := func(rows int64) float64 { return reading + (loading-reading)*float64(rows)/float64(total+1) }
	for _, j := range jobs {
		if err := j.run(ctx, conn, meter(opts.Progress).within(reached(report.Rows), reached(report.Rows+j.Rows))); err != nil {
			return err
		}
		report.add(TableReport{Name: j.Name, Rows: j.Rows, Created: j.into == nil})
	}
	report.Notes = file.Remarks()
	return link(ctx, conn, jobs, existing)
}

// plan settles where each table goes, and raises any question before a row is written.
func plan(file *source.File, existing catalog, opts Options) (jobs []*job, rows int64, err error) {
	for _, t := range file.Chosen() {
		if slices.ContainsFunc(jobs, func(other *job) bool { return strings.EqualFold(other.Name, t.Name) }) {
			return nil, 0, fmt.Errorf("two tables would be named %s: rename one", t.Name)
		}
		j := &job{Table: t, into: existing.find(t.Name)}
		if j.into != nil {
			if err := j.fit(opts); err != nil {
				return nil, 0, err
			}
		} else {
			for _, c := range t.Key {
				c.Required = true
			}
		}
		if questions := t.Questions(); len(questions) > 0 {
			return nil, 0, &questions[0]
		}
		jobs, rows = append(jobs, j), rows+t.Rows
	}
	if len(jobs) == 0 {
		return nil, 0, errors.New("every table is skipped: choose at least one")
	}
	return jobs, rows, nil
}
