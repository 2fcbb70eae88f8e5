package sqlserver

import (
	"context"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/vt/proto/query"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

const numberUnknownStatement = 1243

func unknownStatement(name string) error {
	return newError(numberUnknownStatement, "there is no prepared statement named %s", name)
}

func (s *session) prepare(ctx *sql.Context, prepare *ast.Prepare) error {
	text := prepare.Expr
	if variable, ok := strings.CutPrefix(text, "@"); ok {
		value, err := s.userVariable(ctx, variable)
		if err != nil {
			return err
		}
		literal, ok := value.(*ast.SQLVal)
		if !ok {
			return newError(mysql.ERParseError, "%s holds no statement", text)
		}
		text = string(literal.Val)
	}
	st, err := s.parseOne(text)
	if err != nil {
		return err
	}
	switch st.tree.(type) {
	case nil, *ast.Prepare, *ast.Execute, *ast.Deallocate:
		return newError(mysql.ERParseError, "this statement cannot be prepared")
	}
	if err := guard.Statement(st.tree, s.engine.name); err != nil {
		return err
	}
	copied := *st
	copied.derived = s.variables.derived
	s.client.named[strings.ToLower(prepare.Name)], s.client.customized = &copied, true
	return nil
}

// prepared returns the statement and values that EXECUTE names.
func (s *session) prepared(ctx *sql.Context, execute *ast.Execute) (*statement, []ast.Expr, error) {
	st := s.client.named[strings.ToLower(execute.Name)]
	if st == nil {
		return nil, nil, unknownStatement(execute.Name)
	}
	s.variables.derived = s.variables.derived || st.derived
	var args []ast.Expr
	for _, name := range execute.VarList {
		value, err := s.userVariable(ctx, strings.TrimPrefix(name, "@"))
		if err != nil {
			return nil, nil, err
		}
		args = append(args, value)
	}
	return st, args, nil
}

func (s *session) userVariable(ctx *sql.Context, name string) (ast.Expr, error) {
	kind, value, err := s.client.GetUserVariable(ctx, name)
	if err != nil {
		return nil, err
	}
	return typedArgument(ctx, kind, value)
}

// describe returns a query's columns without running it. The columns of other
// statements are sent when they run.
func (s *session) describe(parent context.Context, st *statement) (fields []*query.Field, err error) {
	if query, ok := st.tree.(ast.SelectStatement); !ok || query.GetInto() != nil {
		return nil, nil
	}
	ctx, err := s.enter(parent, st.text)
	if err != nil {
		return nil, err
	}
	defer s.leave()
	defer recovered(&err)
	if s.tx == nil {
		next := s.nextReadOnly
		defer func() { s.tx, s.nextReadOnly = nil, next }()
	}
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	if err := s.catchUp(ctx); err != nil {
		return nil, err
	}
	node, _, err := bindIn(ctx, s.engine.analyzer.Catalog, st.tree, st.text, nil)
	if err != nil {
		return nil, err
	}
	return fieldsOf(ctx, node.Schema()), nil
}
