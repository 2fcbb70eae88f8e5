package replay

import (
	"context"
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/sqlfmt"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// maxRealigned bounds the tables in which Compare looks for edits behind an
// ALTER TABLE that rewrote every row, unless it has a clash to explain.
const maxRealigned = 10_000

// TableDiff shows what a change did to one table, under the names that its author used.
type TableDiff struct {
	Table      string    `json:"table"`
	Columns    []string  `json:"columns"`
	KeyColumns []string  `json:"keyColumns"`
	Rows       []RowDiff `json:"rows"`
	// More is set when rows were left out.
	More bool `json:"more"`
	// The CREATE statements are set when the design differs between any two of the three.
	BaseSchema    string `json:"baseSchema"`
	CurrentSchema string `json:"currentSchema"`
	ChangedSchema string `json:"changedSchema"`
}

// RowDiff shows one row before the change, in the current data, and after the
// change. A nil slice is a row that does not exist, and a nil cell is NULL.
type RowDiff struct {
	// Key holds the primary key, or every value if the table has none.
	Key     []string  `json:"key"`
	Base    []*string `json:"base"`
	Current []*string `json:"current"`
	Changed []*string `json:"changed"`
	// Clashing names the columns that keep the change from applying.
	Clashing []string `json:"clashing"`
}

// Compare shows up to limit rows of each table that a change touched, clashing
// rows first. With a zero state it shows the change alone.
func Compare(ctx context.Context, roots Roots, state protocol.Hash, c *protocol.Change, limit int) ([]TableDiff, error) {
	var verdict *protocol.Clash
	if !state.IsZero() {
		j := newJob(ctx, roots)
		var err error
		if verdict, err = j.do(func() {
			m := newMerger(j.open(state))
			m.apply(j.openChange(c))
			m.verify()
		}); err != nil {
			return nil, err
		}
	}
	return ask(ctx, roots, func(j *job) []TableDiff {
		m := &merger{job: j, change: j.openChange(c)}
		if !state.IsZero() {
			m.state = j.open(state)
		}
		pairs := m.change.pairs
		for _, r := range m.change.changedReferences() {
			if t := m.change.root.table(r.TableName.Name); t != nil && !slices.ContainsFunc(pairs, func(p *pair) bool { return p.after == t }) {
				pairs = append(pairs, &pair{before: m.change.base.counterpart(t), after: t})
			}
		}
		return mapSlice(pairs, func(p *pair) TableDiff { return m.compare(p, verdict, limit) })
	})
}

func (m *merger) compare(p *pair, verdict *protocol.Clash, limit int) TableDiff {
	author := p.latest()
	diff := TableDiff{
		Table: author.name, KeyColumns: author.names(author.key), Rows: []RowDiff{},
		Columns: mapSlice(author.columns, func(c *column) string { return c.Name }),
	}
	var current *table
	if m.state != nil {
		current = p.in(m.state)
	}
	was, now, next := p.before.statement(), current.statement(), p.after.statement()
	if !holdsDefinitions(author.name) && (was != next || (m.state != nil && now != was)) {
		diff.BaseSchema, diff.CurrentSchema, diff.ChangedSchema = was, now, next
	}
	if verdict == nil && p.before != nil && p.after != nil && must(p.before.saved.Count()) > maxRealigned &&
		!mapColumns(p.before.design, p.after.design).sameLayout() {
		diff.More = true
		return diff
	}
	var rules *rowMerge
	if current != nil && mapColumns(author.design, current.design).sameKey() {
		rules = m.rulesFor(p, current)
	}
	var calm []RowDiff
	for before, after := range p.rows() {
		if len(diff.Rows)+len(calm) >= limit {
			if diff.More = true; verdict == nil || len(diff.Rows) >= limit {
				break
			}
		}
		v := versions{before: before, after: after}
		var clashing []string
		if rules != nil {
			if v = rules.versions(before, after); verdict != nil {
				clashing = rules.clashingColumns(v, verdict)
			}
		}
		if len(clashing) == 0 && len(calm) >= limit {
			continue
		}
		if author.keyless() {
			// One row stands for the copies that were added or removed.
			if after.copies() > before.copies() {
				before = nil
			} else {
				after = nil
			}
		}
		shown := RowDiff{
			Key: m.spellKey(author.design, either(after, before)), Clashing: clashing,
			Base: author.show(author.design, before), Current: current.show(author.design, v.current), Changed: author.show(author.design, after),
		}
		if len(clashing) > 0 {
			diff.Rows = append(diff.Rows, shown)
		} else {
			calm = append(calm, shown)
		}
	}
	diff.Rows = append(diff.Rows, calm[:min(len(calm), max(limit-len(diff.Rows), 0))]...)
	return diff
}

// clashingColumns names the author's columns that clash in one row, by the row's own rules or by replay's verdict.
func (r *rowMerge) clashingColumns(v versions, verdict *protocol.Clash) []string {
	author := r.latest()
	var clashes []*protocol.Clash
	if !author.keyless() && r.after != nil {
		_, clashes = r.mergeRow(v)
	}
	if len(clashes) == 0 && (strings.EqualFold(verdict.Table, r.into.name) || strings.EqualFold(verdict.Table, author.name)) &&
		slices.Equal(verdict.Key, r.spellKey(author.design, either(v.after, v.before))) {
		clashes = append(clashes, verdict)
	}
	var positions []int
	for _, clash := range clashes {
		position := author.named(clash.Column)
		if renamed := r.into.named(clash.Column); position < 0 && renamed >= 0 {
			position = r.mapping.backward[renamed]
		}
		if position >= 0 {
			positions = append(positions, position)
		} else {
			positions = append(positions, author.edited(v.before, v.after)...)
		}
	}
	if len(positions) == 0 {
		return nil
	}
	slices.Sort(positions)
	return author.names(slices.Compact(positions))
}

// show spells one of t's rows under the columns of another design.
func (t *table) show(under *design, r *row) []*string {
	if r == nil {
		return nil
	}
	r, _ = t.generate(t.design, r, false)
	return mapSlice(mapColumns(under, t.design).forward, func(position int) *string {
		if position < 0 {
			return nil
		}
		return t.text(t.columns[position], r.cells[position])
	})
}

// statement returns the table's CREATE statement, or nothing for a nil table.
func (t *table) statement() string {
	if t == nil {
		return ""
	}
	var keys []doltdb.ForeignKey
	parents := map[doltdb.TableName]schema.Schema{}
	for _, r := range t.db.references() {
		if r.isChild(t) && (!r.IsResolved() || r.bind().parent.table != nil) {
			if keys = append(keys, r.ForeignKey); r.IsResolved() {
				parents[r.ReferencedTableName] = r.parent.schema
			}
		}
	}
	statement, err := sqlfmt.GenerateCreateTableStatement(t.sql(), t.name, t.schema, keys, parents)
	accept(err)
	return statement
}
