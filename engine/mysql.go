package engine

import (
	"net"
	"net/url"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

const mysqlUser = "doltswarm"

// MySQLServer offers any number of nodes to MySQL clients on one loopback port.
type MySQLServer struct {
	listener *sqlserver.Listener
	password string
}

// ListenMySQL starts a server on a loopback address, such as "127.0.0.1:0".
func ListenMySQL(address, password string) (*MySQLServer, error) {
	listener, err := sqlserver.Listen(address, mysqlUser, password)
	if err != nil {
		return nil, err
	}
	return &MySQLServer{listener: listener, password: password}, nil
}

// Add offers a node's database under its Name.
func (m *MySQLServer) Add(node *Node) { m.listener.Add(node.Name(), node.sql) }

// Remove withdraws a node's database. Call it before the node's Close.
func (m *MySQLServer) Remove(node *Node) { m.listener.Remove(node.Name()) }

// Addr is where the server listens.
func (m *MySQLServer) Addr() net.Addr { return m.listener.Addr() }

// URL returns mysql://user:password@host:port/name for a node.
func (m *MySQLServer) URL(node *Node) string {
	return (&url.URL{Scheme: "mysql", User: url.UserPassword(mysqlUser, m.password), Host: m.Addr().String(), Path: "/" + node.Name()}).String()
}

// Close ends every client's connection.
func (m *MySQLServer) Close() error { return m.listener.Close() }
