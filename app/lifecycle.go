package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/doltswarm/doltswarm/app/sample"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transfer"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// Create makes an empty database.
func (d *Device) Create(name string) (*Database, error) {
	return d.create(name, func(*engine.Node, string) error { return nil })
}

// CreateFromFile makes a database of a file's tables. With no name it is called after the file.
func (d *Device) CreateFromFile(ctx context.Context, name, path string, options transfer.Options) (*Database, error) {
	if name == "" {
		name = d.freeName(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	}
	return d.create(name, func(node *engine.Node, _ string) error {
		_, err := node.Import(ctx, path, options)
		return err
	})
}

// CreateSample makes a small stockroom to try things on.
func (d *Device) CreateSample(ctx context.Context) (*Database, error) {
	return d.create(d.freeName("stockroom"), func(node *engine.Node, scratch string) error {
		script := filepath.Join(scratch, "sample.sql")
		if err := os.WriteFile(script, []byte(sample.Stockroom), 0o600); err != nil {
			return err
		}
		_, err := node.Import(ctx, script, transfer.Options{})
		return err
	})
}

func (d *Device) create(name string, fill func(node *engine.Node, scratch string) error) (database *Database, err error) {
	if err := d.checkFree(name); err != nil {
		return nil, err
	}
	err = d.inScratch(func(scratch string) error {
		dir := filepath.Join(scratch, "new")
		node, err := engine.OpenNode(d.nodeConfig(dir, protocol.RepoID{RepoName: name}, name))
		if err != nil {
			return err
		}
		if err := errors.Join(fill(node, scratch), node.Close()); err != nil {
			return err
		}
		database, err = d.adopt(dir, name)
		return err
	})
	return database, err
}

// inScratch lends work a folder, and deletes whatever is left in it.
func (d *Device) inScratch(work func(scratch string) error) error {
	scratch, err := os.MkdirTemp(filepath.Join(d.dir, scratchFolder), "")
	if err != nil {
		return err
	}
	return errors.Join(work(scratch), os.RemoveAll(scratch))
}

// adopt moves a finished database into place and opens it. If its name has been taken, it gets a number.
func (d *Device) adopt(dir, name string) (database *Database, err error) {
	err = d.change(func() error {
		info, err := engine.ReadInfo(dir)
		if err != nil {
			return err
		}
		if err := d.refuseSecondCopy(info.Database); err != nil {
			return err
		}
		name = d.freeName(name)
		if err := disk.Move(dir, d.path(name)); err != nil {
			return err
		}
		database, err = d.addSlot(name).open()
		return err
	})
	return database, err
}

func (d *Device) checkFree(name string) error {
	if d.has(name) {
		return fmt.Errorf("this device already has a database named %s: choose another name", name)
	}
	return checkDatabaseName(name)
}

func (d *Device) freeName(wish string) string {
	base := tidyName(wish)
	name := base
	for number := 2; d.has(name); number++ {
		name = fmt.Sprintf("%s_%d", base, number)
	}
	return name
}

// RenameDatabase changes what this device calls a database. The other members keep their names for it.
func (d *Device) RenameDatabase(old, name string) error {
	return d.change(func() error {
		found, err := d.settledSlot(old)
		if err != nil {
			return err
		}
		check := d.checkFree
		if strings.EqualFold(old, name) {
			check = checkDatabaseName
		}
		if err := check(name); err != nil || name == found.name {
			return err
		}
		return d.moveOut(found, d.path(name), func() { d.reopen(name) })
	})
}

// moveOut closes a database and renames its folder. If that fails, the database is opened again.
func (d *Device) moveOut(old *slot, to string, moved func()) error {
	if old.repairing {
		return fmt.Errorf("%s is being repaired: wait for that, or cancel it", old.name)
	}
	d.dropSlot(old)
	if err := os.Rename(d.path(old.name), to); err != nil {
		d.reopen(old.name)
		return err
	}
	moved()
	return disk.SyncFolder(filepath.Join(d.dir, databasesFolder))
}

func (d *Device) reopen(name string) { _, _ = d.addSlot(name).open() } // the slot keeps any error

// Delete deletes this device's copy of a database, and tells nobody.
func (d *Device) Delete(name string) error {
	if found, err := d.slot(name); err == nil && found.arrival != nil {
		return found.arrival.abandon()
	}
	return d.change(func() error {
		found, err := d.settledSlot(name)
		if err != nil {
			return err
		}
		return d.inScratch(func(scratch string) error { return d.moveOut(found, filepath.Join(scratch, "old"), func() {}) })
	})
}

// Leave tells the other members that this device is leaving, then deletes its copy.
func (d *Device) Leave(ctx context.Context, name string) error {
	database, err := d.Database(name)
	if err != nil {
		return err
	}
	if _, member := database.self(); member && len(database.Status().Members) > 1 {
		if err := database.Leave(ctx); err != nil {
			return err
		}
	}
	return d.Delete(name)
}
