package sqlserver

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// resolve carries out CALL swarm_resolve(id, how [, sql]).
func (s *session) resolve(ctx *sql.Context, call *ast.Call, args []ast.Expr) error {
	switch {
	case len(call.Params) < 2 || len(call.Params) > 3:
		return newError(mysql.ERWrongArguments, "write CALL swarm_resolve(id or 'all', 'keep' | 'take' | 'rerun' | 'sql' [, statements])")
	case s.draft != nil || s.locked != nil || s.held != nil || s.hasOwnWork():
		return &guard.Refusal{What: "swarm_resolve inside a transaction", Why: "a resolution is a transaction of its own; COMMIT first"}
	case s.client.readOnly:
		return errReadOnly
	}
	query := &ast.Select{}
	for _, parameter := range call.Params {
		query.SelectExprs = append(query.SelectExprs, &ast.AliasedExpr{Expr: parameter})
	}
	res, err := s.executeRead(ctx, &statement{tree: query}, args)
	if err == nil {
		err = res.drain()
	}
	if s.rollback(); err != nil {
		return err
	}
	var texts [3]string
	for i, value := range res.rows[0] {
		if texts[i], err = textOf(ctx, res.schema[i].Type, value); err != nil {
			return err
		}
	}
	s.committed = true // so that it is not tried twice
	return s.engine.host.Resolve(ctx.Context, texts[0], strings.ToLower(texts[1]), texts[2])
}
