package sqlserver

import (
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
	"github.com/doltswarm/doltswarm/engine/sqlserver/hints"
)

// beginWrite starts a transaction unless one is open, and checks that it may write.
func (s *session) beginWrite(ctx *sql.Context) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	if s.tx.readOnly {
		return errReadOnly
	}
	if current := s.client.GetCurrentDatabase(); current != s.engine.name && current != "" {
		return guard.OtherDatabase(current)
	}
	s.writePin.keepNew(s.engine.store)
	return nil
}

// atomically runs a write in Dolt's session so that it changes nothing unless it succeeds.
func (s *session) atomically(ctx *sql.Context, write func() error) (err error) {
	if err := s.beginWrite(ctx); err != nil {
		return err
	}
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	if s.writeContext != nil {
		return write() // part of the statement that fired the trigger
	}
	s.writeContext, s.loaded.refs = ctx, hash.Hash{}
	s.ids.Refresh()
	defer func() {
		if err == nil {
			var root doltdb.RootValue
			if root, err = s.WorkingRoot(); err == nil {
				s.tx.root = root
			}
		}
		if s.writeContext = nil; err != nil {
			_ = s.reload(ctx, s.tx.root) // failing that, it ends the transaction
		}
	}()
	defer recovered(&err)
	if err := write(); err != nil {
		return err
	}
	return ctx.Err() // some steps end early, without an error, when cancelled
}

func (s *session) executeWrite(ctx *sql.Context, st *statement, args []ast.Expr) (res *result, err error) {
	if _, fromFile := st.tree.(*ast.Load); fromFile && s.client.port == nil {
		return nil, &guard.Refusal{What: "LOAD DATA LOCAL", Why: "only a MySQL client can send a file; use import"}
	}
	alone := s.idle() && s.draft == nil && s.client.autocommit
	if err := s.beginWrite(ctx); err != nil {
		return nil, err
	}
	if res, err := s.writeDirect(ctx, st, args, alone); res != nil || err != nil {
		return res, err
	}
	if isDefinition(st.tree) {
		defer s.startDefining(ctx)()
	}
	byClient := !s.inRoutine()
	if s.childless, err = s.withoutChildren(ctx, st.tree); err != nil {
		return nil, err
	}
	defer func() { s.childless = nil }()
	err = s.atomically(ctx, func() error {
		if definesStoredText(st.tree) && st.text != "" {
			// Other members know the database by other names.
			if st, err = s.parseOne(s.portable(ctx, st, nil)); err != nil {
				return err
			}
			ctx = ctx.WithQuery(st.text)
		}
		work := s.tx.journal
		if isDefinition(st.tree) {
			s.tx.journal = work.clone()
			defer func() {
				if err != nil {
					s.tx.journal = work
				}
			}()
			if err = s.noteRestarts(ctx, st.tree); err != nil {
				return err
			}
		}
		res, err = s.write(ctx, st, args, byClient)
		return err
	})
	if err == nil && isDefinition(st.tree) {
		// Dolt expects a new transaction after DDL: its editors hold on to the old design.
		err = s.reload(ctx, s.tx.root)
	}
	return res, err
}

func (s *session) write(ctx *sql.Context, st *statement, args []ast.Expr, byClient bool) (*result, error) {
	text := ""
	if byClient {
		text = s.portable(ctx, st, args)
	}
	steps := alterSteps(st)
	b, err := s.bind(ctx, steps[0], args)
	if err != nil {
		return nil, err
	}
	res, err := s.start(ctx, b, false)
	for _, step := range steps[1:] {
		if err == nil {
			err = s.alterFurther(ctx, step, args)
		}
	}
	if err == nil {
		err = s.keepIDOption(ctx, st.tree)
	}
	if err == nil {
		err = ctx.Err()
	}
	if err != nil || !byClient {
		return res, err
	}
	if b.uses.temporary || (isDefinition(st.tree) && !commitsImplicitly(st.tree)) {
		return res, s.noteTemporary(ctx)
	}

	// A write's one mention of a table is its target. RETURNING is a read of that.
	reads := b.uses.history || res.hasRows() || (len(b.uses.names) > 1 && !isDefinition(st.tree)) || copiesRows(st.tree)
	return res, s.noteWrite(ctx, st, text, reads || b.flags.IsSet(sql.QFlagTrigger))
}

// noteWrite puts a client's write into the journal, before the transaction's root moves past it.
// Involved is set if it read data, or fired a trigger.
func (s *session) noteWrite(ctx *sql.Context, st *statement, text string, involved bool) error {
	tx := s.tx
	tx.derived = tx.derived || involved || s.variables.derived
	if !tx.derived {
		before, err := s.designs.At(tx.root)
		if err != nil {
			return err
		}
		bounded, err := tx.journal.hints.Observe(ctx, hints.Write{Statement: st.tree, Before: before, GeneratedID: s.ids.First() != 0})
		if tx.derived = !bounded; err != nil {
			return err
		}
	}
	if _, fromFile := st.tree.(*ast.Load); fromFile {
		tx.journal.addPart(text)
	} else {
		s.record(ctx, text)
	}
	return nil
}

func copiesRows(tree ast.Statement) bool {
	ddl, ok := tree.(*ast.DDL)
	return ok && ddl.OptSelect != nil
}

// noteTemporary deals with a write that involves a temporary table, which no other session has.
func (s *session) noteTemporary(ctx *sql.Context) error {
	root, err := s.WorkingRoot()
	if err == nil && hashOf(root) != hashOf(s.tx.root) {
		s.tx.journal.truncated = true
	}
	s.tx.derived, s.client.customized = true, true
	if left, _ := s.dolt.GetAllTemporaryTables(ctx, s.engine.name); len(left) > 0 { // listing them does not fail
		s.temporaryPin.keepNew(s.engine.store)
	} else {
		s.temporaryPin.drop()
	}
	return err
}
