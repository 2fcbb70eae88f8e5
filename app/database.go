package app

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/doltswarm/doltswarm/app/console"
	"github.com/doltswarm/doltswarm/app/grid"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Database is an open database of a Device, which alone closes it.
type Database struct {
	*engine.Node
	// Console is the window's SQL connection.
	Console *console.Console

	device   *Device
	grid     *grid.Grid
	marks    atomic.Pointer[conflictMarks]
	stop     func()
	watching sync.WaitGroup
}

func (d *Device) nodeConfig(dir string, repo protocol.RepoID, name string) engine.NodeConfig {
	return engine.NodeConfig{
		Dir: dir, Repo: repo, Alias: name, Signer: d.signer, DeviceName: d.Name(),
		Transport: d.network, Logger: d.log.With("database", name),
	}
}

func (d *Device) openDatabase(name string) (*Database, error) {
	config := d.nodeConfig(d.path(name), protocol.RepoID{RepoName: name}, name)
	config.FormerSigners = d.formerSigners
	node, err := engine.OpenExisting(config)
	if err != nil {
		return nil, err
	}
	d.noteSharedKey(node)
	return d.wrap(node), nil
}

func (d *Device) wrap(node *engine.Node) *Database {
	db := &Database{Node: node, Console: console.New(node.DB()), device: d, grid: grid.New(), stop: func() {}}
	if d.Paused() {
		node.Pause()
	}
	if d.Serving() {
		db.serve()
	}
	return db
}

func (db *Database) serve() {
	db.device.mysql.ifOpen(func(server *engine.MySQLServer) { server.Add(db.Node) })
	ctx, stopWatching := context.WithCancel(context.Background())
	if observer := db.device.serveOptions().Observer; observer != nil {
		updates := db.Watch(ctx)
		db.watching.Go(func() {
			for update := range updates {
				observer.DatabaseChanged(db, update)
			}
		})
	}
	if db.ReadOnly() != nil {
		go db.reopenWhenWritable(ctx)
	}
	stopRunning := run(db.Node, db.device.log)
	db.stop = func() {
		db.device.mysql.ifOpen(func(server *engine.MySQLServer) { server.Remove(db.Node) })
		stopWatching()
		db.watching.Wait()
		stopRunning()
	}
}

// run keeps a node in sync until stop is called.
func run(node *engine.Node, log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := node.Run(ctx); err != nil && ctx.Err() == nil {
			log.Error("a database has stopped syncing", "database", node.Name(), "error", err)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func (db *Database) close() error {
	db.stop()
	db.device.noteSharedKey(db.Node)
	return db.Close()
}

// self is this device's entry in the member list, unless it has been removed.
func (db *Database) self() (engine.MemberStatus, bool) {
	for _, member := range db.Status().Members {
		if member.Self {
			return member, true
		}
	}
	return engine.MemberStatus{}, false
}
