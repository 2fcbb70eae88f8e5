package direct

import (
	"errors"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

var errDeclined = errors.New("the statement needs more than its own table")

// catalog lets a statement name its table once, and call only functions that need no Dolt session.
type catalog struct {
	sql.Catalog
	target *target
	named  bool
}

func (c *catalog) Database(*sql.Context, string) (sql.Database, error) { return database{c}, nil }

func (c *catalog) DatabaseTable(_ *sql.Context, db sql.Database, _ string) (sql.Table, sql.Database, error) {
	if c.named {
		return nil, nil, errDeclined
	}
	c.named = true
	return c.target, db, nil
}

func (c *catalog) DatabaseTableAsOf(*sql.Context, sql.Database, string, any) (sql.Table, sql.Database, error) {
	return nil, nil, errDeclined
}

func (c *catalog) TableFunction(*sql.Context, string) (sql.TableFunction, bool) { return nil, false }

func (c *catalog) Function(ctx *sql.Context, name string) (sql.Function, bool) {
	if !guard.SelfContained(name) {
		return nil, false
	}
	return c.Catalog.Function(ctx, name)
}

type database struct{ catalog *catalog }

func (d database) Name() string { return d.catalog.target.planner.Database }

func (d database) GetTableInsensitive(*sql.Context, string) (sql.Table, bool, error) {
	return nil, false, errDeclined
}

func (d database) GetTableNames(*sql.Context) ([]string, error) { return nil, errDeclined }
