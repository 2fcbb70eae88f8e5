package engine

import (
	"sync"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
)

// clockJitter is how far two clocks may differ between readings before that counts as a step or a sleep.
const clockJitter = 50 * time.Millisecond

// clock reads the device's clocks. Ages must never come out too small, so
// Elapsed takes whichever of the monotonic, boot and wall clocks moved most.
type clock struct {
	wall  func() time.Time
	start time.Time

	mu   sync.Mutex
	last reading
	// awake is the monotonic time at last, and skipped what that clock has missed.
	awake, skipped time.Duration
}

// reading is a moment that still means something after a restart.
type reading struct {
	Wall   int64
	Uptime time.Duration
}

// since is the larger of the two estimates of the time between readings.
func (r reading) since(earlier reading) time.Duration {
	byUptime := r.Uptime - earlier.Uptime
	if byUptime < 0 { // the machine has restarted
		byUptime = r.Uptime
	}
	return max(byUptime, time.UnixMicro(r.Wall).Sub(time.UnixMicro(earlier.Wall)))
}

func newClock(wall func() time.Time) *clock {
	return &clock{wall: wall, start: time.Now(), last: reading{wall().UnixMicro(), uptime()}}
}

func (c *clock) read() (core.Now, reading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	awake, current := time.Since(c.start), reading{c.wall().UnixMicro(), uptime()}
	if missed := current.since(c.last) - (awake - c.awake); missed > clockJitter {
		c.skipped += missed
	}
	c.last, c.awake = current, awake
	return core.Now{Wall: current.Wall, Elapsed: awake + c.skipped, Awake: awake}, current
}

func (c *clock) now() core.Now {
	now, _ := c.read()
	return now
}

// timeOf turns a reading of the Elapsed clock into a time on today's wall clock.
func timeOf(elapsed time.Duration, now core.Now) time.Time {
	return time.UnixMicro(now.Wall).Add(elapsed - now.Elapsed).Truncate(time.Microsecond)
}
