package replay

import (
	"bytes"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// A duty tests one constraint at one row or value, and returns nil if it holds.
type duty func() *protocol.Clash

// duties wait until a change is wholly applied, since a later row may be what satisfies them.
type duties struct {
	waiting []duty
	// unmet is how many failed when they were last tried.
	unmet int
}

const dutyBatch = 4096

// require notes a duty. One that holds can be broken only by a write that notes
// its own, so those are dropped now and then to bound memory.
func (m *merger) require(d duty) {
	m.duties.waiting = append(m.duties.waiting, d)
	if len(m.duties.waiting) > 2*m.duties.unmet+dutyBatch {
		m.duties.waiting = slices.DeleteFunc(m.duties.waiting, func(d duty) bool { return d() == nil })
		m.duties.unmet = len(m.duties.waiting)
	}
}

// verify parks on the first constraint that does not hold.
func (m *merger) verify() {
	for _, d := range m.duties.waiting {
		if clash := d(); clash != nil {
			park(clash)
		}
	}
	m.duties = duties{}
}

// requireMigrated notes, for every row, the constraints that a new design could make it break.
func (m *merger) requireMigrated(t *table, l *columnMap) {
	unique := slices.DeleteFunc(slices.Clone(t.indexes), func(x *index) bool { return !x.IsUnique() || l.keptIndex(x) != nil })
	if len(unique) > 0 || l.tightens() {
		for r := range t.rows() {
			r, _ = m.generate(t.design, r, false)
			m.requireRow(t, unique, nil, r)
		}
	}
	if slices.ContainsFunc(t.columns, l.recomputes) {
		m.requireAllReferences(t)
	}
}

// requireRow notes the constraints of t itself, with those of some of its
// indexes, on a row that was written. Both rows have their virtual columns.
func (m *merger) requireRow(t *table, indexes []*index, before, after *row) {
	if after == nil {
		return
	}
	if t.checkRow(after) != nil {
		m.require(func() *protocol.Clash { return t.checkRow(t.get(after)) })
	}
	for _, x := range indexes {
		if !x.IsUnique() || (before != nil && before.count >= after.count && sameCells(before, after, x.columns())) {
			continue
		}
		if fields := t.indexed(x, after)[:x.Count()]; !hasNull(fields) {
			m.require(func() *protocol.Clash { return t.checkUnique(x, fields, after) })
		}
	}
}

func hasNull(cells [][]byte) bool {
	return slices.ContainsFunc(cells, func(cell []byte) bool { return cell == nil })
}

func sameCells(a, b *row, positions []int) bool {
	return !slices.ContainsFunc(positions, func(position int) bool { return !bytes.Equal(a.cells[position], b.cells[position]) })
}

// checkRow tests the constraints that look at one row alone.
func (t *table) checkRow(r *row) *protocol.Clash {
	if r == nil {
		return nil
	}
	r, failed := t.generate(t.design, r, true)
	if failed != nil {
		return t.clash(protocol.ClashRange, r, failed, "the %s of %s cannot be worked out, or is out of range", failed.Name, t.phrase(r))
	}
	var rules []string
	for _, rule := range t.checks {
		if rule.Enforced() {
			rules = append(rules, rule.Expression())
		}
	}
	return t.checkRules(r, rules)
}

// checkRules tests a row's required columns, and the given CHECKs.
func (t *table) checkRules(r *row, rules []string) *protocol.Clash {
	for position, c := range t.columns {
		if c.required && r.cells[position] == nil {
			return t.clash(protocol.ClashNotNull, r, c, "%s has no %s, which must be filled in", t.phrase(r), c.Name)
		}
	}
	for _, rule := range rules {
		if !t.passes(rule, r) {
			return t.clash(protocol.ClashCheck, r, nil, "%s would break the rule %s", t.phrase(r), strings.ReplaceAll(rule, "`", ""))
		}
	}
	return nil
}

func (t *table) passes(rule string, r *row) bool {
	value, err := t.evaluate(t.design, rule, r)
	if err != nil || value == nil {
		return err == nil
	}
	holds, err := sql.ConvertToBool(t.sql(), value)
	return err == nil && holds
}

func (t *table) checkUnique(x *index, fields [][]byte, written *row) *protocol.Clash {
	rows := t.matching(x, fields, 2)
	if len(rows) == 0 || (len(rows) == 1 && rows[0].count == 1) {
		return nil
	}
	first, other := rows[0], rows[len(rows)-1]
	if t.order(t.keyOf(other), t.keyOf(written)) == 0 {
		first, other = other, first
	}
	clash := t.clash(protocol.ClashUnique, first, t.columns[x.fields[0]], "%s would have the same %s as %s",
		t.phrase(first), strings.Join(t.names(x.columns()), " and "), t.phrase(other))
	clash.OtherTable, clash.OtherKey = t.name, t.spellKey(t.design, other)
	return clash
}

// phrase names a row in a sentence.
func (t *table) phrase(r *row) string {
	key := t.spellKey(t.design, r)
	if holdsDefinitions(t.name) {
		return definitionName(key)
	}
	const longest = 60
	spelled := []rune(strings.Join(key, ", "))
	if len(spelled) > longest {
		spelled = append(spelled[:longest], '…')
	}
	if t.keyless() {
		return "the row (" + string(spelled) + ") of " + t.name
	}
	return "row " + string(spelled) + " of " + t.name
}
