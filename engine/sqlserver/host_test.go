package sqlserver

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

// testData is a current root, which several devices may share as if they synced at once.
type testData struct {
	store   *store.Store
	root    atomic.Pointer[protocol.Hash]
	mu      sync.Mutex
	commits []Transaction
}

// testHost is one device.
type testHost struct {
	*testData
	t      testing.TB
	engine *Engine
	db     *sql.DB

	slot     int
	vector   protocol.SyncVector
	stale    error
	asked    []protocol.Object
	resolved []string
	events   atomic.Int64
	// beforeTurn stands for what other writers commit while a statement waits.
	beforeTurn func()
}

func newHost(t testing.TB) *testHost { return newNamedHost(t, "shop") }

func newNamedHost(t testing.TB, name string) *testHost {
	s, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	data := &testData{store: s}
	data.root.Store(new(s.EmptyRoot()))
	return data.device(t, name, 0)
}

func (d *testData) device(t testing.TB, name string, slot int) *testHost {
	h := &testHost{testData: d, t: t, slot: slot}
	var err error
	h.engine, err = New(t.Context(), d.store, name, h)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, h.engine.Close()) })
	h.db = h.engine.DB()
	return h
}

func (h *testHost) Snapshot() Snapshot { return testSnapshot{h, *h.root.Load()} }
func (h *testHost) IDSlot(string) int  { return h.slot }

func (h *testHost) Commit(ctx context.Context, tx Transaction) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	root := tx.Root
	if current := *h.root.Load(); current != tx.Base {
		tables, _, err := h.store.Describe(ctx, tx.Base, tx.Root)
		if err != nil {
			return err
		}
		var clash *protocol.Clash
		root, clash, err = h.store.Replay(ctx, current, &protocol.Change{Base: tx.Base, Root: tx.Root, Tables: tables, Hints: tx.Hints})
		if err != nil {
			return err
		}
		if clash != nil {
			return &ClashError{Clash: *clash}
		}
	}
	h.root.Store(&root)
	h.commits = append(h.commits, tx)
	return nil
}

func (h *testHost) CommitOnLatest(ctx context.Context, run func(protocol.Hash) (Transaction, error)) error {
	if h.beforeTurn != nil {
		h.beforeTurn()
	}
	tx, err := run(*h.root.Load())
	if err != nil || tx.Root == tx.Base {
		return err
	}
	return h.Commit(ctx, tx)
}

func (h *testHost) Members(context.Context) ([]MemberRow, error) {
	return []MemberRow{{Name: "desk", Role: "owner", Self: true, LastSeen: time.Unix(86400*365, 0)}, {Name: "van", Role: "editor", Outstanding: 3}}, nil
}

// Events never ends, so a query over it must stream.
func (h *testHost) Events(ctx context.Context, yield func(EventRow) bool) error {
	for ctx.Err() == nil && yield(EventRow{AuthorName: "desk", State: "finalized", Tables: []string{"t"}}) {
		h.events.Add(1)
	}
	return ctx.Err()
}

func (h *testHost) Conflicts(context.Context) ([]ConflictRow, error) {
	return []ConflictRow{{AuthorName: "van", Clash: protocol.Clash{Kind: protocol.ClashCell, Table: "t", Key: []string{"1"}}, Events: 2}}, nil
}

func (h *testHost) Resolve(_ context.Context, id, how, sql string) error {
	h.resolved = append(h.resolved, id, how, sql)
	return nil
}

type testSnapshot struct {
	host *testHost
	root protocol.Hash
}

func (s testSnapshot) Root() protocol.Hash { return s.root }

func (s testSnapshot) LastSyncDetail(context.Context, protocol.Object) (protocol.SyncVector, error) {
	return s.host.vector, nil
}

func (s testSnapshot) KnownStale(ctx context.Context, object protocol.Object) (bool, error) {
	return s.host.store.Differs(ctx, s.root, *s.host.root.Load(), object)
}

func (s testSnapshot) HasNewUpdates(_ context.Context, object protocol.Object, vector protocol.SyncVector) (int, error) {
	s.host.asked = []protocol.Object{object}
	behind := 0
	for device, point := range s.host.vector {
		if vector[device].HLC.Before(point.HLC) {
			behind++
		}
	}
	return behind, nil
}

func (s testSnapshot) RequireFresh(_ context.Context, _ time.Duration, objects []protocol.Object) error {
	s.host.asked = objects
	return s.host.stale
}

func (d *testData) last() Transaction {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.commits[len(d.commits)-1]
}

// querier is a pool, a connection or a transaction.
type querier interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// user runs SQL and checks what comes back.
type user struct {
	t testing.TB
	querier
}

func (h *testHost) connect() user {
	c, err := h.db.Conn(h.t.Context())
	require.NoError(h.t, err)
	h.t.Cleanup(func() { _ = c.Close() }) // a test may have closed it
	return user{h.t, c}
}

func (u user) do(text string, args ...any) {
	u.t.Helper()
	_, err := u.ExecContext(u.t.Context(), text, args...)
	require.NoError(u.t, err, text)
}

// query spells a result with commas between cells and bars between rows.
func (u user) query(text string, args ...any) (string, error) {
	rows, err := u.QueryContext(u.t.Context(), text, args...)
	if err != nil {
		return "", err
	}
	columns, err := rows.ColumnTypes()
	var lines []string
	for err == nil && rows.Next() {
		values, cells := make([]any, len(columns)), make([]string, len(columns))
		for i := range values {
			values[i] = new(any)
		}
		err = rows.Scan(values...)
		for i, value := range values {
			cells[i] = "NULL"
			if text := Text(*value.(*any), columns[i]); text != nil {
				cells[i] = *text
			}
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return strings.Join(lines, "|"), errors.Join(err, rows.Err(), rows.Close())
}

func (u user) get(text string, args ...any) string {
	u.t.Helper()
	got, err := u.query(text, args...)
	require.NoError(u.t, err, text)
	return got
}

func (u user) sees(text, want string, args ...any) {
	u.t.Helper()
	require.Equal(u.t, want, u.get(text, args...), text)
}

func (u user) fails(text string, number int) {
	u.t.Helper()
	_ = u.failure(text, number)
}

func (u user) failure(text string, number int) *Error {
	u.t.Helper()
	_, err := u.ExecContext(u.t.Context(), text)
	var typed *Error
	require.ErrorAs(u.t, err, &typed, text)
	require.Equal(u.t, number, typed.Number, "%s: %v", text, err)
	return typed
}
