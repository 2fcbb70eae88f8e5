// Package designs remembers what a database's tables look like, from one root to
// the next. Dolt's own caches go by the root, so each write empties them.
package designs

import (
	"context"
	"strings"

	"github.com/dolthub/dolt/go/gen/fb/serial"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/sqlutil"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/types"
	"github.com/dolthub/dolt/go/store/val"
	"github.com/dolthub/go-mysql-server/sql"
)

// Design is a table without its rows. Nothing in it may be changed.
type Design struct {
	// Name is the table's own spelling.
	Name    string
	Schema  schema.Schema
	Columns sql.Schema
	// Key and Value are the layouts of a stored row's two parts.
	Key, Value *val.TupleDesc

	address hash.Hash
}

// Table is a table as one root has it.
type Table struct {
	*Design
	Stored *doltdb.Table
}

// Cache is for one goroutine. What it holds is found by address, so it suits any root.
type Cache struct {
	database string
	designs  map[string]*Design
	latest   *Root

	keysAddress hash.Hash
	keys        map[string]ForeignKeys

	definitionsAddress hash.Hash
	definitions        Definitions
}

// NewCache returns an empty cache for the database that SQL knows by this name.
func NewCache(database string) *Cache {
	return &Cache{database: database, designs: map[string]*Design{}}
}

// Root reads a root through a Cache.
type Root struct {
	Value doltdb.RootValue

	cache       *Cache
	directory   prolly.AddressMap
	keysAddress hash.Hash
	tables      map[string]Table
}

// At returns a view of a root.
func (c *Cache) At(root doltdb.RootValue) (*Root, error) {
	if c.latest != nil && c.latest.Value == root {
		return c.latest, nil
	}
	message, err := serial.TryGetRootAsRootValue(root.NomsValue().(types.SerialMessage), serial.MessagePrefixSz)
	if err != nil {
		return nil, err
	}
	node, _, err := tree.NodeFromBytes(message.TablesBytes())
	if err != nil {
		return nil, err
	}
	directory, err := prolly.NewAddressMap(node, root.NodeStore())
	if err != nil {
		return nil, err
	}
	c.latest = &Root{Value: root, cache: c, directory: directory, keysAddress: hash.New(message.ForeignKeyAddrBytes()), tables: map[string]Table{}}
	return c.latest, nil
}

// Table finds a table by its name in any case. Its Design is nil if there is none.
func (r *Root) Table(ctx context.Context, name string) (Table, error) {
	lower := strings.ToLower(name)
	if found, ok := r.tables[lower]; ok {
		return found, nil
	}
	known := r.cache.designs[lower]
	if known != nil {
		name = known.Name
	}
	name, stored, err := r.find(ctx, name)
	if stored == nil || err != nil {
		delete(r.cache.designs, lower)
		return Table{}, err
	}
	address, err := stored.GetSchemaHash(ctx)
	if err != nil {
		return Table{}, err
	}
	if known == nil || known.address != address || known.Name != name {
		known = &Design{Name: name, address: address}
		if err := known.read(ctx, r.cache.database, stored); err != nil {
			return Table{}, err
		}
		r.cache.designs[lower] = known
	}
	r.tables[lower] = Table{known, stored}
	return Table{known, stored}, nil
}

func (r *Root) find(ctx context.Context, name string) (string, *doltdb.Table, error) {
	address, err := r.directory.Get(ctx, name)
	if err != nil {
		return "", nil, err
	}
	if address.IsEmpty() {
		stored, name, _, err := doltdb.GetTableInsensitive(ctx, r.Value, doltdb.TableName{Name: name})
		return name, stored, err
	}
	stored, _, err := doltdb.GetTable(ctx, r.Value, address)
	return name, stored, err
}

func (d *Design) read(ctx context.Context, database string, stored *doltdb.Table) (err error) {
	if d.Schema, err = stored.GetSchema(ctx); err != nil {
		return err
	}
	columns, err := sqlutil.FromDoltSchema(database, d.Name, d.Schema)
	d.Columns = columns.Schema
	d.Key, d.Value = d.Schema.GetMapDescriptors(stored.NodeStore())
	return err
}

// ForeignKeys are the keys that a table takes part in, each list in order of name.
type ForeignKeys struct {
	// Declared are the table's own, and Referring those whose parent it is.
	Declared, Referring []doltdb.ForeignKey
}

// KeysAddress changes whenever any foreign key does.
func (r *Root) KeysAddress() hash.Hash { return r.keysAddress }

// ForeignKeys returns the keys of a table, named in any case.
func (r *Root) ForeignKeys(ctx context.Context, table string) (ForeignKeys, error) {
	c, table := r.cache, strings.ToLower(table)
	if c.keys == nil || c.keysAddress != r.keysAddress {
		all, err := r.Value.GetForeignKeyCollection(ctx)
		if err != nil {
			return ForeignKeys{}, err
		}
		c.keysAddress, c.keys = r.keysAddress, map[string]ForeignKeys{}
		for _, key := range all.AllKeys() {
			child, parent := strings.ToLower(key.TableName.Name), strings.ToLower(key.ReferencedTableName.Name)
			c.keys[child] = ForeignKeys{append(c.keys[child].Declared, key), c.keys[child].Referring}
			c.keys[parent] = ForeignKeys{c.keys[parent].Declared, append(c.keys[parent].Referring, key)}
		}
	}
	return c.keys[table], nil
}
