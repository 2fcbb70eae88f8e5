package sqlserver

import (
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// dispatch carries out the statements that steer the session, and hands the rest to the SQL engine.
func (s *session) dispatch(ctx *sql.Context, st *statement, args []ast.Expr) (res *result, err error) {
	defer recovered(&err)
	if steer := s.transactionControl(ctx, st.tree); steer != nil {
		if s.writeContext != nil {
			return nil, guard.ErrTransactionInTrigger
		}
		return &result{}, steer()
	}
	switch tree := st.tree.(type) {
	case nil, *ast.DBDDL: // the guard lets through only CREATE DATABASE IF NOT EXISTS of this one
		return &result{}, nil
	case *ast.Prepare:
		return &result{}, s.prepare(ctx, tree)
	case *ast.Deallocate:
		if s.client.named[strings.ToLower(tree.Name)] == nil {
			return nil, unknownStatement(tree.Name)
		}
		delete(s.client.named, strings.ToLower(tree.Name))
		return &result{}, nil
	case *ast.Set:
		s.client.customized = true
		if s.setNextTransaction(tree) {
			return &result{}, nil
		}
	case *ast.Call:
		if tree.ProcName.Name.EqualString(guard.ResolveProcedure) {
			return &result{}, s.resolve(ctx, tree, args)
		}
		return s.executeCall(ctx, st, args)
	}
	if isWrite(st.tree) {
		return s.executeWrite(ctx, st, args)
	}
	return s.executeRead(ctx, st, args)
}

// transactionControl returns what to do for a statement that starts, ends or marks a transaction.
func (s *session) transactionControl(ctx *sql.Context, tree ast.Statement) func() error {
	switch tree := tree.(type) {
	case *ast.Begin:
		return func() error { return s.beginExplicit(ctx, tree.TransactionCharacteristic == ast.TxReadOnly) }
	case *ast.Commit:
		return func() error { return s.commit(ctx) }
	case *ast.Rollback:
		return s.rollbackByClient
	case *ast.Savepoint:
		return func() error {
			err := s.begin(ctx)
			if err == nil {
				s.tx.save(tree.Identifier)
			}
			return err
		}
	case *ast.RollbackSavepoint:
		return func() error { return s.leaveSavepoint(ctx, tree.Identifier, true) }
	case *ast.ReleaseSavepoint:
		return func() error { return s.leaveSavepoint(ctx, tree.Identifier, false) }
	case *ast.LockTables:
		return func() error { return s.lockTables(ctx) }
	case *ast.UnlockTables:
		return func() error { return s.unlockTables(ctx) }
	case *ast.Use:
		return func() error { return s.use(ctx, tree.DBName.String()) }
	default:
		return nil
	}
}

func (s *session) beginExplicit(ctx *sql.Context, readOnly bool) error {
	if err := s.commit(ctx); err != nil {
		return err
	}
	s.locked = nil
	if err := s.begin(ctx); err != nil {
		return err
	}
	s.tx.explicit, s.tx.readOnly = true, s.tx.readOnly || readOnly
	return nil
}

// lockTables blocks nobody. The session stays on one snapshot instead, so a dump
// is consistent, and a write that a lock would have protected fails if it clashes.
func (s *session) lockTables(ctx *sql.Context) error {
	if s.draft != nil {
		return nil
	}
	if err := s.commit(ctx); err != nil {
		return err
	}
	if s.held != nil {
		s.locked = &startingPoint{s.held.now.snapshot, s.held.base, s.held.now.derived}
	} else {
		s.locked = new(s.snapshotNow())
	}
	return nil
}

func (s *session) unlockTables(ctx *sql.Context) error {
	if s.locked == nil {
		return nil
	}
	defer func() { s.locked = nil }()
	return s.commit(ctx)
}

// setNextTransaction handles SET TRANSACTION READ ONLY, which the engine would make last.
func (s *session) setNextTransaction(set *ast.Set) bool {
	return slices.ContainsFunc(set.Exprs, func(assignment *ast.SetVarExpr) bool {
		mode, ok := assignment.Expr.(*ast.SQLVal)
		if !ok || assignment.Scope != ast.SetScope_None || !assignment.Name.Name.EqualString(ast.TransactionStr) ||
			(string(mode.Val) != ast.TxReadOnly && string(mode.Val) != ast.TxReadWrite) {
			return false
		}
		s.nextReadOnly = string(mode.Val) == ast.TxReadOnly
		return true
	})
}

func (s *session) use(ctx *sql.Context, name string) error {
	base, revision := doltdb.SplitRevisionDbName(name)
	switch {
	case strings.EqualFold(name, sql.InformationSchemaDatabaseName):
		name = sql.InformationSchemaDatabaseName
	case !strings.EqualFold(base, s.engine.name):
		return s.useOther(name)
	case revision == "":
		name = s.engine.name
	default:
		if _, err := s.engine.provider.Database(ctx, name); err != nil {
			return err
		}
	}
	s.client.SetCurrentDatabase(name)
	return nil
}

func (s *session) useOther(name string) error {
	if s.client.port == nil || s.call != "" {
		return sql.ErrDatabaseNotFound.New(name)
	}
	if s.held != nil || (s.tx != nil && s.tx.root != s.tx.base) {
		return newError(mysql.ERSpecifiedAccessDenied, "a transaction stays in one database: COMMIT or ROLLBACK before USE")
	}
	explicit := s.tx != nil && s.tx.explicit
	found, err := s.client.port.use(name, explicit)
	if err != nil {
		return err
	}
	if !found {
		return sql.ErrDatabaseNotFound.New(name)
	}
	if s.client.session != s {
		s.tx, s.locked = nil, nil
	}
	return nil
}
