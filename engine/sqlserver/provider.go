package sqlserver

import (
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/sqlserver/functions"
	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// provider resolves every name in a statement, wherever its text came from: a
// client, or a view, trigger, procedure, default or check that was synced.
type provider struct{ *sqle.DoltDatabaseProvider }

func (p *provider) Database(ctx *sql.Context, name string) (sql.Database, error) {
	base, revision := doltdb.SplitRevisionDbName(name)
	if s := sessionOf(ctx); name == s.engine.name {
		return s.ownDatabase(ctx)
	} else if !strings.EqualFold(base, s.engine.name) {
		return nil, s.noSuchDatabase(name)
	}
	found, err := p.DoltDatabaseProvider.Database(ctx, name)
	if writable, ok := found.(sqle.Database); ok {
		if revision != "" {
			return sqle.ReadOnlyDatabase{Database: writable}, nil
		}
		return database{writable}, nil
	}
	return found, err
}

func (p *provider) Function(ctx *sql.Context, name string) (sql.Function, bool) {
	name = strings.ToLower(name)
	if found, ok := functions.Total(name); ok {
		return found, true
	}
	if err := guard.Function(name); err != nil {
		return sql.FunctionN{Name: name, Fn: func(...sql.Expression) (sql.Expression, error) { return nil, err }}, true
	}
	if found, ok := freshnessFunctions[name]; ok {
		return sql.FunctionN{Name: name, Fn: found.call}, true
	}
	if found, ok := functions.BuiltIn(name); ok {
		return found, true
	}
	return p.DoltDatabaseProvider.Function(ctx, name)
}

func (p *provider) TableFunction(ctx *sql.Context, name string) (sql.TableFunction, bool) {
	if !guard.TableFunction(strings.ToLower(name)) {
		return nil, false
	}
	sessionOf(ctx).uses.history = true
	return p.DoltDatabaseProvider.TableFunction(ctx, name)
}

// ExternalStoredProcedure offers none of Dolt's procedures.
func (p *provider) ExternalStoredProcedure(*sql.Context, string, int) (*sql.ExternalStoredProcedureDetails, error) {
	return nil, nil
}

func (p *provider) ExternalStoredProcedures(*sql.Context, string) ([]sql.ExternalStoredProcedureDetails, error) {
	return nil, nil
}

// database adds the swarm tables, unlisted so that dumps leave them out, and
// notes which tables a statement uses.
type database struct{ sqle.Database }

func (d database) GetTableInsensitive(ctx *sql.Context, name string) (sql.Table, bool, error) {
	if table, ok := swarmTables[strings.ToLower(name)]; ok {
		return table, true, nil
	}
	s := sessionOf(ctx)
	table, ok, err := s.doltTable(ctx, d.Database, name)
	if ok {
		s.uses.add(table)
	}
	return table, ok, err
}

// GetViewDefinition is asked about every table too, for which Dolt would parse all views.
func (d database) GetViewDefinition(ctx *sql.Context, name string) (sql.ViewDefinition, bool, error) {
	if s := sessionOf(ctx); !s.engine.plain && !doltdb.HasDoltPrefix(name) {
		if defined, err := s.definitions(ctx, d.Database); err != nil || !defined.HasView(name) {
			return sql.ViewDefinition{}, false, err
		}
	}
	return d.Database.GetViewDefinition(ctx, name)
}

// GetTriggers keeps the planner of a write from binding the triggers of other tables.
func (d database) GetTriggers(ctx *sql.Context) ([]sql.TriggerDefinition, error) {
	s := sessionOf(ctx)
	if s.engine.plain || !s.analyzingWrite || s.uses.temporary {
		return d.Database.GetTriggers(ctx)
	}
	defined, err := s.definitions(ctx, d.Database)
	return defined.TriggersOn(s.uses.names...), err
}

func (d database) GetTableInsensitiveAsOf(ctx *sql.Context, name string, asOf any) (sql.Table, bool, error) {
	if asOf == nil {
		return d.GetTableInsensitive(ctx, name)
	}
	sessionOf(ctx).uses.history = true
	return d.Database.GetTableInsensitiveAsOf(ctx, name, asOf)
}

// tableUses is what the planner looked up for one statement.
type tableUses struct {
	// names has an entry for each mention of a user's table, those in views included.
	names              []string
	history, temporary bool
}

func (u *tableUses) add(table sql.Table) {
	switch _, temporary := table.(*sqle.TempTable); {
	case temporary:
		u.temporary = true
	case doltdb.HasDoltPrefix(table.Name()):
		u.history = true
	default:
		u.names = append(u.names, table.Name())
	}
}
