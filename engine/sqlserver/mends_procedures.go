package sqlserver

import (
	"errors"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// mendProcedure works around faults of the engine's procedure interpreter.
func mendProcedure(statement ast.Statement) {
	switch s := statement.(type) {
	case *ast.Declare:
		if s.Handler != nil {
			s.Handler.Statement = runnableHandler(s.Handler.Statement)
		}
	case *ast.Update:
		// The interpreter fills in variables in WHERE but not in SET.
		var values []ast.Expr
		for _, assignment := range s.Exprs {
			values = append(values, assignment.Expr)
		}
		s.Where = pack(s.Where, nil, values...)
	case *ast.Select:
		// It also drops INTO after one use, which breaks loops.
		if s.Into != nil {
			s.Where = pack(s.Where, s.Into)
		}
	default:
		inner, _ := guard.Inner(statement)
		for _, step := range inner {
			mendProcedure(step)
		}
	}
}

var errHandler = errors.New("a handler was reached that does more than SET one local variable, which this engine cannot run")

// runnableHandler makes a procedure fail where the interpreter would run only a
// part of a handler, or start the whole procedure again after it.
func runnableHandler(action ast.Statement) ast.Statement {
	switch action := action.(type) {
	case *ast.BeginEndBlock:
		if len(action.Statements) == 0 {
			return action
		} else if len(action.Statements) == 1 {
			return runnableHandler(action.Statements[0])
		}
	case *ast.Set:
		if len(action.Exprs) == 1 && action.Exprs[0].Scope == ast.SetScope_None {
			return action
		}
	case *ast.Signal:
		return action
	}
	return signalOf(errHandler)
}

// packing marks a WHERE clause that carries other parts of its statement through the interpreter.
type packing struct {
	ast.NullVal
	into *ast.Into
}

func pack(where *ast.Where, into *ast.Into, values ...ast.Expr) *ast.Where {
	var condition ast.Expr = ast.BoolVal(true)
	if where != nil {
		condition = where.Expr
	}
	return ast.NewWhere(ast.WhereStr, append(ast.ValTuple{&packing{into: into}, condition}, values...))
}

func unpack(where *ast.Where) (original *ast.Where, mark *packing, values []ast.Expr) {
	if where == nil {
		return nil, nil, nil
	}
	parts, _ := where.Expr.(ast.ValTuple)
	if len(parts) > 0 {
		if mark, ok := parts[0].(*packing); ok {
			return ast.NewWhere(ast.WhereStr, parts[1]), mark, parts[2:]
		}
	}
	return where, nil, nil
}

// unpacked returns the statement that a procedure means, and whether it must give exactly one row.
func unpacked(tree ast.Statement) (meant ast.Statement, oneRow bool) {
	switch tree := tree.(type) {
	case *ast.Update:
		if where, mark, values := unpack(tree.Where); mark != nil {
			update := *tree
			update.Where, update.Exprs = where, nil
			for i, assignment := range tree.Exprs {
				update.Exprs = append(update.Exprs, &ast.AssignmentExpr{Name: assignment.Name, Expr: values[i]})
			}
			return &update, false
		}
	case *ast.Select:
		if where, mark, _ := unpack(tree.Where); mark != nil {
			query := *tree
			query.Where, tree.Into = where, mark.into
			return &query, true
		}
	}
	return tree, false
}
