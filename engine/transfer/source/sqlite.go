package source

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/sheet"
)

// ExactSuffix after the name of a numeric type makes SQLite keep the digits as text instead of rounding them.
const ExactSuffix = "_TEXT"

// SQLiteName spells a name for use in SQLite.
func SQLiteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// SQLiteAddress returns the driver's address for a file.
func SQLiteAddress(path, options string) (string, error) {
	path, err := filepath.Abs(path)
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	return address.String(), err
}

// sqliteFile reads one snapshot of a database.
type sqliteFile struct {
	*File
	db *sql.DB
	tx *sql.Tx
	// declared holds what each column's definition says.
	declared map[*Column]declaration
}

type declaration struct {
	typeName string
	fallback sql.NullString
}

func (s *sqliteFile) Close() error {
	if s.tx != nil {
		_ = s.tx.Rollback() // nothing was written
	}
	return s.db.Close()
}

func (f *File) readSQLite(ctx context.Context, file *os.File, progress func(float64)) error {
	header := make([]byte, 20)
	if _, err := file.ReadAt(header, 0); err != nil || string(header[:16]) != "SQLite format 3\x00" {
		return errors.New("the file is not a SQLite database, or is encrypted: give it the extension of what it holds")
	}
	options := "mode=ro"
	if _, err := os.Stat(file.Name() + "-wal"); header[18] == 2 && err != nil {
		options += "&immutable=1" // or SQLite would leave a log beside the file
	}
	address, err := SQLiteAddress(file.Name(), options)
	if err != nil {
		return err
	}
	s := &sqliteFile{File: f, declared: map[*Column]declaration{}}
	if s.db, err = sql.Open("sqlite3", address); err != nil {
		return err
	}
	f.closers = append(f.closers, s)
	if s.tx, err = s.db.BeginTx(ctx, nil); err != nil {
		return err
	}
	if err := s.readTables(ctx); err != nil {
		return fmt.Errorf("the SQLite database cannot be read: %w", err)
	}
	for _, t := range f.Tables {
		if err := s.readReferences(ctx, t); err != nil {
			return err
		}
	}
	for i, t := range f.Tables {
		progress(float64(i) / float64(len(f.Tables)))
		if err := s.chooseTypes(ctx, t); err != nil {
			return fmt.Errorf("table %s: %w", t.Source, err)
		}
	}
	s.matchReferences()
	for _, t := range f.Tables {
		s.settleDefaults(t)
	}
	return nil
}

// each runs a query, and calls visit after scanning each row into the targets.
func (s *sqliteFile) each(ctx context.Context, query, argument string, targets []any, visit func() error) error {
	rows, err := s.tx.QueryContext(ctx, query, argument)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			err = visit()
		}
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

func (s *sqliteFile) readTables(ctx context.Context) error {
	const query = `SELECT coalesce(l.type, m.type), m.name, m.sql FROM sqlite_schema m
		LEFT JOIN pragma_table_list l ON l.name = m.name AND m.type = 'table'
		WHERE m.type != 'index' AND m.name NOT LIKE ? ESCAPE '\' ORDER BY m.rowid`
	var kind, name, definition string
	return s.each(ctx, query, `sqlite\_%`, []any{&kind, &name, &definition}, func() error {
		switch kind {
		case "table":
			return s.readTable(ctx, name, definition)
		case "virtual":
			s.note("The virtual table %s is left out.", name)
		case "view", "trigger":
			s.note("The %s %s is left out, since it is written in SQLite's own SQL.", kind, name)
		}
		return nil
	})
}

func (s *sqliteFile) readTable(ctx context.Context, name, definition string) error {
	t := &Table{Source: name, Name: tidyName(name), place: "table " + name + ", ", unit: "row"}
	s.Tables = append(s.Tables, t)
	var column Column
	var declared declaration
	var keyPosition, hidden int
	var sources []string
	positions := map[*Column]int{}
	err := s.each(ctx, `SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?)`, name,
		[]any{&column.Source, &declared.typeName, &column.Required, &declared.fallback, &keyPosition, &hidden}, func() error {
			c := &Column{Source: column.Source, Required: column.Required, index: len(t.Columns)}
			t.Columns, sources, s.declared[c] = append(t.Columns, c), append(sources, c.Source), declared
			if positions[c] = keyPosition; keyPosition > 0 {
				t.Key = append(t.Key, c)
			}
			if hidden != 0 {
				s.note("Column %s of %s keeps its values, but not the formula that made them.", c.Source, name)
			}
			return nil
		})
	if err != nil {
		return err
	}
	if len(t.Columns) > sheet.MaxColumns {
		return fmt.Errorf("table %s is over the limit of %d columns", name, sheet.MaxColumns)
	}
	for i, unique := range UniqueNames(sources) {
		t.Columns[i].Name = unique
	}
	slices.SortFunc(t.Key, func(a, b *Column) int { return positions[a] - positions[b] })
	if len(t.Key) == 1 {
		t.Key[0].Counter = strings.EqualFold(s.declared[t.Key[0]].typeName, "INTEGER")
	}
	t.cells = func(ctx context.Context, progress func(float64)) iter.Seq2[cell.Row, error] {
		return func(yield func(cell.Row, error) bool) {
			if err := s.readRows(ctx, t, progress, yield); err != nil {
				yield(cell.Row{}, err)
			}
		}
	}
	s.readChecks(t, definition)
	return s.readIndexes(ctx, t)
}

