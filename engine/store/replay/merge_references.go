package replay

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
)

// in finds the end's table and columns in another root.
func (e end) in(db *database) end {
	if e.table == nil {
		return e
	}
	t := db.counterpart(e.table)
	if t == nil {
		return end{}
	}
	positions := mapColumns(e.design, t.design).follow(e.positions)
	if slices.Contains(positions, -1) {
		return end{}
	}
	return end{t, positions}
}

func (e end) spell(table doltdb.TableName, columns []string) string {
	if e.table != nil {
		table.Name, columns = e.name, e.names(e.positions)
	}
	return strings.ToLower(fmt.Sprintf("%q %q", table.Name, columns))
}

// spellIn describes the key in the names of another root, so that a rename is no change to it.
func (r *reference) spellIn(db *database) string {
	if r == nil {
		return ""
	}
	names := r.bind().UnresolvedFKDetails
	return fmt.Sprint(r.child.in(db).spell(r.TableName, names.TableColumns),
		r.parent.in(db).spell(r.ReferencedTableName, names.ReferencedTableColumns), r.OnUpdate, r.OnDelete)
}

func (db *database) referencesByName() map[string]*reference {
	named := map[string]*reference{}
	for _, r := range db.references() {
		named[strings.ToLower(r.Name)] = r
	}
	return named
}

// changedReferences lists the foreign keys that a change added, removed or redefined.
func (c *change) changedReferences() []*reference {
	if c.base.keysAddress == c.root.keysAddress {
		return nil
	}
	before, after := c.base.referencesByName(), c.root.referencesByName()
	all := maps.Clone(before)
	maps.Copy(all, after)
	var changed []*reference
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if before[name].spellIn(c.root) != after[name].spellIn(c.root) {
			changed = append(changed, all[name])
		}
	}
	return changed
}

// mergeReferences gives the state, whose tables are merged already, the foreign keys of both sides.
func (m *merger) mergeReferences(original *database) {
	current, before, after := original.referencesByName(), m.change.base.referencesByName(), m.change.root.referencesByName()
	m.renumberReferences(current, before, after)
	all := maps.Clone(current)
	maps.Copy(all, after)
	if len(all) == 0 {
		return
	}
	var keys []doltdb.ForeignKey
	var added []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		kept := current[name]
		ours := kept.spellIn(m.state)
		merged, ok := threeWay(ours, before[name].spellIn(m.state), after[name].spellIn(m.state))
		if table := all[name].TableName.Name; !ok && !m.force {
			parkDesign(table, "", "the link %s from %s was defined in two different ways", all[name].Name, table)
		}
		if merged != ours {
			kept, added = after[name], append(added, name)
		}
		if other := after[name]; kept != nil && other != nil && merged == other.spellIn(m.state) && other.parent.table == nil {
			kept = other // The author removed the parent with checks off, and the key waits for a new one.
		}
		if kept != nil {
			keys = append(keys, m.rebind(kept))
		}
	}
	collection, err := doltdb.NewForeignKeyCollection(keys...)
	accept(err)
	m.state.setRoot(must(m.state.root.PutForeignKeyCollection(m.ctx, collection)))
	// Rows that the change goes on to mend are let off when the duties are tested.
	final := m.state.referencesByName()
	for _, name := range added {
		if final[name] != nil {
			m.requireReference(final[name])
		}
	}
}

var madeUpName = regexp.MustCompile(`^(.*_ibfk_)\d+$`)

// renumberReferences moves a new key of the author's to a free name, if
// Dolt made up the same name for the other side's new key on other columns.
func (m *merger) renumberReferences(current, before, after map[string]*reference) {
	columns := func(r *reference) string {
		return r.bind().child.in(m.state).spell(r.TableName, r.UnresolvedFKDetails.TableColumns)
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		key := *after[name]
		stem := madeUpName.FindStringSubmatch(key.Name)
		if stem == nil || before[name] != nil || current[name] == nil || columns(current[name]) == columns(&key) {
			continue
		}
		delete(after, name)
		if slices.ContainsFunc(slices.Collect(maps.Values(current)), func(r *reference) bool { return r.spellIn(m.state) == key.spellIn(m.state) }) {
			continue
		}
		for number := 1; current[name] != nil || before[name] != nil || after[name] != nil; number++ {
			key.Name = fmt.Sprint(stem[1], number)
			name = strings.ToLower(key.Name)
		}
		after[name] = &key
	}
}

// rebind returns one side's foreign key in terms of the merged tables.
func (m *merger) rebind(r *reference) doltdb.ForeignKey {
	key := r.bind().ForeignKey
	child, parent := r.child.in(m.state), r.parent.in(m.state)
	if (child.table == nil && r.child.table != nil) || (parent.table == nil && r.parent.table != nil) {
		parkDesign(key.TableName.Name, "", "the link from %s to %s needs a table or column that was removed", key.TableName.Name, key.ReferencedTableName.Name)
	}
	names := &key.UnresolvedFKDetails
	if child.table != nil {
		key.TableName.Name, names.TableColumns = child.name, child.names(child.positions)
	}
	if parent.table != nil {
		key.ReferencedTableName.Name, names.ReferencedTableColumns = parent.name, parent.names(parent.positions)
	}
	if child.table == nil || parent.table == nil || !key.IsResolved() {
		return key
	}
	for i, position := range child.positions {
		from, to := child.columns[position], parent.columns[parent.positions[i]]
		wasFrom, wasTo := r.child.columns[r.child.positions[i]], r.parent.columns[r.parent.positions[i]]
		if from.encoding != to.encoding && (from.encoding != wasFrom.encoding || to.encoding != wasTo.encoding) {
			parkDesign(child.name, from.Name, "the link from %s to %s would join columns of different types", child.name, parent.name)
		}
		if from.required && !wasFrom.required && slices.Contains([]doltdb.ForeignKeyReferentialAction{key.OnDelete, key.OnUpdate}, doltdb.ForeignKeyReferentialAction_SetNull) {
			parkDesign(child.name, from.Name, "the link from %s to %s empties column %s, which must now be filled in", child.name, parent.name, from.Name)
		}
	}
	key.TableColumns, key.TableIndex = child.support(r.child, key.TableIndex)
	key.ReferencedTableColumns, key.ReferencedTableIndex = parent.support(r.parent, key.ReferencedTableIndex)
	return key
}

// support returns the tags of the end's columns, and the index that Dolt should check them with.
func (e end) support(was end, preferred string) ([]uint64, string) {
	tags := mapSlice(e.positions, func(position int) uint64 { return e.columns[position].Tag })
	x, found := e.index()
	if _, had := was.index(); had && !found {
		parkDesign(e.name, "", "a link between tables needs an index of %s that was removed", e.name)
	}
	switch {
	case !found || e.schema.Indexes().Contains(preferred):
		return tags, preferred
	case x == nil:
		return tags, ""
	default:
		return tags, x.Name()
	}
}
