package sqlserver

import (
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
)

// cache is what a session keeps for as long as the tables' designs stay the same.
type cache struct {
	designs *designs.Cache
	// Dolt's objects for the database and its tables hold no data: they ask the session for its root.
	own    *database
	tables map[string]*cachedTable
}

type cachedTable struct {
	design *designs.Design
	table  *sqle.AlterableDoltTable
	keys   *cachedKeys
}

func newCache(name string) cache {
	return cache{designs: designs.NewCache(name), tables: map[string]*cachedTable{}}
}

// startDefining sets the cached tables aside during DDL, which edits Dolt's objects in place.
func (s *session) startDefining(ctx *sql.Context) (done func()) {
	was := s.defining
	s.defining = true
	clear(s.tables)
	return func() {
		s.defining = was
		if state, ok, _ := s.dolt.LookupDbState(ctx, s.engine.name); ok {
			state.SessionCache().ClearTableCache()
		}
	}
}

func (s *session) ownDatabase(ctx *sql.Context) (database, error) {
	if s.own == nil {
		found, err := s.engine.provider.DoltDatabaseProvider.Database(ctx, s.engine.name)
		if err != nil {
			return database{}, err
		}
		s.own = &database{found.(sqle.Database)}
	}
	return *s.own, nil
}

// designOf returns nil if there is no such table.
func (s *session) designOf(ctx *sql.Context, root doltdb.RootValue, name string) (*designs.Design, error) {
	at, err := s.designs.At(root)
	if err != nil {
		return nil, err
	}
	table, err := at.Table(ctx, name)
	return table.Design, err
}

// doltTable looks a table up as Dolt does. For each new root, Dolt would list all tables and convert the design again.
func (s *session) doltTable(ctx *sql.Context, db sqle.Database, name string) (sql.Table, bool, error) {
	_, temporary := s.dolt.GetTemporaryTable(ctx, s.engine.name, name)
	if temporary || s.defining || s.engine.plain || db.Name() != s.engine.name || doltdb.HasDoltPrefix(name) {
		return db.GetTableInsensitive(ctx, name)
	}
	root, err := s.doltRoot(ctx, db)
	if err != nil {
		return nil, false, err
	}
	found, err := root.Table(ctx, name)
	if found.Design == nil || err != nil {
		return nil, false, err
	}
	known := s.tables[found.Name]
	if known == nil || known.design != found.Design {
		table, ok, err := db.GetTableInsensitive(ctx, name)
		alterable, usual := table.(*sqle.AlterableDoltTable)
		if !usual {
			return table, ok, err
		}
		known = &cachedTable{design: found.Design, table: copyOf(alterable)}
		s.tables[found.Name] = known
	}
	if s.writeContext == nil {
		return copyOf(known.table), true, nil
	}
	table, err := known.forWrite(ctx, root, s.childless == found.Design)
	return table, err == nil, err
}

func copyOf(table *sqle.AlterableDoltTable) *sqle.AlterableDoltTable {
	return table.WithProjections(nil).(*sqle.AlterableDoltTable)
}

// doltRoot is the root that Dolt's session holds.
func (s *session) doltRoot(ctx *sql.Context, db sqle.Database) (*designs.Root, error) {
	root, err := db.GetRoot(ctx)
	if err != nil {
		return nil, err
	}
	return s.designs.At(root)
}

// definitions returns the views and triggers of the root that Dolt's session holds.
func (s *session) definitions(ctx *sql.Context, db sqle.Database) (designs.Definitions, error) {
	root, err := s.doltRoot(ctx, db)
	if err != nil {
		return designs.Definitions{}, err
	}
	return root.Definitions(ctx, func() (designs.Source, error) { return db, nil })
}
