package engine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/doltswarm/doltswarm/internal/disk"
)

// A repair builds its copy beside the damaged folder, and renames it once it is
// whole. So a crash leaves either the damaged folder in place, or a whole copy next to the gap.
const (
	repairingSuffix = ".repairing"
	repairedSuffix  = ".repaired"
)

// swapIn moves dir to aside, and puts its repaired copy in its place.
func swapIn(dir, aside string) error {
	if err := disk.Move(dir, aside); err != nil {
		return err
	}
	return fillGap(dir)
}

// fillGap puts a whole repaired copy in the place of a folder that has been moved away.
func fillGap(dir string) error {
	if dir = filepath.Clean(dir); exists(dir) || !exists(dir+repairedSuffix) {
		return nil
	}
	return disk.Move(dir+repairedSuffix, dir)
}

// finishRepair completes a repair of dir that a crash cut short, or undoes it if dir had not moved yet.
func finishRepair(dir string) error {
	dir = filepath.Clean(dir)
	if err := fillGap(dir); err != nil || (!exists(dir+repairedSuffix) && !exists(dir+repairingSuffix)) {
		return err
	}
	// A repair that is under way holds the lock.
	lock, err := lockFolder(dir)
	if err == nil {
		return errors.Join(dropRepair(dir), lock.Close())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return dropRepair(dir)
	}
	return nil // opening dir meets the same error
}

// dropRepair deletes the copy. One that is half deleted must not pass for whole.
func dropRepair(dir string) error {
	if exists(dir + repairedSuffix) {
		if err := disk.Move(dir+repairedSuffix, dir+repairingSuffix); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir + repairingSuffix)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// FinishRepairs puts right what a crash during Repair has left among the folders in parent.
// Opening a folder does the same for it, so only a program that lists them needs this.
func FinishRepairs(parent string) error {
	entries, err := os.ReadDir(parent)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if suffix := filepath.Ext(entry.Name()); suffix == repairingSuffix || suffix == repairedSuffix {
			err = errors.Join(err, finishRepair(filepath.Join(parent, strings.TrimSuffix(entry.Name(), suffix))))
		}
	}
	return err
}
