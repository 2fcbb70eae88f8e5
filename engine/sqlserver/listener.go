package sqlserver

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/vt/proto/query"
)

// maxConnections bounds the clients of one port. Further ones wait.
const maxConnections = 500

// Listener serves databases to MySQL clients on this device.
type Listener struct {
	server *mysql.Listener
	// running counts the accepting goroutine and the connections.
	running sync.WaitGroup

	mu          sync.Mutex
	databases   map[string]namedEngine // by lower-case name
	connections map[uint32]*wireConn   // nil once closed
}

type namedEngine struct {
	name   string
	engine *Engine
}

// Listen opens a MySQL port on a loopback address, for one user. Port 0 picks a free one.
func Listen(address, user, password string) (*Listener, error) {
	if user == "" || password == "" {
		return nil, errors.New("the MySQL port needs a user name and a password")
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("MySQL address %q: %w", address, err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("the MySQL port is not encrypted, so it listens on this device only: use 127.0.0.1:%d in place of %q", resolved.Port, address)
	}
	socket, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("open the MySQL port: %w", err)
	}
	setUpProcess()
	l := &Listener{databases: map[string]namedEngine{}, connections: map[uint32]*wireConn{}}
	l.server, err = mysql.NewListenerWithConfig(mysql.ListenerConfig{
		Listener: watchedListener{socket}, AuthServer: account{user, password}, Handler: handler{l},
		ConnReadBufferSize: mysql.DefaultConnBufferSize, MaxConns: maxConnections, MaxWaitConns: maxConnections,
	})
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	l.running.Go(l.server.Accept)
	return l, nil
}

// Addr returns the address that clients connect to.
func (l *Listener) Addr() net.Addr { return l.server.Addr() }

// Add offers a database under a name, which should be the one that its engine was given.
func (l *Listener) Add(name string, e *Engine) {
	l.Remove(name)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.databases[strings.ToLower(name)] = namedEngine{name, e}
}

// Remove withdraws a database and disconnects the clients that have used it.
func (l *Listener) Remove(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	removed := l.databases[strings.ToLower(name)].engine
	delete(l.databases, strings.ToLower(name))
	for _, c := range l.connections {
		if c.hasUsed(removed) {
			c.hangUp()
		}
	}
}

// Close disconnects the clients, rolls back their open transactions, and waits for that.
func (l *Listener) Close() error {
	l.server.Close()
	l.mu.Lock()
	for _, c := range l.connections {
		c.hangUp()
	}
	l.connections = nil
	l.mu.Unlock()
	l.running.Wait()
	return nil
}

func (l *Listener) engine(name string) *Engine {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.databases[strings.ToLower(name)].engine
}

func (l *Listener) names() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var names []string
	for _, database := range l.databases {
		names = append(names, database.name)
	}
	slices.Sort(names)
	return names
}

func (l *Listener) clients() []*wireConn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Values(l.connections))
}

func (l *Listener) client(id uint32) *wireConn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.connections[id]
}

// account is the port's one user.
type account struct{ user, password string }

func (a account) AuthMethods() []mysql.AuthMethod {
	return []mysql.AuthMethod{mysql.NewMysqlNativeAuthMethod(a, a)}
}

func (a account) DefaultAuthMethodDescription() mysql.AuthMethodDescription {
	return mysql.MysqlNativePassword
}

// HandleUser takes any name, so that a wrong name and a wrong password look alike.
func (a account) HandleUser(string, net.Addr) bool { return true }

func (a account) UserEntryWithHash(_ *mysql.Conn, salt []byte, user string, response []byte, _ net.Addr) (mysql.Getter, error) {
	if subtle.ConstantTimeCompare(response, mysql.ScrambleMysqlNativePassword(salt, []byte(a.password))) != 1 || user != a.user {
		return nil, mysql.NewSQLError(mysql.ERAccessDeniedError, mysql.SSAccessDeniedError, "Access denied for user '%s': ddolt mysql-url prints the name and password", user)
	}
	return a, nil
}

func (a account) Get() *query.VTGateCallerID { return &query.VTGateCallerID{Username: a.user} }
