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
		if table.Created || table.From != "" {
			if c.byName == nil {
				c.byName = map[string][]*core.Entry{}
			}
			name := strings.ToLower(table.Name)
			c.byName[name] = append(c.byName[name], entry)
		}
	}
}

// of returns the device whose creation of a table was applied last, or zero. A renamed table keeps its creator.
func (c *creators) of(table string, ledger *core.Ledger) DeviceID {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.before(nil, table, ledger)
}

func (c *creators) before(limit *core.Entry, table string, ledger *core.Ledger) DeviceID {
	var latest *core.Entry
	for _, entry := range c.byName[strings.ToLower(table)] {
		if (limit == nil || entry.Compare(limit.Event) < 0) && !ledger.Held(entry.ID).Unapplied() && (latest == nil || latest.Compare(entry.Event) < 0) {
			latest = entry
		}
	}
	if latest == nil {
		return DeviceID{}
	}
	for _, change := range latest.Tables {
		if change.From != "" && strings.EqualFold(change.Name, table) {
			return c.before(latest, change.From, ledger)
		}
	}
	return latest.Author
}
