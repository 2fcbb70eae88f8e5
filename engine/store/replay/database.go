package replay

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/gen/fb/serial"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/types"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// database is a root, with any edits that are not yet saved.
type database struct {
	*job
	address   protocol.Hash
	root      doltdb.RootValue
	directory prolly.AddressMap
	// keysAddress names the root's foreign keys.
	keysAddress hash.Hash
	// tables holds what has been looked up or put, with nil for a table that is absent.
	tables map[string]*table
}

func (j *job) open(root protocol.Hash) *database {
	db := &database{job: j, address: root, tables: map[string]*table{}}
	db.setRoot(must(j.roots.ReadRoot(j.ctx, root)))
	return db
}

func (db *database) setRoot(root doltdb.RootValue) {
	message := must(serial.TryGetRootAsRootValue(root.NomsValue().(types.SerialMessage), serial.MessagePrefixSz))
	node, _, err := tree.NodeFromBytes(message.TablesBytes())
	check(err)
	db.root, db.directory, db.keysAddress = root, must(prolly.NewAddressMap(node, db.nodes)), hash.New(message.ForeignKeyAddrBytes())
}

func (db *database) savedAddress(name string) hash.Hash { return must(db.directory.Get(db.ctx, name)) }

// table returns the table of exactly this name, or nil.
func (db *database) table(name string) *table {
	t, known := db.tables[name]
	if !known {
		address := db.savedAddress(name)
		stored, found, err := doltdb.GetTable(db.ctx, db.root, address)
		if check(err); found {
			t = db.newTable(name, stored, address)
		}
		db.tables[name] = t
	}
	return t
}

// find returns the table that SQL would take the name for, or nil.
func (db *database) find(name string) *table {
	if t := db.table(name); t != nil {
		return t
	}
	for _, other := range db.names() {
		if strings.EqualFold(name, other) {
			return db.table(other)
		}
	}
	return nil
}

func (db *database) names() []string {
	var names []string
	for _, saved := range db.diffTrees(nil, db.directory.Node(), bytes.Compare) {
		if _, known := db.tables[string(saved.key)]; !known {
			names = append(names, string(saved.key))
		}
	}
	for name, t := range db.tables {
		if t != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// put gives a name to a copy of a table that has no unsaved edits, or removes the name if t is nil.
func (db *database) put(name string, t *table) *table {
	previous := db.table(name)
	db.undoLog.note(func() { db.tables[name] = previous })
	if t != nil {
		t = db.newTable(name, t.stored, t.address)
	}
	db.tables[name] = t
	return t
}

// save writes the edits and returns the root's hash.
func (db *database) save() protocol.Hash {
	root := db.root
	for _, name := range slices.Sorted(maps.Keys(db.tables)) {
		t, saved := db.tables[name], db.savedAddress(name)
		if t == nil {
			if !saved.IsEmpty() {
				root = must(root.RemoveTables(db.ctx, true, true, doltdb.TableName{Name: name}))
			}
		} else if t.flush(); t.address != saved {
			root = must(root.PutTable(db.ctx, doltdb.TableName{Name: name}, t.stored))
		}
	}
	if protocol.Hash(must(root.HashOf())) != db.address {
		db.address = must(db.roots.WriteRoot(db.ctx, root))
		db.setRoot(root)
	}
	return db.address
}

// changedNames lists, in order, the tables that differ between two saved roots.
func changedNames(from, to *database) []string {
	var names []string
	for before, after := range from.diffTrees(from.directory.Node(), to.directory.Node(), bytes.Compare) {
		if after.key == nil {
			after = before
		}
		names = append(names, string(after.key))
	}
	return names
}

// counterpart finds what another root has made of t, or nil. Dolt gives a table
// no identity, but its columns keep their tags through a rename.
func (db *database) counterpart(t *table) *table {
	if same := db.table(t.name); akin(t, same) {
		return same
	}
	for _, name := range db.names() {
		// A table that both roots hold unchanged is its own counterpart, and need not be loaded.
		_, loaded := db.tables[name]
		if !doltdb.IsFullTextTable(name) && (loaded || db.savedAddress(name) != t.db.savedAddress(name)) &&
			akin(t, db.table(name)) && !akin(t.db.table(name), db.table(name)) {
			return db.table(name)
		}
	}
	namesake := db.find(t.name)
	if namesake != nil && slices.ContainsFunc(t.db.names(), func(name string) bool {
		return !doltdb.IsFullTextTable(name) && !akin(db.table(name), namesake) && akin(t.db.table(name), namesake)
	}) {
		return nil // Another table has been renamed to this name.
	}
	return namesake
}

// akin reports whether two tables share most of their column tags. Tags are
// small numbers that can meet by chance, so one name must match as well.
func akin(a, b *table) bool {
	if a == nil || b == nil {
		return false
	}
	if a.address == b.address && !a.address.IsEmpty() || a.id == b.id {
		return true
	}
	shared, named := 0, false
	for i, position := range b.positions(a.schema.GetAllCols().Tags) {
		if position >= 0 {
			shared++
			named = named || a.columns[i].lower == b.columns[position].lower
		}
	}
	return named && 2*shared > min(len(a.columns), len(b.columns))
}
