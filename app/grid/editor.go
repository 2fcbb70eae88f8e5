package grid

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
)

// editor turns the edits of one request into statements, and runs them.
type editor struct {
	selection
	tx     *sql.Tx
	force  bool
	result EditResult
	batch  batch
	// known has rows that were read ahead, by KeyID.
	known map[string][]Row
}

func (e *editor) apply(ctx context.Context, groups [][]Edit) error {
	err := e.readAhead(ctx, groups)
	for i := 0; err == nil && i < len(groups); i++ {
		switch first := groups[i][0]; first.Kind {
		case Set, Add:
			err = e.update(ctx, groups[i])
		case Insert:
			err = e.insert(ctx, first.Values)
		case Delete:
			err = e.delete(ctx, first.Key)
		default:
			err = errors.New("unknown kind of edit " + string(first.Kind))
		}
	}
	if err != nil {
		return err
	}
	return e.flush(ctx)
}

func (e *editor) delete(ctx context.Context, key Key) error {
	if id, ok := e.table.id(key); ok {
		return e.queue(ctx, Delete, id, nil, nil)
	}
	return e.onRow(ctx, "DELETE FROM "+quote(e.table.Name), key)
}

func (e *editor) update(ctx context.Context, edits []Edit) (err error) {
	key := edits[0].Key
	rows, known := e.known[KeyID(key)]
	if !known {
		if rows, err = e.find(ctx, key); err != nil {
			return err
		}
	}
	id, batched := e.table.id(key)
	var (
		columns             []*Column
		values, assignments []string
	)
	for _, edit := range edits {
		column, err := e.table.column(edit.Column)
		if err != nil {
			return err
		}
		stale := StaleCell{Key: key, Column: column.Name, Expected: edit.Expected, Deleted: len(rows) == 0}
		if !stale.Deleted {
			stale.Current = rows[0].Cells[column.index]
		}
		moved := edit.Kind == Set && !column.stored.Same(stale.Current, edit.Expected) && !column.stored.Same(stale.Current, edit.Value)
		if stale.Deleted || (moved && !e.force) {
			e.result.Stale = append(e.result.Stale, stale)
		}
		value, err := column.newValue(edit, stale.Current)
		if err != nil {
			return err
		}
		columns, values, assignments = append(columns, column), append(values, value), append(assignments, quote(column.Name)+" = "+value)
		batched = batched && edit.Kind == Set && e.table.setsInBatch(column)
	}
	if batched {
		return e.queue(ctx, Set, id, columns, values)
	}
	return e.onRow(ctx, "UPDATE "+quote(e.table.Name)+" SET "+strings.Join(assignments, ", "), key)
}

func (c *Column) newValue(edit Edit, current cells.Cell) (string, error) {
	value, err := c.entered(edit.Value)
	if err != nil || edit.Kind == Set {
		return value, err
	}
	if !c.Kind.IsNumber() || value == "NULL" {
		return "", fmt.Errorf("%s: only a number can be changed by an amount", c.Name)
	}
	from := quote(c.Name)
	if current == nil {
		// Not a plain assignment, or two devices that each add 5 to an empty cell would agree on 5.
		from = "COALESCE(" + from + ", 0)"
	}
	if amount, negative := strings.CutPrefix(value, "-"); negative {
		return from + " - " + amount, nil
	}
	return from + " + " + value, nil
}

// entered spells what a person typed or pasted, where a blank means NULL unless the column holds text.
func (c *Column) entered(cell cells.Cell) (string, error) {
	if c.Generated {
		return "", fmt.Errorf("%s is worked out from other columns, so it cannot be edited", c.Name)
	}
	isText := c.Kind == cells.Text || slices.Contains(c.Design.Choices, "")
	if !isText && strings.TrimSpace(cells.Value(cell)) == "" {
		cell = nil
	}
	if cell == nil && !c.Nullable && !c.AutoIncrement {
		return "", fmt.Errorf("%s needs a value", c.Name)
	}
	if cell != nil && c.Kind == cells.Choice && !slices.ContainsFunc(c.Design.Choices, func(s string) bool { return strings.EqualFold(s, *cell) }) {
		return "", fmt.Errorf("%s must be one of: %s", c.Name, strings.Join(c.Design.Choices, ", "))
	}
	return c.literal(cell)
}

func (e *editor) onRow(ctx context.Context, statement string, key Key) error {
	condition, err := e.table.match(key)
	if err != nil || len(e.result.Stale) > 0 {
		return err
	}
	if err := e.flush(ctx); err != nil {
		return err
	}
	if len(e.table.Key) == 0 {
		condition += " LIMIT 1"
	}
	_, err = e.tx.ExecContext(ctx, statement+" WHERE "+condition)
	return err
}

func (e *editor) insert(ctx context.Context, values map[string]cells.Cell) error {
	var columns []*Column
	var literals []string
	given := map[*Column]cells.Cell{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		column, err := e.table.column(name)
		if err != nil {
			return err
		}
		literal, err := column.entered(values[name])
		if err != nil {
			return err
		}
		if literal != "NULL" {
			given[column] = values[name]
		}
		columns, literals = append(columns, column), append(literals, literal)
	}
	for _, column := range e.table.Columns {
		if given[column] == nil && !column.Nullable && !column.HasDefault && !column.AutoIncrement && !column.Generated {
			return fmt.Errorf("%s needs a value", column.Name)
		}
	}
	return e.queue(ctx, Insert, "", columns, literals)
}
