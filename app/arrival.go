package app

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// showJoinAfter is how long the history may take before the data is shown without it.
const showJoinAfter = time.Second

// arrival is a database that is being joined. It lies in the scratch folder until it is whole.
type arrival struct {
	device *Device
	dir    string
	cancel func()
	// running is held throughout the join.
	running sync.Mutex
	// listed is its place among the databases, once it has one.
	listed *slot
}

// beginArrival takes the place of an earlier join that was cut short, and leaves running held.
func (d *Device) beginArrival(id protocol.DatabaseID, next *arrival) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if earlier := d.arrivals[id]; earlier != nil {
		if !earlier.running.TryLock() {
			return errors.New("this device is already joining that database")
		}
		defer earlier.running.Unlock()
		if listed := earlier.listed; listed != nil && d.slots[strings.ToLower(listed.name)] == listed {
			delete(d.slots, strings.ToLower(listed.name))
		}
	}
	next.running.Lock()
	d.arrivals[id] = next
	return nil
}

// show lists the database for reading, unless its name has been taken, and reports whether it is listed.
func (a *arrival) show(node *engine.Node) bool {
	if d := a.device; a.listed == nil && !d.has(node.Name()) {
		_ = d.change(func() error { // a device that is closing lists nothing
			if !d.has(node.Name()) {
				a.listed = &slot{device: d, name: node.Name(), database: d.wrap(node), arrival: a}
				d.putSlot(a.listed)
			}
			return nil
		})
	}
	return a.listed != nil
}

// fail leaves the reason in the list, since whoever began the join may have stopped waiting for it.
func (a *arrival) fail(cause error) {
	if a.listed == nil {
		return
	}
	_ = a.listed.close() // the node is closed already
	a.listed.mu.Lock()
	a.listed.database, a.listed.err = nil, fmt.Errorf("the join was cut short: join again with the same invite to go on (%w)", cause)
	a.listed.mu.Unlock()
	a.device.tell(Observer.DeviceChanged)
}

// settle moves the finished copy into place, and opens it there.
func (a *arrival) settle(node *engine.Node, name string) (*Database, error) {
	if a.listed == nil {
		if err := node.Close(); err != nil {
			return nil, err
		}
		return a.device.adopt(a.dir, name)
	}
	d, old := a.device, a.listed
	if err := d.change(func() error {
		// Whoever asks for the database meanwhile waits at the new slot.
		next := &slot{device: d, name: old.name}
		next.mu.Lock()
		defer next.mu.Unlock()
		d.putSlot(next)
		err := old.close()
		if err == nil {
			err = disk.Move(a.dir, d.path(old.name))
		}
		if err != nil {
			d.putSlot(old)
		}
		return err
	}); err != nil {
		a.fail(err)
		return nil, err
	}
	return d.Database(old.name)
}

// abandon stops the join, and deletes what has arrived.
func (a *arrival) abandon() error {
	a.cancel()
	a.running.Lock()
	defer a.running.Unlock()
	if current, _ := a.device.slot(a.listed.name); current != a.listed {
		return a.device.Delete(a.listed.name) // the join finished first
	}
	return a.device.change(func() error {
		a.device.dropSlot(a.listed)
		return os.RemoveAll(a.dir)
	})
}

// settledSlot is slot for work on a database's folder.
func (d *Device) settledSlot(name string) (*slot, error) {
	found, err := d.slot(name)
	if err == nil && found.arrival != nil {
		return nil, engine.ErrJoining
	}
	return found, err
}
