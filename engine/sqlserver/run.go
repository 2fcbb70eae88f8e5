package sqlserver

import (
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// An autocommit statement that clashes is run again. After a few tries it holds
// back the commits of other sessions, so that only drafts and peers can beat it.
const (
	politeAttempts = 3
	maxAttempts    = 100
)

// maxCallDepth stops endless recursion before it overflows the stack.
const (
	maxCallDepth  = 255
	numberTooDeep = 1456
)

// run carries out one statement from a client. A write is committed or failed
// when it returns; a query's rows are read from the result.
func (s *session) run(parent context.Context, st *statement, args []ast.Expr) (*result, error) {
	ctx, err := s.enter(parent, st.text)
	if err != nil {
		return nil, err
	}
	defer s.leave()
	s.limitTime(st.tree)
	if show, ok := st.tree.(*ast.Show); ok && strings.EqualFold(show.Type, "warnings") {
		s.client.ClearWarningCount()
	} else {
		s.client.ClearWarnings()
	}
	res, err := s.retrying(ctx, st, args)
	if err = s.settleHeld(err); err != nil && res != nil {
		res.release()
	}
	if s.rowsAffected = 0; err != nil {
		return nil, interrupted(ctx, err)
	}
	s.rowsAffected = res.ok.RowsAffected
	if res.iter != nil {
		s.open = res
	} else if res.hasRows() {
		res.ctx = uninterrupted(ctx) // long values are loaded when they are read
	}
	return res, nil
}

// interrupted names the cause when a statement failed because it was cancelled.
func interrupted(ctx *sql.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return err
}

func uninterrupted(ctx *sql.Context) *sql.Context {
	return ctx.WithContext(context.WithoutCancel(ctx.Context))
}

func (s *session) retrying(ctx *sql.Context, st *statement, args []ast.Expr) (*result, error) {
	st, args, err := s.admit(ctx, st, args)
	if err != nil {
		return nil, err
	}
	_, streamed := st.tree.(*ast.Load)
	repeatable := s.idle() && !streamed
	derived := s.variables.derived
	var wantedID uint64
	if _, calls := st.tree.(*ast.Call); calls || isWrite(st.tree) {
		wantedID, s.client.insertID = s.client.insertID, 0
	}
	s.committed = false
	defer func() {
		if s.hasTurn {
			s.hasTurn = false
			s.engine.turn.Release(wholeTurn)
		}
	}()
	for attempt := 1; ; attempt++ {
		s.variables = variableUses{derived: derived}
		s.ids.Begin(wantedID)
		res, err := s.attempt(ctx, st, args)
		if !isClash(err) || !repeatable || s.committed || attempt == maxAttempts {
			return res, err
		}
		if s.hasTurn {
			time.Sleep(rand.N(time.Millisecond))
		} else if attempt >= politeAttempts {
			if err := s.engine.turn.Acquire(ctx, wholeTurn); err != nil {
				return nil, err
			}
			s.hasTurn = true
		}
	}
}

// admit finds the statement that is to run, checks it, and makes the commit that it implies.
func (s *session) admit(ctx *sql.Context, st *statement, args []ast.Expr) (*statement, []ast.Expr, error) {
	if !s.inRoutine() {
		s.variables = variableUses{}
	}
	var err error
	if execute, ok := st.tree.(*ast.Execute); ok {
		if st, args, err = s.prepared(ctx, execute); err != nil {
			return nil, nil, err
		}
	}
	if len(args) != st.parameters {
		return nil, nil, newError(mysql.ERWrongArguments, "the statement has %d parameters but was given %d values", st.parameters, len(args))
	}
	if st.tree == nil {
		return st, args, nil
	}
	if err := guard.Statement(st.tree, s.engine.name); err != nil {
		return nil, nil, err
	}
	if s.endsTransaction(st) {
		if s.writeContext != nil {
			return nil, nil, guard.ErrTransactionInTrigger
		}
		if s.tx != nil && s.tx.readOnly {
			return nil, nil, errReadOnly
		}
		err = s.commit(ctx)
	}
	return st, args, err
}

// endsTransaction is false in a draft, where DDL can be rolled back like any write.
func (s *session) endsTransaction(st *statement) bool {
	return commitsImplicitly(st.tree) && (s.draft == nil || s.writeContext != nil)
}

func (s *session) attempt(ctx *sql.Context, st *statement, args []ast.Expr) (*result, error) {
	clear(s.client.parameters)
	res, err := s.dispatch(ctx, st, args)
	if err = s.autocommit(ctx, s.endsTransaction(st), err); err != nil && res != nil {
		res.release()
	}
	return res, err
}

// autocommit ends the transaction after a statement, unless it is the client's to end.
func (s *session) autocommit(ctx *sql.Context, implied bool, failure error) error {
	switch {
	case s.tx == nil || (!implied && (s.tx.explicit || !s.client.autocommit)):
		return failure
	case failure != nil:
		s.rollback()
		return failure
	default:
		return s.commit(ctx)
	}
}
