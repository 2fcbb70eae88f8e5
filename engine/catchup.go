package engine

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// catchUps tracks the pulls from members that have shown something we lack.
type catchUps struct {
	mu        sync.Mutex
	wanted    map[DeviceID]bool
	requested chan struct{}
	// busy counts the pulls at work that have found something.
	busy atomic.Int32
	// failedAt is when a pull last failed, unless one has worked since.
	failedAt atomic.Pointer[time.Time]
}

func (c *catchUps) init() { c.wanted, c.requested = map[DeviceID]bool{}, make(chan struct{}, 1) }

// failing reports whether a member still shows something that we have failed to get.
func (c *catchUps) failing() bool {
	failedAt := c.failedAt.Load()
	return failedAt != nil && time.Since(*failedAt) < 3*faultRetry
}

// request asks for a pull from each of the devices, and does not wait for it.
func (c *catchUps) request(devices ...DeviceID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, device := range devices {
		c.wanted[device] = true
		nudge(c.requested)
	}
}

// runCatchUps gives each requested member a goroutine, so that a slow one delays no other.
func (n *Node) runCatchUps() {
	c, running := &n.catchUps, map[DeviceID]bool{}
	var pulling sync.WaitGroup
	defer pulling.Wait()
	for {
		select {
		case <-c.requested:
		case <-n.ctx.Done():
			return
		}
		c.mu.Lock()
		for device := range c.wanted {
			if running[device] {
				continue
			}
			delete(c.wanted, device)
			running[device] = true
			pulling.Go(func() {
				// A copy with sponsors is being filled by its join or its repair.
				if current := n.link.session.Load(); current != nil && n.link.sponsors.Load() == nil {
					n.pullFor(current, device)
				}
				c.mu.Lock()
				defer c.mu.Unlock()
				delete(running, device)
				nudge(c.requested)
			})
		}
		c.mu.Unlock()
	}
}

// pullFor asks a member for what it holds. If that member is not linked, or
// fails, the others are asked, as one of them has relayed its heartbeats.
func (n *Node) pullFor(current *session, device DeviceID) {
	for _, provider := range current.Providers(device) {
		err := n.pull(current.ctx, provider, nil)
		if err == nil {
			n.catchUps.failedAt.Store(nil)
		}
		if (err == nil && provider.Device() == device) || current.ctx.Err() != nil {
			return
		}
		if err != nil && n.catchUps.failedAt.Swap(new(time.Now())) == nil {
			n.config.Logger.Warn("could not catch up, and will try again", "device", provider.Device().Short(), "error", err)
		}
		n.noteRejected(err)
		// These will not have passed by the next heartbeat, which would ask again.
		if full := disk.Full(err); full || errors.Is(err, protocol.ErrMalformed) {
			if full {
				n.report(problemStorage, err)
			}
			sleep(current.ctx, faultRetry)
		}
	}
}
