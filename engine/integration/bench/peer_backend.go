package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/api"
	"github.com/doltswarm/doltswarm/app/cli"
	"github.com/doltswarm/doltswarm/app/grid"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/transfer"
)

const (
	// backend names a peer that is the Go half of the window.
	backend = "backend"
	// pageSize is how many rows or events the window asks for at a time.
	pageSize = 100
)

// backendPeer makes the calls that the window makes, and takes ddolt commands. Each page's Number is its total.
type backendPeer struct {
	sqlPeer
	dir  string
	host *cli.Host
	api  *api.Backend
}

func (*backendPeer) Emit(string, any)      {}
func (*backendPeer) Notify(string, string) {}

func (p *backendPeer) operations() operations {
	ops := p.sqlPeer.operations()
	maps.Copy(ops, operations{
		"create": p.open, "open": p.open,
		"close": func(context.Context, request, *reply) error { return errors.Join(p.closeSessions(), p.host.Close()) },
		"import": func(_ context.Context, req request, _ *reply) error {
			_, err := p.api.Import("", databaseName, req.Text, transfer.Options{Table: "items"})
			return err
		},
		"table": func(_ context.Context, _ request, r *reply) error {
			_, err := p.api.Schema(databaseName, engine.EventCID{})
			return errors.Join(err, p.rows(grid.RowQuery{}, r))
		},
		"rows": func(_ context.Context, req request, r *reply) error {
			query := grid.RowQuery{Offset: req.First}
			if req.Text != "" {
				query.Sort = []grid.Sort{{Column: req.Text}}
			}
			return p.rows(query, r)
		},
		"search": func(_ context.Context, req request, r *reply) error {
			return p.rows(grid.RowQuery{Search: req.Text}, r)
		},
		"events": func(_ context.Context, req request, r *reply) error {
			page, err := p.api.Events(databaseName, engine.EventQuery{Offset: req.First, Limit: pageSize})
			return errors.Join(err, checkPage(req.First, len(page.Events), page.Total, r))
		},
	})
	maps.Copy(ops, p.widthOperations())
	return ops
}

func (p *backendPeer) open(ctx context.Context, req request, _ *reply) (err error) {
	options := cli.HostOptions{Dir: p.dir}
	options.Network, options.Observer = app.Network{Listen: []string{"/ip4/127.0.0.1/tcp/0"}, NoMDNS: true}, api.Observer(p)
	if p.host, err = cli.StartHost(ctx, options, slog.Default()); err != nil {
		return err
	}
	p.api = api.New(ctx, p.host.Device, nil, p)
	if req.Op == "create" {
		if _, err := p.api.CreateDatabase(databaseName); err != nil {
			return err
		}
	}
	database, err := p.host.Database(databaseName)
	if err != nil {
		return err
	}
	p.db = database.DB()
	return nil
}

func (p *backendPeer) rows(query grid.RowQuery, r *reply) error {
	query.Table, query.Limit = "items", pageSize
	page, err := p.api.Rows("", databaseName, query)
	return errors.Join(err, checkPage(query.Offset, len(page.Rows), page.Total, r))
}

func checkPage(offset, length, total int, r *reply) error {
	if r.Number = int64(total); length != min(pageSize, total-offset) {
		return fmt.Errorf("the page at %d of %d has %d entries", offset, total, length)
	}
	return nil
}
