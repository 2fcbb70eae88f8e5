package engine

import (
	"time"

	"golang.org/x/sys/unix"
)

// uptime is the time since boot, sleep included.
func uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // on failure the other clocks decide
	return time.Duration(now.Nano())
}
