// Package api is all that the window can ask of Go, and all that Go tells it.
// frontend/src/api/types describes the same methods and events in TypeScript.
// It knows nothing of Wails, so that browser tests can reach the real thing.
package api

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/transfer"
)

// ContentSecurityPolicy lets the window load its own files and nothing else.
// The component library and the SQL editor need inline styles.
const ContentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
	"font-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Native is what the window asks of the operating system. A dismissed dialog gives an empty path.
type Native interface {
	// Ready is called once the first screen is drawn.
	Ready()
	ChooseFile() (string, error)
	ChooseSaveFile(suggestedName string) (string, error)
	ChooseFolder(title string) (string, error)
	CopyText(text string) error
	PasteText() (string, error)
}

// Backend is the window's API, in its exported methods. Those that may take long are given a job id.
type Backend struct {
	Native
	device *app.Device
	jobs   *jobs
}

// New serves a window until ctx ends.
func New(ctx context.Context, device *app.Device, native Native, events Events) *Backend {
	return &Backend{Native: native, device: device, jobs: newJobs(ctx, events)}
}

// Device describes this device.
func (b *Backend) Device() app.DeviceInfo { return b.device.Info() }

// RenameDevice names this device, in every database too.
func (b *Backend) RenameDevice(name string) error { return b.device.Rename(b.jobs.ctx, name) }

// Pause takes every database offline.
func (b *Backend) Pause() error { return b.device.SetPaused(true) }

// Resume reconnects at once.
func (b *Backend) Resume() error { return b.device.SetPaused(false) }

// AddPeer remembers an address at which to look for members.
func (b *Backend) AddPeer(address string) error { return b.device.AddPeer(address) }

// Cancel stops the call that was given the job id.
func (b *Backend) Cancel(job string) { b.jobs.cancel(job) }

// Preferences returns what the window has asked to remember.
func (b *Backend) Preferences() map[string]string { return b.device.Preferences() }

// SetPreference remembers a value, or forgets it if it is empty.
func (b *Backend) SetPreference(key, value string) error { return b.device.SetPreference(key, value) }

// Databases describes every database.
func (b *Backend) Databases() []app.DatabaseInfo { return b.device.Databases() }

// adding runs a job that adds a database, and returns its name.
func (b *Backend) adding(id string, add func(job) (*app.Database, error)) (string, error) {
	return run(b.jobs, id, func(j job) (string, error) {
		db, err := add(j)
		if err != nil {
			return "", err
		}
		return db.Name(), nil
	})
}

// CreateDatabase makes an empty database.
func (b *Backend) CreateDatabase(name string) (string, error) {
	return b.adding("", func(job) (*app.Database, error) { return b.device.Create(name) })
}

// CreateFromFile makes a database of a file's tables.
func (b *Backend) CreateFromFile(id, name, path string, options transfer.Options) (string, error) {
	return b.adding(id, func(j job) (*app.Database, error) {
		options.Progress = j.stage("Importing")
		return b.device.CreateFromFile(j, name, path, options)
	})
}

// CreateSample makes a database to try things on.
func (b *Backend) CreateSample(id string) (string, error) {
	return b.adding(id, func(j job) (*app.Database, error) { return b.device.CreateSample(j) })
}

// RenameDatabase changes what this device calls a database.
func (b *Backend) RenameDatabase(db, name string) error { return b.device.RenameDatabase(db, name) }

// LeaveDatabase tells the other members, then deletes this copy.
func (b *Backend) LeaveDatabase(id, db string) error {
	return b.jobs.do(id, func(j job) error { return b.device.Leave(j, db) })
}

// DeleteDatabase deletes this copy and tells nobody.
func (b *Backend) DeleteDatabase(db string) error { return b.device.Delete(db) }

// Backup writes a new dated folder inside the given one, and returns its path.
func (b *Backend) Backup(id, db, folder string) (string, error) {
	return ask(b, id, db, func(j job, d *app.Database) (string, error) {
		path := filepath.Join(folder, fmt.Sprintf("%s backup %s", d.Name(), time.Now().Format(app.FolderTime)))
		return path, d.Backup(j, path)
	})
}

// RestoreBackup adds the database in a backup.
func (b *Backend) RestoreBackup(id, folder string) (string, error) {
	return b.adding(id, func(j job) (*app.Database, error) { return b.device.Restore(j, folder) })
}

// Check verifies the log against the data.
func (b *Backend) Check(id, db string) (engine.CheckReport, error) {
	return ask(b, id, db, func(j job, d *app.Database) (engine.CheckReport, error) { return d.Check(j) })
}

// Repair replaces a damaged copy with another member's, keeping this device's changes.
func (b *Backend) Repair(id, db string) (app.RepairReport, error) {
	return run(b.jobs, id, func(j job) (app.RepairReport, error) { return b.device.Repair(j, db) })
}

// Sync makes one pass.
func (b *Backend) Sync(id, db string) error {
	return b.do(id, db, func(j job, d *app.Database) error { return d.Sync(j) })
}

// MySQLURL tells a MySQL client how to reach a database.
func (b *Backend) MySQLURL(db string) (string, error) {
	return ask(b, "", db, func(_ job, d *app.Database) (string, error) { return d.MySQLURL() })
}
