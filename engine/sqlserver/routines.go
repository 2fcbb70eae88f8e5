package sqlserver

import (
	"context"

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
