package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/dolthub/dolt/go/libraries/doltcore/dbfactory"
	"github.com/dolthub/dolt/go/libraries/utils/file"
	"github.com/dolthub/dolt/go/store/nbs"
)

// Backup copies all that is durable into dir, where Open can open it, while
// writers go on. The copy appears whole or not at all, and replaces nothing.
func (s *Store) Backup(ctx context.Context, dir string) error {
	if err := s.backUp(ctx, dir); err != nil {
		return fmt.Errorf("back up to %s: %w", dir, err)
	}
	return nil
}

func (s *Store) backUp(ctx context.Context, dir string) (err error) {
	target := filepath.Join(dir, dbfactory.DoltDir)
	if _, err := os.Lstat(target); err == nil {
		return fmt.Errorf("%w: the folder holds a database; choose an empty one", fs.ErrExist)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(dir, "partial")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(partial)) }()
	if err := os.MkdirAll(filepath.Join(partial, oldGenPath), 0o700); err != nil {
		return err
	}

	s.chunks.upkeep.Lock()
	defer s.chunks.upkeep.Unlock()
	snapshot := fileSnapshot{folder: s.folder, contents: map[string]*io.SectionReader{}}
	defer snapshot.close()
	if err := snapshot.take(s.chunks); err != nil {
		return err
	}
	for name, content := range snapshot.contents {
		if err := writeSyncedFile(ctx, filepath.Join(partial, name), content); err != nil {
			return err
		}
	}
	for _, name := range []string{oldGenPath, newGenPath, "."} {
		if err := file.SyncDirectoryHandle(filepath.Join(partial, name)); err != nil {
			return err
		}
	}
	if err := os.Rename(partial, target); err != nil {
		return err
	}
	return file.SyncDirectoryHandle(dir)
}

// fileSnapshot is a store's files at one instant. Table files never change and
// the journal only grows, so it is enough to open them and note their sizes.
type fileSnapshot struct {
	folder   *folder
	contents map[string]*io.SectionReader
	opened   []*os.File
}

func (s *fileSnapshot) take(g *guardedChunks) error {
	g.syncing.Lock()
	defer g.syncing.Unlock()
	if g.closed {
		return ErrClosed
	}
	for _, generation := range []string{newGenPath, oldGenPath} {
		name := path.Join(generation, manifestName)
		manifest, err := os.ReadFile(s.folder.path(name))
		if generation == oldGenPath && errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		s.contents[name] = io.NewSectionReader(bytes.NewReader(manifest), 0, int64(len(manifest)))
		tables, err := manifestTables(manifest)
		if err != nil {
			return err
		}
		for _, table := range tables {
			err := s.add(path.Join(generation, table))
			if errors.Is(err, fs.ErrNotExist) {
				err = s.add(path.Join(generation, table+nbs.ArchiveFileSuffix))
			}
			if err != nil {
				return err
			}
		}
	}
	return s.add(repoStatePath)
}

func (s *fileSnapshot) add(name string) error {
	opened, err := os.Open(s.folder.path(name))
	if err != nil {
		return err
	}
	s.opened = append(s.opened, opened)
	info, err := opened.Stat()
	if err != nil {
		return err
	}
	s.contents[name] = io.NewSectionReader(opened, 0, info.Size())
	return nil
}

func (s *fileSnapshot) close() {
	for _, opened := range s.opened {
		_ = opened.Close() // It was only read.
	}
}

// manifestTables lists the table files that a manifest names.
func manifestTables(manifest []byte) ([]string, error) {
	parsed, err := nbs.ParseManifest(bytes.NewReader(manifest))
	if err != nil {
		return nil, err
	}
	tables := make([]string, parsed.NumTableSpecs())
	for i := range tables {
		tables[i] = parsed.GetTableSpecInfo(i).GetName()
	}
	return tables, nil
}

func writeSyncedFile(ctx context.Context, name string, content io.Reader) (err error) {
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	for ctx.Err() == nil {
		if _, err := io.CopyN(out, content, 8<<20); errors.Is(err, io.EOF) {
			return out.Sync()
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}
