package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/transport/p2p"
)

// oursPeer is one member, with the engine's default settings, on libp2p over loopback.
type oursPeer struct {
	sqlPeer
	dir     string
	network *p2p.Transport
	counted countedTransport
	node    *engine.Node
	mysql   *engine.MySQLServer

	watching chan reply
	probing  atomic.Bool
}

func (p *oursPeer) operations() operations {
	ops := p.sqlPeer.operations()
	maps.Copy(ops, operations{
		"create": p.open, "open": p.open, "share": p.share, "join": p.join, "close": p.close,
		"watch": p.watch, "watched": p.watched, "listen": p.listen, "history": p.history, "received": p.counted.received,
		"connect": func(context.Context, request, *reply) error {
			p.node.Resume()
			return nil
		},
		"disconnect": func(context.Context, request, *reply) error {
			p.node.Pause()
			return nil
		},
	})
	maps.Copy(ops, p.growthOperations())
	return ops
}

func (p *oursPeer) start(open func(engine.NodeConfig) (*engine.Node, error)) error {
	signer, err := engine.LoadSigner(filepath.Join(p.dir, "device.key"))
	if err != nil {
		return err
	}
	if p.network, err = p2p.New(p2p.Config{Signer: signer, Listen: []string{"/ip4/127.0.0.1/tcp/0"}, NoMDNS: true}); err != nil {
		return err
	}
	p.counted.Transport = p.network
	if p.node, err = open(engine.NodeConfig{
		Dir: filepath.Join(p.dir, databaseName), Repo: engine.RepoID{RepoName: databaseName},
		Signer: signer, Transport: &p.counted, DeviceName: filepath.Base(p.dir),
	}); err != nil {
		return err
	}
	p.db = p.node.DB()
	go func() {
		if err := p.node.Run(context.Background()); err != nil {
			slog.Error("the node stopped", "error", err)
		}
	}()
	return nil
}

// open returns once the cells can be read.
func (p *oursPeer) open(ctx context.Context, req request, r *reply) error {
	if err := p.start(engine.OpenNode); err != nil {
		return err
	}
	return p.await(ctx, req, r)
}

// join returns once the copy is whole. Its one time is when the cells could first be read.
func (p *oursPeer) join(ctx context.Context, req request, r *reply) error {
	var early error
	if err := p.start(func(config engine.NodeConfig) (*engine.Node, error) {
		return engine.Join(ctx, config, req.Text, func(step engine.JoinProgress) {
			if step.Node != nil && r.Times == nil {
				p.db = step.Node.DB()
				early = p.await(ctx, req, r)
				r.Times = []time.Duration{now() - r.Began}
			}
		})
	}); err != nil {
		return err
	}
	return errors.Join(early, p.await(ctx, req, r))
}

func (p *oursPeer) share(_ context.Context, _ request, r *reply) (err error) {
	if err := poll(func() (bool, error) {
		return slices.ContainsFunc(p.node.Status().Members, func(m engine.MemberStatus) bool { return m.Self && m.Online }), nil
	}); err != nil {
		return err
	}
	r.Text, err = p.node.Invite(engine.InviteOptions{})
	return err
}

func (p *oursPeer) close(context.Context, request, *reply) error {
	err := p.closeSessions()
	if p.mysql != nil {
		err = errors.Join(err, p.mysql.Close())
	}
	return errors.Join(err, p.node.Close(), p.network.Close())
}

// watch reads a cell at each change from now on. watched says when it first had its value.
func (p *oursPeer) watch(ctx context.Context, req request, _ *reply) error {
	limited, cancel := context.WithTimeout(ctx, patience)
	updates, result := p.node.Watch(limited), make(chan reply, 1)
	p.watching = result
	go func() {
		defer cancel()
		for range updates {
			if seen, err := p.holds(ctx, req.Cells[0]); err != nil {
				result <- reply{Error: err.Error()}
				return
			} else if seen {
				result <- reply{Ended: now()}
				return
			}
		}
		result <- reply{Error: "the write never arrived"}
	}()
	time.Sleep(2 * time.Millisecond) // as pouchdb/peer.mjs does, so that both wait with idle threads
	return nil
}

func (p *oursPeer) watched(_ context.Context, _ request, r *reply) error {
	result := <-p.watching
	r.Ended, r.Error = result.Ended, result.Error
	return nil
}

// history describes what members must agree on, with Number counting all that is still unsettled here.
func (p *oursPeer) history(_ context.Context, _ request, r *reply) error {
	status := p.node.Status()
	r.Text = fmt.Sprintf("root %s, commit %s, %d parked", status.Root, status.Commit, status.Parked)
	r.Number = int64(status.Tentative)
	for _, member := range status.Members {
		if !member.Online {
			r.Number++
		}
	}
	return nil
}

// listen opens the MySQL port and returns its data source name.
func (p *oursPeer) listen(_ context.Context, _ request, r *reply) (err error) {
	if p.mysql, err = engine.ListenMySQL("127.0.0.1:0", rand.Text()); err != nil {
		return err
	}
	p.mysql.Add(p.node)
	address, err := url.Parse(p.mysql.URL(p.node))
	if err != nil {
		return err
	}
	r.Text = fmt.Sprintf("%s@tcp(%s)%s", address.User, address.Host, address.Path)
	return nil
}
