package app

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// mysqlPort is the one MySQL port of all databases. It opens when first needed.
type mysqlPort struct {
	settings *settingsStore

	mutex  sync.Mutex
	server *engine.MySQLServer
}

// start listens on address, or if that is empty on the remembered address or else any free one.
func (m *mysqlPort) start(address string) (*engine.MySQLServer, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.server != nil {
		return m.server, nil
	}
	saved := m.settings.get()
	password := cmp.Or(saved.MySQLPassword, rand.Text())
	anyPort := func() string { return fmt.Sprintf("127.0.0.1:%d", randomPort()) }
	chosen := cmp.Or(address, saved.MySQLAddress, anyPort())
	server, err := engine.ListenMySQL(chosen, password)
	for try := 0; err != nil && address == "" && try < portTries; try++ {
		chosen = anyPort()
		server, err = engine.ListenMySQL(chosen, password)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the MySQL port: %w", err)
	}
	if err := m.settings.update(func(s *settings) { s.MySQLAddress, s.MySQLPassword = chosen, password }); err != nil && !disk.Unwritable(err) {
		return nil, errors.Join(err, server.Close())
	}
	m.server = server
	return server, nil
}

// ifOpen calls use unless the port is closed.
func (m *mysqlPort) ifOpen(use func(*engine.MySQLServer)) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.server != nil {
		use(m.server)
	}
}

func (m *mysqlPort) close() (err error) {
	m.ifOpen(func(server *engine.MySQLServer) { err, m.server = server.Close(), nil })
	return err
}

// MySQLURL tells a MySQL client how to reach the database whenever the device is serving.
func (db *Database) MySQLURL() (string, error) {
	server, err := db.device.mysql.start("")
	if err != nil {
		return "", err
	}
	return server.URL(db.Node), nil
}
