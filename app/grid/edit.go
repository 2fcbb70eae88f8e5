package grid

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

const maxEdits = 200_000

// EditKind says what an Edit does.
type EditKind string

// The kinds of Edit, with the fields that each uses.
const (
	Set    EditKind = "set"    // Key, Column, Value, Expected
	Add    EditKind = "add"    // Key, Column, and the amount as Value
	Insert EditKind = "insert" // Values
	Delete EditKind = "delete" // Key
)

// Edit is one change to a table.
type Edit struct {
	Kind   EditKind   `json:"kind"`
	Key    Key        `json:"key,omitempty"`
	Column string     `json:"column,omitempty"`
	Value  cells.Cell `json:"value,omitempty"`
	// Expected is what the person saw in the cell.
	Expected cells.Cell            `json:"expected,omitempty"`
	Values   map[string]cells.Cell `json:"values,omitempty"`
}

// EditRequest is one transaction.
type EditRequest struct {
	Table string `json:"table"`
	Edits []Edit `json:"edits"`
	// Force saves over values that are not the expected ones.
	Force bool `json:"force,omitempty"`
}

// EditResult tells what came of an EditRequest.
type EditResult struct {
	// Event is left for the caller to set.
	Event protocol.EventCID `json:"event"`
	// Stale lists the cells that have changed. If there are any, the transaction must be rolled back.
	Stale    []StaleCell `json:"stale"`
	Inserted []Key       `json:"inserted"`
}

// StaleCell is a cell that no longer holds what the person saw.
type StaleCell struct {
	Key      Key        `json:"key"`
	Column   string     `json:"column"`
	Expected cells.Cell `json:"expected"`
	Current  cells.Cell `json:"current"`
	Deleted  bool       `json:"deleted"`
}

// Edit makes changes in tx. It reads only from at, which must be no older than
// tx: a read within tx would make the changes park where they could merge.
func (g *Grid) Edit(ctx context.Context, at Snapshot, tx *sql.Tx, request EditRequest) (EditResult, error) {
	if len(request.Edits) > maxEdits {
		return EditResult{}, fmt.Errorf("that is over %d changes at once; import a file instead", maxEdits)
	}
	table, err := g.table(ctx, at, request.Table)
	if err != nil {
		return EditResult{}, err
	}
	if table.View {
		return EditResult{}, fmt.Errorf("%s is a view; edit the tables that it shows", table.Name)
	}
	e := editor{
		selection: selection{at: at, table: table, full: true},
		tx:        tx, force: request.Force,
		result: EditResult{Stale: []StaleCell{}, Inserted: []Key{}},
	}
	for _, group := range groupByRow(request.Edits) {
		switch first := group[0]; first.Kind {
		case Set, Add:
			err = e.update(ctx, group)
		case Insert:
			err = e.insert(ctx, first.Values)
		case Delete:
			_, err = e.onRow(ctx, "DELETE FROM "+quote(table.Name), first.Key)
		default:
			err = errors.New("unknown kind of edit " + string(first.Kind))
		}
		if err != nil {
			return EditResult{}, explain(err)
		}
	}
	return e.result, nil
}

// constraintAdvice is by MySQL's error numbers.
var constraintAdvice = map[int]string{
	1062: "another row already has that value, and each must have its own",
	1451: "other rows link to this one: change or delete those first",
	1452: "the row to link to does not exist: pick another",
}

func explain(err error) error {
	if refusal, ok := errors.AsType[*sqlserver.Error](err); ok && constraintAdvice[int(refusal.Number)] != "" {
		return fmt.Errorf("%s (%w)", constraintAdvice[int(refusal.Number)], err)
	}
	return err
}

// groupByRow makes one UPDATE of a row's changes, since the first may change its key.
// A column that comes again starts a new one: a table without a key can hold equal rows.
func groupByRow(edits []Edit) (groups [][]Edit) {
	open := map[string]int{}
	for _, edit := range edits {
		if edit.Kind == Set || edit.Kind == Add {
			id := KeyID(edit.Key)
			if i, ok := open[id]; ok && !slices.ContainsFunc(groups[i], func(e Edit) bool { return e.Column == edit.Column }) {
				groups[i] = append(groups[i], edit)
				continue
			}
			open[id] = len(groups)
		}
		groups = append(groups, []Edit{edit})
	}
	return groups
}

type editor struct {
	selection
	tx     *sql.Tx
	force  bool
	result EditResult
}

func (e *editor) update(ctx context.Context, edits []Edit) error {
	key := edits[0].Key
	rows, err := e.find(ctx, key)
	if err != nil {
		return err
	}
	var (
		assignments []string
		// respelled is a change of text that the column's collation may take for none.
		respelled *Edit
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
		assignments = append(assignments, quote(column.Name)+" = "+value)
		if column.stored == cells.Text && !strings.HasPrefix(column.SQLType, "set") && !column.stored.Same(stale.Current, edit.Value) {
			respelled = &edit
		}
	}
	update := "UPDATE " + quote(e.table.Name) + " SET " + strings.Join(assignments, ", ")
	changed, err := e.onRow(ctx, update, key)
	if err != nil || changed || respelled == nil || len(e.result.Stale) > 0 {
		return err
	}
	return e.respell(ctx, respelled.Column, update, key)
}

// respell saves a change such as bolt to Bolt, which Dolt skips in a column that ignores case, by way of another value.
func (e *editor) respell(ctx context.Context, name, update string, key Key) error {
	const interim = "\x01"
	column, err := e.table.column(name)
	if err != nil {
		return err
	}
	if _, err := e.onRow(ctx, "UPDATE "+quote(e.table.Name)+" SET "+quote(name)+" = "+quoteText(interim), key); err != nil {
		return err
	}
	if i := slices.Index(e.table.keyColumns(), column); i >= 0 {
		key = slices.Clone(key)
		key[i] = new(interim)
	}
	_, err = e.onRow(ctx, update, key)
	return err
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

func (e *editor) onRow(ctx context.Context, statement string, key Key) (changed bool, err error) {
	condition, err := e.table.match(key)
	if err != nil || len(e.result.Stale) > 0 {
		return false, err
	}
	if len(e.table.Key) == 0 {
		condition += " LIMIT 1"
	}
	result, err := e.tx.ExecContext(ctx, statement+" WHERE "+condition)
	if err != nil {
		return false, err
	}
	affected, err := result.RowsAffected()
	return affected > 0, err
}

func (e *editor) insert(ctx context.Context, values map[string]cells.Cell) error {
	var names, literals []string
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
		names, literals = append(names, quote(column.Name)), append(literals, literal)
	}
	for _, column := range e.table.Columns {
		if given[column] == nil && !column.Nullable && !column.HasDefault && !column.AutoIncrement && !column.Generated {
			return fmt.Errorf("%s needs a value", column.Name)
		}
	}
	if len(e.result.Stale) > 0 {
		return nil
	}
	result, err := e.tx.ExecContext(ctx, fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)",
		quote(e.table.Name), strings.Join(names, ", "), strings.Join(literals, ", ")))
	if err != nil {
		return err
	}
	var key Key
	for _, column := range e.table.keyColumns() {
		if column.AutoIncrement && given[column] == nil {
			id, err := result.LastInsertId()
			if err != nil {
				return err
			}
			given[column] = new(strconv.FormatUint(uint64(id), 10))
		}
		key = append(key, given[column])
	}
	e.result.Inserted = append(e.result.Inserted, key)
	return nil
}
