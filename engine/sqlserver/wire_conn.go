package sqlserver

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// wireConn is one MySQL client. It has a session for each database that it has used.
type wireConn struct {
	sql.EmptyProcessList
	listener *Listener
	conn     *mysql.Conn
	client   *client

	mu       sync.Mutex
	sessions map[*Engine]*session
	process  sql.Process
}

// reset gives the connection the state of a new one.
func (c *wireConn) reset() {
	c.closeSessions()
	c.client = newClient(c.conn.ConnectionID, sql.Client{User: c.conn.User, Address: "localhost", Capabilities: c.conn.Capabilities})
	c.client.port = c
	c.report("", nil)
}

func (c *wireConn) closeSessions() {
	c.mu.Lock()
	open := c.sessions
	c.sessions = map[*Engine]*session{}
	c.mu.Unlock()
	for _, s := range open {
		s.close()
	}
}

func (c *wireConn) hasUsed(e *Engine) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sessions[e] != nil
}

// turnTo makes a database's session the current one.
func (c *wireConn) turnTo(e *Engine) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[e] == nil {
		s, err := e.newSession(c.client)
		if err != nil {
			return err
		}
		c.sessions[e] = s
	}
	c.client.session = c.sessions[e]
	// Dolt's transaction belongs to the client, so another session may have replaced it.
	c.client.session.loaded = loadedState{}
	c.client.SetCurrentDatabase(e.name)
	return nil
}

// session returns the current session. Until a database is chosen, any one will do.
func (c *wireConn) session() (*session, error) {
	if c.client.session != nil {
		return c.client.session, nil
	}
	for _, name := range c.databases() {
		if e := c.listener.engine(name); e != nil {
			err := c.turnTo(e)
			c.client.SetCurrentDatabase("")
			return c.client.session, err
		}
	}
	return nil, newError(mysql.ERNoDb, "this device has no open database: create or join one first")
}

// run carries out a statement and passes its result to send.
func (c *wireConn) run(parent context.Context, st *statement, args []ast.Expr, send func(*result) error) error {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	if socket, ok := c.conn.Conn.(*watchedSocket); ok {
		if err := socket.flush(); err != nil { // a client may not have waited for the last answer
			return err
		}
		if _, readsSocket := st.tree.(*ast.Load); !readsSocket {
			defer socket.watch(cancel)()
		}
	}
	c.report(st.text, cancel)
	defer c.report("", nil)

	home, database := c.client.session, c.client.GetCurrentDatabase()
	res, err := home.run(ctx, st, args)
	if other := c.elsewhere(st, err); other != nil {
		if err := c.turnTo(other); err != nil {
			return err
		}
		defer func() {
			_ = c.turnTo(home.engine) // its session exists
			c.client.SetCurrentDatabase(database)
		}()
		c.client.SetCurrentDatabase("")
		res, err = c.client.session.run(ctx, st, args)
	}
	c.setStatus()
	if err != nil {
		return err
	}
	defer res.close()
	return send(res)
}

// elsewhere returns the database in which to try again a statement that named
// it, as database browsers do. That is safe only outside a transaction.
func (c *wireConn) elsewhere(st *statement, failure error) *Engine {
	refusal, ok := errors.AsType[*guard.Refusal](failure)
	s := c.client.session
	if _, isCall := st.tree.(*ast.Call); !ok || isCall || !c.client.autocommit || s.inTransaction() {
		return nil
	}
	if other := c.listener.engine(refusal.Database); other != s.engine {
		return other
	}
	return nil
}

func (c *wireConn) setStatus() {
	c.conn.StatusFlags &^= mysql.ServerStatusAutocommit | mysql.ServerInTransaction
	if c.client.autocommit {
		c.conn.StatusFlags |= mysql.ServerStatusAutocommit
	}
	if s := c.client.session; s != nil && s.inTransaction() {
		c.conn.StatusFlags |= mysql.ServerInTransaction
	}
}

// report sets what SHOW PROCESSLIST says of the connection, and how KILL stops it.
func (c *wireConn) report(text string, cancel context.CancelFunc) {
	process := sql.Process{
		Connection: c.conn.ConnectionID, User: c.conn.User, Host: "localhost", Database: c.client.GetCurrentDatabase(),
		Command: sql.ProcessCommandSleep, Query: text, StartedAt: time.Now(), Kill: cancel,
	}
	if cancel != nil {
		process.Command = sql.ProcessCommandQuery
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.process = process
}

func (c *wireConn) current() sql.Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.process
}

func (c *wireConn) interrupt() {
	if cancel := c.current().Kill; cancel != nil {
		cancel()
	}
}

func (c *wireConn) hangUp() {
	c.conn.Close()
	c.interrupt()
}

func (c *wireConn) Processes() []sql.Process {
	var processes []sql.Process
	for _, other := range c.listener.clients() {
		processes = append(processes, other.current())
	}
	return processes
}

func (c *wireConn) Kill(id uint32) {
	if other := c.listener.client(id); other != nil {
		other.interrupt()
	}
}

func (c *wireConn) disconnect(id uint32) error {
	if other := c.listener.client(id); other != nil {
		other.hangUp()
	}
	return nil
}

func (c *wireConn) databases() []string { return c.listener.names() }

func (c *wireConn) use(name string, begin bool) (bool, error) {
	e := c.listener.engine(name)
	if e == nil {
		return false, nil
	}
	if c.client.session != nil && c.client.session.engine == e {
		c.client.SetCurrentDatabase(e.name)
		return true, nil
	}
	if err := c.turnTo(e); err != nil || !begin {
		return true, err
	}
	_, err := c.client.session.run(context.Background(), &statement{tree: &ast.Begin{}}, nil)
	return true, err
}

func (c *wireConn) localFile(name string) (io.ReadCloser, error) { return c.conn.LoadInfile(name) }
