package sqlserver

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// handler answers the commands of the MySQL protocol.
type handler struct{ listener *Listener }

func wireConnOf(conn *mysql.Conn) *wireConn { return conn.ClientData.(*wireConn) }

func wireError(err error) error {
	if typed, ok := errors.AsType[*Error](asError(err)); ok {
		return mysql.NewSQLError(typed.Number, typed.State, "%s", typed.Message)
	}
	return nil
}

func (h handler) NewConnection(conn *mysql.Conn) {
	// Ids are shared with database/sql sessions, because GET_LOCK tells holders apart by them.
	conn.ConnectionID = lastClientID.Add(1)
	conn.StatusFlags |= mysql.ServerStatusAutocommit
	c := &wireConn{listener: h.listener, conn: conn, process: sql.Process{Connection: conn.ConnectionID, Command: sql.ProcessCommandConnect}}
	h.listener.mu.Lock()
	defer h.listener.mu.Unlock()
	if h.listener.connections == nil {
		conn.Close()
		return
	}
	conn.ClientData, h.listener.connections[conn.ConnectionID] = c, c
	h.listener.running.Add(1)
}

func (h handler) ConnectionAuthenticated(conn *mysql.Conn) error {
	wireConnOf(conn).reset()
	return nil
}

func (h handler) ConnectionAborted(*mysql.Conn, string) error { return nil }

func (h handler) ConnectionClosed(conn *mysql.Conn) {
	if conn.ClientData == nil {
		return
	}
	defer h.listener.running.Done()
	wireConnOf(conn).closeSessions()
	h.listener.mu.Lock()
	defer h.listener.mu.Unlock()
	delete(h.listener.connections, conn.ConnectionID)
}

func (h handler) ComResetConnection(conn *mysql.Conn) error {
	c := wireConnOf(conn)
	database := c.client.GetCurrentDatabase()
	c.reset()
	c.setStatus()
	return h.ComInitDB(conn, database)
}

func (h handler) ComInitDB(conn *mysql.Conn, name string) error {
	c := wireConnOf(conn)
	if name == "" {
		return nil
	}
	if c.client.session == nil {
		if found, err := c.use(name, false); found {
			return wireError(err)
		}
	}
	if _, err := c.session(); err != nil {
		return wireError(sql.ErrDatabaseNotFound.New(name))
	}
	use := &statement{tree: &ast.Use{DBName: ast.NewTableIdent(name)}}
	return wireError(c.run(context.Background(), use, nil, func(*result) error { return nil }))
}

func (h handler) ComQuery(ctx context.Context, conn *mysql.Conn, text string, send mysql.ResultSpoolFn) error {
	c := wireConnOf(conn)
	st, err := c.parseOne(text)
	if err == nil {
		_, err = c.query(ctx, st, "", send)
	}
	return wireError(err)
}

func (h handler) ComMultiQuery(ctx context.Context, conn *mysql.Conn, text string, send mysql.ResultSpoolFn) (string, error) {
	c := wireConnOf(conn)
	s, err := c.session()
	if err != nil {
		return "", wireError(err)
	}
	st, rest, err := s.parse(text)
	if err == nil {
		rest, err = c.query(ctx, st, rest, send)
	}
	if err != nil {
		return "", wireError(err)
	}
	return rest, nil
}

// query answers a statement, and returns the text that is still to run.
func (c *wireConn) query(ctx context.Context, st *statement, rest string, send mysql.ResultSpoolFn) (string, error) {
	started := false
	err := c.run(ctx, st, nil, sender(func(batch *sqltypes.Result) error {
		started = true
		return send(batch, rest != "")
	}))
	if err != nil && started {
		return "", c.endResultWith(err)
	}
	return rest, err
}

// endResultWith reports an error after rows were sent. The protocol allows that, but the
// library would hang up. So it is left to end the result, and the socket swaps that packet.
func (c *wireConn) endResultWith(err error) error {
	socket, watched := c.conn.Conn.(*watchedSocket)
	failure, failed := errors.AsType[*Error](asError(err))
	if !failed || !watched {
		return err
	}
	if err := c.conn.FlushBuffer(); err != nil {
		return err
	}
	packet := binary.LittleEndian.AppendUint16([]byte{mysql.ErrPacket}, uint16(failure.Number))
	socket.ending = fmt.Appendf(packet, "#%s%.1000s", failure.State, failure.Message)
	return nil
}

func (c *wireConn) parseOne(text string) (*statement, error) {
	s, err := c.session()
	if err != nil {
		return nil, err
	}
	return s.parseOne(text)
}

func (h handler) ComPrepare(ctx context.Context, conn *mysql.Conn, text string, prepare *mysql.PrepareData) ([]*query.Field, error) {
	c := wireConnOf(conn)
	if socket, ok := conn.Conn.(*watchedSocket); ok {
		socket.gather()
	}
	st, err := c.parseOne(text)
	if err != nil {
		return nil, wireError(err)
	}
	if int(prepare.ParamsCount) != st.parameters {
		// The protocol library's own count misses some clauses.
		prepare.ParamsCount, prepare.ParamsType = uint16(st.parameters), make([]int32, st.parameters)
		prepare.BindVars = map[string]*query.BindVariable{}
	}
	fields, err := c.client.session.describe(ctx, st)
	if c.elsewhere(st, err) != nil {
		return nil, nil
	}
	return fields, wireError(err)
}

func (h handler) ComStmtExecute(ctx context.Context, conn *mysql.Conn, prepare *mysql.PrepareData, send func(*sqltypes.Result) error) error {
	c := wireConnOf(conn)
	st, err := c.parseOne(prepare.PrepareStmt)
	if err != nil {
		return wireError(err)
	}
	args := make([]ast.Expr, prepare.ParamsCount)
	for i := range args {
		if args[i], err = wireArgument(prepare.BindVars["v"+strconv.Itoa(i+1)]); err != nil {
			return wireError(err)
		}
	}
	started := false
	err = c.run(ctx, st, args, sender(func(batch *sqltypes.Result) error {
		started = true
		return send(batch)
	}))
	if err != nil && started {
		err = c.endResultWith(err)
	}
	return wireError(err)
}

func wireArgument(variable *query.BindVariable) (ast.Expr, error) {
	value, err := sqltypes.NewValue(variable.GetType(), variable.GetValue())
	if err != nil {
		return nil, err
	}
	if value.IsQuoted() {
		return bytesArgument(value.Raw()), nil
	}
	return ast.ExprFromValue(value)
}

func (h handler) WarningCount(conn *mysql.Conn) uint16 { return wireConnOf(conn).client.WarningCount() }

func (h handler) ParserOptionsForConnection(conn *mysql.Conn) (ast.ParserOptions, error) {
	return wireConnOf(conn).client.parserOptions(), nil
}
