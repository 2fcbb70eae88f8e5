package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
)

// slot is one column through a merge: in the state, and before and after the change. Any may be nil.
type slot struct {
	current, before, after *column
	merged                 schema.Column
	dropped                bool
}

// designMerge merges two sets of changes to one table's design.
type designMerge struct {
	*merger
	table                  string
	current, before, after *design
	slots                  map[*column]*slot
	// changed is set once the result differs from the current design.
	changed bool
}

// mergeDesign returns an empty table of the merged design, or nil if the current design stands.
func (m *merger) mergeDesign(p *pair, current *table) *table {
	if p.before.id == p.after.id && p.after.id == current.id {
		return nil
	}
	if !mapColumns(p.after.design, current.design).sameKey() {
		parkDesign(current.name, "", "the primary key of %s was changed while the table was being edited", current.name)
	}
	switch p.before.id {
	case p.after.id:
		return nil
	case current.id:
		return m.state.emptied(p.after)
	}
	d := &designMerge{merger: m, table: current.name, current: current.design, before: p.before.design, after: p.after.design, slots: map[*column]*slot{}}
	merged := d.merge()
	if !d.changed {
		return nil
	}
	if len(current.wordTables())+len(p.after.wordTables()) > 0 {
		parkDesign(current.name, "", "table %s has a full-text index, and its design was changed in two places", current.name)
	}
	stored := must(doltdb.NewEmptyTable(m.ctx, m.values, m.nodes, merged))
	return m.state.newTable(current.name, stored, must(stored.HashOf()))
}

func (d *designMerge) merge() schema.Schema {
	d.matchColumns()
	order := d.orderColumns()
	names, tags := map[string]bool{}, map[uint64]bool{}
	for _, s := range order {
		if name := strings.ToLower(s.merged.Name); names[name] || tags[s.merged.Tag] {
			parkDesign(d.table, s.merged.Name, "column %s clashes with another column of %s that was added or renamed", s.merged.Name, d.table)
		}
		names[strings.ToLower(s.merged.Name)], tags[s.merged.Tag] = true, true
		d.checkFormulas(s)
	}
	key := mapSlice(d.current.key, func(position int) int { return slices.Index(order, d.slots[d.current.columns[position]]) })
	collation := settle(d, "sort order of "+d.table, d.current.schema.GetCollation(), d.before.schema.GetCollation(), d.after.schema.GetCollation())
	columns := mapSlice(order, func(s *slot) schema.Column { return s.merged })
	if counters := slices.DeleteFunc(slices.Clone(columns), func(c schema.Column) bool { return !c.AutoIncrement }); len(counters) > 1 {
		parkDesign(d.table, "", "table %s would have two columns that number themselves", d.table)
	}
	merged, err := schema.NewSchema(schema.NewColCollection(columns...), key, collation, nil, nil)
	accept(err)
	merged.SetComment(settle(d, "comment on "+d.table, d.current.schema.GetComment(), d.before.schema.GetComment(), d.after.schema.GetComment()))
	d.mergeIndexes(merged)
	d.mergeChecks(merged)
	return merged
}

// settle merges one property of a design.
func settle[T comparable](d *designMerge, what string, current, before, after T) T {
	merged, ok := threeWay(current, before, after)
	if !ok && !d.force {
		parkDesign(d.table, "", "the %s was changed in two different ways", what)
	}
	if before != after && current == after {
		d.agree(d.table)
	}
	d.changed = d.changed || merged != current
	return merged
}

func (d *designMerge) matchColumns() {
	at := func(of *design, position int) *column {
		if position < 0 {
			return nil
		}
		return of.columns[position]
	}
	note := func(s *slot) {
		for _, c := range []*column{s.current, s.before, s.after} {
			if c != nil {
				d.slots[c] = s
			}
		}
		d.mergeColumn(s)
	}
	// The same design object may stand on two sides; its columns then share their slots.
	toCurrent, toAfter := mapColumns(d.before, d.current), mapColumns(d.before, d.after)
	for position, c := range d.before.columns {
		note(&slot{before: c, current: at(d.current, toCurrent.forward[position]), after: at(d.after, toAfter.forward[position])})
	}
	for position, c := range d.after.columns {
		if toAfter.backward[position] < 0 {
			s := &slot{after: c}
			if namesake := d.current.named(c.Name); namesake >= 0 && toCurrent.backward[namesake] < 0 {
				s.current = d.current.columns[namesake]
			}
			note(s)
		}
	}
	for _, c := range d.current.columns {
		if d.slots[c] == nil {
			note(&slot{current: c})
		}
	}
}

