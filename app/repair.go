package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/doltswarm/doltswarm/engine"
)

// RepairReport tells what a repair did.
type RepairReport struct {
	engine.RepairReport
	// Damaged is the folder where the old copy is kept.
	Damaged string `json:"damaged"`
}

// Repair replaces a damaged database, open or not, with another member's copy
// and the changes that only this device has. If it fails, nothing has changed.
func (d *Device) Repair(ctx context.Context, name string) (report RepairReport, err error) {
	err = d.change(func() error {
		old, err := d.slot(name)
		if err != nil {
			return err
		}
		if d.Paused() {
			return engine.ErrPaused
		}
		if err := os.MkdirAll(filepath.Join(d.dir, damagedFolder), 0o700); err != nil {
			return err
		}
		d.dropSlot(old)
		defer d.reopen(old.name)
		d.putSlot(closedSlot(old.name, fmt.Errorf("%s is being repaired", old.name)))

		report.Damaged = filepath.Join(d.dir, damagedFolder, old.name+" "+time.Now().Format(FolderTime))
		config := d.nodeConfig(d.path(old.name), engine.RepoID{}, old.name) // Repair reads the database's own name
		report.RepairReport, err = engine.Repair(ctx, config, report.Damaged)
		return errors.Join(err, syncFolder(filepath.Join(d.dir, databasesFolder)))
	})
	return report, err
}
