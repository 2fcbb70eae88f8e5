package replay

import (
	"context"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Replay applies a change to state and returns the new root. If the change
// clashes, it returns state and says why.
func Replay(ctx context.Context, roots Roots, state protocol.Hash, c *protocol.Change) (protocol.Hash, *protocol.Clash, error) {
	if state == c.Base {
		return c.Root, nil, nil
	}
	if c.Base == c.Root {
		return state, nil, nil
	}
	j := newJob(ctx, roots)
	result := state
	clash, err := j.do(func() {
		m := newMerger(j.open(state))
		m.apply(j.openChange(c))
		m.verify()
		result = m.state.save()
	})
	return result, clash, err
}

// merger applies changes to one database.
type merger struct {
	*job
	state *database
	// force lets a change overrule what it clashes with, as far as choices allow.
	force   bool
	choices map[cellName]CellChoice

	change     *change
	references []*reference
	duties     duties
}

func newMerger(state *database) *merger { return &merger{job: state.job, state: state} }

// target is the table of the state that takes one pair's edits.
type target struct {
	*pair
	into *table
	// adopted is set when the state had left the table alone, and so took the author's whole.
	adopted bool
	// migration is set when the state's rows were moved to a new design.
	migration *columnMap
}

// apply merges designs first, so that rows are written under the final design and keys.
func (m *merger) apply(c *change) {
	m.change = c
	var original *database
	if c.base.keysAddress != c.root.keysAddress || slices.ContainsFunc(c.pairs, func(p *pair) bool {
		return p.redesigned() || holdsDefinitions(p.name())
	}) {
		m.undoLog.giveUp()
		original = m.open(m.state.save())
	}
	m.mergeCollation()
	targets := m.mergeTables()
	if original != nil {
		m.mergeReferences(original)
	}
	m.references = m.state.references()
	for _, t := range targets {
		m.mergeRows(t)
	}
	for _, t := range targets {
		if t.migration != nil {
			m.requireMigrated(t.into, t.migration)
		}
	}
	if original != nil {
		m.checkDefinitions(original)
	}
}

// agree is called where the state already has what the change asks for.
func (m *merger) agree(table string) {
	if !m.force && m.change.additive() {
		parkDesign(table, "", "the same change to %s was made twice, along with amounts that would then count twice", table)
	}
}

func (m *merger) mergeCollation() {
	before, after := must(m.change.base.root.GetCollation(m.ctx)), must(m.change.root.root.GetCollation(m.ctx))
	if before == after {
		return
	}
	m.undoLog.giveUp()
	merged, ok := threeWay(must(m.state.root.GetCollation(m.ctx)), before, after)
	if !ok && !m.force {
		parkDesign("", "", "the database's sort order was changed in two different ways")
	}
	m.state.setRoot(must(m.state.root.SetCollation(m.ctx, merged)))
}

// threeWay returns after if the change set it, and reports false if the state set something else.
func threeWay[T comparable](current, before, after T) (T, bool) {
	if before == after {
		return current, true
	}
	return after, current == before || current == after
}

// mergeTables creates, drops, renames and alters the state's tables.
func (m *merger) mergeTables() []*target {
	pairs := m.change.pairs
	currents := mapSlice(pairs, m.currentTable)
	// Names are freed before any is taken, since tables may swap them.
	for i, p := range pairs {
		if current := currents[i]; current != nil && p.before != nil && (p.after == nil || p.after.name != p.before.name) {
			m.state.put(current.name, nil)
		}
	}
	var targets []*target
	for i, p := range pairs {
		switch current := currents[i]; {
		case p.before == nil:
			targets = append(targets, m.createTable(p))
		case p.after == nil:
			m.dropTable(p, current)
		case current == nil:
			parkDesign(p.before.name, "", "table %s was removed", p.before.name)
		default:
			targets = append(targets, m.alterTable(p, current))
		}
	}
	return targets
}

// currentTable finds the state's version of the table that a pair started from.
func (m *merger) currentTable(p *pair) *table {
	if p.before == nil {
		return nil
	}
	if holdsDefinitions(p.name()) && m.state.table(p.name()) == nil {
		m.undoLog.giveUp()
		return m.state.put(p.name(), m.state.emptied(p.after))
	}
	current := m.state.counterpart(p.before)
	if current != nil && current.name != p.before.name && (p.after == nil || current.name != p.after.name) {
		if namesake := m.state.find(p.before.name); namesake != nil && namesake != current {
			parkDesign(p.before.name, "", "table %s was renamed to %s, and another table took its name", p.before.name, current.name)
		}
	}
	return current
}

func (m *merger) createTable(p *pair) *target {
	current := m.state.find(p.after.name)
	if current == nil {
		return m.adopt(p, nil, p.after.name)
	}
	if !covers(current.design, p.after.design) {
		parkDesign(current.name, "", "a different table named %s was created", current.name)
	}
	m.agree(current.name)
	return &target{pair: p, into: current}
}

func (m *merger) dropTable(p *pair, current *table) {
	name := p.before.name
	if current == nil {
		m.agree(name)
		return
	}
	if !m.force {
		if current.name != name || current.id != p.before.id {
			parkDesign(current.name, "", "table %s cannot be removed, because its name or design was changed", name)
		}
		for before, after := range current.changesFrom(p.before) {
			if after != nil && after.count >= before.copies() {
				park(current.clash(protocol.ClashSchema, after, nil, "table %s cannot be removed, because %s was written to it", name, current.phrase(after)))
			}
		}
	}
	m.swapWordTables(name, current, nil, false)
}

func (m *merger) alterTable(p *pair, current *table) *target {
	name, ok := threeWay(current.name, p.before.name, p.after.name)
	if !ok && !m.force {
		parkDesign(current.name, "", "table %s was renamed to both %s and %s", p.before.name, current.name, p.after.name)
	}
	if p.before.name != p.after.name {
		if current.name == name {
			m.agree(name)
		}
		if m.state.find(name) != nil {
			parkDesign(name, "", "table %s cannot be renamed, because another table is now named %s", p.before.name, name)
		}
		current.flush()
		current = m.state.put(name, current)
	}
	if current.address == p.before.address && len(m.choices) == 0 {
		return m.adopt(p, current, name)
	}
	merged := m.mergeDesign(p, current)
	if merged == nil {
		return &target{pair: p, into: current}
	}
	into := m.state.put(name, merged)
	m.swapWordTables(name, current, p.after, true)
	l := mapColumns(current.design, into.design)
	if l.sameLayout() && len(into.wordTables()) == 0 {
		into.inherit(current, l)
	} else {
		m.migrate(p, current, into, l)
	}
	into.raiseCounter(current)
	return &target{pair: p, into: into, migration: l}
}

func (m *merger) adopt(p *pair, current *table, name string) *target {
	m.swapWordTables(name, current, p.after, false)
	return &target{pair: p, into: m.state.put(name, p.after), adopted: true}
}

// swapWordTables gives the table named owner the full-text indexes of next in place of those of old. Either may be nil.
func (m *merger) swapWordTables(owner string, old, next *table, empty bool) {
	if old != nil {
		for _, name := range old.wordTables() {
			m.state.put(name, nil)
		}
	}
	if next == nil {
		return
	}
	for _, name := range next.wordTables() {
		words := next.db.table(name)
		// Dolt leaves the hidden tables of a dropped table behind, so a name may be taken and yet free.
		if m.state.table(name) != nil && slices.ContainsFunc(m.state.names(), func(other string) bool {
			return other != owner && slices.Contains(m.state.table(other).wordTables(), name)
		}) {
			parkDesign(next.name, "", "the full-text index of %s has the same name as another table's", next.name)
		}
		if empty {
			words = m.state.emptied(words)
		}
		m.state.put(name, words)
	}
}
