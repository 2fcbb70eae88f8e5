package api

import (
	"context"
	"sync"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/engine"
)

// Join copies a database from its members, and returns its name once it can be read.
func (b *Backend) Join(id, code string) (string, error) {
	return b.untilReadable(id, func(ctx context.Context, progress func(engine.JoinProgress)) (*app.Database, error) {
		return b.device.Join(ctx, code, progress)
	})
}

// AskNearby asks the devices around for an invite, and joins with it.
func (b *Backend) AskNearby(id string) (string, error) {
	return b.untilReadable(id, b.device.JoinNearby)
}

// untilReadable runs a join as a job for as long as there is nothing to read. The rest goes on by itself.
func (b *Backend) untilReadable(id string, join func(context.Context, func(engine.JoinProgress)) (*app.Database, error)) (string, error) {
	return run(b.jobs, id, func(j job) (string, error) {
		ctx, cancel := context.WithCancel(b.jobs.ctx)
		defer context.AfterFunc(j, cancel)()
		var name string
		var failure error
		answered := make(chan struct{})
		var once sync.Once
		answer := func(node *engine.Node, err error) {
			once.Do(func() {
				if failure = err; err == nil {
					name = node.Name()
				}
				close(answered)
			})
		}
		go func() {
			defer cancel()
			db, err := join(ctx, func(step engine.JoinProgress) {
				j.stage(app.DescribeJoin(step))(int64(step.Events), int64(step.TotalEvents))
				if step.Node != nil {
					answer(step.Node, nil)
				}
			})
			if err != nil {
				answer(nil, err)
			} else {
				answer(db.Node, nil)
			}
		}()
		<-answered
		return name, failure
	})
}
