package sqlserver

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/globalstate"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/writer"
	"github.com/dolthub/dolt/go/libraries/doltcore/table/editor"
	"github.com/dolthub/dolt/go/libraries/utils/config"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
	"github.com/doltswarm/doltswarm/engine/sqlserver/direct"
	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
	"github.com/doltswarm/doltswarm/engine/sqlserver/ids"
	"github.com/doltswarm/doltswarm/engine/store"
)

// session runs one connection's statements on one database, one at a time.
type session struct {
	engine  *Engine
	client  *client
	dolt    *dsess.DoltSession
	ids     *ids.Tracker
	planner direct.Planner
	cache
	// draft, if set, takes the commits in place of the host.
	draft *Draft

	tx *transaction
	// snapshot is the latest transaction's. It outlasts an autocommit query whose rows are still being read.
	snapshot Snapshot
	// locked is where the next transaction starts while LOCK TABLES is in force.
	locked *startingPoint
	// held is where it starts while earlier commits wait for their parent rows.
	held *heldWork
	// inScript is set while more statements may follow on a database/sql connection.
	inScript     bool
	nextReadOnly bool
	loaded       loadedState
	// latest is the root that was last read or committed, which the next transaction is likely to start on.
	latest doltdb.RootValue
	// These keep from garbage collection the data that a transaction started on, what it has written, and temporary tables.
	startPin, writePin, temporaryPin pin
	rowsAffected                     uint64
	// open is the result that is still reading from the session.
	open *result

	// These describe the running statement.
	uses      tableUses
	variables variableUses
	call      string // the text of the CALL that it is inside
	// writeContext is set during a write, when only a trigger can have called a routine.
	writeContext *sql.Context
	// writing is set instead during a direct write.
	writing *direct.Write
	// defining is set during DDL, and analyzingWrite while any other write is planned.
	defining, analyzingWrite bool
	// childless is the table whose child tables the statement cannot affect.
	childless *designs.Design
	callDepth int
	committed bool
	hasTurn   bool

	// busy is held during every call, so that closing can wait for it.
	busy sync.Mutex

	mu      sync.Mutex
	cancel  context.CancelCauseFunc
	stopped bool
}

func (e *Engine) newSession(c *client) (*session, error) {
	s := &session{engine: e, client: c, cache: newCache(e.name)}
	s.ids = ids.NewTracker(e.counters, s)
	s.planner = direct.Planner{Database: e.name, Analyzer: e.analyzer, IDs: s.ids, Bind: bindIn}
	writers := func(set *doltdb.WorkingSet, _ globalstate.AutoIncrementTracker, options editor.Options) dsess.WriteSession {
		return &lazyWriters{writer.NewWriteSession(set, s.ids, options), s, map[doltdb.TableName]*lazyWriter{}}
	}
	var err error
	s.dolt, err = dsess.NewDoltSession(c.BaseSession, e.provider, config.NewEmptyMapConfig(), e.branches, e.analyzer.Catalog.StatsProvider, writers, nil, nil)
	if err != nil {
		return nil, err
	}
	s.dolt.Session = c

	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sessions == nil {
		return nil, ErrClosed
	}
	e.sessions[s] = struct{}{}
	c.session = s
	c.SetCurrentDatabase(e.name)
	return s, nil
}

func sessionOf(ctx *sql.Context) *session {
	return dsess.DSessFromSess(ctx.Session).Session.(*client).session
}

// enter takes the session for one statement. The caller must call leave.
func (s *session) enter(parent context.Context, text string) (*sql.Context, error) {
	s.busy.Lock()
	if s.open != nil {
		s.open.readAhead()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		s.busy.Unlock()
		return nil, ErrClosed
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancelCause(parent)
	options := append(make([]sql.ContextOption, 0, 5), sql.WithSession(s.dolt), sql.WithQuery(text), sql.WithMemoryManager(s.engine.memory))
	if port := s.client.port; port != nil {
		options = append(options, sql.WithProcessList(port), sql.WithServices(sql.Services{KillConnection: port.disconnect, LoadInfile: port.localFile}))
	}
	return sql.NewContext(ctx, options...), nil
}

// leave ends a call. The statement's context lives on while it has rows to read.
func (s *session) leave() {
	if s.open == nil {
		s.interrupt()
		if s.idle() {
			s.startPin.drop()
			s.writePin.drop()
		}
	}
	s.busy.Unlock()
}

// pin is a hold on the store's chunks. The zero value holds nothing.
type pin struct{ release func() }

// keepNew keeps all that is written from now on.
func (p *pin) keepNew(s *store.Store) {
	if p.release == nil {
		p.release = s.Pin()
	}
}

func (p *pin) drop() {
	if p.release != nil {
		p.release()
		p.release = nil
	}
}

// snapshotNow takes the host's current data and holds on to it.
func (s *session) snapshotNow() startingPoint {
	snapshot := s.engine.host.Snapshot()
	root := snapshot.Root()
	s.startPin.drop()
	s.writePin.drop()
	s.startPin.release = s.engine.store.Hold(root)
	return startingPoint{snapshot: snapshot, hash: root}
}

// interrupt cancels the running statement. Any goroutine may call it.
func (s *session) interrupt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancel != nil {
		s.cancel(nil)
		s.cancel = nil
	}
}

// stop cancels the running statement and refuses further ones.
func (s *session) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	if s.cancel != nil {
		s.cancel(ErrClosed)
	}
}

// close waits for the running statement, and drops what was not committed.
func (s *session) close() {
	s.stop()
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.open != nil {
		s.open.finish(ErrClosed)
	}
	if s.held != nil {
		slog.Warn("a session ended with foreign keys still broken, so its held changes were rolled back", "database", s.engine.name, "key", s.held.breach.ForeignKey)
	}
	s.tx, s.locked, s.held = nil, nil, nil
	s.startPin.drop()
	s.writePin.drop()
	s.temporaryPin.drop()
	// A lock that cannot be released is one that the session no longer holds.
	_, _ = s.engine.locks.ReleaseAll(sql.NewContext(context.Background(), sql.WithSession(s.dolt)))
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	delete(s.engine.sessions, s)
}

// inTransaction reports whether the session is in a transaction that its client has yet to end.
func (s *session) inTransaction() bool {
	s.busy.Lock()
	defer s.busy.Unlock()
	return !s.idle()
}

func (s *session) idle() bool { return s.tx == nil && s.locked == nil && s.held == nil }

func (s *session) databases() []string {
	if s.client.port != nil {
		return s.client.port.databases()
	}
	return []string{s.engine.name}
}

func (s *session) showDatabases() sql.RowIter {
	var rows []sql.Row
	for _, name := range slices.Sorted(slices.Values(append(s.databases(), sql.InformationSchemaDatabaseName))) {
		rows = append(rows, sql.Row{name})
	}
	return sql.RowsToRowIter(rows...)
}

func (s *session) noSuchDatabase(name string) error {
	if slices.ContainsFunc(s.databases(), func(other string) bool { return strings.EqualFold(other, name) }) {
		return guard.OtherDatabase(name)
	}
	return sql.ErrDatabaseNotFound.New(name)
}
