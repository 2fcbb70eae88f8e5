package replay

import "slices"

// overruling is a resolution that is taken in place of others that were applied.
type overruling struct {
	// original is the state before any of this.
	original *database
	taken    *change
	replaced []*change
}

// amount returns what an amount becomes when the replaced changes to it are
// undone and the taken one is made, so that what others have added since stays.
// It reports false where the cell is not an amount in all of them.
func (m *merger) amount(o *overruling, p *pair, r *row, c *column) ([]byte, bool) {
	if !isNumber(c) || !p.claimed(p.hint.Additive, r, c) {
		return nil, false
	}
	cellIn := func(db *database) []byte {
		if t := p.in(db); t != nil {
			if l := mapColumns(p.after.design, t.design); l.forward[c.position] >= 0 && !l.retyped[l.forward[c.position]] {
				if found := t.locate(l, r); found != nil {
					return found.cells[l.forward[c.position]]
				}
			}
		}
		return nil
	}
	from, to := cellIn(o.taken.base), cellIn(o.taken.root)
	if cellIn(m.state) == nil || (!m.equal(c, from, to) && !slices.ContainsFunc(o.taken.pairs, func(own *pair) bool {
		return own.after != nil && own.after.id == p.after.id && own.after.name == p.after.name && own.claimed(own.hint.Additive, r, c)
	})) {
		return nil, false
	}
	moves := [][2][]byte{{from, to}}
	for _, undone := range o.replaced {
		moves = slices.Insert(moves, 0, [2][]byte{cellIn(undone.root), cellIn(undone.base)})
	}
	sum := cellIn(o.original)
	for _, move := range moves {
		if sum == nil || move[0] == nil || move[1] == nil {
			return nil, false
		}
		var fits bool
		if sum, fits = m.add(c, sum, move[0], move[1]); !fits {
			park(p.after.outOfRange(r, c))
		}
	}
	return sum, true
}
