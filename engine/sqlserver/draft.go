package sqlserver

import (
	"context"
	stdsql "database/sql"
	"errors"
	"sync"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Draft is a private line of work on a snapshot. Its commits, DDL included, move
// only the draft, and the host sees nothing of it.
type Draft struct {
	engine   *Engine
	conn     *stdsql.Conn
	base     protocol.Hash
	readOnly bool
	unpin    func()

	mu      sync.Mutex
	now     startingPoint
	journal journal
}

// NewDraft starts a draft on at.Root(). The freshness functions answer for at.
func (e *Engine) NewDraft(ctx context.Context, at Snapshot) (*Draft, error) {
	return e.newDraft(ctx, at, false)
}

// NewReader is NewDraft with writes refused.
func (e *Engine) NewReader(ctx context.Context, at Snapshot) (*Draft, error) {
	return e.newDraft(ctx, at, true)
}

func (e *Engine) newDraft(ctx context.Context, at Snapshot, readOnly bool) (*Draft, error) {
	pooled, err := e.drafts.Conn(ctx)
	if err != nil {
		return nil, err
	}
	root := at.Root()
	d := &Draft{engine: e, conn: pooled, base: root, readOnly: readOnly, now: startingPoint{snapshot: at, hash: root}}
	err = pooled.Raw(func(raw any) error {
		s := raw.(*conn).session
		s.draft = d
		s.client.GetLastQueryInfo().LastInsertId.Store(0)
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, pooled.Close())
	}
	keep := e.store.Pin
	if readOnly {
		keep = e.store.Hold
	}
	d.unpin = sync.OnceFunc(keep(root))
	return d, nil
}

// Conn returns the draft's one session. A rollback there also undoes DDL.
func (d *Draft) Conn() *stdsql.Conn { return d.conn }

// Transaction returns all that was committed to the draft, as one transaction.
// Its Root equals its Base when nothing has changed. The caller is expected to
// commit it, so tables that it made or emptied start their ids anew.
func (d *Draft) Transaction() (Transaction, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.engine.restartIDs(d.journal)
	return d.journal.transaction(context.Background(), d.engine.store, d.base, d.now.hash, d.now.derived)
}

// Close gives up the session. Like sql.Conn's Close, it waits for a Tx or Rows that is still open.
func (d *Draft) Close() error {
	defer d.unpin()
	if err := d.conn.Close(); !errors.Is(err, stdsql.ErrConnDone) {
		return err
	}
	return nil
}

func (d *Draft) resume() (startingPoint, journal) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.now, d.journal.clone()
}

func (d *Draft) markDerived() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.now.derived = true
}

func (d *Draft) advance(root protocol.Hash, work journal) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.now.hash, d.journal = root, work
}

// Checkpoint returns a function that takes a draft's connection back to where it
// is now, whatever was committed to the draft in between. Call both outside a transaction.
func Checkpoint(connection *stdsql.Conn) (undo func(), err error) {
	err = withSession(connection, func(s *session) {
		if draft := s.draft; draft != nil && s.idle() {
			now, journal := draft.resume()
			undo = func() { draft.advance(now.hash, journal) }
		}
	})
	if err == nil && undo == nil {
		err = errors.New("this needs the connection of a draft, with no transaction open")
	}
	return undo, err
}
