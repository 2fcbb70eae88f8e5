package engine

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// A transfer that brings fewer than crawlBytes in crawlTime lets the next one start.
	crawlBytes = 256 << 10
	crawlTime  = time.Second
	// maxTransfers keeps a network that is slow for all from being crowded further.
	maxTransfers = 4
)

// turns lets one transfer run at a time, since a second would ask for the same
// things. One that crawls goes on at the side, so a slow member holds up nobody else.
type turns struct {
	running, front *semaphore.Weighted
	// byDevice holds a semaphore for each member.
	byDevice sync.Map
}

func newTurns() *turns {
	return &turns{running: semaphore.NewWeighted(maxTransfers), front: semaphore.NewWeighted(1)}
}

// turn is the right to transfer from one member.
type turn struct {
	from      DeviceID
	stepAside func()
}

// take runs work when its turn has come.
func (t *turns) take(ctx context.Context, from DeviceID, work func(*turn) error) error {
	device, _ := t.byDevice.LoadOrStore(from, semaphore.NewWeighted(1))
	var release func()
	for _, place := range []*semaphore.Weighted{device.(*semaphore.Weighted), t.running, t.front} {
		if err := place.Acquire(ctx, 1); err != nil {
			return err
		}
		release = sync.OnceFunc(func() { place.Release(1) })
		defer release()
	}
	return work(&turn{from: from, stepAside: release})
}

// onNetwork runs the part of a turn that waits for the member. transfer reports the bytes that it has received so far.
func (t *turn) onNetwork(transfer func(received func(bytes int64)) error) error {
	crawling := time.AfterFunc(crawlTime, t.stepAside)
	defer crawling.Stop()
	var counted int64
	return transfer(func(bytes int64) {
		if bytes-counted >= crawlBytes {
			counted = bytes
			crawling.Reset(crawlTime)
		}
	})
}
