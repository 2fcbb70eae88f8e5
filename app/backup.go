package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport/memory"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// Backup writes the database, while it stays in use, to a new or empty folder.
// The result is a data folder of its own, with this device's key, which is what
// lets it stand in for a lost device.
func (db *Database) Backup(ctx context.Context, dir string) (err error) {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 { // any other trouble shows below
		return fmt.Errorf("%s is not empty: choose a new folder for the backup", dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			for _, name := range []string{formatFile, keyFile, databasesFolder, scratchFolder} {
				_ = os.RemoveAll(filepath.Join(dir, name)) // the first error is the one to tell
			}
		}
	}()
	partial := filepath.Join(dir, scratchFolder, db.Name())
	if err := os.Mkdir(filepath.Dir(partial), 0o700); err != nil {
		return err
	}
	if err := db.Node.Backup(ctx, partial); err != nil {
		return err
	}
	if err := disk.CopyFile(filepath.Join(db.device.dir, keyFile), filepath.Join(dir, keyFile)); err != nil {
		return err
	}
	if err := disk.Move(partial, filepath.Join(dir, databasesFolder, db.Name())); err != nil {
		return err
	}
	return stampFolder(dir)
}

// Restore adds the database in a backup to this device. The backup is left as it was.
func (d *Device) Restore(ctx context.Context, backup string) (database *Database, err error) {
	name, info, err := readBackup(backup)
	if err != nil {
		return nil, err
	}
	if err := d.refuseSecondCopy(info.Database); err != nil {
		return nil, err
	}
	maker, err := engine.LoadSigner(filepath.Join(backup, keyFile))
	if err != nil {
		return nil, err
	}
	err = d.inScratch(func(scratch string) error {
		dir := filepath.Join(scratch, "copy")
		if err := copyFolder(ctx, filepath.Join(backup, databasesFolder, name), dir); err != nil {
			return err
		}
		config := d.nodeConfig(dir, info.Repo, tidyName(name))
		config.Signer = maker
		if d.hasHeld(maker.Device()) {
			err = check(ctx, config)
		} else {
			dir = filepath.Join(scratch, "ours")
			err = d.handOver(ctx, config, dir)
		}
		if err != nil {
			return fmt.Errorf("restoring %s: %w", name, err)
		}
		database, err = d.adopt(dir, name)
		return err
	})
	return database, err
}

func readBackup(backup string) (name string, info engine.Info, err error) {
	_, keyErr := os.Stat(filepath.Join(backup, keyFile))
	names, _ := DatabaseNames(backup) // unreadable counts as none
	if keyErr != nil || len(names) != 1 {
		return "", info, fmt.Errorf("%s is not a DoltSwarm backup: choose the folder that holds %s and %s", backup, keyFile, databasesFolder)
	}
	if err := checkFormat(backup); err != nil {
		return "", info, err
	}
	info, err = engine.ReadInfo(filepath.Join(backup, databasesFolder, names[0]))
	return names[0], info, err
}

func check(ctx context.Context, config engine.NodeConfig) error {
	node, err := engine.OpenNode(config)
	if err != nil {
		return err
	}
	_, err = node.Check(ctx)
	return errors.Join(err, node.Close())
}

// handOver has another device's backup invite this one, within this process, and joins it into dir.
func (d *Device) handOver(ctx context.Context, backup engine.NodeConfig, dir string) (err error) {
	private := memory.NewNetwork()
	ours := d.nodeConfig(dir, backup.Repo, backup.Alias)
	backup.Transport, ours.Transport = private.Transport(backup.Signer.Device()), private.Transport(d.signer.Device())
	old, err := engine.OpenNode(backup)
	if err != nil {
		return err
	}
	stop := run(old, d.log)
	defer func() {
		stop()
		err = errors.Join(err, old.Close(), backup.Transport.Close(), ours.Transport.Close())
	}()
	code, err := old.Invite(engine.InviteOptions{Role: protocol.Owner})
	if err != nil {
		return fmt.Errorf("the backup is from another device, which cannot admit this one (%w); ask an owner for an invite, or use the backup as a data folder with --dir", err)
	}
	node, err := engine.Join(ctx, ours, code, func(engine.JoinProgress) {})
	if err != nil {
		return err
	}
	return node.Close()
}
