package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/transfer"
)

const (
	probeEvery = 10 * time.Millisecond
	blobBytes  = 100_000
	// A call is timed repeats times, or as often as it starts within repeatFor.
	repeats   = 21
	repeatFor = 2 * time.Second
	// statusBatch is the number of calls of Status that are timed as one, since one is over too soon.
	statusBatch = 1000
)

// freshnessCalls has HasNewUpdates twice: with a current vector, and with an empty one, for which every event is new.
var freshnessCalls = []string{"LastSync", "LastSyncDetail", "KnownStale", "HasNewUpdates", "HasNewUpdatesEver"}

func (p *oursPeer) growthOperations() operations {
	return operations{
		"probe": p.probe, "freshness": p.freshness, "fill": p.fill,
		"stopProbe": func(context.Context, request, *reply) error {
			p.probing.Store(false)
			return nil
		},
		"status": func(_ context.Context, _ request, r *reply) error {
			return repeat(r, func() error {
				for range statusBatch {
					p.node.Status()
				}
				return nil
			})
		},
		"events": func(ctx context.Context, req request, r *reply) error {
			return repeat(r, func() error {
				page, err := p.node.Events(ctx, engine.EventQuery{Offset: req.First})
				r.Number = int64(len(page.Events))
				return err
			})
		},
		"conflicts": func(ctx context.Context, _ request, r *reply) error {
			conflicts, err := p.node.Conflicts(ctx)
			r.Number = int64(len(conflicts))
			return err
		},
		"resolve": func(ctx context.Context, _ request, r *reply) error {
			settled, err := p.node.ResolveAll(ctx, engine.Resolution{How: engine.Keep})
			r.Number = int64(settled)
			return err
		},
		"import": func(ctx context.Context, req request, _ *reply) error {
			_, err := p.node.Import(ctx, req.Text, transfer.Options{Table: "items"})
			return err
		},
		"check": func(ctx context.Context, _ request, _ *reply) error {
			_, err := p.node.Check(ctx)
			return err
		},
	}
}

func repeat(r *reply, call func() error) error {
	for end := now() + repeatFor; len(r.Times) < repeats && now() < end; {
		began := now()
		if err := call(); err != nil {
			return err
		}
		r.Times = append(r.Times, now()-began)
	}
	return nil
}

// probe writes to its own row of probes until stopProbe, and times each write.
func (p *oursPeer) probe(ctx context.Context, req request, r *reply) error {
	p.probing.Store(true)
	for ; p.probing.Load() && now() < r.Began+patience; time.Sleep(probeEvery) {
		began := now()
		if _, err := p.db.ExecContext(ctx, "UPDATE probes SET n = n + 1 WHERE id = ?", req.First); err != nil {
			return err
		}
		r.Times = append(r.Times, now()-began)
	}
	return nil
}

// freshness times one of freshnessCalls.
func (p *oursPeer) freshness(ctx context.Context, req request, r *reply) error {
	snapshot, err := p.node.Snapshot(ctx)
	if err != nil {
		return err
	}
	objects := []engine.Object{engine.Table("items"), engine.Row("items", "1")}
	vectors, err := snapshot.LastSyncDetail(objects...)
	if err != nil {
		return errors.Join(err, snapshot.Close())
	}
	return errors.Join(repeat(r, func() (err error) {
		switch req.Text {
		case "LastSync":
			_, err = snapshot.LastSync(objects...)
		case "LastSyncDetail":
			_, err = snapshot.LastSyncDetail(objects...)
		case "KnownStale":
			_, err = snapshot.KnownStale(objects...)
		case "HasNewUpdates":
			_, err = p.node.HasNewUpdates(objects, vectors[0])
		case "HasNewUpdatesEver":
			_, err = p.node.HasNewUpdates(objects, engine.SyncVector{})
		default:
			err = fmt.Errorf("there is no freshness call %q", req.Text)
		}
		return err
	}), snapshot.Close())
}

// fill adds a range of random blobs, which cannot be compressed, in one transaction.
func (p *oursPeer) fill(_ context.Context, req request, _ *reply) error {
	return p.node.ExecAndCommit(func(tx *sql.Tx) error {
		for id := req.First; id < req.First+req.Count; id++ {
			data := make([]byte, blobBytes)
			_, _ = rand.Read(data) // never fails
			if _, err := tx.Exec("INSERT INTO blobs VALUES (?, ?)", id, data); err != nil {
				return err
			}
		}
		return nil
	}, "Add blobs")
}
