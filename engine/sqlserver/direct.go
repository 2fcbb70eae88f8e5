package sqlserver

// This file takes simple statements down the short way that package direct offers.

import (
	"reflect"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
	"github.com/doltswarm/doltswarm/engine/sqlserver/direct"
	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// A write within these limits is quick enough to run while other commits wait.
const (
	quickRows  = 16
	quickBytes = 16 << 10
)

// directTable is a table that a statement may use directly, in the open transaction's data.
type directTable struct {
	designs.Table
	keys     designs.ForeignKeys
	triggers bool
}

// directTarget finds a statement's table. Its Design is nil if the statement must go the long way.
func (s *session) directTarget(ctx *sql.Context, tree ast.Statement) (directTable, error) {
	return s.tableInUse(ctx, tree, direct.Target(tree, s.engine.name))
}

// tableInUse looks up a client's statement's own table, if it is an ordinary one of this database.
func (s *session) tableInUse(ctx *sql.Context, tree ast.Statement, name string) (found directTable, err error) {
	if name == "" || s.engine.plain || s.inRoutine() || s.client.requireFresh != 0 || s.client.GetCurrentDatabase() != s.engine.name || guard.Reserved(name) {
		return found, nil
	}
	if _, temporary := s.dolt.GetTemporaryTable(ctx, s.engine.name, name); temporary {
		return found, nil
	}
	root, err := s.designs.At(s.tx.root)
	if err != nil {
		return found, err
	}
	defined, err := root.Definitions(ctx, func() (designs.Source, error) {
		if err := s.catchUp(ctx); err != nil {
			return nil, err
		}
		own, err := s.ownDatabase(ctx)
		return own.Database, err
	})
	if err != nil || defined.HasView(name) {
		return found, err
	}
	found.triggers = defined.Fires(tree, name)
	if found.keys, err = root.ForeignKeys(ctx, name); err == nil {
		found.Table, err = root.Table(ctx, name)
	}
	return found, err
}

// learnedColumns are those that the SQL engine gave a query, for as long as its table keeps this design.
type learnedColumns struct {
	design  *designs.Design
	columns sql.Schema
}

// readDirect answers a query by keys that has run before. Otherwise it returns no
// result, and the design under which to note the query's columns, if any.
func (s *session) readDirect(ctx *sql.Context, st *statement, args []ast.Expr) (*result, *designs.Design, error) {
	query, ok := st.tree.(*ast.Select)
	if !ok || st.parameters == 0 || s.client.selectsNothing {
		return nil, nil, nil
	}
	table, err := s.directTarget(ctx, query)
	if table.Design == nil || err != nil {
		return nil, nil, err
	}
	read := direct.PlanRead(ctx, table.Table, query, args)
	if read == nil {
		return nil, nil, nil
	}
	if st.learned.design != table.Design {
		return nil, table.Design, nil
	}
	rows, err := read.Rows(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.tx.derived = true
	return &result{schema: st.learned.columns, iter: rows, ctx: ctx, session: s}, nil, nil
}

// writeDirect runs a write in the open transaction, or returns no result and no error.
func (s *session) writeDirect(ctx *sql.Context, st *statement, args []ast.Expr, alone bool) (*result, error) {
	table, err := s.directTarget(ctx, st.tree)
	if table.Design == nil || table.triggers || err != nil {
		return nil, err
	}
	if s.loaded.root == nil {
		// Dolt's writers keep what they know of designs in its session.
		if err := s.catchUp(ctx); err != nil {
			return nil, err
		}
	}
	write := s.planner.Plan(ctx, table.Table, table.keys, st.tree, st.text, args)
	if write == nil {
		s.client.ClearWarnings() // binding will give them again
		return nil, nil
	}
	text := s.portable(ctx, st, args)
	if alone && write.Rows <= quickRows && len(text) <= quickBytes {
		return s.commitOnLatest(ctx, st, write, table, text)
	}
	return s.runDirect(ctx, st, write, table, text)
}

func (s *session) runDirect(ctx *sql.Context, st *statement, write *direct.Write, table directTable, text string) (res *result, err error) {
	tx := s.tx
	write.Aim(tx.root, table.Table)
	s.ids.Refresh()
	s.writing = write
	defer func() { s.writing = nil }()
	defer recovered(&err)
	if res, err = s.execute(ctx, write.Node, false); err == nil {
		err = ctx.Err()
	}
	if err == nil {
		err = s.noteWrite(ctx, st, text, false)
	}
	if err != nil {
		return nil, err
	}
	if tx.sound == tx.root && write.Sound() {
		tx.sound = write.Root()
	}
	tx.root, tx.doltIsBehind = write.Root(), true
	return res, nil
}

// commitOnLatest runs a write that is a whole transaction when its turn to commit
// has come. Other commits cannot overtake it, so its work need not be merged with theirs.
func (s *session) commitOnLatest(ctx *sql.Context, st *statement, write *direct.Write, table directTable, text string) (res *result, err error) {
	run := func(root protocol.Hash) (done Transaction, err error) {
		defer recovered(&err)
		if root != s.tx.hash {
			if table, err = s.moveTo(ctx, root, st.tree, table); err != nil {
				return done, err
			}
		}
		if res, err = s.runDirect(ctx, st, write, table, text); err != nil {
			return done, err
		}
		done = Transaction{Base: root, Root: root}
		err = s.commitTo(ctx, func(_ *sql.Context, tx Transaction) error {
			done = tx
			return nil
		})
		return done, err
	}
	err = s.inTurn(ctx, func() error { return s.engine.host.CommitOnLatest(ctx.Context, run) })
	if s.committed = err == nil; err != nil {
		return nil, err
	}
	return res, nil
}

// moveTo puts a transaction that has done nothing yet on newer data. It reports
// a clash, so that the statement is planned again, if its table's design has changed.
func (s *session) moveTo(ctx *sql.Context, root protocol.Hash, tree ast.Statement, planned directTable) (directTable, error) {
	value, err := s.engine.store.ReadRoot(ctx, root)
	if err != nil {
		return directTable{}, err
	}
	s.tx.hash = root
	s.tx.startOn(value)
	now, err := s.directTarget(ctx, tree)
	if err == nil && (now.Design != planned.Design || now.triggers || !reflect.DeepEqual(now.keys, planned.keys)) {
		err = &ClashError{Clash: protocol.Clash{Table: planned.Name, Detail: "the design of table " + planned.Name + " has changed"}}
	}
	return now, err
}
