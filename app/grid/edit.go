package grid

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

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
