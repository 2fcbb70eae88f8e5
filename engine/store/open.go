package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/dolthub/dolt/go/cmd/dolt/doltversion"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/env"
	"github.com/dolthub/dolt/go/libraries/utils/filesys"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Open opens the Dolt database in dir, and creates it if it is absent. It
// touches nothing outside dir. Until the first Publish, main is a placeholder
// commit of the empty root.
func Open(ctx context.Context, dir string) (*Store, error) {
	folder, err := lockFolder(dir)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	disk, err := folder.openChunks(ctx)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, errors.Join(err, folder.unlock(false)))
	}
	s := &Store{folder: folder, chunks: guardChunks(folder, disk)}
	if err := s.openDatabase(ctx); err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, errors.Join(err, s.Close()))
	}
	return s, nil
}

func (s *Store) openDatabase(ctx context.Context) (err error) {
	if s.db, err = doltdb.DoltDBFromCS(s.chunks, ""); err != nil {
		return err
	}
	if s.env, err = homelessEnv(s.folder.dir, s.db); err != nil {
		return err
	}
	if s.unborn, err = doltdb.HackDatasDatabaseFromDoltDB(s.db).GetDataset(ctx, "refs/internal/unborn"); err != nil {
		return err
	}
	empty, err := doltdb.EmptyRootValue(ctx, s.db.ValueReadWriter(), s.db.NodeStore())
	if err != nil {
		return err
	}
	if s.emptyRoot, err = s.WriteRoot(ctx, empty); err != nil {
		return err
	}
	if root, err := s.chunks.Root(ctx); err != nil || !root.IsEmpty() {
		return err
	}
	if err := s.folder.syncParents(); err != nil {
		return err
	}
	first, err := s.Commit(ctx, protocol.CommitSpec{Root: s.emptyRoot, Name: ownName, Email: ownEmail, Message: "Start empty"})
	if err != nil {
		return err
	}
	return s.Save(ctx, []Hash{s.emptyRoot}, first, s.emptyRoot)
}

// homelessEnv builds by hand what Dolt's loaders would build after reading, or
// creating, the user's ~/.dolt.
func homelessEnv(dir string, db *doltdb.DoltDB) (*env.DoltEnv, error) {
	config, err := env.LoadDoltCliConfig(func() (string, error) { return "/", nil }, filesys.EmptyInMemFS("/"))
	if err != nil {
		return nil, err
	}
	files, err := filesys.LocalFilesysWithWorkingDir(dir)
	if err != nil {
		return nil, err
	}
	// The file never changes. It is there so that Dolt's own tools can open the folder.
	state, err := env.LoadRepoState(files)
	if err != nil {
		if state, err = env.CreateRepoState(files, mainRef); err != nil {
			return nil, err
		}
	}
	return env.NewDoltEnv(doltversion.Version, config, state, db, files), nil
}
