package ids

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// Counters remembers the ids that a device has drawn. The data cannot: they may
// be in a transaction that is still open, or in rows since deleted or parked.
type Counters struct {
	path string
	mu   sync.Mutex
	// next holds, by table and by the last id of a range, the lowest id not yet drawn.
	next map[string]map[uint64]uint64
}

// OpenCounters takes over what Close left in a file. After a crash there is none: ids
// that are in the data are still never drawn, but those of deleted or parked rows may be.
func OpenCounters(path string) (*Counters, error) {
	counters := &Counters{path: path}
	saved, err := os.ReadFile(path)
	if err == nil {
		err = os.Remove(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read id counters: %w", err)
	}
	if json.Unmarshal(saved, &counters.next) != nil || counters.next == nil {
		counters.next = map[string]map[uint64]uint64{}
	}
	return counters, nil
}

// Close saves the counters for the next start.
func (c *Counters) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.next) == 0 {
		return nil
	}
	saved, err := json.Marshal(c.next)
	if err != nil {
		return err
	}
	return os.WriteFile(c.path, saved, 0o600)
}

// Forget lets a table that was emptied or made anew start again.
func (c *Counters) Forget(table string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.next, table)
}

// draw returns an id of at least floor that it has not returned before.
func (c *Counters) draw(table string, within span, floor uint64) uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	ranges := c.rangesOf(table)
	id := max(floor, ranges[within.last])
	if within.has(id) {
		ranges[within.last] = id + 1
	}
	return id
}

// pass keeps later draws above an id that a statement spelled out.
func (c *Counters) pass(table string, within span, id uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ranges := c.rangesOf(table)
	ranges[within.last] = max(ranges[within.last], id+1)
}

func (c *Counters) rangesOf(table string) map[uint64]uint64 {
	if c.next[table] == nil {
		c.next[table] = map[uint64]uint64{}
	}
	return c.next[table]
}
