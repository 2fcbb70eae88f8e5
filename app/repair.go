package app

import (
	"context"
	"fmt"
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
	if err := d.change(func() error {
		old, err := d.settledSlot(name)
		switch {
		case err != nil:
			return err
		case old.repairing:
			return fmt.Errorf("%s is already being repaired", old.name)
		case d.Paused():
			return engine.ErrPaused
		}
		name = old.name
		d.dropSlot(old)
		d.putSlot(&slot{name: name, err: fmt.Errorf("%s is being repaired", name), closed: true, repairing: true})
		return nil
	}); err != nil {
		return report, err
	}
	// The fetch may take minutes, during which the other databases can change.
	report.Damaged = filepath.Join(d.dir, damagedFolder, name+" "+time.Now().Format(FolderTime))
	config := d.nodeConfig(d.path(name), engine.RepoID{}, name) // Repair reads the database's own name
	report.RepairReport, err = engine.Repair(ctx, config, report.Damaged)
	_ = d.change(func() error { // it fails only if the device is closing
		d.reopen(name)
		return nil
	})
	return report, err
}
