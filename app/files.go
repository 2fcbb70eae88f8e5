package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/doltswarm/doltswarm/internal/disk"
)

// writeFile replaces a private file in one durable step.
func writeFile(path string, data []byte) error {
	if err := maybe.WriteFile(path, data, 0o600); err != nil {
		return err
	}
	return disk.SyncFolder(filepath.Dir(path))
}

// copyFolder is like os.CopyFS, but its copy is private and durable, and it can be cancelled.
func copyFolder(ctx context.Context, from, to string) error {
	entries, err := os.ReadDir(from)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch entry.Type() {
		case fs.ModeDir:
			err = copyFolder(ctx, source, target)
		case 0:
			err = errors.Join(ctx.Err(), disk.CopyFile(source, target))
		default:
			err = fmt.Errorf("%s is not a plain file", source)
		}
		if err != nil {
			return err
		}
	}
	return disk.SyncFolder(to)
}
