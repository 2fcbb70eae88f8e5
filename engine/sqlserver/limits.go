package sqlserver

// This file enforces the limits that a session may put on itself, which the SQL engine accepts and ignores.

import (
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

const (
	numberUnsafeUpdate = 1175
	numberTimedOut     = 3024
)

var (
	errUnsafeUpdate = newError(numberUnsafeUpdate, "sql_safe_updates is on, so an UPDATE or DELETE needs a LIMIT or a WHERE that uses a key")
	errTimedOut     = newError(numberTimedOut, "the query ran for longer than max_execution_time")
)

// isSweeping reports whether a statement is an UPDATE or DELETE that no key and no LIMIT narrows.
func isSweeping(bound, planned sql.Node) bool {
	switch bound.(type) {
	case *plan.Update, *plan.DeleteFrom:
		return !isNarrowed(planned)
	default:
		return false
	}
}

func isNarrowed(step sql.Node) bool {
	switch step := step.(type) {
	case *plan.IndexedTableAccess, *plan.Limit, *plan.TopN, *plan.EmptyTable:
		return true
	case *plan.TriggerExecutor:
		return isNarrowed(step.Left()) // the trigger's own statements do not count
	default:
		return slices.ContainsFunc(step.Children(), isNarrowed)
	}
}

// limitTime has the statement that was just entered cancelled, if it is a query and runs for too long.
func (s *session) limitTime(tree ast.Statement) {
	if _, isQuery := tree.(ast.SelectStatement); !isQuery || s.client.queryLimit <= 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.cancel; cancel != nil {
		timer := time.AfterFunc(s.client.queryLimit, func() { cancel(errTimedOut) })
		s.cancel = func(cause error) {
			timer.Stop()
			cancel(cause)
		}
	}
}