func (s *sqliteFile) readIndexes(ctx context.Context, t *Table) error {
	var name, origin string
	var unique, partial bool
	var column sql.NullString
	return s.each(ctx, `SELECT name, "unique", origin, partial FROM pragma_index_list(?) ORDER BY seq DESC`, t.Source, []any{&name, &unique, &origin, &partial}, func() error {
		index := Index{Unique: unique}
		if origin == "c" {
			index.Name = tidyName(name)
		}
		err := s.each(ctx, `SELECT name FROM pragma_index_xinfo(?) WHERE key`, name, []any{&column}, func() error {
			partial = partial || !column.Valid
			index.Columns = append(index.Columns, t.column(column.String))
			return nil
		})
		switch {
		case partial:
			s.note("The index %s of %s is left out, since it has a condition or an expression.", name, t.Source)
		case origin != "pk":
			t.Indexes = append(t.Indexes, index)
		}
		return err
	})
}

func (s *sqliteFile) readReferences(ctx context.Context, t *Table) error {
	var position int
	var parent, from, onUpdate, onDelete string
	var to sql.NullString
	var found []Reference
	err := s.each(ctx, `SELECT seq, "table", "from", "to", on_update, on_delete FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq`, t.Source,
		[]any{&position, &parent, &from, &to, &onUpdate, &onDelete}, func() error {
			if position == 0 {
				found = append(found, Reference{Parent: s.table(parent), OnDelete: s.action(t, onDelete), OnUpdate: s.action(t, onUpdate)})
			}
			r := &found[len(found)-1]
			var target *Column
			if r.Parent != nil && to.Valid {
				target = r.Parent.column(to.String)
			} else if r.Parent != nil && position < len(r.Parent.Key) {
				target = r.Parent.Key[position]
			}
			r.Columns, r.ParentColumns = append(r.Columns, t.column(from)), append(r.ParentColumns, target)
			return nil
		})
	for _, r := range found {
		if slices.Contains(r.ParentColumns, nil) || !r.Parent.identifiedBy(r.ParentColumns) {
			s.note("The foreign key on column %s of %s is left out, since it does not refer to a key in the file.", r.Columns[0].Source, t.Source)
		} else {
			t.References = append(t.References, r)
		}
	}
	return err
}

func (t *Table) identifiedBy(columns []*Column) bool {
	same := func(key []*Column) bool {
		return len(key) == len(columns) && !slices.ContainsFunc(key, func(c *Column) bool { return !slices.Contains(columns, c) })
	}
	return same(t.Key) || slices.ContainsFunc(t.Indexes, func(index Index) bool { return index.Unique && same(index.Columns) })
}

func (s *sqliteFile) action(t *Table, action string) string {
	if action == "SET DEFAULT" {
		s.note("A foreign key of %s refuses changes to its parent, where SQLite would set a default.", t.Source)
		return "NO ACTION"
	}
	return action
}

func (s *sqliteFile) readRows(ctx context.Context, t *Table, progress func(float64), yield func(cell.Row, error) bool) (err error) {
	selected, values, targets := make([]string, len(t.Columns)), make([]any, len(t.Columns)), make([]any, len(t.Columns))
	textKinds := make([]cell.Kind, len(t.Columns))
	for i, c := range t.Columns {
		// The plus hides the declared type, by which the driver would turn what it cannot parse into a zero time.
		selected[i], targets[i], textKinds[i] = "+"+SQLiteName(c.Source), &values[i], s.declared[c].textKind()
	}
	rows, err := s.tx.QueryContext(ctx, "SELECT "+strings.Join(selected, ", ")+" FROM "+SQLiteName(t.Source))
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	row := cell.Row{Cells: make([]cell.Cell, len(values))}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if row.Line++; row.Line%1024 == 0 {
			progress(float64(row.Line) / float64(t.Rows+1))
		}
		for i, value := range values {
			if row.Cells[i] = sqliteCell(value, textKinds[i]); len(row.Cells[i].Text) > sheet.MaxRowBytes {
				return fmt.Errorf("row %d, column %s: the value is over the limit of %d MB", row.Line, t.Columns[i].Source, sheet.MaxRowBytes>>20)
			}
		}
		if !yield(row, nil) {
			return nil
		}
	}
	return rows.Err()
}

func sqliteCell(value any, textKind cell.Kind) cell.Cell {
	switch value := value.(type) {
	case int64:
		return cell.Cell{Text: strconv.FormatInt(value, 10), Kind: cell.Number}
	case float64:
		return cell.Cell{Text: strconv.FormatFloat(value, 'f', -1, 64), Kind: cell.Number}
	case string:
		if strings.TrimSpace(value) == "" {
			textKind = cell.Text
		}
		return cell.Cell{Text: value, Kind: textKind}
	case []byte:
		return cell.Cell{Text: string(value), Kind: cell.Bytes}
	}
	return cell.Cell{}
}
