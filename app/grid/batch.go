package grid

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
)

// A statement costs far more than a row, so neighbours that change alike share one, up to these sizes.
const (
	batchRows  = 50
	batchBytes = 1 << 20
)

// batch is the rows of a statement that has not been run yet.
type batch struct {
	kind    EditKind
	columns []*Column
	// ids and values hold literals, by row. An insert has no ids, and a delete no values.
	ids    []string
	values [][]string
	bytes  int
}

// exactID matches the numbers that compare exactly even as floats, which Dolt makes of mixed integer types.
var exactID = regexp.MustCompile(`^(0|-?[1-9]\d{0,14})$`)

// id gives a key as one number, if it is that.
func (t *Table) id(key Key) (string, bool) {
	if len(t.Key) != 1 || len(key) != 1 || !t.keyColumns()[0].isPlainInteger() {
		return "", false
	}
	return cells.Value(key[0]), exactID.MatchString(cells.Value(key[0]))
}

func (c *Column) isPlainInteger() bool {
	return c.stored == cells.Integer && strings.Contains(c.SQLType, "int")
}

// setsInBatch reports whether a value may be given as text, with no regard to the order of rows.
func (t *Table) setsInBatch(c *Column) bool {
	if c.Design.Unique || slices.Contains(t.Key, c.Name) {
		return false
	}
	switch c.stored {
	case cells.Decimal, cells.Boolean, cells.Date, cells.DateTime:
		return true
	case cells.Text:
		return !strings.HasPrefix(c.SQLType, "set")
	default:
		return c.isPlainInteger()
	}
}

// queue adds a row to the batch, running the batch first if the row does not fit it.
func (e *editor) queue(ctx context.Context, kind EditKind, id string, columns []*Column, values []string) error {
	b := &e.batch
	if b.kind != kind || !slices.Equal(b.columns, columns) || b.bytes > batchBytes || (kind != Insert && slices.Contains(b.ids, id)) {
		if err := e.flush(ctx); err != nil {
			return err
		}
	}
	b.kind, b.columns, b.ids, b.values = kind, columns, append(b.ids, id), append(b.values, values)
	for _, value := range values {
		b.bytes += len(value)
	}
	return nil
}

func (e *editor) flush(ctx context.Context) error {
	b := e.batch
	if e.batch = (batch{}); len(b.ids) == 0 || len(e.result.Stale) > 0 {
		return nil
	}
	_, err := e.tx.ExecContext(ctx, b.statement(e.table))
	return err
}

func (b batch) statement(table *Table) string {
	if b.kind == Insert {
		rows := make([]string, len(b.values))
		for i, values := range b.values {
			rows[i] = "(" + strings.Join(values, ", ") + ")"
		}
		return fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", quote(table.Name), columnList(b.columns), strings.Join(rows, ", "))
	}
	key := quote(table.Key[0])
	where := " WHERE " + key + " = " + b.ids[0]
	if len(b.ids) > 1 {
		where = " WHERE " + key + " IN (" + strings.Join(b.ids, ", ") + ")"
	}
	if b.kind == Delete {
		return "DELETE FROM " + quote(table.Name) + where
	}
	assignments := make([]string, len(b.columns))
	for i, column := range b.columns {
		assignments[i] = quote(column.Name) + " = " + b.valueByKey(key, i)
	}
	return "UPDATE " + quote(table.Name) + " SET " + strings.Join(assignments, ", ") + where
}

// valueByKey spells numbers as text, since CASE would round them to a common type.
func (b batch) valueByKey(key string, column int) string {
	first := b.values[0][column]
	if !slices.ContainsFunc(b.values, func(row []string) bool { return row[column] != first }) {
		return first
	}
	var cases strings.Builder
	for i, row := range b.values {
		value := row[column]
		if kind := b.columns[column].stored; value != "NULL" && (kind.IsNumber() || kind == cells.Boolean) {
			value = quoteText(value)
		}
		fmt.Fprintf(&cases, " WHEN %s THEN %s", b.ids[i], value)
	}
	return "CASE " + key + cases.String() + " END"
}

// readAhead fetches, in one query, the rows that some updates will check.
func (e *editor) readAhead(ctx context.Context, groups [][]Edit) error {
	var ids []string
	for _, group := range groups {
		if id, ok := e.table.id(group[0].Key); ok && group[0].Kind != Delete {
			ids = append(ids, id)
		}
	}
	e.known = map[string][]Row{}
	if len(ids) == 0 {
		return nil
	}
	rows, err := e.read(ctx, " WHERE "+quote(e.table.Key[0])+" IN ("+strings.Join(ids, ", ")+")")
	for _, row := range rows {
		e.known[KeyID(row.Key)] = []Row{row}
	}
	return err
}
