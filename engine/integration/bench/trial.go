package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"
)

// trial is a set of processes with a folder. Its first error ends it: later calls do
// nothing, so that a workload reads as its steps, and none of its figures are kept.
type trial struct {
	*bench
	ctx  context.Context
	fail context.CancelCauseFunc
	root string

	processes []*process
	clusters  []*cluster
	// workload is the name of the one being measured, and measured holds its figures so far.
	workload string
	measured figures
}

// try runs steps in a new trial, and leaves no process or file behind.
func (b *bench) try(ctx context.Context, title string, steps func(*trial)) error {
	root, err := os.MkdirTemp(b.dir, "doltswarm-bench-")
	if err != nil {
		return err
	}
	t := &trial{bench: b, root: root}
	t.ctx, t.fail = context.WithCancelCause(ctx)
	defer t.fail(nil)
	steps(t)
	for _, p := range t.processes {
		p.end()
	}
	if err := errors.Join(context.Cause(t.ctx), os.RemoveAll(root)); err != nil {
		return fmt.Errorf("%s: %w", title, err)
	}
	return nil
}

// measure runs a workload, and keeps its figures if every peer then holds exactly what was written.
func (t *trial) measure(workload string, steps func()) {
	if t.failed() {
		return
	}
	began := time.Now()
	t.workload, t.measured = workload, figures{}
	for _, p := range t.processes {
		p.startProfile()
	}
	steps()
	t.workload = ""
	for _, p := range t.processes {
		p.stopProfile()
	}
	for _, c := range t.clusters {
		c.verify()
	}
	if t.failed() {
		t.progress("%s failed: %v", workload, context.Cause(t.ctx))
		return
	}
	for name, columns := range t.measured {
		for column, value := range columns {
			t.results.set(name, column, value)
		}
	}
	t.progress("%s took %.0f s: %s", workload, time.Since(began).Seconds(), t.measured)
}

func (t *trial) record(name, column string, value float64) { t.measured.set(name, column, value) }

func (t *trial) failed() bool { return t.ctx.Err() != nil }

// ok ends the trial if there is an error.
func (t *trial) ok(err error) bool {
	if err != nil {
		t.fail(err)
	}
	return err == nil
}

func (t *trial) sleep(duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-t.ctx.Done():
	}
}

// size scales a count, to no less than a few.
func (b *bench) size(full int) int { return max(min(full, 3), int(float64(full)*b.scale)) }

// span scales a length of time, to no less than a moment.
func (b *bench) span(full time.Duration) time.Duration {
	return max(50*time.Millisecond, time.Duration(float64(full)*b.scale))
}

// tableRows is the size of the usual table, with enough rows for every writer at any scale.
func (b *bench) tableRows() int { return max(100, b.size(100_000)) }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// percentile returns, in milliseconds, the lowest of the times that the given share of them do not exceed.
func percentile(times []time.Duration, share float64) float64 {
	if len(times) == 0 {
		return 0
	}
	return milliseconds(slices.Sorted(slices.Values(times))[int(math.Ceil(share*float64(len(times))))-1])
}

func median(times []time.Duration) float64 { return percentile(times, 0.5) }
