package replay

import (
	"slices"

	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
)

// columnMap says which columns of two designs are the same column.
type columnMap struct {
	from, to *design
	// forward and backward map positions each way, with -1 for a column that the other design lacks.
	forward, backward []int
	// retyped is by position in to.
	retyped []bool
}

// mapColumns matches columns by tag, which a rename keeps. Two devices that add
// the same column may tag it differently, so the rest match by name, unless a new
// type or place shows that the column was dropped and another added.
func mapColumns(from, to *design) *columnMap {
	l := &columnMap{from: from, to: to, retyped: make([]bool, len(to.columns))}
	if from.id == to.id {
		l.forward = mapSlice(from.columns, func(c *column) int { return c.position })
		l.backward = l.forward
		return l
	}
	l.forward = to.positions(from.schema.GetAllCols().Tags)
	l.backward = from.positions(to.schema.GetAllCols().Tags)
	byTag := slices.Clone(l.forward)
	inPlace := func(source, position int) bool {
		for neighbour, moved := range byTag {
			if moved >= 0 && (neighbour < source) != (moved < position) {
				return false
			}
		}
		return true
	}
	for _, c := range from.columns {
		if l.forward[c.position] < 0 {
			if namesake := to.named(c.Name); namesake >= 0 && l.backward[namesake] < 0 && sameType(c, to.columns[namesake]) && inPlace(c.position, namesake) {
				l.forward[c.position], l.backward[namesake] = namesake, c.position
			}
		}
		if position := l.forward[c.position]; position >= 0 {
			l.retyped[position] = !sameType(c, to.columns[position])
		}
	}
	return l
}

func (l *columnMap) same() bool { return l.from.id == l.to.id }

// follow maps a list of from's columns to to's.
func (l *columnMap) follow(positions []int) []int {
	return mapSlice(positions, func(position int) int { return l.forward[position] })
}

// sameKey reports whether the primary keys are made of the same columns.
func (l *columnMap) sameKey() bool { return slices.Equal(l.follow(l.from.key), l.to.key) }

// rearranged reports whether any column that both designs have was moved or renamed.
func (l *columnMap) rearranged() bool {
	last := -1
	for source, position := range l.forward {
		if position < 0 {
			continue
		}
		if position < last || l.from.columns[source].Name != l.to.columns[position].Name {
			return true
		}
		last = position
	}
	return false
}

// recomputes reports whether a column of to has a new type or formula, so that its values may have changed.
func (l *columnMap) recomputes(c *column) bool {
	source := l.backward[c.position]
	return source >= 0 && (l.retyped[c.position] || l.from.columns[source].Generated != c.Generated)
}

// keptIndex returns the index of from that holds the same entries as one of to, or nil.
func (l *columnMap) keptIndex(x *index) *index {
	if slices.ContainsFunc(x.fields, func(position int) bool {
		return l.recomputes(l.to.columns[position]) || l.to.columns[position].Generated != ""
	}) {
		return nil
	}
	for _, old := range l.from.indexes {
		if spellIndex(old, l.follow(old.columns())) == spellIndex(x, x.columns()) {
			return old
		}
	}
	return nil
}

// tightens reports whether to has a check or a required column that rows of from were not tested for.
func (l *columnMap) tightens() bool {
	return slices.ContainsFunc(l.to.columns, func(c *column) bool {
		source := l.backward[c.position]
		return l.recomputes(c) || c.Generated != "" || (c.required && (source < 0 || !l.from.columns[source].required))
	}) || slices.ContainsFunc(l.to.checks, func(rule schema.Check) bool {
		return !slices.ContainsFunc(l.from.checks, func(old schema.Check) bool { return spellCheck(old) == spellCheck(rule) })
	})
}

// sameLayout reports whether a stored row means the same under both designs.
func (l *columnMap) sameLayout() bool {
	if l.same() {
		return true
	}
	kept := len(l.from.valued)
	if !l.sameKey() || slices.ContainsFunc(l.to.columns, l.recomputes) || len(l.to.valued) < kept ||
		!slices.Equal(l.follow(l.from.valued), l.to.valued[:kept]) {
		return false
	}
	return !slices.ContainsFunc(l.to.valued[kept:], func(position int) bool {
		c := l.to.columns[position]
		return c.required || c.Default != "" || c.Generated != ""
	})
}

// carried is a row that was moved to another design.
type carried struct {
	*row
	// unfit lists the columns whose value does not fit their new type unchanged,
	// and unknown the new columns whose value cannot be computed. Both hold NULL.
	unfit, unknown []int
}

// carry moves a row to the other design, and gives new columns their defaults.
func (j *job) carry(l *columnMap, r *row) carried {
	if r == nil || l.same() {
		return carried{row: r}
	}
	moved := carried{row: &row{cells: make([][]byte, len(l.to.columns)), count: r.count}}
	for position, source := range l.backward {
		switch c := l.to.columns[position]; {
		case source < 0 || (c.Generated != "" && !c.IsPartOfPK):
		case !l.retyped[position]:
			moved.cells[position] = r.cells[source]
		default:
			if cell, fits := j.retype(l.from.columns[source], c, r.cells[source]); fits {
				moved.cells[position] = cell
			} else {
				moved.unfit = append(moved.unfit, position)
			}
		}
	}
	for position, source := range l.backward {
		if c := l.to.columns[position]; source < 0 && c.Generated == "" {
			var known bool
			if moved.cells[position], known = j.defaultOf(l.to, c, moved.row); !known {
				moved.unknown = append(moved.unknown, position)
			}
		}
	}
	moved.row, _ = j.generate(l.to, moved.row, true)
	return moved
}

func (j *job) defaultOf(d *design, c *column, r *row) ([]byte, bool) {
	if c.Default == "" {
		return nil, !c.required
	}
	return j.compute(d, c, c.Default, r)
}

// drawn reports whether a column fills itself with a value that depends on when or where a row was written.
func (j *job) drawn(d *design, c *column) bool {
	if c.Default == "" {
		return c.AutoIncrement
	}
	e := j.expression(d, c.Default)
	return e.clock || e.volatile
}

// unset reports whether a cell holds what a row gets when nobody gives it a value.
func (j *job) unset(d *design, c *column, r *row) bool {
	cell := r.cells[c.position]
	if cell == nil && c.Default == "" {
		return true
	}
	initial, known := j.defaultOf(d, c, r)
	if c.Default == "" && c.required {
		initial, known = j.store(c, c.kind.Zero())
	}
	return known && j.equal(c, cell, initial)
}

// automatic reports whether a column's value is never anyone's edit.
func (c *column) automatic() bool { return c.Generated != "" || c.OnUpdate != "" }

// locate returns t's row that has the same key as a row of another design, or nil.
func (t *table) locate(l *columnMap, r *row) *row {
	if !l.sameKey() {
		return nil
	}
	return t.get(t.carry(l, r).row)
}

// sameCell reports whether a row of l.from and a row of l.to hold the same value in one of l.from's columns.
func (j *job) sameCell(l *columnMap, position int, from, to *row) bool {
	target, cell := l.forward[position], from.cells[position]
	if l.retyped[target] {
		var fits bool
		if cell, fits = j.retype(l.from.columns[position], l.to.columns[target], cell); !fits {
			return false
		}
	}
	return j.equal(l.to.columns[target], cell, to.cells[target])
}
