package sqlserver

import (
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// wholeTurn is the weight that keeps every other session from committing.
const wholeTurn = 1 << 30

// startingPoint is the data that a transaction begins with.
type startingPoint struct {
	snapshot Snapshot
	hash     protocol.Hash
	// derived is set once a table was read, which any later write may depend on.
	derived bool
}

// transaction is private work on a root. Dolt's own transaction only holds that
// root for the session: it is restarted at will and never committed.
type transaction struct {
	startingPoint
	base doltdb.RootValue
	root doltdb.RootValue
	// sound is a root that is known to break no constraint that base does not.
	sound doltdb.RootValue
	// doltIsBehind is set until Dolt's session has been given root.
	doltIsBehind bool
	journal      journal
	savepoints   []savepoint
	explicit     bool
	readOnly     bool
}

type savepoint struct {
	name    string
	root    doltdb.RootValue
	journal journal
}

func hashOf(root doltdb.RootValue) protocol.Hash {
	address, _ := root.HashOf() // hashing a value in memory does not fail
	return protocol.Hash(address)
}

// begin starts a transaction unless one is open.
func (s *session) begin(ctx *sql.Context) error {
	if s.tx != nil {
		return nil
	}
	tx := &transaction{readOnly: s.client.readOnly || s.nextReadOnly}
	switch {
	case s.held != nil:
		tx.startingPoint, tx.journal = s.held.now, s.held.journal.clone()
	case s.draft != nil:
		tx.startingPoint, tx.journal = s.draft.resume()
		tx.readOnly = tx.readOnly || s.draft.readOnly
	case s.locked != nil:
		tx.startingPoint = *s.locked
	default:
		tx.startingPoint = s.snapshotNow()
	}
	if s.latest == nil || hashOf(s.latest) != tx.hash {
		root, err := s.engine.store.ReadRoot(ctx, tx.hash)
		if err != nil {
			return err
		}
		s.latest = root
	}
	tx.startOn(s.latest)
	tx.derived = tx.derived || s.call != ""
	s.tx, s.snapshot, s.nextReadOnly = tx, tx.snapshot, false
	return nil
}

func (tx *transaction) startOn(root doltdb.RootValue) {
	tx.base, tx.root, tx.sound, tx.doltIsBehind = root, root, root, true
}

func (s *session) rollback() {
	if s.tx != nil && s.tx.derived {
		s.keepDerived()
	}
	s.tx = nil
}

// keepDerived carries the mark of a read into the later transactions that build on this one.
func (s *session) keepDerived() {
	if s.held != nil {
		s.held.now.derived = true
	}
	if s.draft != nil {
		s.draft.markDerived()
	} else if s.locked != nil {
		s.locked.derived = true
	}
}

// commit ends the transaction, whether or not it could be saved.
func (s *session) commit(ctx *sql.Context) error { return s.commitTo(ctx, s.publish) }

func (s *session) commitTo(ctx *sql.Context, publish func(*sql.Context, Transaction) error) error {
	tx := s.tx
	s.rollback()
	if tx == nil || tx.root == tx.base || hashOf(tx.root) == tx.hash {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	root, err := s.engine.store.WriteRoot(ctx, tx.root)
	if err != nil {
		return err
	}
	if s.call != "" {
		tx.journal.addPart(s.call)
	}
	base, held, err := s.vet(ctx, tx, root)
	switch {
	case err != nil:
		return err
	case held:
		s.committed, s.latest = true, tx.root
		return nil
	case s.draft != nil:
		s.draft.advance(root, tx.journal)
	case root != base:
		done, err := tx.journal.transaction(ctx, s.engine.store, base, root, tx.derived)
		if err == nil {
			err = publish(ctx, done)
		}
		if isClash(err) {
			s.held = nil
		}
		if err != nil {
			return err
		}
	}
	if s.held = nil; s.locked != nil {
		s.locked.hash = root
	}
	if s.draft == nil {
		s.engine.restartIDs(tx.journal)
	}
	s.committed, s.latest = true, tx.root
	return nil
}

func (s *session) publish(ctx *sql.Context, tx Transaction) error {
	return s.inTurn(ctx, func() error { return s.engine.host.Commit(ctx.Context, tx) })
}

func (s *session) inTurn(ctx *sql.Context, commit func() error) error {
	if !s.hasTurn {
		if err := s.engine.turn.Acquire(ctx, 1); err != nil {
			return err
		}
		defer s.engine.turn.Release(1)
	}
	return commit()
}

func (tx *transaction) save(name string) {
	tx.savepoints = slices.DeleteFunc(tx.savepoints, func(old savepoint) bool { return strings.EqualFold(old.name, name) })
	tx.savepoints = append(tx.savepoints, savepoint{name, tx.root, tx.journal.clone()})
}

// leaveSavepoint rolls back to a savepoint, or releases it. Later ones go either way.
func (s *session) leaveSavepoint(ctx *sql.Context, name string, rollBack bool) error {
	at := -1
	if s.tx != nil {
		at = slices.IndexFunc(s.tx.savepoints, func(point savepoint) bool { return strings.EqualFold(point.name, name) })
	}
	switch {
	case at < 0:
		return newError(numberNoSavepoint, "SAVEPOINT %s does not exist", name)
	case !rollBack:
		s.tx.savepoints = s.tx.savepoints[:at]
		return nil
	default:
		point := s.tx.savepoints[at]
		s.tx.savepoints, s.tx.journal = s.tx.savepoints[:at+1], point.journal.clone()
		return s.reload(ctx, point.root)
	}
}
