package replay

import (
	"fmt"
	"slices"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb/durable"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// align rewrites the rows from before the change as its ALTER TABLE left them,
// so that a diff with the rows after it shows only edits.
func (p *pair) align() *table {
	before, after := p.before, p.after
	l := mapColumns(before.design, after.design)
	aligned := after.db.emptied(after)
	// Nothing reads this table's indexes.
	aligned.design = &design{
		id: after.id, columns: after.columns, key: after.key, valued: after.valued,
		keyDesc: after.keyDesc, valueDesc: after.valueDesc,
	}
	for r := range before.rows() {
		moved := before.carry(l, r)
		p.fillAsAuthor(l, moved)
		if !slices.ContainsFunc(after.key, func(position int) bool { return moved.cells[position] == nil }) {
			aligned.accumulate(moved.row)
		}
	}
	return aligned
}

// fillAsAuthor completes a carried row that the author had, with the values that
// the author's ALTER TABLE gave it where those cannot be worked out again.
func (p *pair) fillAsAuthor(l *columnMap, moved carried) {
	t := p.after
	var authors *row
	toAuthor := mapColumns(l.to, t.design)
	if !t.keyless() {
		authors = t.locate(toAuthor, moved.row)
	}
	for _, c := range l.to.columns {
		position, isNew := c.position, l.backward[c.position] < 0
		switch {
		case slices.Contains(moved.unfit, position),
			isNew && t.drawn(l.to, c) && !slices.Contains(p.hint.Literal, c.lower):
			if source := toAuthor.forward[position]; authors != nil && source >= 0 && !toAuthor.retyped[source] {
				moved.cells[position] = authors.cells[source]
			}
		case isNew && c.required && c.Default == "" && c.Generated == "":
			moved.cells[position], _ = t.store(c, c.kind.Zero())
		}
	}
}

// accumulate adds a row, and reports false if a table with a key already has it.
func (t *table) accumulate(r *row) bool {
	existing := t.get(r)
	if existing != nil && !t.keyless() {
		return false
	}
	t.replace(existing, &row{r.cells, r.count + existing.copies()})
	return true
}

// migrate copies the current rows into target, an empty table of the merged design.
// Constraints are checked later, since the change's own edits may be what satisfies them.
func (m *merger) migrate(p *pair, current, target *table, l *columnMap) {
	toBase := mapColumns(current.design, p.before.design)
	dropped := slices.Contains(l.forward, -1) || len(target.generated) > 0
	filled := slices.Contains(l.backward, -1)
	for r := range current.rows() {
		moved := m.carry(l, r)
		var based *row
		if dropped || filled || len(moved.unfit) > 0 {
			based = p.before.locate(toBase, r)
		}
		untouched := func(position int) bool {
			return based != nil && toBase.forward[position] >= 0 && m.sameCell(toBase, position, r, based)
		}
		for position, to := range l.forward {
			c := current.columns[position]
			if (to < 0 || target.columns[to].Generated != "") && !m.force && !c.automatic() && !untouched(position) && (based != nil || !m.unset(current.design, c, r)) {
				park(current.clash(protocol.ClashSchema, r, c, "column %s cannot be removed, because a value was written to it in %s", c.Name, current.phrase(r)))
			}
		}
		for _, position := range moved.unfit {
			if c := target.columns[position]; !untouched(l.backward[position]) || current.keyless() {
				park(current.clash(protocol.ClashRange, r, c, "the %s of %s does not fit its new type, %s", c.Name, current.phrase(r), c.kind))
			}
		}
		for _, position := range moved.unknown {
			if c := target.columns[position]; based == nil || (current.keyless() && m.drawn(target.design, c)) {
				park(current.unknownValue(r, c))
			}
		}
		if based != nil {
			p.fillAsAuthor(l, moved)
		}
		complete, _ := m.generate(target.design, moved.row, true)
		if !target.accumulate(complete) {
			park(target.clash(protocol.ClashRowExists, complete, nil, "two rows would both be %s", target.phrase(complete)))
		}
	}
}

// inherit gives an empty table the rows of one whose rows are laid out the same way, and builds only the indexes that are new.
func (t *table) inherit(current *table, l *columnMap) {
	current.flush()
	stored := must(t.stored.UpdateRows(t.ctx, durable.IndexFromProllyMap(current.saved)))
	var fresh []*index
	for _, x := range t.indexes {
		if old := l.keptIndex(x); old != nil {
			stored = must(stored.SetIndexRows(t.ctx, x.Name(), must(current.stored.GetIndexRowData(t.ctx, old.Name()))))
		} else {
			fresh = append(fresh, x)
		}
	}
	if t.load(stored, must(stored.HashOf())); len(fresh) == 0 {
		return
	}
	for r := range t.rows() {
		t.beginEdits()
		t.reindex(fresh, t.keyOf(r), nil, r)
	}
}

func (t *table) unknownValue(r *row, c *column) *protocol.Clash {
	kind, why := protocol.ClashSchema, "whose default is made up afresh for each row"
	if c.Default == "" && !c.AutoIncrement {
		kind, why = protocol.ClashNotNull, "which must be filled in"
	}
	return t.clash(kind, r, c, "%s has no value for the new column %s, %s", t.phrase(r), c.Name, why)
}

// clash describes a fault in one of the table's rows, and in one column if c is not nil.
func (t *table) clash(kind protocol.ClashKind, r *row, c *column, format string, args ...any) *protocol.Clash {
	clash := &protocol.Clash{Kind: kind, Table: t.name, Key: t.spellKey(t.design, r), Detail: fmt.Sprintf(format, args...)}
	if c != nil {
		clash.Column = c.Name
	}
	return clash
}
