package replay

import (
	"context"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Follows reports whether follower builds on leader: it changes a cell that
// leader changed, refers to a row that leader added, or uses a table or column that leader added.
func Follows(ctx context.Context, roots Roots, follower, leader *protocol.Change) (bool, error) {
	if follower.Base == follower.Root || leader.Base == leader.Root {
		return false, nil
	}
	needs, err := footprintOf(ctx, roots, follower)
	if err != nil {
		return false, err
	}
	gives, err := footprintOf(ctx, roots, leader)
	if err != nil || !needs.mayFollow(gives) {
		return false, err
	}
	return judge(ctx, roots, true, func(j *job) bool {
		l, f := j.openChange(leader), j.openChange(follower)
		for _, led := range l.pairs {
			t := led.latest()
			if led.after != nil && !holdsDefinitions(t.name) {
				if t = f.base.counterpart(led.after); t == nil {
					continue
				}
			}
			if slices.ContainsFunc(f.pairs, func(p *pair) bool { return p.buildsOn(led, t) }) || f.refersTo(led, t) {
				return true
			}
		}
		return f.definesOn(l)
	})
}

// buildsOn reports whether p needs what led did to t, which is led's table as p's author had it.
func (p *pair) buildsOn(led *pair, t *table) bool {
	switch {
	case led.after == nil:
		return p.after != nil && strings.EqualFold(p.after.name, led.before.name)
	case p.before == nil || p.before.name != t.name:
		return led.before != nil && p.after != nil && led.before.name != led.after.name && strings.EqualFold(p.after.name, led.before.name)
	case led.before == nil:
		return true
	}
	ledDesign := mapColumns(led.after.design, led.before.design)
	if !ledDesign.sameKey() || p.altersSameParts(led) {
		return true
	}
	author := p.latest()
	toLed := mapColumns(author.design, led.after.design)
	toLedBase := mapColumns(author.design, led.before.design)
	if slices.ContainsFunc(p.newlyUsedColumns(), func(used int) bool {
		return toLed.forward[used] >= 0 && ledDesign.forward[toLed.forward[used]] < 0
	}) {
		return true
	}
	if !toLed.sameKey() {
		return false
	}
	for before, after := range p.rows() {
		r := either(before, after)
		ledAfter, ledBefore := led.after.locate(toLed, r), led.before.locate(toLedBase, r)
		if author.keyless() {
			if after.copies() < before.copies() && ledAfter.copies() > ledBefore.copies() {
				return true
			}
		} else if (ledAfter == nil) != (ledBefore == nil) {
			return true
		}
		for _, edited := range author.edited(before, after) {
			position := toLed.forward[edited]
			switch {
			case position < 0:
			case ledDesign.forward[position] < 0:
				// The leader added this column.
				if after != nil && (!author.unset(author.design, author.columns[edited], after) || (before != nil && !author.keyless())) {
					return true
				}
			case !author.keyless() && ledAfter != nil && !author.sameCell(ledDesign, position, ledAfter, ledBefore):
				return true
			}
		}
	}
	return false
}

// changedParts names the columns, indexes and checks that the pair changed.
func (p *pair) changedParts() []string {
	if p.before == nil || p.after == nil || p.before.id == p.after.id {
		return nil
	}
	return differingParts(p.before.design, p.after.design)
}

// newlyUsedColumns lists the columns in the indexes, checks and formulas that the pair added or changed.
func (p *pair) newlyUsedColumns() []int {
	changed := p.changedParts()
	if len(changed) == 0 {
		return nil
	}
	t := p.after
	var used []int
	for _, x := range t.indexes {
		if slices.Contains(changed, partName("index", x.Name())) {
			used = append(used, x.columns()...)
		}
	}
	for _, rule := range t.checks {
		if slices.Contains(changed, partName("check", rule.Name())) {
			used = append(used, t.expression(t.design, rule.Expression()).reads...)
		}
	}
	for _, c := range t.generated {
		if slices.Contains(changed, partName("column", c.Name)) {
			used = append(used, t.expression(t.design, c.Generated).reads...)
		}
	}
	return used
}

func (p *pair) altersSameParts(led *pair) bool {
	theirs := led.changedParts()
	return len(theirs) > 0 && slices.ContainsFunc(p.changedParts(), func(part string) bool { return slices.Contains(theirs, part) })
}

// refersTo reports whether the change points a foreign key at a row or table that led added.
func (c *change) refersTo(led *pair, t *table) bool {
	if led.after == nil {
		return false
	}
	for _, r := range c.root.references() {
		if !r.isParent(t) || r.bind().parent.table == nil || r.child.table == nil {
			continue
		}
		if led.before == nil && slices.ContainsFunc(c.changedReferences(), func(changed *reference) bool { return changed.Name == r.Name }) {
			return true
		}
		for _, p := range c.pairs {
			if p.after != r.child.table {
				continue
			}
			then, earlier := r.parent.in(led.after.db), end{}
			if led.before != nil {
				earlier = then.in(led.before.db)
			}
			for before, after := range p.rows() {
				if r.child.gained(before, after) && then.holding(r.child, after) != nil && earlier.holding(r.child, after) == nil {
					return true
				}
			}
		}
	}
	return false
}

// definesOn reports whether the change adds a view, trigger or procedure that names a table that leader created.
func (c *change) definesOn(leader *change) bool {
	for _, p := range c.pairs {
		if !holdsDefinitions(p.name()) {
			continue
		}
		for _, after := range p.rows() {
			if after == nil {
				continue
			}
			words := p.after.wordsOf(after)
			if slices.ContainsFunc(leader.pairs, func(led *pair) bool { return led.before == nil && words[strings.ToLower(led.name())] }) {
				return true
			}
		}
	}
	return false
}
