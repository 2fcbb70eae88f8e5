package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"path/filepath"

	doltengine "github.com/dolthub/dolt/go/cmd/dolt/commands/engine"
	"github.com/dolthub/dolt/go/cmd/dolt/doltversion"
	"github.com/dolthub/dolt/go/libraries/utils/config"
	"github.com/dolthub/dolt/go/libraries/utils/filesys"
	embedded "github.com/dolthub/driver" // its usage reporting is off, as in every program that imports engine
	"github.com/dolthub/go-mysql-server/server"
	gms "github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

const (
	committerName  = "Bench"
	committerEmail = "bench@localhost"
	// commitEach makes every transaction a Dolt commit too, which is quicker than calling dolt_commit.
	commitEach = "SET @@dolt_transaction_commit = 1"
)

// doltPeer is stock Dolt through its own driver. Peers share a file remote beside their folders.
type doltPeer struct {
	sqlPeer
	dir    string
	mysql  *server.Server
	shared bool
}

func (p *doltPeer) operations() operations {
	ops := p.sqlPeer.operations()
	maps.Copy(ops, operations{
		"create": p.create, "open": p.open, "share": p.share, "join": p.join, "close": p.close, "listen": p.listen,
		"push":    p.statement("CALL dolt_push('origin', 'main')"),
		"pull":    p.statement("CALL dolt_pull('origin', 'main')"),
		"collect": p.statement("CALL dolt_gc()"),
		// Nothing moves between push and pull, so there is no link to make or break.
		"connect":    func(context.Context, request, *reply) error { return nil },
		"disconnect": func(context.Context, request, *reply) error { return nil },
	})
	return ops
}

func (p *doltPeer) statement(text string) operation {
	return func(ctx context.Context, _ request, _ *reply) error { return execAll(ctx, p.db, text) }
}

func (p *doltPeer) open(ctx context.Context, req request, _ *reply) error {
	connector, err := embedded.NewConnector(embedded.Config{
		Directory: p.dir, Database: databaseName, CommitName: committerName, CommitEmail: committerEmail,
	})
	if err != nil {
		return err
	}
	p.db = sql.OpenDB(connector)
	if !req.Plain {
		p.setup = []string{commitEach}
	}
	return p.db.PingContext(ctx)
}

func (p *doltPeer) create(ctx context.Context, req request, r *reply) error {
	if err := p.open(ctx, req, r); err != nil {
		return err
	}
	return execAll(ctx, p.db, "CREATE DATABASE "+databaseName)
}

func (p *doltPeer) share(ctx context.Context, _ request, r *reply) error {
	r.Text = "file://" + filepath.Join(filepath.Dir(p.dir), "remote")
	if p.shared {
		return nil
	}
	p.shared = true
	return execAll(ctx, p.db, "CALL dolt_remote('add', 'origin', "+sqlserver.QuoteText(r.Text)+")", "CALL dolt_push('origin', 'main')")
}

// join clones the remote, and returns once the cells can be read. Starting the SQL engine is not timed.
func (p *doltPeer) join(ctx context.Context, req request, r *reply) error {
	if err := p.open(ctx, req, r); err != nil {
		return err
	}
	conn, err := p.db.Conn(ctx)
	if err != nil {
		return err
	}
	r.Began = now()
	// A procedure is looked up in the current database, and ours is not there yet.
	err = execAll(ctx, conn, "USE information_schema", "CALL dolt_clone("+sqlserver.QuoteText(req.Text)+", '"+databaseName+"')", "USE "+databaseName)
	if err := errors.Join(err, conn.Close()); err != nil {
		return err
	}
	return p.await(ctx, req, r)
}

func (p *doltPeer) close(context.Context, request, *reply) error {
	err := p.closeSessions()
	if p.mysql != nil {
		err = errors.Join(err, p.mysql.Close())
	}
	if closing := p.db.Close(); !errors.Is(closing, context.Canceled) { // how Dolt reports that its own threads have stopped
		err = errors.Join(err, closing)
	}
	return err
}

// listen serves the folder with the engine, sessions and handler of dolt sql-server, and returns the data source name.
func (p *doltPeer) listen(ctx context.Context, _ request, r *reply) error {
	settings := config.NewMapConfig(map[string]string{config.UserNameKey: committerName, config.UserEmailKey: committerEmail})
	databases, err := embedded.LoadMultiEnvFromDir(ctx, settings, filesys.LocalFS, p.dir, doltversion.Version)
	if err != nil {
		return err
	}
	engine, err := doltengine.NewSqlEngine(ctx, databases, &doltengine.SqlEngineConfig{ServerUser: "root", Autocommit: true})
	if err != nil {
		return err
	}
	newSession := func(ctx context.Context, conn *mysql.Conn, address string) (gms.Session, error) {
		base, err := gms.BaseSessionFromConnection(ctx, conn, address)
		if err != nil {
			return nil, err
		}
		return engine.NewDoltSession(ctx, base)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	p.mysql, err = server.NewServer(server.Config{Protocol: "tcp", Address: listener.Addr().String(), Listener: listener},
		engine.GetUnderlyingEngine(), engine.ContextFactory, newSession, nil)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	go func() {
		if err := p.mysql.Start(); err != nil {
			slog.Error("the MySQL server stopped", "error", err)
		}
	}()
	r.Text = fmt.Sprintf("root@tcp(%s)/%s", listener.Addr(), databaseName)
	return nil
}
