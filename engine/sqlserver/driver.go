package sqlserver

import (
	"context"
	stdsql "database/sql"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

type connector struct{ engine *Engine }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	s, err := c.engine.newSession(newClient(lastClientID.Add(1), sql.Client{User: "root", Address: "localhost"}))
	if err != nil {
		return nil, asError(err)
	}
	return &conn{session: s}, nil
}

func (c connector) Driver() driver.Driver { return c }

func (c connector) Open(string) (driver.Conn, error) { return c.Connect(context.Background()) }

// conn is a session as database/sql sees it.
type conn struct{ session *session }

var _ interface {
	driver.ExecerContext
	driver.QueryerContext
	driver.ConnBeginTx
	driver.NamedValueChecker
	driver.SessionResetter
	driver.Validator
} = (*conn)(nil)

// State is what a console shows of its session.
type State struct {
	// InTransaction is set while there is a BEGIN, or a write under autocommit = 0, to end.
	InTransaction bool
	// RowsAffected is the count of the last statement.
	RowsAffected int64
	// Unsaved is set while work done with foreign_key_checks = 0 waits for its
	// parent rows. It is the error to report if the session ends so.
	Unsaved error
}

// ConnState describes a connection from Engine.DB or Draft.Conn.
func ConnState(pooled *stdsql.Conn) (state State, err error) {
	err = withSession(pooled, func(s *session) {
		state = State{InTransaction: s.hasOwnWork() || s.held != nil, RowsAffected: int64(s.rowsAffected)}
		if s.held != nil {
			state.Unsaved = breachError(s.held.breach)
		}
	})
	return state, err
}

func withSession(pooled *stdsql.Conn, use func(*session)) error {
	return pooled.Raw(func(raw any) error {
		own, ok := raw.(*conn)
		if !ok {
			return errors.New("the connection is not to a DoltSwarm database")
		}
		own.session.busy.Lock()
		defer own.session.busy.Unlock()
		use(own.session)
		return nil
	})
}

func (c *conn) Close() error {
	c.session.close()
	return nil
}

// IsValid keeps out of the pool a session that could lose its next user's writes
// or skip their constraints, or whose temporary tables would hold up garbage
// collection. Closing it rolls back what it left open.
func (c *conn) IsValid() bool {
	s, client := c.session, c.session.client
	wasDraft := s.draft != nil
	s.draft, s.inScript = nil, false
	return !s.inTransaction() && s.temporaryPin.release == nil && client.autocommit && client.settings[foreignKeySetting] == "" &&
		client.GetCurrentDatabase() == s.engine.name && (!wasDraft || !client.customized)
}

// ResetSession has nothing left to do, but having it keeps a connection alive after a cancelled transaction.
func (c *conn) ResetSession(context.Context) error { return nil }

func (c *conn) CheckNamedValue(value *driver.NamedValue) error {
	if value.Name != "" {
		return errors.New("parameters have no names here: write ? and pass the values in order")
	}
	switch number := value.Value.(type) {
	case uint64, float32:
		return nil
	case uint:
		value.Value = uint64(number)
		return nil
	default:
		return driver.ErrSkip
	}
}

func (c *conn) ExecContext(ctx context.Context, text string, values []driver.NamedValue) (driver.Result, error) {
	return execResult(c.runText(ctx, text, values))
}

func (c *conn) QueryContext(ctx context.Context, text string, values []driver.NamedValue) (driver.Rows, error) {
	return queryRows(c.runText(ctx, text, values))
}

// runText runs each statement in text until one fails, and returns the last result.
func (c *conn) runText(ctx context.Context, text string, values []driver.NamedValue) (res *result, err error) {
	s, inScript := c.session, c.session.inScript
	defer func() {
		if s.inScript = inScript; err != nil {
			s.busy.Lock()
			defer s.leave()
			err = s.settleHeld(err)
		}
	}()
	for {
		st, rest, err := s.parse(text)
		if err != nil {
			return nil, err
		}
		if s.inScript = inScript || rest != ""; rest == "" {
			return c.run(ctx, st, values)
		}
		own := min(st.parameters, len(values))
		if _, err := execResult(c.run(ctx, st, values[:own])); err != nil {
			return nil, err
		}
		text, values = rest, values[own:]
	}
}

func (c *conn) run(ctx context.Context, st *statement, values []driver.NamedValue) (*result, error) {
	args := make([]ast.Expr, len(values))
	for i, value := range values {
		var err error
		if args[i], err = argumentOf(value.Value); err != nil {
			return nil, err
		}
	}
	return c.session.run(ctx, st, args)
}

// execResult runs a query to its end, so that an error in any row is reported.
func execResult(res *result, err error) (driver.Result, error) {
	for err == nil {
		if _, err = res.next(); errors.Is(err, io.EOF) {
			return counts{id: int64(res.ok.InsertID), rows: int64(res.ok.RowsAffected)}, nil
		}
	}
	return nil, asError(err)
}

type counts struct{ id, rows int64 }

func (c counts) LastInsertId() (int64, error) { return c.id, nil }
func (c counts) RowsAffected() (int64, error) { return c.rows, nil }

func (c *conn) Prepare(text string) (driver.Stmt, error) {
	st, err := c.session.parseOne(text)
	if err != nil {
		return nil, asError(err)
	}
	return prepared{c, st}, nil
}

type prepared struct {
	conn      *conn
	statement *statement
}

func (p prepared) Close() error  { return nil }
func (p prepared) NumInput() int { return p.statement.parameters }

func (p prepared) ExecContext(ctx context.Context, values []driver.NamedValue) (driver.Result, error) {
	return execResult(p.conn.run(ctx, p.statement, values))
}

func (p prepared) QueryContext(ctx context.Context, values []driver.NamedValue) (driver.Rows, error) {
	return queryRows(p.conn.run(ctx, p.statement, values))
}

// database/sql calls only the forms that take a context.
func (p prepared) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (p prepared) Query([]driver.Value) (driver.Rows, error)  { return nil, errors.ErrUnsupported }
func (c *conn) Begin() (driver.Tx, error)                     { return nil, errors.ErrUnsupported }

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if stdsql.IsolationLevel(options.Isolation) > stdsql.LevelSnapshot {
		return nil, asError(errSerializable)
	}
	begin := &ast.Begin{}
	if options.ReadOnly {
		begin.TransactionCharacteristic = ast.TxReadOnly
	}
	return driverTx{c, ctx}, c.steer(ctx, begin)
}

func (c *conn) steer(ctx context.Context, tree ast.Statement) error {
	_, err := c.session.run(ctx, &statement{tree: tree}, nil)
	return asError(err)
}

type driverTx struct {
	conn *conn
	ctx  context.Context
}

func (t driverTx) Commit() error { return t.conn.steer(t.ctx, &ast.Commit{}) }
func (t driverTx) Rollback() error {
	return t.conn.steer(context.WithoutCancel(t.ctx), &ast.Rollback{})
}
