package app

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// DatabaseNames lists the databases in a data folder, which need not be open.
func DatabaseNames(dir string) (names []string, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, databasesFolder))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (d *Device) path(name string) string { return filepath.Join(d.dir, databasesFolder, name) }

func (d *Device) addSlot(name string) *slot { return d.putSlot(&slot{device: d, name: name}) }

func (d *Device) putSlot(added *slot) *slot {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.slots[strings.ToLower(added.name)] = added
	return added
}

// dropSlot only warns of a bad close, or a damaged database could be neither repaired nor deleted.
func (d *Device) dropSlot(old *slot) {
	d.mutex.Lock()
	delete(d.slots, strings.ToLower(old.name))
	d.mutex.Unlock()
	if err := old.close(); err != nil {
		d.log.Warn("a database did not close cleanly", "database", old.name, "error", err)
	}
}

func (d *Device) allSlots() (all []*slot) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, key := range slices.Sorted(maps.Keys(d.slots)) {
		all = append(all, d.slots[key])
	}
	return all
}

func (d *Device) has(name string) bool {
	_, err := d.slot(name)
	return err == nil
}

func (d *Device) slot(name string) (*slot, error) {
	d.mutex.Lock()
	found := d.slots[strings.ToLower(name)]
	d.mutex.Unlock()
	if found != nil {
		return found, nil
	}
	if names := d.Names(); len(names) > 0 {
		return nil, fmt.Errorf("there is no database named %q on this device, which has: %s", name, strings.Join(names, ", "))
	}
	return nil, fmt.Errorf("there is no database named %q on this device: create or join one first", name)
}

// Names lists the databases without opening them.
func (d *Device) Names() (names []string) {
	for _, slot := range d.allSlots() {
		names = append(names, slot.name)
	}
	return names
}

// Database opens a database by name, in any case.
func (d *Device) Database(name string) (*Database, error) {
	found, err := d.slot(name)
	if err != nil {
		return nil, err
	}
	return found.open()
}

// openAll leaves out the databases that cannot be opened.
func (d *Device) openAll() (all []*Database) {
	for _, slot := range d.allSlots() {
		if database, err := slot.open(); err == nil {
			all = append(all, database)
		}
	}
	return all
}

// refuseSecondCopy keeps a device from being two members with one key.
func (d *Device) refuseSecondCopy(id protocol.DatabaseID) error {
	for _, name := range d.Names() {
		if info, err := engine.ReadInfo(d.path(name)); err == nil && info.Database == id {
			return fmt.Errorf("this device already has that database, as %s; to replace that copy, delete it first", name)
		}
	}
	return nil
}

// DatabaseInfo is an entry in the list of databases.
type DatabaseInfo struct {
	Name string `json:"name"`
	// Status is nil, and Error says why, when the database cannot be opened.
	Status *engine.Status `json:"status"`
	Error  string         `json:"error"`
	// OnlyCopy says what would be lost with this copy, if anything.
	OnlyCopy string `json:"onlyCopy"`
}

// Databases opens and describes every database.
func (d *Device) Databases() []DatabaseInfo {
	list := []DatabaseInfo{}
	for _, slot := range d.allSlots() {
		list = append(list, slot.describe())
	}
	return list
}

// Describe opens and describes one database.
func (d *Device) Describe(name string) (DatabaseInfo, error) {
	found, err := d.slot(name)
	if err != nil {
		return DatabaseInfo{}, err
	}
	return found.describe(), nil
}
