//go:build !linux

package engine

import "time"

// uptime is not read here, which leaves the wall clock to reveal sleep.
func uptime() time.Duration { return 0 }
