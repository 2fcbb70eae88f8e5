package transfer

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/dump"
	"github.com/doltswarm/doltswarm/engine/transfer/sheet"
	"github.com/doltswarm/doltswarm/engine/transfer/source"
)

// eachStatement visits the statements of a script that have a part in an import.
func eachStatement(ctx context.Context, path string, progress func(float64), visit func(*dump.Script, dump.Statement) error) error {
	file, err := source.OpenFile(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	text := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	start, _ := text.Peek(64) // Split meets the same error, if it is one
	if err := sheet.CheckText(start); err != nil {
		return err
	}
	var script dump.Script
	empty := true
	for raw, err := range sqlserver.Split(text) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		statement, err := script.Read(raw.Text)
		if err == nil && statement.Action != dump.Skip {
			empty, err = false, visit(&script, statement)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", raw.Line, err)
		}
		offset, _ := file.Seek(0, io.SeekCurrent)
		progress(float64(offset) / float64(info.Size()))
	}
	if empty {
		return errors.New("the script has no statement to run")
	}
	return nil
}

func inspectScript(ctx context.Context, path string) (*Preview, error) {
	preview := &Preview{Format: source.Script, Tables: []TablePreview{}, Questions: []Question{}, Notes: []string{}}
	var dropped []string
	seen := map[string]bool{}
	err := eachStatement(ctx, path, func(float64) {}, func(_ *dump.Script, statement dump.Statement) error {
		for _, name := range statement.Deletes {
			if !slices.Contains(dropped, name) {
				dropped = append(dropped, name)
			}
		}
		if name := statement.Table; name != "" && !seen[strings.ToLower(name)] {
			seen[strings.ToLower(name)] = true
			preview.Tables = append(preview.Tables, TablePreview{Source: name, Name: name, Columns: []ColumnPreview{}, Sample: [][]*string{}})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(dropped) > 0 {
		preview.Notes = append(preview.Notes, "The script deletes these tables, or all their rows, if the database has them: "+strings.Join(dropped, ", ")+".")
	}
	return preview, nil
}

func importScript(ctx context.Context, conn *sql.Conn, path string, opts Options, report *Report) error {
	if opts.Table != "" || opts.Mode == Update {
		return errors.New("a script says itself which tables it changes and how: leave out the table and the mode")
	}
	before, err := readCatalog(ctx, conn)
	if err != nil {
		return err
	}
	inserted, dropped := map[string]int64{}, map[string]bool{}
	var current catalog // nil when a statement may have changed it
	err = eachStatement(ctx, path, meter(opts.Progress).within(0, 0.97), func(script *dump.Script, statement dump.Statement) error {
		text := script.Adapt(statement)
		if statement.Action == dump.Insert && script.Generates(statement.Table) {
			if current == nil {
				if current, err = readCatalog(ctx, conn); err != nil {
					return err
				}
			}
			text = dump.WithoutComputed(text, current.dumpColumns(statement.Table))
		} else {
			current = nil
		}
		result, err := conn.ExecContext(ctx, text)
		if err != nil {
			return shorten(err)
		}
		if statement.Action == dump.Insert {
			rows, _ := result.RowsAffected()
			inserted[strings.ToLower(statement.Table)] += rows
		}
		for _, name := range statement.Deletes {
			dropped[strings.ToLower(name)], inserted[strings.ToLower(name)] = true, 0
		}
		return nil
	})
	if err != nil {
		return err
	}
	after, err := readCatalog(ctx, conn)
	if err != nil {
		return err
	}
	for _, t := range before {
		if !t.view && dropped[strings.ToLower(t.name)] {
			report.Notes = append(report.Notes, "The script deleted all that the database had in "+t.name+". Revert the import to get it back.")
		}
	}
	for _, t := range after {
		name := strings.ToLower(t.name)
		if created := before.find(name) == nil || dropped[name]; !t.view && (created || inserted[name] > 0) {
			report.add(TableReport{Name: t.name, Rows: inserted[name], Created: created})
		}
	}
	// Dumps turn the checks off while they run.
	return checkReferences(ctx, conn, after, func(string) bool { return true })
}

func (c catalog) dumpColumns(table string) (columns []dump.Column) {
	if t := c.find(table); t != nil {
		for _, own := range t.columns {
			columns = append(columns, dump.Column{Name: own.name, Computed: own.computed})
		}
	}
	return columns
}

// shorten cuts an error that quotes a whole statement.
func shorten(err error) error {
	if text := cell.Shorten(err.Error(), 400); text != err.Error() {
		return errors.New(text)
	}
	return err
}
