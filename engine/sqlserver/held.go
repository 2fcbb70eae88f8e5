package sqlserver

// Every commit is tested against the constraints, whatever the SQL engine has
// checked. Work that breaks a foreign key while checks are off, as a dump does
// until its parent tables arrive, is held in the session until it is whole.

import (
	"cmp"
	stdsql "database/sql"
	"fmt"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

// heldWork is a run of commits that cannot be published yet.
type heldWork struct {
	base    protocol.Hash
	now     startingPoint
	journal journal
	breach  *store.Breach
}

// RunsScripts lets a connection hold work that breaks a foreign key from one call
// to the next, as a MySQL client's does. The caller must report State.Unsaved.
func RunsScripts(pooled *stdsql.Conn) error {
	return withSession(pooled, func(s *session) { s.inScript = true })
}

// endScript undoes RunsScripts, and adds any work that it must drop to the script's outcome.
func endScript(pooled *stdsql.Conn, failure error) error {
	err := withSession(pooled, func(s *session) {
		if s.inScript = false; failure != nil || !s.hasOwnWork() {
			failure = s.settleHeld(failure)
		}
	})
	return cmp.Or(failure, err)
}

// mayGoOn reports whether the client could send more statements and be told of work that is never saved.
func (s *session) mayGoOn() bool { return s.client.port != nil || s.inScript }

func (s *session) mayHold() bool { return s.mayGoOn() && s.client.settings[foreignKeySetting] != "" }

// vet tests a finished transaction, with any work held before it. It returns the
// root that they started from, and sets held if they must wait.
func (s *session) vet(ctx *sql.Context, tx *transaction, root protocol.Hash) (base protocol.Hash, held bool, err error) {
	var known *store.Breach
	if base = tx.hash; s.held != nil {
		base, known = s.held.base, s.held.breach
	} else if tx.root == tx.sound {
		return base, false, nil
	}
	breach, err := s.engine.store.FindBreach(ctx, tx.hash, root, known)
	switch {
	case err != nil || breach == nil:
		return base, false, err
	case breach.ForeignKey == "":
		return base, false, breachError(breach)
	case !s.mayHold():
		s.held = nil
		return base, false, breachError(breach)
	}
	s.held = &heldWork{base, startingPoint{tx.snapshot, root, tx.derived}, tx.journal, breach}
	s.client.Warn(&sql.Warning{Level: "Warning", Code: mysql.ErNoReferencedRow2, Message: "nothing is saved yet: " + breach.Detail})
	return base, true, nil
}

// hasOwnWork reports whether there is a BEGIN, or a write under autocommit = 0, to end.
func (s *session) hasOwnWork() bool { return s.tx != nil && (s.tx.explicit || s.tx.root != s.tx.base) }

// settleHeld drops held work that can wait no longer, and adds that to a
// statement's outcome. An open transaction may still mend the work.
func (s *session) settleHeld(failure error) error {
	if s.held == nil || s.mayHold() || (s.mayGoOn() && s.hasOwnWork()) {
		return failure
	}
	defer s.dropHeld()
	if failure != nil {
		return fmt.Errorf("%w. Also, %w", asError(failure), breachError(s.held.breach))
	}
	return breachError(s.held.breach)
}

func (s *session) dropHeld() {
	if s.held != nil {
		s.rollback()
		s.held = nil
	}
}

// rollbackByClient undoes the open transaction or, if there is none, the held work.
func (s *session) rollbackByClient() error {
	if !s.hasOwnWork() {
		s.dropHeld()
	}
	s.rollback()
	return nil
}

func breachError(breach *store.Breach) error {
	switch breach.Kind {
	case protocol.ClashNoParent:
		return newError(mysql.ErNoReferencedRow2, "%s. Nothing from the change that broke it onwards was saved: add the parent or remove the row in the same transaction", breach.Detail)
	case protocol.ClashNotNull:
		return newError(mysql.ERBadNullError, "%s: the transaction was rolled back", breach.Detail)
	case protocol.ClashUnique:
		return newError(mysql.ERDupEntry, "%s: the transaction was rolled back", breach.Detail)
	default:
		return newError(numberCheckViolated, "%s: the transaction was rolled back", breach.Detail)
	}
}
