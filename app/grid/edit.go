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
	// Progress, if set, is told how many rows are done.
	Progress func(done, total int64) `json:"-"`
}

// EditResult tells what came of an EditRequest.
type EditResult struct {
	// Event is left for the caller to set.
	Event protocol.EventCID `json:"event"`
	// Stale lists the cells that have changed. If there are any, the transaction must be rolled back.
	Stale []StaleCell `json:"stale"`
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
		result: EditResult{Stale: []StaleCell{}},
	}
	groups, done := groupByRow(request.Edits), 0
	for some := range slices.Chunk(groups, batchRows) {
		if err := e.apply(ctx, some); err != nil {
			return EditResult{}, explain(err)
		}
		if done += len(some); request.Progress != nil {
			request.Progress(int64(done), int64(len(groups)))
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
	if refusal, ok := errors.AsType[*sqlserver.Error](err); ok && constraintAdvice[refusal.Number] != "" {
		return fmt.Errorf("%s (%w)", constraintAdvice[refusal.Number], err)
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
