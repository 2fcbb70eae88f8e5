//go:build !linux

package control

import (
	"errors"
	"os"
	"path/filepath"
)

const maxSocketPath = 100

// withShortPath calls use with a path to the folder's socket that fits a
// socket address, however deep the folder is.
func withShortPath(folder string, use func(path string) error) error {
	if path := filepath.Join(folder, socketName); len(path) <= maxSocketPath {
		return use(path)
	}
	scratch, err := os.MkdirTemp("", "ddolt")
	if err != nil {
		return err
	}
	shortcut := filepath.Join(scratch, "d")
	if err = os.Symlink(folder, shortcut); err == nil {
		err = use(filepath.Join(shortcut, socketName))
	}
	return errors.Join(err, os.RemoveAll(scratch))
}