func typeName(c *column) string { return fmt.Sprint(c.kind, c.TypeInfo) }

// definition spells all that a column's definition says, apart from its name.
func definition(c *column) string {
	return fmt.Sprintf("%q %t %q %q %t %q %t %q", typeName(c), c.required, c.Default, c.Generated, c.Virtual, c.OnUpdate, c.AutoIncrement, c.Comment)
}

func sameColumn(a, b *column) bool {
	return a.Name == b.Name && sameType(a, b) && definition(a) == definition(b)
}

func (d *designMerge) mergeColumn(s *slot) {
	current, before, after := s.current, s.before, s.after
	switch {
	case before == nil && after == nil:
		s.merged = current.Column
	case before == nil && current == nil:
		s.merged, d.changed = after.Column, true
	case before == nil:
		s.merged = current.Column
		if sameColumn(current, after) {
			d.agree(d.table)
			return
		}
		if !d.force {
			parkDesign(d.table, after.Name, "two different columns named %s were added to %s", after.Name, d.table)
		}
		s.merged, d.changed = after.Column, true
		s.merged.Tag = current.Tag
	case current == nil:
		s.dropped = true
		if after == nil {
			d.agree(d.table)
		} else if !sameColumn(before, after) {
			parkDesign(d.table, before.Name, "column %s was removed from %s", before.Name, d.table)
		}
	case after == nil:
		if !sameColumn(before, current) && !d.force {
			parkDesign(d.table, current.Name, "column %s cannot be removed from %s, because its name or definition was changed", before.Name, d.table)
		}
		s.dropped, d.changed = true, true
	default:
		d.mergeDefinition(s)
	}
}

func (d *designMerge) mergeDefinition(s *slot) {
	// from returns the side whose version of one property stands.
	from := func(what string, property func(*column) any) *column {
		what = fmt.Sprintf("%s of column %s in %s", what, s.before.Name, d.table)
		if settle(d, what, property(s.current), property(s.before), property(s.after)) == property(s.current) {
			return s.current
		}
		return s.after
	}
	s.merged = s.current.Column
	s.merged.Name = from("name", func(c *column) any { return c.Name }).Name
	typed := from("type", func(c *column) any { return typeName(c) })
	s.merged.TypeInfo, s.merged.Kind = typed.TypeInfo, typed.Kind
	s.merged.Constraints = from("need for a value", func(c *column) any { return c.required }).Constraints
	filled := from("default", func(c *column) any { return [...]any{c.Default, c.Generated, c.Virtual, c.OnUpdate, c.AutoIncrement} })
	s.merged.Default, s.merged.Generated, s.merged.Virtual = filled.Default, filled.Generated, filled.Virtual
	s.merged.OnUpdate, s.merged.AutoIncrement = filled.OnUpdate, filled.AutoIncrement
	s.merged.Comment = from("comment", func(c *column) any { return c.Comment }).Comment
	// A default that suited one side's type need not suit the other's.
	if filled.Default != "" && !sameType(typed, filled) && !d.drawn(d.sideOf(filled), filled) {
		blank := &row{cells: make([][]byte, len(d.sideOf(filled).columns))}
		if _, ok := d.compute(d.sideOf(filled), typed, filled.Default, blank); !ok {
			parkDesign(d.table, s.merged.Name, "the default of column %s in %s does not fit its new type", s.merged.Name, d.table)
		}
	}
}

func (d *designMerge) sideOf(c *column) *design {
	if slices.Contains(d.current.columns, c) {
		return d.current
	}
	return d.after
}

// orderColumns keeps the order of the side that moved columns, and fits the other side's new ones in.
func (d *designMerge) orderColumns() []*slot {
	list := func(of *design, keep func(*slot) bool) []*slot {
		return slices.DeleteFunc(mapSlice(of.columns, func(c *column) *slot { return d.slots[c] }), func(s *slot) bool { return s.dropped || !keep(s) })
	}
	all := func(*slot) bool { return true }
	common := func(of *design) string {
		return fmt.Sprint(mapSlice(list(of, func(s *slot) bool { return s.before != nil }), func(s *slot) int { return s.before.position }))
	}
	order, other := list(d.current, all), list(d.after, all)
	if current := common(d.current); settle(d, "order of the columns of "+d.table, current, common(d.before), common(d.after)) != current {
		order, other = other, order
	}
	for i, s := range other {
		if slices.Contains(order, s) {
			continue
		}
		place := len(order)
		if slices.ContainsFunc(other[i:], func(later *slot) bool { return slices.Contains(order, later) }) {
			if place = 0; i > 0 {
				place = slices.Index(order, other[i-1]) + 1
			}
		}
		order = slices.Insert(order, place, s)
	}
	return order
}

