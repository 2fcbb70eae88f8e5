package sqlserver

import (
	"context"
	stdsql "database/sql"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dolthub/dolt/go/libraries/doltcore/branch_control"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/kvexec"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/statspro"
	"github.com/dolthub/dolt/go/libraries/doltcore/table/editor"
	"github.com/dolthub/dolt/go/libraries/utils/filesys"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/rowexec"
	"golang.org/x/sync/semaphore"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
	"github.com/doltswarm/doltswarm/engine/sqlserver/ids"
	"github.com/doltswarm/doltswarm/engine/store"
)

// idleSessions is how many sessions each pool keeps warm.
const idleSessions = 16

// Engine runs SQL on one database. Its methods are safe for concurrent use.
//
// It drives go-mysql-server's planner and executor itself and never uses that
// library's own engine, which would have Dolt commit each transaction.
type Engine struct {
	name  string
	store *store.Store
	host  Host

	provider *provider
	analyzer *analyzer.Analyzer
	branches *branch_control.Controller
	memory   *sql.MemoryManager
	locks    *sql.LockSubsystem
	counters *ids.Counters
	// turn is shared by commits, and held alone by a statement that keeps losing to them.
	turn *semaphore.Weighted

	// plain turns off the short ways, so that tests can compare them with the long one.
	plain bool

	db, drafts *stdsql.DB

	mu       sync.Mutex
	sessions map[*session]struct{} // nil once closed
}

// New returns an engine for the data in s, which SQL knows by the given name.
// The store must stay open until the engine is closed.
func New(ctx context.Context, s *store.Store, name string, host Host) (*Engine, error) {
	if base, _ := doltdb.SplitRevisionDbName(name); name == "" || base != name || strings.EqualFold(name, sql.InformationSchemaDatabaseName) {
		return nil, fmt.Errorf("%q cannot name a database: choose a name that is not empty or information_schema, and has no / or @", name)
	}
	setUpProcess()
	dsess.DefineSystemVariablesForDB(strings.ToLower(name))
	folder, err := s.Env().FS.Abs(".")
	if err != nil {
		return nil, err
	}
	counters, err := ids.OpenCounters(filepath.Join(folder, "next-ids.json"))
	if err != nil {
		return nil, err
	}
	e := &Engine{
		name: name, store: s, host: host, counters: counters,
		branches: branch_control.CreateDefaultController(ctx),
		memory:   sql.NewMemoryManager(sql.ProcessMemory),
		locks:    sql.NewLockSubsystem(),
		turn:     semaphore.NewWeighted(wholeTurn),
		sessions: map[*session]struct{}{},
	}
	if err := e.buildAnalyzer(ctx); err != nil {
		return nil, fmt.Errorf("start the SQL engine: %w", err)
	}
	e.db, e.drafts = stdsql.OpenDB(connector{e}), stdsql.OpenDB(connector{e})
	e.db.SetMaxIdleConns(idleSessions)
	e.drafts.SetMaxIdleConns(idleSessions)
	return e, nil
}

func (e *Engine) buildAnalyzer(ctx context.Context) error {
	env := e.store.Env()
	database, err := sqle.NewDatabase(ctx, e.name, env.DbData(ctx), editor.Options{})
	if err != nil {
		return err
	}
	overrides := sql.EngineOverrides{
		Builder:         sql.BuilderOverrides{Parser: storedParser{sql.DefaultMySQLParser, e.name}},
		SchemaFormatter: definitionFormatter{sql.GetSchemaFormatter(sql.EngineOverrides{})},
	}
	dolt, err := sqle.NewDoltDatabaseProviderWithDatabases("main", env.FS, []dsess.SqlDatabase{database}, []filesys.Filesys{env.FS}, overrides)
	if err != nil {
		return err
	}
	e.provider = &provider{DoltDatabaseProvider: dolt}
	e.analyzer = analyzer.NewBuilder(e.provider).AddOverrides(overrides).RemoveAfterAllRule(analyzer.TrackProcessId).Build()
	e.analyzer.Catalog.StatsProvider = statspro.StatsNoop{}
	// There are no grants, and looking for them would take a tenth of a query's time.
	e.analyzer.Catalog.AuthHandler = sql.NoopAuthorizationHandlerFactory{}.CreateHandler(e.analyzer.Catalog)
	e.analyzer.Catalog.RegisterFunction(nil, append(function.GetLockingFuncs(e.locks), versionFunction)...)
	e.analyzer.ExecBuilder = rowexec.NewBuilder(guardedBuilder{}, overrides)
	e.analyzer.Runner, e.analyzer.ExecBuilder.Runner = routineRunner{}, routineRunner{}
	return nil
}

var versionFunction = sql.FunctionN{Name: "version", Fn: function.NewVersion("")}

// guardedBuilder sees each step of a plan before it runs, those of triggers included.
type guardedBuilder struct{ kvexec.Builder }

func (b guardedBuilder) Build(ctx *sql.Context, node sql.Node, row sql.Row) (sql.RowIter, error) {
	if err := guard.Node(node); err != nil {
		return nil, err
	}
	switch node := node.(type) {
	case *plan.ShowDatabases:
		return sessionOf(ctx).showDatabases(), nil
	case *plan.HashLookup:
		hashLoaded(node)
	}
	if mended, err := mendStep(node); err != nil {
		return nil, err
	} else if mended != nil {
		return sessionOf(ctx).engine.analyzer.ExecBuilder.Build(ctx, mended, row)
	}
	return b.Builder.Build(ctx, node, row)
}

// DB returns the database as a pool of sessions. Every commit goes to the host.
// Errors are of type *Error.
func (e *Engine) DB() *stdsql.DB { return e.db }

// Close stops the running statements, waits for them, and rolls back open transactions.
func (e *Engine) Close() error {
	e.mu.Lock()
	open, closed := slices.Collect(maps.Keys(e.sessions)), e.sessions == nil
	e.sessions = nil
	e.mu.Unlock()
	if closed {
		return nil
	}
	for _, s := range open {
		s.stop()
	}
	for _, s := range open {
		s.close()
	}
	err := errors.Join(e.db.Close(), e.drafts.Close(), e.counters.Close())
	e.provider.Close()
	return err
}
