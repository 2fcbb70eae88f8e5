// Package console runs the SQL that people type, on a connection of its own.
package console

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"io"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

// Session is one connection. It keeps its variables and any open transaction between scripts.
type Session struct{ conn *sql.Conn }

// Output takes the outcome of each statement as it runs.
type Output interface {
	// Rows must read the result before it returns.
	Rows(statement string, result *cells.Reader) error
	// Done follows a statement that has no result.
	Done(statement string, affected int64) error
}

// StatementError says which statement of a script failed.
type StatementError struct {
	Line int
	Err  error
}

func (e *StatementError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *StatementError) Unwrap() error { return e.Err }

// Connect takes a connection from db.
func Connect(ctx context.Context, db *sql.DB) (*Session, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &Session{conn}, sqlserver.RunsScripts(conn)
}

// Run runs each statement as soon as it has been read, and stops at the first error.
func (s *Session) Run(ctx context.Context, script io.Reader, output Output) error {
	for statement, err := range sqlserver.Split(script) {
		if err != nil {
			return err
		}
		if err := s.run(ctx, statement.Text, output); err != nil {
			return &StatementError{Line: statement.Line, Err: err}
		}
	}
	return nil
}

func (s *Session) run(ctx context.Context, statement string, output Output) error {
	result, err := cells.Query(ctx, s.conn, statement)
	if err != nil {
		return err
	}
	defer result.Close()
	if len(result.Names) > 0 {
		return output.Rows(statement, result)
	}
	if err := result.Each(func([]cells.Cell) error { return nil }); err != nil {
		return err
	}
	state, err := sqlserver.ConnState(s.conn)
	if err != nil {
		return err
	}
	return output.Done(statement, state.RowsAffected)
}

// InTransaction reports whether Close would roll anything back.
func (s *Session) InTransaction() bool {
	state, err := sqlserver.ConnState(s.conn)
	return err == nil && state.InTransaction
}

// Unsaved says why work done with foreign key checks off has not been saved, if there is any.
func (s *Session) Unsaved() error {
	state, err := sqlserver.ConnState(s.conn)
	return cmp.Or(err, state.Unsaved)
}

// Close rolls back an open transaction. The connection is thrown away, so that
// nothing that a script set reaches another user of the pool.
func (s *Session) Close() {
	_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
}
