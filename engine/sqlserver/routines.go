package sqlserver

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/functions"
	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// storedParser parses the views, triggers and procedures in the data, which
// another member may have written.
type storedParser struct {
	sql.Parser
	database string
}

func (p storedParser) ParseWithOptions(ctx context.Context, text string, delimiter rune, multi bool, options ast.ParserOptions) (ast.Statement, string, string, error) {
	tree, parsed, rest, err := p.Parser.ParseWithOptions(ctx, text, delimiter, multi, options)
	if err != nil {
		return nil, parsed, rest, err
	}
	functions.Redirect(tree)
	if ddl, ok := tree.(*ast.DDL); ok && ddl.TriggerSpec != nil && ddl.TriggerSpec.Body != nil {
		functions.Redirect(ddl.TriggerSpec.Body)
		// All triggers are parsed for any write, so a refused one must fail only when it fires.
		if refusal := guard.Routine(ddl.TriggerSpec.Body, p.database); refusal != nil {
			ddl.TriggerSpec.Body = signalOf(refusal)
		}
	}
	if ddl, ok := tree.(*ast.DDL); ok && ddl.ProcedureSpec != nil && ddl.ProcedureSpec.Body != nil {
		if refusal := guard.Routine(ddl.ProcedureSpec.Body, p.database); refusal != nil {
			ddl.ProcedureSpec.Body = signalOf(refusal)
		}
		mendProcedure(ddl.ProcedureSpec.Body)
	}
	return tree, parsed, rest, nil
}

func signalOf(err error) ast.Statement {
	const longest = 128 // MySQL's limit on a signal's message
	message := []byte(err.Error())
	return &ast.Signal{SqlStateValue: "42000", Info: []ast.SignalInfo{{
		ConditionItemName: ast.SignalConditionItemName_MessageText,
		Value:             ast.NewStrVal(message[:min(len(message), longest)]),
	}}}
}

// routineRunner runs the statements of stored procedures, through the same
// guard and transaction code as a client's.
type routineRunner struct{}

func (routineRunner) QueryWithBindings(ctx *sql.Context, text string, tree ast.Statement, _ map[string]ast.Expr, flags *sql.QueryFlags) (sql.Schema, sql.RowIter, *sql.QueryFlags, error) {
	s := sessionOf(ctx)
	if err := ctx.Err(); err != nil {
		panic(err) // a procedure's handler could swallow an error and loop on; executeCall recovers
	}
	tree, oneRow := unpacked(tree)
	if err := guard.Routine(tree, s.engine.name); err != nil {
		return nil, nil, nil, err
	}
	if !definesStoredText(tree) {
		functions.Redirect(tree)
	}
	st, args, err := s.admit(ctx, &statement{text: text, tree: tree}, nil)
	if err != nil {
		return nil, nil, nil, err
	}
	res, err := s.dispatch(ctx, st, args)
	if err == nil && s.endsTransaction(st) {
		err = s.commit(ctx)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	// On any other count the interpreter would start the procedure again.
	if oneRow && len(res.rows) == 0 {
		return nil, nil, nil, expression.FetchEOF
	} else if oneRow && len(res.rows) > 1 {
		return nil, nil, nil, sql.ErrMoreThanOneRow.New()
	}
	schema, rows := res.forRoutine()
	return schema, rows, flags, nil
}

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

// The engine would keep a procedure's parameters for the whole session, where
// they hide the columns of those names from later procedures.

func (c *client) NewStoredProcParam(name string, parameter *sql.StoredProcParam) *sql.StoredProcParam {
	name = strings.ToLower(name)
	if c.parameters[name] == nil {
		c.parameters[name] = parameter
	}
	return c.parameters[name]
}

func (c *client) GetStoredProcParam(name string) *sql.StoredProcParam {
	return c.parameters[strings.ToLower(name)]
}

func (c *client) SetStoredProcParam(name string, value any) error {
	if strings.HasPrefix(name, "@") {
		return nil // a user variable, which has been set already
	}
	parameter := c.GetStoredProcParam(name)
	if parameter == nil {
		return fmt.Errorf("variable %s could not be found", name)
	}
	parameter.SetValue(value)
	return nil
}
