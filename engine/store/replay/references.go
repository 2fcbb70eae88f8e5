package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// reference is a foreign key of one database.
type reference struct {
	doltdb.ForeignKey
	db *database
	// child and parent are set by bind.
	child, parent end
}

// end is one side of a foreign key. Its table is nil if that, or one of the columns, does not exist.
type end struct {
	*table
	positions []int
}

func (db *database) references() []*reference {
	if db.keysAddress.IsEmpty() {
		return nil
	}
	keys, ok := foreignKeys.Get(db.keysAddress)
	if !ok {
		keys = must(db.root.GetForeignKeyCollection(db.ctx)).AllKeys()
		slices.SortFunc(keys, func(a, b doltdb.ForeignKey) int { return cmp.Compare(a.Name, b.Name) })
		foreignKeys.Add(db.keysAddress, keys)
	}
	return mapSlice(keys, func(key doltdb.ForeignKey) *reference { return &reference{ForeignKey: key, db: db} })
}

func (r *reference) isChild(t *table) bool { return strings.EqualFold(r.TableName.Name, t.name) }
func (r *reference) isParent(t *table) bool {
	return strings.EqualFold(r.ReferencedTableName.Name, t.name)
}
func (r *reference) involves(t *table) bool { return r.isChild(t) || r.isParent(t) }

// bind looks up both ends. A key that was made with checks off has only column names.
func (r *reference) bind() *reference {
	find := func(name string, tags []uint64, names []string) end {
		t := r.db.find(name)
		if t == nil {
			return end{}
		}
		positions := t.positions(tags)
		if len(tags) == 0 || slices.Contains(positions, -1) {
			positions = mapSlice(names, t.named)
		}
		if len(positions) == 0 || slices.Contains(positions, -1) {
			return end{}
		}
		return end{t, positions}
	}
	if r.child.table == nil {
		r.child = find(r.TableName.Name, r.TableColumns, r.UnresolvedFKDetails.TableColumns)
		r.parent = find(r.ReferencedTableName.Name, r.ReferencedTableColumns, r.UnresolvedFKDetails.ReferencedTableColumns)
	}
	return r
}

// index finds an index that starts with the end's columns. A nil index is the primary key.
func (e end) index() (*index, bool) {
	leads := func(fields []int) bool {
		return len(fields) >= len(e.positions) && slices.Equal(fields[:len(e.positions)], e.positions)
	}
	if leads(e.key) {
		return nil, true
	}
	for _, x := range e.indexes {
		if leads(x.fields) && !x.IsFullText() && !x.IsSpatial() && !x.IsVector() && !slices.ContainsFunc(x.PrefixLengths(), func(n uint16) bool { return n > 0 }) {
			return x, true
		}
	}
	return nil, false
}

// holding returns a row that has, in the end's columns, what r has in the other end's. It returns nil if there is none.
func (e end) holding(other end, r *row) *row {
	if e.table == nil {
		return nil
	}
	cells := r.pick(other.positions)
	for i, position := range e.positions {
		if from, to := other.columns[other.positions[i]], e.columns[position]; from.encoding != to.encoding {
			var fits bool
			if cells[i], fits = e.retype(from, to, cells[i]); !fits {
				return nil
			}
		}
	}
	x, indexed := e.index()
	if !indexed {
		for candidate := range e.rows() {
			if slices.EqualFunc(e.positions, cells, func(position int, cell []byte) bool {
				return e.equal(e.columns[position], candidate.cells[position], cell)
			}) {
				return candidate
			}
		}
		return nil
	}
	if rows := e.matching(x, cells, 1); len(rows) > 0 {
		return rows[0]
	}
	return nil
}

// gained reports whether a write gave the end's columns a value that they did not have in that row.
func (e end) gained(before, after *row) bool {
	return e.table != nil && after != nil && !hasNull(after.pick(e.positions)) && (before == nil || !sameCells(before, after, e.positions))
}

// requireAdopted notes the foreign keys of a table that was taken whole. Its own constraints held for its author.
func (m *merger) requireAdopted(t *target) {
	if !slices.ContainsFunc(m.references, func(r *reference) bool { return r.involves(t.into) }) {
		return
	}
	if t.before == nil || !mapColumns(t.before.design, t.after.design).sameLayout() {
		m.requireAllReferences(t.into)
		return
	}
	for before, after := range t.rows() {
		m.requireReferences(t.into, before, after)
	}
}

// requireReferences notes the foreign keys that a write to t could break. Replay
// cascades nothing: the author's cascades are in the change, and a row that they missed parks it.
func (m *merger) requireReferences(t *table, before, after *row) {
	for _, r := range m.references {
		if !r.involves(t) || r.bind().child.table == nil {
			continue
		}
		if r.isChild(t) && r.child.gained(before, after) {
			m.require(func() *protocol.Clash { return r.checkChild(after) })
		}
		if r.isParent(t) && r.parent.gained(after, before) {
			m.require(func() *protocol.Clash { return r.checkParent(before) })
		}
	}
}

// requireAllReferences notes the foreign keys of every row of t, and of every row that refers to t.
func (m *merger) requireAllReferences(t *table) {
	for _, r := range m.references {
		if r.involves(t) {
			m.requireReference(r)
		}
	}
}

// requireReference notes a foreign key for every row that it covers.
func (m *merger) requireReference(r *reference) {
	if r.bind().child.table == nil || m.authorTested(r) {
		return
	}
	for child := range r.child.rows() {
		if child, _ := m.generate(r.child.design, child, false); r.child.gained(nil, child) {
			m.require(func() *protocol.Clash { return r.checkChild(child) })
		}
	}
}

// authorTested reports whether the change's author had this foreign key between these very tables.
func (m *merger) authorTested(r *reference) bool {
	same := func(a, b end) bool {
		return a.table != nil && b.table != nil && a.address == b.address && slices.Equal(a.positions, b.positions)
	}
	return slices.ContainsFunc(m.change.root.references(), func(authors *reference) bool {
		return authors.Name == r.Name && same(r.child, authors.bind().child) && same(r.parent, authors.parent)
	})
}

func (r *reference) checkChild(child *row) *protocol.Clash {
	if r.parent.holding(r.child, child) != nil || r.child.holding(r.child, child) == nil {
		return nil
	}
	parent := r.ReferencedTableName.Name
	clash := r.child.clash(protocol.ClashNoParent, child, r.child.columns[r.child.positions[0]],
		"%s refers to a row of %s that is not there", r.child.phrase(child), parent)
	clash.OtherTable = parent
	if r.parent.table != nil && slices.Equal(r.parent.positions, r.parent.key) {
		clash.OtherKey = mapSlice(r.child.positions, func(position int) string {
			return *r.child.text(r.child.columns[position], child.cells[position])
		})
	}
	return clash
}

func (r *reference) checkParent(parent *row) *protocol.Clash {
	child := r.child.holding(r.parent, parent)
	if child == nil || r.parent.holding(r.parent, parent) != nil {
		return nil
	}
	clash := r.parent.clash(protocol.ClashHasChild, parent, nil, "%s is still needed by %s", r.parent.phrase(parent), r.child.phrase(child))
	clash.OtherTable, clash.OtherKey = r.child.name, r.child.spellKey(r.child.design, child)
	return clash
}
