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

	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/lex"
)

// scriptWriter writes a MySQL script. It drops nothing, so running it cannot delete data.
type scriptWriter struct {
	*exporter
	out    *bufio.Writer
	insert string
	// pending is the size so far of the INSERT that is open.
	pending int
}

func newScriptWriter(e *exporter, out io.Writer) *scriptWriter {
	w := &scriptWriter{exporter: e, out: bufio.NewWriter(out)}
	w.print("SET NAMES utf8mb4;\nSET foreign_key_checks = 0;\nSET sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO');\n")
	return w
}

// print leaves errors to Flush, for which a bufio.Writer keeps them.
func (w *scriptWriter) print(text string) { _, _ = w.out.WriteString(text) }

func (w *scriptWriter) endInsert() {
	if w.pending > 0 {
		w.print(";\n")
	}
	w.pending = 0
}

func (w *scriptWriter) begin(_ context.Context, t *table) error {
	w.endInsert()
	create := t.definition
	if t.view {
		create = "CREATE TABLE " + quoteName(t.name) + " (" + join(t.columns, func(c column) string { return quoteName(c.name) + " " + c.kind.SQL }) + ")"
	}
	w.print("\n" + create + ";\n")
	w.insert = "INSERT INTO " + quoteName(t.name) + " (" + join(t.columns, func(c column) string { return quoteName(c.name) }) + ") VALUES\n"
	for _, r := range t.references {
		if w.tables.find(r.parent) == nil {
			w.note("%s refers to %s, which the database that imports this file must already have.", t.name, r.parent)
		}
	}
	return nil
}

func (w *scriptWriter) write(cells []cell.Cell) error {
	const statementBytes = 256 << 10
	lead := ",\n"
	if w.pending == 0 {
		lead = w.insert
	}
	size, err := w.out.WriteString(lead + "(" + join(cells, cellLiteral) + ")")
	if w.pending += size; w.pending > statementBytes {
		w.endInsert()
	}
	return err
}

func cellLiteral(c cell.Cell) string {
	switch c.Kind {
	case cell.Null:
		return "NULL"
	case cell.Number:
		return c.Text
	case cell.Bytes:
		return literal([]byte(c.Text), cell.Type{})
	}
	return sqlserver.QuoteText(c.Text)
}

func (w *scriptWriter) finish(ctx context.Context) error {
	w.endInsert()
	if w.whole {
		objects, err := storedObjects(ctx, w.conn)
		if err != nil {
			return err
		}
		for _, o := range objects {
			w.print(fmt.Sprintf("\nDELIMITER ;;\n%s\n;;\nDELIMITER ;\n", strings.TrimRight(o.definition, "; \r\n")))
		}
	}
	w.print("\nSET foreign_key_checks = 1;\n")
	return w.out.Flush()
}

func (w *scriptWriter) close() error { return nil }

// storedObject is a view, trigger or procedure.
type storedObject struct{ kind, name, definition string }

// storedObjects returns them in an order in which they can be created.
func storedObjects(ctx context.Context, conn *sql.Conn) ([]storedObject, error) {
	var all []storedObject
	var o storedObject
	collect := func(query string) error {
		return eachRow(ctx, conn, query, []any{&o.kind, &o.name, &o.definition}, func() { all = append(all, o) })
	}
	err := errors.Join(
		collect("SELECT 'procedure', name, create_stmt FROM dolt_procedures"),
		collect("SELECT type, name, fragment FROM dolt_schemas ORDER BY type DESC, CAST(extra->>'$.CreatedAt' AS SIGNED)"))
	var ordered []storedObject
	for len(all) > 0 {
		// In a circle of mentions, which are not all real ones, the first goes next.
		next := max(0, slices.IndexFunc(all, func(o storedObject) bool { return !slices.ContainsFunc(all, o.mentions) }))
		ordered, all = append(ordered, all[next]), slices.Delete(all, next, next+1)
	}
	return ordered, err
}

func (o storedObject) mentions(other storedObject) bool {
	return o != other && slices.ContainsFunc(lex.Words(o.definition, lex.MySQL, -1), func(word lex.Token) bool {
		return word.Kind != lex.String && strings.EqualFold(word.Unquoted(), other.name)
	})
}
