package hints

import (
	"context"
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
)

// Write is a statement that ran, fired no trigger and read no table but its target.
type Write struct {
	Statement ast.Statement
	// Before is the data that it ran on.
	Before *designs.Root
	// GeneratedID is set when it drew an AUTO_INCREMENT value.
	GeneratedID bool
}

// Observe adds a statement to the set. It returns false for one whose effects
// it cannot bound, after which no claim about the transaction is safe.
func (s *Set) Observe(ctx context.Context, write Write) (bool, error) {
	var statement Set
	bounded, err := statement.observe(ctx, write)
	s.add(step{write.Before.Value, statement.tables})
	return bounded, err
}

func (s *Set) observe(ctx context.Context, write Write) (bool, error) {
	switch statement := write.Statement.(type) {
	case *ast.Insert:
		return s.onTable(ctx, write, statement.Table, func(t target) error { return t.insert(statement, write.GeneratedID) })
	case *ast.Update:
		return s.onTable(ctx, write, OnlyTable(statement.TableExprs), func(t target) error { return t.update(statement) })
	case *ast.Delete:
		return s.onTable(ctx, write, OnlyTable(statement.TableExprs), target.delete)
	case *ast.AlterTable:
		s.redefine(statement.Statements...)
		return true, nil
	case *ast.DDL:
		if statement.Action == ast.TruncateStr {
			return s.onTable(ctx, write, statement.Table, target.delete)
		}
		s.redefine(statement)
		return true, nil
	default:
		return false, nil
	}
}

// redefine drops the claims that a change of design could attach to the wrong cells.
func (s *Set) redefine(steps ...*ast.DDL) {
	for _, step := range steps {
		renamed := step.ColumnAction != "" && step.ColumnAction != ast.AddStr
		names := slices.Concat(step.FromTables, step.ToTables)
		if renamed || step.OptSelect != nil || (step.IndexSpec != nil && step.IndexSpec.Type == ast.PrimaryStr) {
			names = append(names, step.Table)
		}
		for _, name := range names {
			s.table(strings.ToLower(name.Name.String())).opaque = true
		}
	}
}

// OnlyTable returns the table of a FROM clause that names just one. Otherwise the name is empty.
func OnlyTable(tables ast.TableExprs) ast.TableName {
	var name ast.TableName
	if aliased, ok := tables[0].(*ast.AliasedTableExpr); ok && len(tables) == 1 {
		name, _ = aliased.Expr.(ast.TableName)
	}
	return name
}

// target is the table that a statement writes to.
type target struct {
	*table
	name   string
	schema schema.Schema
	set    *Set
	keys   func(table string) (designs.ForeignKeys, error)
}

func (s *Set) onTable(ctx context.Context, write Write, name ast.TableName, observe func(target) error) (bool, error) {
	if name.IsEmpty() {
		return false, nil
	}
	found, err := write.Before.Table(ctx, name.Name.String())
	if found.Design == nil || err != nil {
		return false, err
	}
	lower := strings.ToLower(name.Name.String())
	keys := func(table string) (designs.ForeignKeys, error) { return write.Before.ForeignKeys(ctx, table) }
	return true, observe(target{table: s.table(lower), name: lower, schema: found.Schema, set: s, keys: keys})
}

func (t target) insert(insert *ast.Insert, generatedID bool) error {
	if insert.Action == ast.ReplaceStr || len(insert.OnDup) > 0 {
		t.opaque = true
		return t.cascade(onAnyChange)
	}
	t.inserts = true
	t.derivedInserts = t.derivedInserts || generatedID || !t.spelledOut(insert)
	return nil
}

func (t target) spelledOut(insert *ast.Insert) bool {
	var rows ast.Values
	switch source := insert.Rows.(type) {
	case ast.Values:
		rows = source
	case *ast.AliasedValues:
		rows = source.Values
	case ast.AliasedValues:
		rows = source.Values
	default:
		return false
	}
	var isKey []bool
	for _, column := range insert.Columns {
		isKey = append(isKey, t.isKey(column.String()))
	}
	if len(insert.Columns) == 0 {
		for _, column := range t.schema.GetAllCols().GetColumns() {
			isKey = append(isKey, column.IsPartOfPK)
		}
	}
	for _, row := range rows {
		keys := 0
		for i, value := range row {
			if _, isDefault := value.(*ast.Default); isDefault {
				continue
			}
			if !Constant(value) {
				return false
			}
			if i < len(isKey) && isKey[i] {
				keys++
			}
		}
		if keys < t.schema.GetPKCols().Size() {
			return false
		}
	}
	return true
}

func (t target) isKey(column string) bool {
	_, ok := t.schema.GetPKCols().GetByNameCaseInsensitive(column)
	return ok
}

func (t target) update(update *ast.Update) error {
	// IGNORE skips or clamps rows by the values that they would get.
	byKey := !schema.IsKeyless(t.schema) && update.Ignore == "" &&
		(update.Where == nil || t.usesKeysOnly(update.Where.Expr)) &&
		(update.Limit == nil || !slices.ContainsFunc(update.OrderBy, func(order *ast.Order) bool { return !t.usesKeysOnly(order.Expr) }))
	var tags []uint64
	for _, assignment := range update.Exprs {
		column := assignment.Name.Name.Lowered()
		_, toDefault := assignment.Expr.(*ast.Default)
		switch same, _ := assignment.Expr.(*ast.ColName); {
		case same != nil && same.Name.Lowered() == column:
			continue
		case t.isKey(column):
			// The diff shows rows that move, which may land on each other's keys.
			t.opaque = true
		case toDefault || Constant(assignment.Expr), byKey && t.picksConstantByKey(assignment.Expr):
			t.table.set(column, literal)
		case byKey && t.isNumber(column) && movesByConstant(assignment.Expr, column):
			t.table.set(column, additive)
		default:
			t.table.set(column, derived)
		}
		if stored, ok := t.schema.GetAllCols().GetByNameCaseInsensitive(column); ok {
			tags = append(tags, stored.Tag)
		}
	}
	return t.cascade(func(key doltdb.ForeignKey) effect {
		referenced := !key.IsResolved() || slices.ContainsFunc(tags, func(tag uint64) bool { return slices.Contains(key.ReferencedTableColumns, tag) })
		if referenced && acts(key.OnUpdate) {
			return changesChild
		}
		return leavesChild
	})
}

func (t target) delete() error {
	t.deletes = true
	return t.cascade(onDelete)
}

// picksConstantByKey reports whether an expression is a CASE that gives each row a constant, chosen by its key alone.
func (t target) picksConstantByKey(expr ast.Expr) bool {
	choice, ok := expr.(*ast.CaseExpr)
	if !ok || (choice.Expr != nil && !t.usesKeysOnly(choice.Expr)) || (choice.Else != nil && !Constant(choice.Else)) {
		return false
	}
	return !slices.ContainsFunc(choice.Whens, func(when *ast.When) bool { return !t.usesKeysOnly(when.Cond) || !Constant(when.Val) })
}
