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
	if s := sessionOf(ctx); !strings.EqualFold(base, s.engine.name) {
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
	table, ok, err := d.Database.GetTableInsensitive(ctx, name)
	if ok {
		sessionOf(ctx).uses.add(table)
	}
	return table, ok, err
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