func (d *designMerge) checkFormulas(s *slot) {
	for _, source := range []string{s.merged.Default, s.merged.Generated} {
		for _, c := range []*column{s.current, s.after} {
			if source != "" && c != nil && (c.Default == source || c.Generated == source) {
				d.checkReads(d.sideOf(c), source, "column "+s.merged.Name)
				break
			}
		}
	}
}

// checkReads parks unless an expression's columns are still there under the names that it uses.
func (d *designMerge) checkReads(side *design, source, user string) {
	for _, position := range d.expression(side, source).reads {
		if c, s := side.columns[position], d.slots[side.columns[position]]; s.dropped || !strings.EqualFold(s.merged.Name, c.Name) {
			parkDesign(d.table, c.Name, "%s of %s needs column %s, which was removed or renamed", user, d.table, c.Name)
		}
	}
}

// part is an index or a check of one side, with a spelling that is equal where two sides' are.
type part[T any] struct {
	name, spelling string
	side           *design
	value          T
}

// mergeParts merges a design's indexes or checks by name.
func mergeParts[T any](d *designMerge, what string, list func(*design) []part[T]) []part[T] {
	current, before, after := list(d.current), list(d.before), list(d.after)
	spelling := func(parts []part[T], name string) string {
		if i := slices.IndexFunc(parts, func(p part[T]) bool { return strings.EqualFold(p.name, name) }); i >= 0 {
			return parts[i].spelling
		}
		return ""
	}
	var merged []part[T]
	for _, p := range slices.Concat(current, after, before) {
		winner := settle(d, fmt.Sprintf("%s %s of %s", what, p.name, d.table), spelling(current, p.name), spelling(before, p.name), spelling(after, p.name))
		if winner == p.spelling && spelling(merged, p.name) == "" {
			merged = append(merged, p)
		}
	}
	return merged
}

func indexProperties(x *index) schema.IndexProperties {
	return schema.IndexProperties{
		IsUnique: x.IsUnique(), IsSpatial: x.IsSpatial(), IsFullText: x.IsFullText(), IsVector: x.IsVector(),
		IsUserDefined: x.IsUserDefined(), Comment: x.Comment(),
		FullTextProperties: x.FullTextProperties(), VectorProperties: x.VectorProperties(),
	}
}

// spellIndex describes an index, given a way to name its columns.
func spellIndex(x *index, columns any) string {
	return fmt.Sprint(columns, x.PrefixLengths(), x.IsUnique(), x.IsSpatial(), x.IsFullText(), x.IsVector())
}

func spellCheck(c schema.Check) string { return fmt.Sprint(c.Expression(), c.Enforced()) }

func (d *designMerge) mergeIndexes(merged schema.Schema) {
	slotsOf := func(side *design, x *index) []*slot {
		return mapSlice(x.columns(), func(position int) *slot { return d.slots[side.columns[position]] })
	}
	for _, p := range mergeParts(d, "index", func(side *design) []part[*index] {
		return mapSlice(side.indexes, func(x *index) part[*index] {
			return part[*index]{x.Name(), spellIndex(x, mapSlice(slotsOf(side, x), func(s *slot) string { return fmt.Sprintf("%p", s) })), side, x}
		})
	}) {
		var tags []uint64
		for field, s := range slotsOf(p.side, p.value) {
			c := p.side.columns[p.value.fields[field]]
			if s.dropped {
				parkDesign(d.table, c.Name, "index %s of %s needs column %s, which was removed", p.name, d.table, c.Name)
			}
			if kind := s.merged.TypeInfo.ToSqlType(); !indexable(p.value, field, c.kind, kind) {
				parkDesign(d.table, c.Name, "index %s of %s does not suit the new type of column %s", p.name, d.table, c.Name)
			}
			tags = append(tags, s.merged.Tag)
		}
		_, err := merged.Indexes().AddIndexByColTags(p.name, tags, p.value.PrefixLengths(), indexProperties(p.value))
		accept(err)
	}
}

func (d *designMerge) mergeChecks(merged schema.Schema) {
	for _, p := range mergeParts(d, "rule", func(side *design) []part[schema.Check] {
		return mapSlice(side.checks, func(c schema.Check) part[schema.Check] { return part[schema.Check]{c.Name(), spellCheck(c), side, c} })
	}) {
		d.checkReads(p.side, p.value.Expression(), "rule "+p.name)
		_, err := merged.Checks().AddCheck(p.name, p.value.Expression(), p.value.Enforced())
		accept(err)
	}
}
