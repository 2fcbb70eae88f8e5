package app

import (
	"context"
	"errors"
	"time"
)

// DiskRetry is how often a full or read-only disk is tried again.
const DiskRetry = 2 * time.Second

var errReopening = errors.New("the database is being opened for writing: try again in a moment")

// reopenWhenWritable replaces a database that opened for reading only, once its
// folder takes writes. ctx ends when the database closes.
func (db *Database) reopenWhenWritable(ctx context.Context) {
	for writable := false; !writable; writable = db.CanReopen() {
		select {
		case <-time.After(DiskRetry):
		case <-ctx.Done():
			return
		}
	}
	d := db.device
	_ = d.change(func() error { // it fails only if the device is closing
		if old, err := d.slot(db.Name()); err == nil && ctx.Err() == nil {
			d.putSlot(closedSlot(old.name, errReopening))
			if err := old.close(); err != nil {
				d.log.Warn("a database did not close cleanly", "database", old.name, "error", err)
			}
			d.reopen(old.name)
		}
		return nil
	})
}
