// Package app is what the window and the command line share: a device, with
// its data folder, key and network, and the databases on it.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/doltswarm/doltswarm/app/nearby"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Device is an open data folder. Until Serve it opens a database only when
// asked for it, and uses the network only to join or sync. It is safe for concurrent use.
type Device struct {
	dir      string
	log      *slog.Logger
	lock     *flock.Flock
	signer   protocol.Signer
	settings *settingsStore
	network  *network
	mysql    *mysqlPort
	nearby   *nearby.Service
	// formerSigners are the keys that this folder had before it took one of its own.
	formerSigners []protocol.Signer
	showJoinAfter time.Duration

	// changing is held while databases come, go, are renamed or paused, so that no two such changes cross.
	changing sync.Mutex
	closed   bool

	mutex sync.Mutex
	// slots has the databases by their names in lower case.
	slots    map[string]*slot
	serving  *ServeOptions
	arrivals map[protocol.DatabaseID]*arrival
}

// ServeOptions say how a device stays online.
type ServeOptions struct {
	Network Network
	// Name renames the device, unless it is empty.
	Name string
	// MySQL is the HOST:PORT for MySQL clients. By default it is the last one used, or a free one on loopback.
	MySQL string
	// Observer is set when a person is watching, who can then approve nearby devices.
	Observer Observer
}

// Observer hears of changes.
type Observer interface {
	// DeviceChanged follows a change to Info or to the list of databases.
	DeviceChanged()
	// DatabaseChanged may take its time: the updates that come meanwhile are joined into one.
	DatabaseChanged(database *Database, update engine.Update)
	NearbyChanged(state nearby.State)
}

// DeviceInfo describes a device.
type DeviceInfo struct {
	ID   protocol.DeviceID `json:"id"`
	Name string            `json:"name"`
	// Named is set once someone has chosen the name.
	Named   bool   `json:"named"`
	Version string `json:"version"`
	Folder  string `json:"folder"`
	Paused  bool   `json:"paused"`
	// Addresses are where others can reach this device, and Peers those that were added by hand.
	Addresses []string `json:"addresses"`
	Peers     []string `json:"peers"`
}

// Open takes a data folder for this process, making it if need be. It fails with ErrAlreadyOpen if another has it.
func Open(dir string, log *slog.Logger) (*Device, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	d := &Device{dir: dir, log: log, lock: lock, slots: map[string]*slot{}, arrivals: map[protocol.DatabaseID]*arrival{}, showJoinAfter: showJoinAfter}
	if err := d.load(); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return d, nil
}

func (d *Device) load() (err error) {
	if d.settings, err = loadSettings(filepath.Join(d.dir, settingsFile)); err != nil {
		return err
	}
	if err := sweepScratch(d.dir); err != nil {
		d.log.Warn("cannot clear the scratch folder", "error", err)
	}
	if err := d.loadKeys(); err != nil {
		return err
	}
	d.network = &network{signer: d.signer, settings: d.settings, log: d.log}
	d.mysql = &mysqlPort{settings: d.settings}
	d.nearby = nearby.New(nearby.Config{
		Self: d.signer.Device(), Transport: d.network, Around: d.network.nearby, CanApprove: d.ownsAny,
		Changed: func(state nearby.State) { d.tell(func(o Observer) { o.NearbyChanged(state) }) },
	})
	if err := engine.FinishRepairs(filepath.Join(d.dir, databasesFolder)); err != nil {
		d.log.Warn("cannot finish an interrupted repair", "error", err)
	}
	names, err := DatabaseNames(d.dir)
	for _, name := range names {
		d.addSlot(name)
	}
	return err
}

// Serve goes online and opens the MySQL port. It is called at most once, before any database is used.
// The databases open in the background; whoever asks for one waits for it.
func (d *Device) Serve(options ServeOptions) error {
	if options.Name != "" {
		if err := d.saveName(options.Name); err != nil {
			return err
		}
	}
	if err := d.UseNetwork(options.Network); err != nil {
		return err
	}
	if _, err := d.mysql.start(options.MySQL); err != nil {
		return err
	}
	d.mutex.Lock()
	d.serving = &options
	d.mutex.Unlock()
	for _, slot := range d.allSlots() {
		go func() { _, _ = slot.open() }() // the slot keeps any error
	}
	return d.listenNearby(!d.Paused())
}

// Serving reports whether Serve was called.
func (d *Device) Serving() bool { return d.serveOptions() != nil }

func (d *Device) serveOptions() *ServeOptions {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.serving
}

func (d *Device) tell(news func(Observer)) {
	if options := d.serveOptions(); options != nil && options.Observer != nil {
		news(options.Observer)
	}
}

// Close closes every database, leaves the network and frees the folder.
func (d *Device) Close() error {
	d.changing.Lock()
	defer d.changing.Unlock()
	if d.closed {
		return nil
	}
	d.closed = true
	err := errors.Join(d.nearby.Stop(), d.mysql.close())
	for _, slot := range d.allSlots() {
		err = errors.Join(err, slot.close())
	}
	return errors.Join(err, d.network.Close(), d.lock.Close())
}

// change runs one change to the device, then tells the observer.
func (d *Device) change(work func() error) error {
	d.changing.Lock()
	defer d.changing.Unlock()
	if d.closed {
		return errClosing
	}
	defer d.tell(Observer.DeviceChanged)
	return work()
}

var errClosing = errors.New("DoltSwarm is closing")

// Dir is the data folder.
func (d *Device) Dir() string { return d.dir }

// Name is what the other members see.
func (d *Device) Name() string { return cmp.Or(d.settings.get().Name, engine.DefaultDeviceName()) }

// Info describes the device.
func (d *Device) Info() DeviceInfo {
	saved := d.settings.get()
	return DeviceInfo{
		ID: d.signer.Device(), Name: d.Name(), Named: saved.Name != "", Version: Version, Folder: d.dir, Paused: saved.Paused,
		Addresses: append([]string{}, d.network.Addresses()...), Peers: append([]string{}, saved.AddedPeers...),
	}
}

func (d *Device) saveName(name string) error {
	name, err := engine.TidyDeviceName(name)
	if err != nil {
		return err
	}
	return d.settings.update(func(s *settings) { s.Name = name })
}

// Rename names this device, in every database too.
func (d *Device) Rename(ctx context.Context, name string) error {
	return d.change(func() error {
		if err := d.saveName(name); err != nil {
			return err
		}
		var errs []error
		for _, database := range d.openAll() {
			if self, ok := database.self(); ok && self.Name != d.Name() {
				if err := database.RenameMember(ctx, self.Device, d.Name()); err != nil {
					errs = append(errs, fmt.Errorf("%s: %w", database.Name(), err))
				}
			}
		}
		return errors.Join(errs...)
	})
}

// Paused reports whether the device works offline.
func (d *Device) Paused() bool { return d.settings.get().Paused }

// SetPaused takes every database offline, or reconnects at once. It lasts across restarts.
func (d *Device) SetPaused(paused bool) error {
	return d.change(func() error {
		if err := d.settings.update(func(s *settings) { s.Paused = paused }); err != nil || !d.Serving() {
			return err
		}
		for _, database := range d.openAll() {
			if paused {
				database.Pause()
			} else {
				database.Resume()
			}
		}
		return d.listenNearby(!paused)
	})
}
