package replay

import (
	"context"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Agrees reports whether every cell, row and part of a design that scope touched is the same in state and want.
func Agrees(ctx context.Context, roots Roots, state, want protocol.Hash, scope []*protocol.Change) (bool, error) {
	if state == want {
		return true, nil
	}
	return judge(ctx, roots, false, func(j *job) bool {
		a, b := j.open(state), j.open(want)
		return !slices.ContainsFunc(scope, func(source *protocol.Change) bool {
			c := j.openChange(source)
			return !c.designsAgree(a, b) || slices.ContainsFunc(c.pairs, func(p *pair) bool { return !p.rowsAgree(p.in(a), p.in(b)) })
		})
	})
}

// in finds the pair's table in another root, or returns nil.
func (p *pair) in(db *database) *table {
	if holdsDefinitions(p.name()) {
		return db.table(p.name())
	}
	if t := db.counterpart(p.latest()); t != nil || p.before == nil {
		return t
	}
	return db.counterpart(p.before)
}

func (c *change) designsAgree(a, b *database) bool {
	for _, p := range c.pairs {
		if !p.redesigned() {
			continue
		}
		x, y := p.in(a), p.in(b)
		if x == nil || y == nil {
			if x != y {
				return false
			}
			continue
		}
		differing, touched := differingParts(x.design, y.design), p.changedParts()
		whole := p.before == nil || p.after == nil
		if !whole && mapColumns(p.before.design, p.after.design).rearranged() && mapColumns(x.design, y.design).rearranged() {
			return false
		}
		if x.name != y.name || slices.ContainsFunc(differing, func(part string) bool { return whole || slices.Contains(touched, part) }) {
			return false
		}
	}
	return !slices.ContainsFunc(c.changedReferences(), func(r *reference) bool {
		name := strings.ToLower(r.Name)
		return a.referencesByName()[name].spellIn(b) != b.referencesByName()[name].spellIn(b)
	})
}

func (p *pair) rowsAgree(a, b *table) bool {
	if (a == nil && b == nil) || (a != nil && b != nil && a.address == b.address) {
		return true
	}
	author := p.latest()
	if holdsDefinitions(author.name) && (a == nil || b == nil) {
		if a == nil {
			a = b
		}
		b = a.db.emptied(a)
	}
	if a == nil || b == nil {
		return false
	}
	toA, toB, across := mapColumns(author.design, a.design), mapColumns(author.design, b.design), mapColumns(a.design, b.design)
	if p.after == nil || !toA.sameKey() || !toB.sameKey() {
		// A drop touches every row, and after a change of key no row can be singled out.
		return a.saved.HashOf() == b.saved.HashOf()
	}
	for before, after := range p.rows() {
		x, y := a.locate(toA, either(after, before)), b.locate(toB, either(after, before))
		if x.copies() != y.copies() {
			return false
		}
		if x == nil {
			continue
		}
		for _, edited := range author.edited(before, after) {
			position := toA.forward[edited]
			if (position < 0) != (toB.forward[edited] < 0) {
				return false
			}
			if position >= 0 && (across.forward[position] < 0 || !a.sameCell(across, position, x, y)) {
				return false
			}
		}
	}
	return true
}
