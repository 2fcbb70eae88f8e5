// Package replay applies a change that was made on one Dolt root to another,
// and answers questions about what a change touched.
//
// It walks the change's own row diff and edits the target's trees directly, so
// the cost follows the size of the change and not the distance between the
// roots. Every result is a pure function of the arguments.
//
// Inside the package, a clash or a storage error unwinds by panic, through park
// and check. Exported functions turn both into ordinary results.
package replay

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/types"
	"github.com/dolthub/go-mysql-server/sql"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Roots reads and writes the roots of one Dolt database.
type Roots interface {
	// ReadRoot returns a value that no other goroutine uses.
	ReadRoot(ctx context.Context, root protocol.Hash) (doltdb.RootValue, error)
	WriteRoot(ctx context.Context, root doltdb.RootValue) (protocol.Hash, error)
	DB() *doltdb.DoltDB
}

// Both caches are keyed by content and refer to no store, so all databases share them.
var (
	designs     = must(lru.New[hash.Hash, *design](2048))
	foreignKeys = must(lru.New[hash.Hash, []doltdb.ForeignKey](128))
)

// job holds what one call needs. It is for one goroutine.
type job struct {
	ctx    context.Context
	roots  Roots
	nodes  tree.NodeStore
	values types.ValueReadWriter
	// at stands for the current time in any expression that replay computes.
	at      time.Time
	session *sql.Context
	// undoLog is set while edits may have to be undone.
	undoLog *undoLog
}

// opaque hides a caller's *sql.Context, whose settings would change how Dolt encodes JSON.
type opaque struct{ context.Context }

func newJob(ctx context.Context, roots Roots) *job {
	db := roots.DB()
	return &job{ctx: opaque{ctx}, roots: roots, nodes: db.NodeStore(), values: db.ValueReadWriter(), at: time.Unix(0, 0)}
}

// sessions holds SQL sessions with fixed settings, so that no result depends on this machine's.
var sessions = sync.Pool{New: func() any {
	ctx := sql.NewEmptyContext()
	check(ctx.SetSessionVariable(ctx, "time_zone", "+00:00"))
	check(ctx.SetSessionVariable(ctx, "sql_mode", "NO_ENGINE_SUBSTITUTION,ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES"))
	check(ctx.SetSessionVariable(ctx, "character_set_results", "utf8mb4"))
	ctx.SetCurrentDatabase(scratchDatabase)
	return ctx
}}

// sql returns the context for computing with values that are already in memory.
func (j *job) sql() *sql.Context {
	if j.session == nil {
		j.session = sessions.Get().(*sql.Context)
	}
	j.session.SetQueryTime(j.at.UTC())
	return j.session
}

// fault carries a storage error up to job.do.
type fault struct{ err error }

// check stops the job on an error that may pass, such as one from the disk.
func check(err error) {
	if err != nil {
		panic(fault{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// park stops the job because the change cannot be applied.
func park(clash *protocol.Clash) { panic(clash) }

// parkDesign stops the job on a clash in a table's design.
func parkDesign(table, column, format string, args ...any) {
	park(&protocol.Clash{Kind: protocol.ClashSchema, Table: table, Column: column, Detail: fmt.Sprintf(format, args...)})
}

// accept parks on an error from a call that does no I/O, and so fails on every member alike.
func accept(err error) {
	if err != nil {
		park(refusal(err))
	}
}

func refusal(cause any) *protocol.Clash {
	return &protocol.Clash{Kind: protocol.ClashRefused, Detail: fmt.Sprintf("the change could not be merged (%v)", cause)}
}

// do runs work, and reports how it was stopped, if it was.
func (j *job) do(work func()) (clash *protocol.Clash, err error) {
	defer func() {
		if j.session != nil {
			j.session.ClearWarnings()
			sessions.Put(j.session)
			j.session = nil
		}
		if cause := recover(); cause != nil {
			clash, err = classify(cause)
		}
		// Dolt's key comparisons hide errors, so no verdict is safe after a cancellation.
		if cancelled := j.ctx.Err(); cancelled != nil {
			clash, err = nil, cancelled
		}
	}()
	check(j.ctx.Err())
	work()
	return nil, nil
}

// classify sorts panics into those that every member would meet, and those of this member's storage.
func classify(cause any) (*protocol.Clash, error) {
	switch cause := cause.(type) {
	case *protocol.Clash:
		return cause, nil
	case fault:
		return nil, cause.err
	case runtime.Error:
		return refusal(cause), nil
	case error:
		return nil, cause
	}
	// This is how Dolt's tree code reports a chunk that is not there.
	if text := fmt.Sprint(cause); strings.Contains(text, "empty chunk") {
		return nil, fmt.Errorf("a chunk is missing: %s", text)
	}
	return refusal(cause), nil
}

// ask runs a question that has no use for a clash.
func ask[T any](ctx context.Context, roots Roots, question func(*job) T) (T, error) {
	var answer T
	j := newJob(ctx, roots)
	clash, err := j.do(func() { answer = question(j) })
	if clash != nil {
		err = errors.New(clash.Detail)
	}
	return answer, err
}

// judge runs a question that is part of replay. Where the data defeats it, on
// every member alike, the answer is the cautious one.
func judge(ctx context.Context, roots Roots, cautious bool, question func(*job) bool) (bool, error) {
	answer := cautious
	j := newJob(ctx, roots)
	_, err := j.do(func() { answer = question(j) })
	return answer, err
}
