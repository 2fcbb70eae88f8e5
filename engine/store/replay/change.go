package replay

import (
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// change is a protocol.Change with its roots opened.
type change struct {
	base, root *database
	pairs      []*pair
	// additive reports whether any cell was moved by a constant. Two such changes are
	// two acts, however alike, so no part of one may pass for the other.
	additive func() bool
	// writes reports whether it does anything but delete rows.
	writes func() bool
}

// pair is one table before and after a change. One of the two may be nil.
type pair struct {
	before, after *table
	hint          protocol.Hint
	aligned       *table
}

func (j *job) openChange(source *protocol.Change) *change {
	j.at = time.UnixMicro(source.At)
	c := &change{base: j.open(source.Base), root: j.open(source.Root)}
	c.additive = sync.OnceValue(func() bool { return slices.ContainsFunc(c.pairs, (*pair).movesAmounts) })
	c.writes = sync.OnceValue(func() bool { return slices.ContainsFunc(c.pairs, (*pair).writes) })
	names := slices.DeleteFunc(changedNames(c.base, c.root), doltdb.IsFullTextTable)
	claimed := map[*table]bool{}
	for _, name := range names {
		if before := c.base.table(name); before != nil {
			after := c.root.counterpart(before)
			if claimed[after] {
				after = nil
			}
			claimed[after] = true
			c.pairs = append(c.pairs, &pair{before: before, after: after})
		}
	}
	for _, name := range names {
		if after := c.root.table(name); after != nil && !claimed[after] {
			c.pairs = append(c.pairs, &pair{after: after})
		}
	}
	for _, p := range c.pairs {
		if holdsDefinitions(p.name()) {
			c.prepareDefinitions(p)
			continue
		}
		p.hint = hintFor(source.Hints, p.name())
	}
	return c
}

// latest is the table after the change, or before it if it was dropped.
func (p *pair) latest() *table {
	if p.after != nil {
		return p.after
	}
	return p.before
}

func (p *pair) name() string { return p.latest().name }

// redesigned reports whether the table was created, altered, renamed or dropped.
func (p *pair) redesigned() bool {
	return p.before == nil || p.after == nil || p.before.name != p.after.name || p.before.id != p.after.id
}

// rows yields the rows that the change edited, both in the design of latest.
// What an ALTER TABLE did to every row is not among the edits.
func (p *pair) rows() iter.Seq2[*row, *row] {
	if p.after == nil {
		return func(yield func(before, after *row) bool) {
			p.before.rows()(func(r *row) bool { return yield(r, nil) })
		}
	}
	if p.aligned == nil && p.before != nil {
		p.aligned = p.before
		if !mapColumns(p.before.design, p.after.design).sameLayout() {
			p.aligned = p.align()
		}
	}
	return p.after.changesFrom(p.aligned)
}

// edited lists the columns in which two versions of a row differ, leaving out those that change by themselves.
func (t *table) edited(before, after *row) []int {
	var positions []int
	for _, c := range t.columns {
		if !c.automatic() && !t.bookkeeping(c) &&
			(before == nil || after == nil || !t.equal(c, before.cells[c.position], after.cells[c.position])) {
			positions = append(positions, c.position)
		}
	}
	return positions
}
