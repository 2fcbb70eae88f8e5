package sqlserver

import (
	"slices"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
	"github.com/doltswarm/doltswarm/engine/sqlserver/hints"
)

// cachedKeys are a table's foreign keys as the planner takes them.
type cachedKeys struct {
	address             hash.Hash
	declared, referring []sql.ForeignKeyConstraint
}

// keyedTable spares Dolt reading all of the database's foreign keys, twice, for each table that a write may reach.
type keyedTable struct {
	*sqle.AlterableDoltTable
	keys *cachedKeys
}

func (t keyedTable) GetDeclaredForeignKeys(*sql.Context) ([]sql.ForeignKeyConstraint, error) {
	return slices.Clone(t.keys.declared), nil
}

func (t keyedTable) GetReferencedForeignKeys(*sql.Context) ([]sql.ForeignKeyConstraint, error) {
	return slices.Clone(t.keys.referring), nil
}

func (c *cachedTable) forWrite(ctx *sql.Context, root *designs.Root, childless bool) (sql.Table, error) {
	if c.keys == nil || c.keys.address != root.KeysAddress() {
		stored, err := root.ForeignKeys(ctx, c.design.Name)
		if err != nil || slices.ContainsFunc(slices.Concat(stored.Declared, stored.Referring), dependsOnDesigns) {
			return copyOf(c.table), err
		}
		keys := &cachedKeys{address: root.KeysAddress()}
		if keys.declared, err = c.table.GetDeclaredForeignKeys(ctx); err != nil {
			return nil, err
		}
		if keys.referring, err = c.table.GetReferencedForeignKeys(ctx); err != nil {
			return nil, err
		}
		c.keys = keys
	}
	if childless {
		return keyedTable{copyOf(c.table), &cachedKeys{declared: c.keys.declared}}, nil
	}
	return keyedTable{copyOf(c.table), c.keys}, nil
}

// dependsOnDesigns reports whether a key cannot be told from its own record alone.
func dependsOnDesigns(key doltdb.ForeignKey) bool {
	return !key.IsResolved() || len(key.UnresolvedFKDetails.TableColumns) == 0 || len(key.UnresolvedFKDetails.ReferencedTableColumns) == 0
}

// withoutChildren returns the table of an UPDATE that cannot change a column to which a foreign
// key refers, or nil. The planner would prepare a cascade through all of that table's descendants.
func (s *session) withoutChildren(ctx *sql.Context, tree ast.Statement) (*designs.Design, error) {
	update, ok := tree.(*ast.Update)
	if !ok || len(update.TableExprs) != 1 || update.With != nil {
		return nil, nil
	}
	table, err := s.tableInUse(ctx, tree, hints.OnlyTable(update.TableExprs).Name.String())
	if table.Design == nil || table.triggers || err != nil {
		return nil, err
	}
	for _, key := range table.keys.Referring {
		for _, tag := range key.ReferencedTableColumns {
			column, _ := table.Schema.GetAllCols().GetByTag(tag)
			assigns := func(assignment *ast.AssignmentExpr) bool { return assignment.Name.Name.EqualString(column.Name) }
			if column.Generated != "" || column.OnUpdate != "" || slices.ContainsFunc(update.Exprs, assigns) {
				return nil, nil
			}
		}
	}
	return table.Design, nil
}
