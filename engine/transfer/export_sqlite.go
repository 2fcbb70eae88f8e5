package transfer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/lex"
	"github.com/doltswarm/doltswarm/engine/transfer/source"
)

type sqliteWriter struct {
	*exporter
	db     *sql.DB
	tx     *sql.Tx
	table  *table
	insert *sql.Stmt
	// indexes are made last, which is quicker.
	indexes []string
}

func newSQLiteWriter(ctx context.Context, e *exporter, path string) (*sqliteWriter, error) {
	// The file is a scratch one until it has been synced and renamed, so it needs no journal.
	address, err := source.SQLiteAddress(path, "_journal_mode=OFF")
	if err != nil {
		return nil, err
	}
	w := &sqliteWriter{exporter: e}
	if w.db, err = sql.Open("sqlite3", address); err != nil {
		return nil, err
	}
	if w.tx, err = w.db.BeginTx(ctx, nil); err != nil {
		return nil, errors.Join(err, w.db.Close())
	}
	return w, nil
}

func (w *sqliteWriter) begin(ctx context.Context, t *table) (err error) {
	name := source.SQLiteName
	var parts []string
	for _, c := range t.columns {
		declared, err := w.declare(ctx, t, c)
		if err != nil {
			return err
		}
		if c.required {
			declared += " NOT NULL"
		}
		parts = append(parts, name(c.name)+" "+declared+w.defaultClause(t, c))
	}
	for _, i := range t.indexes {
		columns, create := " ("+join(i.columns, name)+")", "CREATE INDEX "
		if i.name == primary {
			parts = append(parts, "PRIMARY KEY"+columns)
			continue
		} else if i.unique {
			create = "CREATE UNIQUE INDEX "
		}
		// Index names belong to the whole file in SQLite.
		w.indexes = append(w.indexes, create+name(fmt.Sprint(i.name, "_", len(w.indexes)+1))+" ON "+name(t.name)+columns)
	}
	for _, r := range t.references {
		if w.tables.find(r.parent) == nil {
			w.note("The foreign key from %s to %s is left out, since %[2]s is not exported.", t.name, r.parent)
		} else {
			parts = append(parts, r.clause(name))
		}
	}
	if _, err := w.tx.ExecContext(ctx, "CREATE TABLE "+name(t.name)+" (\n  "+strings.Join(append(parts, w.checks(t)...), ",\n  ")+"\n)"); err != nil {
		return err
	}
	w.table = t
	w.insert, err = w.tx.PrepareContext(ctx, "INSERT INTO "+name(t.name)+" VALUES ("+join(t.columns, func(column) string { return "?" })+")")
	return err
}

// declare picks a type under which SQLite keeps the column's values as they are, and which an import reads back.
func (w *sqliteWriter) declare(ctx context.Context, t *table, c column) (string, error) {
	switch kind := c.kind; {
	case kind.Family == cell.Binary:
		return "BLOB", nil
	case kind.Family == cell.Boolean:
		return "BOOLEAN", nil
	case kind.Family == cell.Integer && kind.Unsigned && kind.Size == 64:
		if fits, err := w.below(ctx, t, c, 18); !fits {
			return "BIGNUM" + source.ExactSuffix, err
		}
		return "BIGINT UNSIGNED", nil
	case kind.Family == cell.Integer:
		return "INTEGER", nil
	case kind.Family == cell.Decimal:
		name, err := "DECIMAL", error(nil)
		if fits := kind.Size <= 15; !fits {
			if fits, err = w.below(ctx, t, c, 15-kind.Scale); !fits {
				name += source.ExactSuffix
			}
		}
		return fmt.Sprintf("%s(%d,%d)", name, kind.Size, kind.Scale), err
	case kind.Family == cell.JSON:
		return "JSON" + source.ExactSuffix, nil
	case kind.Family == cell.Choice || kind.Long():
		return "TEXT", nil
	}
	return strings.TrimSuffix(c.kind.SQL, " UNSIGNED"), nil
}

// below reports whether a column's values are known to have at most so many digits before the point.
func (w *sqliteWriter) below(ctx context.Context, t *table, c column, digits int) (fits bool, err error) {
	if t.view || digits < 0 {
		return false, nil
	}
	query := fmt.Sprintf("SELECT COUNT(*) = 0 FROM %s WHERE ABS(%s) >= 1%s", quoteName(t.name), c.selected(), strings.Repeat("0", digits))
	err = w.conn.QueryRowContext(ctx, query).Scan(&fits)
	return fits, err
}

func (w *sqliteWriter) defaultClause(t *table, c column) string {
	switch text := c.fallback.String; {
	case c.computed:
		w.note("Column %s of %s keeps its values, but not the formula that made them.", c.name, t.name)
	case !c.fallback.Valid:
	case c.kind.Family == cell.DateTime && strings.HasPrefix(strings.ToUpper(text), "CURRENT_TIMESTAMP"):
		return " DEFAULT CURRENT_TIMESTAMP"
	case c.formula || c.kind.Family == cell.Binary || strings.HasPrefix(c.kind.SQL, "BIT"):
		w.note("The default of column %s of %s is left out: %s.", c.name, t.name, text)
	case c.kind.Family == cell.Choice:
		return " DEFAULT '" + text + "'" // it comes escaped
	case c.kind.Family == cell.Date:
		return " DEFAULT '" + strings.TrimSuffix(text, " 00:00:00") + "'"
	default:
		return " DEFAULT '" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return ""
}

// checks returns the table's checks that mean the same in SQLite.
func (w *sqliteWriter) checks(t *table) (kept []string) {
	for _, check := range lex.Checks(t.definition, lex.MySQL) {
		portable := true
		for _, token := range check {
			portable = portable && (token.Kind == lex.Name || token.Portable() || token.Kind == lex.String && !strings.Contains(token.Text, `\`))
		}
		if portable {
			kept = append(kept, "CHECK "+lex.Join(check))
		} else {
			w.note("A check of %s is left out, since it may mean something else in SQLite: %s.", t.name, lex.Join(check))
		}
	}
	return kept
}

func (w *sqliteWriter) write(cells []cell.Cell) (err error) {
	values := make([]any, len(cells))
	for i, c := range cells {
		switch kind := w.table.columns[i].kind; {
		case c.Kind == cell.Null:
		case c.Kind == cell.Bytes:
			values[i] = []byte(c.Text)
		case kind.Family == cell.Float:
			if values[i], err = strconv.ParseFloat(c.Text, 64); err != nil {
				return err
			}
		default:
			values[i] = c.Text // the column's type makes it a number
		}
	}
	_, err = w.insert.Exec(values...)
	return err
}

func (w *sqliteWriter) finish(ctx context.Context) error {
	for _, statement := range w.indexes {
		if _, err := w.tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	if w.whole {
		objects, err := storedObjects(ctx, w.conn)
		if err != nil {
			return err
		}
		for _, o := range objects {
			if o.kind != "view" {
				w.note("The %s %s is left out. Export to .sql to keep it.", o.kind, o.name)
			}
		}
	}
	return w.tx.Commit()
}

func (w *sqliteWriter) close() error {
	_ = w.tx.Rollback() // fails only if it has ended
	return w.db.Close()
}
