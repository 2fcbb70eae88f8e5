package engine

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

// A transaction that clashes runs again, after a random wait that grows up to longestBackoff.
const (
	maxAttempts    = 200
	longestBackoff = 50 * time.Millisecond
)

// TxOption is a condition on a transaction.
type TxOption func(context.Context, sqlserver.Snapshot) error

// RequireFresh makes a transaction fail with ErrStale, writing nothing, if any
// of the objects is known to be stale or was last synced more than maxAge ago.
// With no objects it covers the whole database.
func RequireFresh(maxAge time.Duration, objects ...Object) TxOption {
	return func(ctx context.Context, at sqlserver.Snapshot) error { return at.RequireFresh(ctx, maxAge, objects) }
}

func checkOptions(ctx context.Context, at sqlserver.Snapshot, options []TxOption) error {
	for _, option := range options {
		if err := option(ctx, at); err != nil {
			return err
		}
	}
	return nil
}

// ExecAndCommit runs fn as one transaction, schema changes included, and
// publishes it as one event. If it clashes with a write that committed
// meanwhile, fn runs again, so it should have no effect outside the transaction.
// An empty message is replaced by a summary of the change.
func (n *Node) ExecAndCommit(fn func(*sql.Tx) error, message string, options ...TxOption) error {
	_, err := n.ExecAndCommitContext(context.Background(), fn, message, options...)
	return err
}

// ExecAndCommitContext is ExecAndCommit with a context. It returns the event's
// id, which is zero if the transaction changed nothing.
func (n *Node) ExecAndCommitContext(ctx context.Context, fn func(*sql.Tx) error, message string, options ...TxOption) (EventCID, error) {
	return retryClashes(ctx, func() (EventCID, error) {
		at := n.moment()
		if err := checkOptions(ctx, at, options); err != nil {
			return EventCID{}, err
		}
		event, err := n.draft(ctx, at, func(conn *sql.Conn) error { return transact(ctx, conn, fn) })
		if err != nil {
			return EventCID{}, err
		}
		event.Message = message
		return n.commit(ctx, event)
	})
}

func retryClashes(ctx context.Context, attempt func() (EventCID, error)) (EventCID, error) {
	for tries := 1; ; tries++ {
		id, err := attempt()
		if !isClash(err) || tries == maxAttempts {
			return id, err
		}
		if !sleep(ctx, rand.N(min(time.Duration(tries)*time.Millisecond, longestBackoff))) {
			return EventCID{}, ctx.Err()
		}
	}
}

// draft runs work in private on a snapshot, and returns what it did as an unsigned event.
func (n *Node) draft(ctx context.Context, at *moment, work func(*sql.Conn) error) (event *protocol.Event, err error) {
	if n.ctx.Err() != nil {
		return nil, ErrClosed
	}
	draft, err := n.sql.NewDraft(ctx, at)
	if err != nil {
		return nil, err
	}
	defer func() { _ = draft.Close() }() // a draft holds nothing that can be lost
	if err := work(draft.Conn()); err != nil {
		return nil, err
	}
	tx, err := draft.Transaction()
	return eventOf(tx), err
}

func eventOf(tx sqlserver.Transaction) *protocol.Event {
	return &protocol.Event{
		Change:     protocol.Change{Base: tx.Base, Root: tx.Root, Hints: tx.Hints},
		Statements: tx.Statements,
		Truncated:  tx.Truncated,
	}
}

func transact(ctx context.Context, conn *sql.Conn, fn func(*sql.Tx) error) error {
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// stagedDraft is the work that Stage has gathered.
type stagedDraft struct {
	mu    sync.Mutex
	draft *sqlserver.Draft
	at    *moment
}

func (s *stagedDraft) drop() {
	if s.draft != nil {
		_ = s.draft.Close() // a draft holds nothing that can be lost
	}
	s.draft, s.at = nil, nil
}

// Stage runs fn as a transaction on the node's private draft, which starts from
// the data as it is at the first call. No reader or peer sees the draft until
// Commit. If fn fails, the draft stays as it was.
func (n *Node) Stage(fn func(*sql.Tx) error, options ...TxOption) (err error) {
	n.staged.mu.Lock()
	defer n.staged.mu.Unlock()
	if n.ctx.Err() != nil {
		return ErrClosed
	}
	if n.staged.draft == nil {
		n.staged.at = n.moment()
		if n.staged.draft, err = n.sql.NewDraft(n.ctx, n.staged.at); err != nil {
			return err
		}
		defer func() {
			if err != nil {
				n.staged.drop()
			}
		}()
	}
	if err := checkOptions(n.ctx, n.staged.at, options); err != nil {
		return err
	}
	return transact(n.ctx, n.staged.draft.Conn(), fn)
}

// Commit publishes the staged draft as one event. With nothing staged it does
// nothing. After a *ClashError the draft is gone, and its work must be staged
// again; after any other error it stays.
func (n *Node) Commit(message string) error {
	n.staged.mu.Lock()
	defer n.staged.mu.Unlock()
	if n.ctx.Err() != nil {
		return ErrClosed
	}
	if n.staged.draft == nil {
		return nil
	}
	tx, err := n.staged.draft.Transaction()
	if err != nil {
		return err
	}
	event := eventOf(tx)
	event.Message = message
	if _, err = n.commit(n.ctx, event); err == nil || isClash(err) {
		n.staged.drop()
	}
	return err
}

// Discard drops the staged draft.
func (n *Node) Discard() {
	n.staged.mu.Lock()
	defer n.staged.mu.Unlock()
	n.staged.drop()
}
