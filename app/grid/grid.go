// Package grid lets people use tables without SQL. It reads schemas and pages
// of rows from a snapshot, and turns edits and designs into statements.
package grid

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

// Snapshot is the data at one moment.
type Snapshot interface {
	cells.Querier
	// Root identifies the data, so that what was worked out for it can be kept.
	Root() protocol.Hash
	// Design identifies the tables, foreign keys and views, without their rows.
	Design(ctx context.Context) (protocol.Hash, error)
	// Contents identifies some tables, with their rows.
	Contents(ctx context.Context, tables ...string) (protocol.Hash, error)
	// Scan visits some columns of every row in key order, as text that is nil for NULL.
	Scan(ctx context.Context, table string, columns []string, visit func(cells [][]byte)) error
	// KeyAt finds the key of the row at a position in key order, without a scan.
	KeyAt(ctx context.Context, table string, position uint64) ([]string, error)
}

// Grid serves one database. It is safe for concurrent use.
type Grid struct {
	designs memo[protocol.Hash]
	schemas memo[Schema]
	counts  memo[int]
	orders  memo[*order]
}

// New returns a Grid with nothing remembered.
func New() *Grid {
	return &Grid{designs: newMemo[protocol.Hash](4), schemas: newMemo[Schema](4), counts: newMemo[int](32), orders: newMemo[*order](3)}
}

// memo keeps the latest answers about snapshots.
type memo[T any] struct {
	answers *lru.Cache[question, T]
	// turn keeps two pages that are asked for at once from both scanning the table.
	turn chan struct{}
}

// question is a query about a root, a design or the contents of some tables.
type question struct {
	about protocol.Hash
	query string
}

func newMemo[T any](size int) memo[T] {
	answers, _ := lru.New[question, T](size) // it fails only for a size below one
	return memo[T]{answers: answers, turn: make(chan struct{}, 1)}
}

func (m memo[T]) get(ctx context.Context, key question, work func() (T, error)) (answer T, err error) {
	if known, ok := m.answers.Get(key); ok {
		return known, nil
	}
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return answer, ctx.Err()
	}
	if known, ok := m.answers.Get(key); ok {
		return known, nil
	}
	if answer, err = work(); err == nil {
		m.answers.Add(key, answer)
	}
	return answer, err
}

// question is one whose answer holds until the table changes, or one that it links to.
func (s selection) question(ctx context.Context, query string) (question, error) {
	tables := []string{s.table.Name}
	for _, column := range s.table.Columns {
		if column.link != nil {
			tables = append(tables, column.link.table.Name)
		}
	}
	contents, err := s.at.Contents(ctx, tables...)
	return question{contents, query}, err
}

var (
	quote     = sqlserver.QuoteName
	quoteText = sqlserver.QuoteText
)
