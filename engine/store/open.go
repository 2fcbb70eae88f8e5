package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dolthub/dolt/go/cmd/dolt/doltversion"
	"github.com/dolthub/dolt/go/libraries/doltcore/dbfactory"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/env"
	"github.com/dolthub/dolt/go/libraries/doltcore/ref"
	"github.com/dolthub/dolt/go/libraries/utils/filesys"
)

// Open opens the Dolt database in dir, and creates it if it is absent.
func Open(ctx context.Context, dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, dbfactory.DoltDataDir), 0o700); err != nil {
		return nil, err
	}
	fs, err := filesys.LocalFilesysWithWorkingDir(dir)
	if err != nil {
		return nil, err
	}
	home := func() (string, error) { return dir, nil }
	dEnv := env.LoadWithoutDB(ctx, home, fs, doltdb.LocalDirDoltDB, doltversion.Version)
	dEnv.DBLoadParams = map[string]any{
		dbfactory.DisableSingletonCacheParam:    struct{}{},
		dbfactory.FailOnJournalLockTimeoutParam: struct{}{},
	}
	db := dEnv.DoltDB(ctx)
	if err := errors.Join(dEnv.CfgLoadErr, dEnv.DBLoadError); err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	s := &Store{dir: dir, env: dEnv, db: db}
	if err := s.initialize(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) initialize(ctx context.Context) error {
	empty, err := doltdb.EmptyRootValue(ctx, s.db.ValueReadWriter(), s.db.NodeStore())
	if err != nil {
		return err
	}
	if s.emptyRoot, err = s.WriteRoot(ctx, empty); err != nil {
		return err
	}
	if s.env.RSLoadErr == nil {
		return nil
	}
	if err := s.db.WriteEmptyRepoWithCommitTimeAndDefaultBranch(ctx, "DoltSwarm", "doltswarm@localhost", time.Unix(0, 0), ref.NewBranchRef("main")); err != nil {
		return err
	}
	return s.env.InitializeRepoState(ctx, "main")
}
