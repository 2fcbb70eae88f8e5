package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/doltswarm/doltswarm/internal/disk"
)

// Backup copies the database into dir, which must be new or empty, while writes
// go on. OpenNode opens the copy. It holds every write acknowledged before the
// call, and the device key if that is kept in the node's folder.
func (n *Node) Backup(ctx context.Context, dir string) error {
	if err := n.lostHistory(); err != nil {
		return err
	}
	if n.preview.Load() != nil {
		return ErrJoining
	}
	dir = filepath.Clean(dir)
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty: choose a new folder for the backup", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := n.flush(); err != nil {
		return err
	}
	// The copy gets its name only once it is whole.
	partial, err := os.MkdirTemp(filepath.Dir(dir), filepath.Base(dir)+".partial-")
	if err != nil {
		return err
	}
	if err = n.copyTo(ctx, partial); err == nil {
		if err = os.Remove(dir); err == nil {
			err = errors.Join(disk.SyncFolder(partial), disk.Move(partial, dir))
		}
	}
	if err != nil {
		return errors.Join(fmt.Errorf("backing up to %s: %w", dir, err), os.RemoveAll(partial))
	}
	return nil
}

func (n *Node) copyTo(ctx context.Context, dir string) error {
	// The log is copied first, so that the data holds all that it names.
	if err := n.log.Backup(dir); err != nil {
		return err
	}
	if err := n.store.Backup(ctx, filepath.Join(dir, doltFolder)); err != nil {
		return err
	}
	if n.standIn != nil {
		return copyKey(n.standIn.origin, dir)
	}
	return copyKey(n.config.Dir, dir)
}

func copyKey(from, to string) error {
	if err := disk.CopyFile(filepath.Join(from, keyFile), filepath.Join(to, keyFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
