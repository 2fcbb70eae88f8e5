package replay

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// A hint lists whole columns, or single cells where a column was changed in different ways in different rows.

// maxClaimedEdits bounds the row edits of one table that are told apart cell by cell.
const maxClaimedEdits = 1024

func hintFor(hints []protocol.Hint, table string) protocol.Hint {
	for _, hint := range hints {
		if strings.EqualFold(hint.Table, table) {
			return hint
		}
	}
	return protocol.Hint{}
}

func (t *table) cellClaim(r *row, c *column) string {
	key := sha256.Sum256(t.keyOf(r))
	return fmt.Sprintf("%s\x00%x", c.lower, key[:12])
}

// claimed reports whether a list from the pair's hint covers a cell of the author's.
func (p *pair) claimed(list []string, r *row, c *column) bool {
	return len(list) > 0 && (slices.Contains(list, c.lower) || slices.Contains(list, p.latest().cellClaim(r, c)))
}

// movesAmounts reports whether any cell was moved by a constant.
func (p *pair) movesAmounts() bool {
	if len(p.hint.Additive) == 0 || p.after == nil {
		return false
	}
	for before, after := range p.rows() {
		if before != nil && after != nil && slices.ContainsFunc(p.after.edited(before, after), func(position int) bool {
			return p.claimed(p.hint.Additive, after, p.after.columns[position])
		}) {
			return true
		}
	}
	return false
}

// writes reports whether the pair does anything but delete rows.
func (p *pair) writes() bool {
	if p.redesigned() {
		return true
	}
	for before, after := range p.rows() {
		if after.copies() >= before.copies() {
			return true
		}
	}
	return false
}

// Step is one part of a larger change, such as a statement of a transaction.
type Step struct {
	Base, Root doltdb.RootValue
	Hints      []protocol.Hint
}

// CellHint lists the cells of a table that every step that changed them set to
// a constant, or moved by one. It reports false if they are too many or the design changed.
func CellHint(ctx context.Context, roots Roots, name string, steps []Step) (protocol.Hint, bool, error) {
	hint := protocol.Hint{Table: name}
	known, err := judge(ctx, roots, false, func(j *job) bool {
		tableIn := func(root doltdb.RootValue) *table {
			db := &database{job: j, tables: map[string]*table{}}
			db.setRoot(root)
			return db.find(name)
		}
		type claims struct{ literal, additive bool }
		cells, edits := map[string]claims{}, 0
		for _, step := range steps {
			p := &pair{before: tableIn(step.Base), after: tableIn(step.Root), hint: hintFor(step.Hints, name)}
			if p.redesigned() || p.after.keyless() {
				return false
			}
			for before, after := range p.rows() {
				if edits++; edits > maxClaimedEdits {
					return false
				}
				r, updated := either(after, before), before != nil && after != nil
				for _, position := range p.after.edited(before, after) {
					c := p.after.columns[position]
					cell := p.after.cellClaim(r, c)
					earlier, seen := cells[cell]
					cells[cell] = claims{
						literal:  updated && (!seen || earlier.literal) && p.claimed(p.hint.Literal, r, c),
						additive: updated && (!seen || earlier.additive) && p.claimed(p.hint.Additive, r, c),
					}
				}
			}
		}
		for _, cell := range slices.Sorted(maps.Keys(cells)) {
			if cells[cell].literal {
				hint.Literal = append(hint.Literal, cell)
			} else if cells[cell].additive {
				hint.Additive = append(hint.Additive, cell)
			}
		}
		return len(hint.Literal)+len(hint.Additive) <= maxClaimedEdits
	})
	if !known {
		hint = protocol.Hint{Table: name}
	}
	return hint, known, err
}
