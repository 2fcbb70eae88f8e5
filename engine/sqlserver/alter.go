package sqlserver

import (
	"slices"

	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// alterSteps splits an ALTER TABLE into steps that are planned one after the
// other. The engine plans all clauses on the old design, so once one has moved a
// column the next puts values into the wrong ones.
func alterSteps(st *statement) []*statement {
	alter, ok := st.tree.(*ast.AlterTable)
	if !ok || len(alter.Statements) == 0 {
		return []*statement{st}
	}
	var steps []*statement
	for rest := alter.Statements; len(rest) > 0; {
		size := 1
		if len(rest) > 1 && needsKeyFrom(rest[0], rest[1]) {
			size = 2
		}
		rename, clause := renameApart(rest[0])
		for _, clauses := range append(rename, moveApartFromKey(clause, rest[1:size])...) {
			steps = append(steps, &statement{text: st.text, tree: &ast.AlterTable{Table: alter.Table, Statements: clauses}})
		}
		rest = rest[size:]
	}
	return steps
}

// renameApart makes a step of its own of the new name in CHANGE COLUMN. Given a new
// name and type at once, Dolt makes a new column, which others' edits would not find.
func renameApart(clause *ast.DDL) (rename [][]*ast.DDL, rest *ast.DDL) {
	if clause.ColumnAction != ast.ChangeStr || clause.TableSpec.Columns[0].Name.Equal(clause.Column) {
		return nil, clause
	}
	name, modify := clause.TableSpec.Columns[0].Name, *clause
	modify.ColumnAction, modify.Column = ast.ModifyStr, name
	return [][]*ast.DDL{{{
		Action: ast.AlterStr, ColumnAction: ast.RenameStr, Table: clause.Table, Column: clause.Column, ToColumn: name, Auth: clause.Auth,
	}}}, &modify
}

// moveApartFromKey makes two steps of a clause that both places a column and
// gives it a key, in the clause itself or in the one after it.
func moveApartFromKey(clause *ast.DDL, key []*ast.DDL) [][]*ast.DDL {
	whole := append([]*ast.DDL{clause}, key...)
	if clause.ColumnAction == "" || clause.TableSpec == nil || len(clause.TableSpec.Columns) != 1 {
		return [][]*ast.DDL{whole}
	}
	column, adds := *clause.TableSpec.Columns[0], clause.ColumnAction == ast.AddStr
	if (column.Type.KeyOpt == 0 && len(key) == 0) || (adds && clause.ColumnOrder == nil) {
		return [][]*ast.DDL{whole}
	}
	first, second := *clause, *clause
	second.ColumnAction, second.Column = ast.ModifyStr, column.Name
	column.Type.KeyOpt = 0
	if adds {
		first.ColumnOrder = nil
		second.TableSpec = &ast.TableSpec{Columns: []*ast.ColumnDefinition{&column}}
		return [][]*ast.DDL{append([]*ast.DDL{&first}, key...), {&second}}
	}
	column.Type.Autoincrement, second.ColumnOrder = false, nil
	first.TableSpec = &ast.TableSpec{Columns: []*ast.ColumnDefinition{&column}}
	return [][]*ast.DDL{{&first}, append([]*ast.DDL{&second}, key...)}
}

// needsKeyFrom reports whether a clause may be invalid without the key that the next one adds.
func needsKeyFrom(clause, next *ast.DDL) bool {
	if next.IndexSpec == nil || next.IndexSpec.Action != ast.CreateStr {
		return false
	}
	if clause.IndexSpec != nil {
		return clause.IndexSpec.Action == ast.DropStr
	}
	return clause.TableSpec != nil && slices.ContainsFunc(clause.TableSpec.Columns, func(column *ast.ColumnDefinition) bool { return bool(column.Type.Autoincrement) })
}

// alterFurther runs a later step of an ALTER TABLE on the result of those before.
func (s *session) alterFurther(ctx *sql.Context, step *statement, args []ast.Expr) error {
	root, err := s.WorkingRoot()
	if err != nil {
		return err
	}
	s.loaded = loadedState{}
	s.ids.Refresh()
	err = s.loadRoot(ctx, root)
	if s.loaded = (loadedState{}); err != nil {
		return err
	}
	b, err := s.bind(ctx, step, args)
	if err == nil {
		_, err = s.start(ctx, b, false)
	}
	return err
}

// mendColumns adjusts the columns that a statement is about to define.
func (s *session) mendColumns(ctx *sql.Context, tree ast.Statement) error {
	var clauses []*ast.DDL
	switch tree := tree.(type) {
	case *ast.AlterTable:
		clauses = tree.Statements
	case *ast.DDL:
		clauses = append(clauses, tree)
	}
	for _, clause := range clauses {
		if clause.TableSpec == nil {
			continue
		}
		for _, column := range clause.TableSpec.Columns {
			if err := s.mendColumn(ctx, clause, &column.Type); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) mendColumn(ctx *sql.Context, clause *ast.DDL, column *ast.ColumnType) error {
	switch {
	case column.GeneratedExpr != nil && clause.ColumnAction != "" && clause.ColumnAction != ast.AddStr:
		return &guard.Refusal{What: "changing a generated column", Why: "its rows would keep their old values; drop the column and add it again"}
	case column.GeneratedExpr != nil:
		// With a VIRTUAL column the engine skips the table's CHECKs.
		column.Stored = true
	case clause.ColumnAction == ast.AddStr && clause.ColumnOrder != nil && column.Default == nil && !bool(column.NotNull || column.Autoincrement):
		// In a table with no primary key, Dolt's quick way shifts the wrong values along. A default makes it rewrite the rows.
		root, err := s.WorkingRoot()
		if err != nil {
			return err
		}
		design, err := s.designOf(ctx, root, clause.Table.Name.String())
		if design != nil && schema.IsKeyless(design.Schema) {
			column.Default = &ast.NullVal{}
		}
		return err
	}
	return nil
}
