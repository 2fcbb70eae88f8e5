package replay

import (
	"bytes"
	"slices"
	"time"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/store/val"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// rowMerge holds the rules for one table's rows.
type rowMerge struct {
	*merger
	*pair
	into *table
	// mapping leads from the author's design to the state's.
	mapping *columnMap
}

func (m *merger) rulesFor(p *pair, into *table) *rowMerge {
	return &rowMerge{merger: m, pair: p, into: into, mapping: mapColumns(p.latest().design, into.design)}
}

func (m *merger) mergeRows(t *target) {
	if t.adopted {
		m.requireAdopted(t)
		return
	}
	r := m.rulesFor(t.pair, t.into)
	if t.before == nil || must(t.before.stored.GetAutoIncrementValue(m.ctx)) != must(t.after.stored.GetAutoIncrementValue(m.ctx)) {
		t.into.raiseCounter(t.after)
	}
	if t.into.keyless() {
		r.mergeCounts()
		return
	}
	for before, after := range t.rows() {
		if r.kept(either(after, before)) {
			continue
		}
		v := r.versions(before, after)
		merged, clashes := r.mergeRow(v)
		if len(clashes) > 0 {
			park(clashes[0])
		}
		m.write(t.into, v.current, merged)
	}
}

// versions is one row before and after the change as its author had it, the
// same two in the state's design, and the state's own row.
type versions struct {
	before, after *row
	old, next     carried
	current       *row
}

func (r *rowMerge) versions(before, after *row) versions {
	v := versions{before: before, after: after, old: r.carry(r.mapping, before), next: r.carry(r.mapping, after)}
	like := v.next
	if after == nil {
		like = v.old
	}
	// In a keyless table, the NULL that stands for a missing value would find some other row.
	if !r.into.keyless() || len(like.unfit)+len(like.unknown) == 0 {
		v.current = r.into.get(like.row)
	}
	return v
}

// mergeRow returns what the row should become, or every reason why it cannot.
func (r *rowMerge) mergeRow(v versions) (*row, []*protocol.Clash) {
	switch {
	case v.after == nil:
		return nil, r.checkDelete(v)
	case v.before == nil && v.current != nil && !r.force:
		return r.insertAgain(v)
	case v.before != nil && len(r.changedColumns(v)) == 0:
		return v.current, nil
	case v.current == nil && v.before != nil && !r.force:
		return nil, []*protocol.Clash{r.deleted(v.after)}
	case v.current == nil:
		return v.next.row, r.checkWhole(v)
	case v.before == nil:
		return r.overwrite(v), r.checkCarried(v, nil)
	}
	return r.update(v)
}

// repeats reports whether an act that the state has seen already may pass for that one.
func (r *rowMerge) repeats(spelledOut bool) bool {
	return r.force || (spelledOut && !r.change.additive())
}

// deletesRepeat reports whether a row that is gone already may count as deleted by this change too.
// After a read, as when a job is claimed, that holds only if nothing else would then be done twice.
func (r *rowMerge) deletesRepeat() bool { return r.repeats(r.hint.PlainDeletes || !r.change.writes()) }

func (r *rowMerge) deleted(authors *row) *protocol.Clash {
	return r.clash(protocol.ClashRowDeleted, authors, nil, "%s was deleted", r.phrase(authors))
}

func (r *rowMerge) checkDelete(v versions) []*protocol.Clash {
	if v.current == nil {
		// A key that the new type has rounded may still be there under another value.
		if r.force || (r.deletesRepeat() && !hasNull(v.old.pick(r.into.key))) {
			return nil
		}
		return []*protocol.Clash{r.clash(protocol.ClashCell, v.before, nil, "%s was deleted, or given a new key, in two places", r.phrase(v.before))}
	}
	var clashes []*protocol.Clash
	for position, c := range r.into.columns {
		edited := !r.equal(c, v.old.cells[position], v.current.cells[position])
		if edited && r.mapping.backward[position] < 0 {
			edited = !r.drawn(r.into.design, c) && !r.unset(r.into.design, c, v.current)
		}
		if edited && !r.force && c.Generated == "" && !r.into.bookkeeping(c) {
			clashes = append(clashes, r.clash(protocol.ClashRowEdited, v.before, c, "%s cannot be deleted, because its %s was changed", r.phrase(v.before), c.Name))
		}
	}
	return clashes
}

// insertAgain handles an insert under a key that the state has too.
func (r *rowMerge) insertAgain(v versions) (*row, []*protocol.Clash) {
	exists := func(c *column) *protocol.Clash {
		return r.clash(protocol.ClashRowExists, v.after, c, "%s was added twice", r.phrase(v.after))
	}
	merged := v.current.clone()
	var clashes []*protocol.Clash
	for position, c := range r.into.columns {
		switch {
		case r.mapping.backward[position] < 0 || c.Generated != "" || r.into.bookkeeping(c):
		case c.OnUpdate != "":
			merged.cells[position] = r.later(c, v.current.cells[position], v.next.cells[position])
		case !r.equal(c, v.current.cells[position], v.next.cells[position]):
			clashes = append(clashes, exists(c))
		}
	}
	if len(clashes) == 0 && !r.repeats(r.hint.LiteralInserts) {
		clashes = append(clashes, exists(nil))
	}
	return merged, append(clashes, r.checkCarried(v, nil)...)
}

// overwrite puts the author's row over the state's, but for the columns that the author did not have.
func (r *rowMerge) overwrite(v versions) *row {
	merged := v.current.clone()
	for position, source := range r.mapping.backward {
		if source >= 0 {
			merged.cells[position] = v.next.cells[position]
		}
	}
	return merged
}

// checkWhole checks that the author's row can go into the state's design as a new row.
func (r *rowMerge) checkWhole(v versions) []*protocol.Clash {
	clashes := r.checkCarried(v, nil)
	for _, position := range v.next.unknown {
		if c := r.into.columns[position]; !r.chosen(v.after, c.Name) {
			clashes = append(clashes, r.latest().unknownValue(v.after, c))
		}
	}
	return clashes
}

// checkCarried finds values that the state's design has no room for, among the
// given columns of the author's, or among all that hold a value if none are given.
func (r *rowMerge) checkCarried(v versions, positions []int) []*protocol.Clash {
	if r.mapping.same() {
		return nil
	}
	author := r.latest()
	var clashes []*protocol.Clash
	for position, c := range author.columns {
		if c.automatic() || (positions != nil && !slices.Contains(positions, position)) || r.chosen(v.after, c.Name) {
			continue
		}
		switch target := r.mapping.forward[position]; {
		case target < 0 || r.into.columns[target].Generated != "":
			if positions != nil || !r.unset(author.design, c, v.after) {
				clashes = append(clashes, r.clash(protocol.ClashSchema, v.after, c, "column %s was removed from %s", c.Name, r.into.name))
			}
		case slices.Contains(v.next.unfit, target):
			clashes = append(clashes, r.clash(protocol.ClashRange, v.after, c, "the %s of %s does not fit its new type, %s", c.Name, r.phrase(v.after), r.into.columns[target].kind))
		}
	}
	return clashes
}

// changedColumns lists the author's columns that an update changed, generated ones aside.
func (r *rowMerge) changedColumns(v versions) []int {
	var positions []int
	for position, c := range r.latest().columns {
		if c.Generated == "" && !r.equal(c, v.before.cells[position], v.after.cells[position]) {
			positions = append(positions, position)
		}
	}
	return positions
}

func (r *rowMerge) update(v versions) (*row, []*protocol.Clash) {
	changed := r.changedColumns(v)
	clashes := r.checkCarried(v, changed)
	merged := v.current.clone()
	for _, source := range changed {
		position := r.mapping.forward[source]
		if position < 0 || slices.Contains(v.next.unfit, position) || r.into.columns[position].Generated != "" {
			continue
		}
		cell, clash := r.mergeCell(v, r.latest().columns[source], r.into.columns[position])
		if clash != nil && !r.chosen(v.after, clash.Column) {
			clashes = append(clashes, clash)
		}
		merged.cells[position] = cell
	}
	return merged, clashes
}

// mergeCell decides one cell that the change edited.
func (r *rowMerge) mergeCell(v versions, authors, c *column) ([]byte, *protocol.Clash) {
	current, before, after := v.current.cells[c.position], v.old.cells[c.position], v.next.cells[c.position]
	fitted := !slices.Contains(v.old.unfit, c.position)
	present := current != nil && before != nil && after != nil
	literal := func() bool { return r.claimed(r.hint.Literal, v.after, authors) }
	switch {
	case fitted && r.equal(c, current, before):
		return after, nil
	case r.into.bookkeeping(c):
		return current, nil
	case c.OnUpdate != "" || authors.OnUpdate != "":
		return r.later(c, current, after), nil
	case present && isNumber(c) && r.claimed(r.hint.Additive, v.after, authors):
		sum, fits := r.add(c, current, before, after)
		if !fits {
			clash := r.latest().outOfRange(v.after, authors)
			clash.Table = r.into.name
			return current, clash
		}
		return sum, nil
	case r.equal(c, current, after) && r.repeats(literal() || (after == nil && r.emptiedByDelete(c))):
		return current, nil
	case present && c.encoding == val.JSONAddrEnc:
		if merged, ok := r.mergeDocuments(c, current, before, after, func(equal bool) bool { return r.force || (equal && r.repeats(literal())) }); ok {
			return merged, nil
		}
	case r.force:
		return after, nil
	}
	return current, r.clash(protocol.ClashCell, v.after, authors, "the %s of %s was changed in two places", c.Name, r.phrase(v.after))
}

func (t *table) outOfRange(r *row, c *column) *protocol.Clash {
	return t.clash(protocol.ClashRange, r, c, "with both changes counted, the %s of %s is out of range", c.Name, t.phrase(r))
}

// emptiedByDelete reports whether a plain delete in the change sets this column to NULL through a foreign key.
func (r *rowMerge) emptiedByDelete(c *column) bool {
	return slices.ContainsFunc(r.references, func(key *reference) bool {
		return key.OnDelete == doltdb.ForeignKeyReferentialAction_SetNull && key.isChild(r.into) && slices.Contains(key.bind().child.positions, c.position) &&
			slices.ContainsFunc(r.change.pairs, func(p *pair) bool { return p.hint.PlainDeletes && key.isParent(p.latest()) })
	})
}

func (r *rowMerge) later(c *column, a, b []byte) []byte {
	first, _ := r.decode(c.codec, a).(time.Time)
	second, _ := r.decode(c.codec, b).(time.Time)
	if a == nil || second.After(first) {
		return b
	}
	return a
}

// clash describes a fault in one of the author's rows.
func (r *rowMerge) clash(kind protocol.ClashKind, authors *row, c *column, format string, args ...any) *protocol.Clash {
	clash := r.latest().clash(kind, authors, c, format, args...)
	clash.Table = r.into.name
	return clash
}

func (r *rowMerge) phrase(authors *row) string { return r.latest().phrase(authors) }

// write stores a merged row and notes the constraints that it must meet.
func (m *merger) write(t *table, current, merged *row) {
	if current == merged {
		return
	}
	merged, _ = m.generate(t.design, merged, true)
	if current != nil && merged != nil && current.count == merged.count &&
		slices.EqualFunc(current.pick(t.key), merged.pick(t.key), bytes.Equal) &&
		slices.EqualFunc(current.pick(t.valued), merged.pick(t.valued), bytes.Equal) {
		return
	}
	if merged != nil && hasNull(merged.pick(t.key)) {
		park(t.clash(protocol.ClashNotNull, merged, nil, "a row of %s has no key", t.name))
	}
	t.replace(current, merged)
	current, _ = m.generate(t.design, current, false)
	m.requireRow(t, t.indexes, current, merged)
	m.requireReferences(t, current, merged)
}
