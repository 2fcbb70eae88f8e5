package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/doltswarm/doltswarm/app"
)

// errCancelled is matched word for word by the window.
var errCancelled = errors.New("cancelled")

// Progress tells how far a job has come.
type Progress struct {
	Job   string `json:"job"`
	Stage string `json:"stage"`
	Done  int64  `json:"done"`
	// Total is zero when unknown.
	Total int64 `json:"total"`
}

// jobs are the calls that are running, by the ids that the window gave them.
type jobs struct {
	ctx    context.Context
	events Events

	mutex   sync.Mutex
	running map[string]context.CancelFunc
	// early has the latest ids that were cancelled while not running, since Cancel can overtake its call.
	early []string
}

// job is one call's context.
type job struct {
	context.Context
	id       string
	events   Events
	throttle *rate.Sometimes
}

func newJobs(ctx context.Context, events Events) *jobs {
	return &jobs{ctx: ctx, events: events, running: map[string]context.CancelFunc{}}
}

// do runs work. A call that cannot be cancelled has an empty id.
func (js *jobs) do(id string, work func(job) error) (err error) {
	ctx, cancel := context.WithCancel(js.ctx)
	defer cancel()
	if id != "" {
		if !js.add(id, cancel) {
			return errCancelled
		}
		defer js.remove(id)
	}
	defer func() {
		if cause := recover(); cause != nil { // or the window would wait for ever
			slog.Error("a call from the window panicked", "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	err = work(job{Context: ctx, id: id, events: js.events, throttle: &rate.Sometimes{Interval: 100 * time.Millisecond}})
	if err != nil && ctx.Err() != nil {
		return errCancelled
	}
	return err
}

func (js *jobs) add(id string, cancel context.CancelFunc) bool {
	js.mutex.Lock()
	defer js.mutex.Unlock()
	if slices.Contains(js.early, id) {
		return false
	}
	js.running[id] = cancel
	return true
}

func (js *jobs) remove(id string) {
	js.mutex.Lock()
	defer js.mutex.Unlock()
	delete(js.running, id)
}

func (js *jobs) cancel(id string) {
	const keep = 256
	js.mutex.Lock()
	defer js.mutex.Unlock()
	if cancel, ok := js.running[id]; ok {
		cancel()
	} else {
		js.early = append(js.early[max(0, len(js.early)-keep):], id)
	}
}

func (j job) stage(name string) func(done, total int64) {
	return func(done, total int64) {
		j.throttle.Do(func() { j.events.Emit("progress", Progress{Job: j.id, Stage: name, Done: done, Total: total}) })
	}
}

// run is jobs.do for work with a result.
func run[T any](js *jobs, id string, work func(job) (T, error)) (result T, err error) {
	err = js.do(id, func(j job) (err error) {
		result, err = work(j)
		return err
	})
	return result, err
}

// ask is run for work on a database.
func ask[T any](b *Backend, id, db string, work func(job, *app.Database) (T, error)) (T, error) {
	return run(b.jobs, id, func(j job) (none T, err error) {
		database, err := b.device.Database(db)
		if err != nil {
			return none, err
		}
		return work(j, database)
	})
}

// list is ask for a list, which reaches the window as [] when empty, not as null.
func list[T any](b *Backend, db string, work func(job, *app.Database) ([]T, error)) ([]T, error) {
	items, err := ask(b, "", db, work)
	return append([]T{}, items...), err
}

// do is ask for work with no result.
func (b *Backend) do(id, db string, work func(job, *app.Database) error) error {
	_, err := ask(b, id, db, func(j job, d *app.Database) (struct{}, error) { return struct{}{}, work(j, d) })
	return err
}
