package engine

import (
	"strings"
	"sync"

	"github.com/doltswarm/doltswarm/engine/core"
)

// creators remembers the events that created a table of each name, because the
// creator's AUTO_INCREMENT counts from 1 and every other device uses a range of its own.
type creators struct {
	mu     sync.RWMutex
	byName map[string][]*core.Entry
}

func (c *creators) reset(entries []*core.Entry) {
	c.mu.Lock()
	c.byName = nil
	c.mu.Unlock()
	for _, entry := range entries {
		c.add(entry)
	}
}

func (c *creators) add(entry *core.Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, table := range entry.Tables {
		if table.Created {
			if c.byName == nil {
				c.byName = map[string][]*core.Entry{}
			}
			name := strings.ToLower(table.Name)
			c.byName[name] = append(c.byName[name], entry)
		}
	}
}

// of returns the device whose creation of a table was applied last, or zero.
func (c *creators) of(table string, ledger *core.Ledger) DeviceID {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var latest *core.Entry
	for _, entry := range c.byName[strings.ToLower(table)] {
		if !ledger.Held(entry.ID).Unapplied() && (latest == nil || latest.Compare(entry.Event) < 0) {
			latest = entry
		}
	}
	if latest == nil {
		return DeviceID{}
	}
	return latest.Author
}
