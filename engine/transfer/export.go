package transfer

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/source"
)

// Export writes tables, or the result of a query, to a file. The file is
// replaced only once the new one is whole. The connection should be a reader's,
// so that every table comes from one snapshot and the query can change nothing.
func Export(ctx context.Context, conn *sql.Conn, path string, opts ExportOptions) (*Report, error) {
	return (&exporter{conn: conn, opts: opts}).run(ctx, path)
}

// ExportResult is Export for a query's result that has been read already. Values are spelled as by sqlserver.Text.
func ExportResult(ctx context.Context, path string, columns []*sql.ColumnType, rows [][]*string, progress func(done, total int64)) (*Report, error) {
	return (&exporter{opts: ExportOptions{Progress: progress}, total: int64(len(rows)), heldColumns: columns, heldRows: rows}).run(ctx, path)
}

func (e *exporter) run(ctx context.Context, path string) (report *Report, err error) {
	if e.format, err = source.FormatOf(path); err != nil {
		return nil, err
	}
	defer nameFile(&err, path)
	e.report = &Report{Tables: []TableReport{}, Notes: []string{}}
	if err := e.choose(ctx, source.NameOf(path)); err != nil {
		return nil, err
	}
	if err := replaceFile(path, func(file *os.File) error { return e.write(ctx, file) }); err != nil {
		return nil, err
	}
	return e.report, nil
}

// replaceFile does the work of renameio, which has no Windows version.
func replaceFile(path string, write func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".export-*")
	if err != nil {
		return fmt.Errorf("cannot write in the folder %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

type exporter struct {
	conn   *sql.Conn
	format Format
	opts   ExportOptions
	report *Report
	tables catalog
	total  int64
	// whole is set when every table is exported.
	whole bool
	// A result that is held stands in for conn, which is then nil.
	heldColumns []*sql.ColumnType
	heldRows    [][]*string
}

// writer writes one format.
type writer interface {
	begin(ctx context.Context, t *table) error
	// write takes a cell for each of the table's columns.
	write(cells []cell.Cell) error
	finish(ctx context.Context) error
	close() error
}

func (e *exporter) note(format string, args ...any) {
	e.report.Notes = append(e.report.Notes, fmt.Sprintf(format, args...))
}

func (e *exporter) choose(ctx context.Context, queryName string) error {
	if e.opts.Query != "" || e.conn == nil {
		if e.tables = (catalog{{name: queryName, view: true}}); len(e.opts.Tables) > 0 {
			return errors.New("give tables or a query, not both")
		}
		return nil
	}
	all, err := readCatalog(ctx, e.conn)
	if err != nil {
		return err
	}
	if e.whole = len(e.opts.Tables) == 0; e.whole {
		for _, t := range all {
			if !t.view {
				e.tables = append(e.tables, t)
			} else if e.format != source.Script {
				e.note("The view %s is left out. Name it to export its rows.", t.name)
			}
		}
	}
	for _, name := range e.opts.Tables {
		if t := all.find(name); t == nil {
			return fmt.Errorf("there is no table named %s", name)
		} else if !slices.Contains(e.tables, t) {
			e.tables = append(e.tables, t)
		}
	}
	switch {
	case len(e.tables) == 0:
		return errors.New("the database has no table to export")
	case len(e.tables) > 1 && (e.format == source.CSV || e.format == source.TSV):
		return fmt.Errorf("this kind of file holds one table, not %d: name the table, or export to .xlsx, .sqlite or .sql", len(e.tables))
	}
	for _, t := range e.tables {
		var rows int64
		if err := e.conn.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+quoteName(t.name)).Scan(&rows); err != nil {
			return err
		}
		e.total += rows
	}
	return nil
}

func (e *exporter) write(ctx context.Context, file *os.File) (err error) {
	var w writer
	switch e.format {
	case source.SQLite:
		if w, err = newSQLiteWriter(ctx, e, file.Name()); err != nil {
			return err
		}
	case source.Script:
		w = newScriptWriter(e, file)
	default:
		w = newSheetWriter(e, file)
	}
	defer func() { err = errors.Join(err, w.close()) }()
	for _, t := range e.tables {
		if err := e.writeTable(ctx, w, t); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	return w.finish(ctx)
}

func (e *exporter) writeTable(ctx context.Context, w writer, t *table) error {
	if e.conn == nil {
		return e.writeRows(ctx, w, t, e.heldColumns, slices.Values(e.heldRows))
	}
	query := e.opts.Query
	if t.view && query == "" {
		query = "SELECT * FROM " + quoteName(t.name)
	} else if !t.view {
		if e.format == source.Script {
			t.columns = slices.DeleteFunc(t.columns, func(c column) bool { return c.computed })
		}
		query = "SELECT " + join(t.columns, column.selected) + " FROM " + quoteName(t.name)
		// Writers may ask about a table, which cannot be done while its rows are being read.
		if err := w.begin(ctx, t); err != nil {
			return err
		}
	}
	rows, err := e.conn.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	values, targets, texts := make([]any, len(types)), make([]any, len(types)), make([]*string, len(types))
	for i := range values {
		targets[i] = &values[i]
	}
	var scanErr error
	err = e.writeRows(ctx, w, t, types, func(yield func([]*string) bool) {
		for rows.Next() {
			if scanErr = rows.Scan(targets...); scanErr != nil {
				return
			}
			for i, value := range values {
				texts[i] = sqlserver.Text(value, types[i])
			}
			if !yield(texts) {
				return
			}
		}
	})
	return cmp.Or(err, scanErr, rows.Err())
}

func (e *exporter) writeRows(ctx context.Context, w writer, t *table, types []*sql.ColumnType, rows iter.Seq[[]*string]) error {
	if t.view {
		if t.columns = resultColumns(types); len(types) == 0 {
			return errors.New("the query returns no columns")
		}
		if err := w.begin(ctx, t); err != nil {
			return err
		}
	}
	var count int64
	cells := make([]cell.Cell, len(types))
	for row := range rows {
		for i, text := range row {
			cells[i] = toCell(text, t.columns[i].kind)
		}
		if err := w.write(cells); err != nil {
			return err
		}
		if count++; count%4096 == 1 {
			if e.progress(e.report.Rows + count); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	e.report.add(TableReport{Name: t.name, Rows: count})
	e.progress(e.report.Rows)
	return nil
}

func (e *exporter) progress(done int64) {
	if e.opts.Progress != nil {
		e.opts.Progress(done, e.total)
	}
}
