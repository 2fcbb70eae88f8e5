package store

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/dolthub/dolt/go/libraries/doltcore/dbfactory"
	"github.com/dolthub/dolt/go/libraries/utils/file"
	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/nbs"
	"github.com/dolthub/dolt/go/store/types"
	"github.com/gofrs/flock"
)

// Paths within a store's .dolt folder. Dolt chose all but the last two.
const (
	newGenPath       = dbfactory.DataDir
	oldGenPath       = newGenPath + "/oldgen"
	manifestName     = "manifest"
	journalPath      = newGenPath + "/" + chunks.JournalFileID
	journalIndexPath = newGenPath + "/journal.idx"
	repoStatePath    = "repo_state.json"
	scratchPath      = "temptf"
	lockPath         = "swarm.lock"
	inUseMarkPath    = "swarm.open"
)

// lockTries is how often Dolt may try for its lock. It gives up after 100 ms, which a busy machine can take over a free one.
const lockTries = 30

// folder is a store's directory, locked against other programs.
type folder struct {
	dir  string
	lock *flock.Flock
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, dbfactory.DoltDir, name) }

func lockFolder(dir string) (*folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{dir: dir}
	if err := os.MkdirAll(f.path(oldGenPath), 0o700); err != nil {
		return nil, err
	}
	f.lock = flock.New(f.path(lockPath))
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrLocked
	}
	return f, nil
}

// unlock releases the folder. Unless it was closed cleanly, the next open tidies up.
func (f *folder) unlock(clean bool) error {
	var err error
	if clean {
		err = os.Remove(f.path(inUseMarkPath))
	}
	return errors.Join(err, f.lock.Unlock())
}

// openChunks opens the folder's chunk files as Dolt's file factory does, but
// without its process-wide cache, its URL escaping and its logging.
func (f *folder) openChunks(ctx context.Context) (*nbs.GenerationalNBS, error) {
	if err := f.tidy(); err != nil {
		return nil, err
	}
	version, quota := types.Format_DOLT.VersionString(), nbs.NewUnlimitedMemQuotaProvider()
	ghosts, err := nbs.NewGhostBlockStore(f.path(newGenPath))
	if err != nil {
		return nil, err
	}
	oldGen, err := nbs.NewLocalStore(ctx, version, f.path(oldGenPath), 0, quota, false)
	if err != nil {
		return nil, err
	}
	warn := func(err error) { slog.Debug("dropped the torn end of Dolt's journal", "error", err) }
	var newGen *nbs.NomsBlockStore
	for range lockTries {
		newGen, err = nbs.NewLocalJournalingStoreWithOptions(ctx, version, f.path(newGenPath), quota, false, warn,
			nbs.JournalingStoreOptions{FailOnLockTimeout: true})
		if !errors.Is(err, nbs.ErrDatabaseLocked) {
			break
		}
	}
	if err != nil && !errors.Is(err, nbs.ErrDatabaseLocked) {
		// Dolt keeps its lock when it fails here, which would refuse every later try.
		f.dropDoltLocks()
	}
	switch {
	case errors.Is(err, nbs.ErrDatabaseLocked):
		return nil, errors.Join(ErrLocked, oldGen.Close())
	case errors.Is(err, nbs.ErrJournalDataLoss):
		return nil, errors.Join(ErrDamaged, err, oldGen.Close())
	case err != nil:
		return nil, errors.Join(err, oldGen.Close())
	}
	return nbs.NewGenerationalCS(oldGen, newGen, ghosts), nil
}

// dropDoltLocks frees the locks that Dolt held for us. It lets child processes
// inherit them, so closing its files is not enough while any child lives.
func (f *folder) dropDoltLocks() {
	for _, generation := range []string{newGenPath, oldGenPath} {
		_ = os.Remove(f.path(generation + "/LOCK")) // at worst the next open reports the lock
	}
}

// tidy removes what a crash can leave behind and Dolt would trip over.
func (f *folder) tidy() error {
	var stale []string
	if _, err := os.Stat(f.path(inUseMarkPath)); err == nil {
		// The index is never synced, and Dolt refuses a bad one instead of rebuilding it.
		stale = append(stale, journalIndexPath, scratchPath)
	}
	manifest, err := os.ReadFile(filepath.Join(f.path(newGenPath), manifestName))
	if err == nil {
		tables, err := manifestTables(manifest)
		if err != nil {
			return errors.Join(ErrDamaged, err)
		}
		// An unlisted journal holds nothing durable, yet Dolt would take its root, even an empty one.
		if !slices.Contains(tables, chunks.JournalFileID) {
			stale = append(stale, journalPath, journalIndexPath)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range stale {
		if err := os.RemoveAll(f.path(name)); err != nil {
			return err
		}
	}
	return errors.Join(os.MkdirAll(f.path(scratchPath), 0o700), os.WriteFile(f.path(inUseMarkPath), nil, 0o600))
}

// syncParents makes a new folder's directories durable. Dolt syncs only the innermost.
func (f *folder) syncParents() error {
	return errors.Join(file.SyncDirectoryHandle(f.path("")), file.SyncDirectoryHandle(f.dir), file.SyncDirectoryHandle(filepath.Dir(f.dir)))
}

// makePrivate narrows the files that Dolt creates for everyone to read.
func (f *folder) makePrivate() error {
	for _, name := range []string{journalPath, journalIndexPath, repoStatePath, newGenPath + "/LOCK", oldGenPath + "/LOCK"} {
		if err := os.Chmod(f.path(name), 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// checkRoom fails unless the disk takes size more bytes.
func (f *folder) checkRoom(size int) error {
	probe := f.path(scratchPath + "/room")
	err := os.WriteFile(probe, make([]byte, size), 0o600)
	return errors.Join(err, os.RemoveAll(probe))
}
