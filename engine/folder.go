package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/doltswarm/doltswarm/engine/eventlog"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// doltFolder is where a node's folder keeps the data.
const doltFolder = "data"

// Opening a database writes a little. On a full disk, the reserve is given up to make room for that.
const (
	reserveFile  = "reserve"
	reserveBytes = 256 << 10
)

// Info identifies the database in a folder.
type Info struct {
	Repo     RepoID     `json:"repo"`
	Database DatabaseID `json:"database"`
}

func infoOf(genesis *protocol.Event) Info {
	return Info{Repo: genesis.Genesis.Repo, Database: genesis.ID}
}

// ReadInfo says which database a folder holds, without opening its data.
func ReadInfo(dir string) (info Info, err error) {
	if err := fillGap(dir); err != nil {
		return Info{}, err
	}
	if eventlog.Exists(dir) {
		log, err := eventlog.OpenToRead(dir)
		if err != nil {
			return Info{}, err
		}
		info, err = readInfo(log)
		if err := errors.Join(err, log.Close()); err != nil {
			return Info{}, err
		}
	}
	if info.Database.IsZero() {
		return Info{}, fmt.Errorf("%w: there is no database in %s", ErrNotFound, dir)
	}
	return info, nil
}

// readInfo returns a zero Info for a log whose first event was never saved.
func readInfo(log *eventlog.Log) (Info, error) {
	first, err := log.Arrivals(0, 1)
	if len(first) == 0 {
		return Info{}, err
	}
	return infoOf(first[0].Event), nil
}

// folder is a node's open files.
type folder struct {
	lock    *flock.Flock
	log     *eventlog.Log
	journal *eventlog.Journal
	store   *store.Store
	// standIn is nil unless the files are temporary copies.
	standIn *standIn
}

func lockFolder(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", dir, err)
	}
	return lock, nil
}

func openFolder(dir string) (folder, error) {
	if err := finishRepair(dir); err != nil {
		return folder{}, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return folder{}, err
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return folder{}, err
	}
	f, err := openFiles(dir)
	if disk.Full(err) && os.Remove(filepath.Join(dir, reserveFile)) == nil {
		f, err = openFiles(dir)
	}
	if disk.ReadOnly(err) {
		err = fmt.Errorf("the folder is read-only: allow writing, or copy it to a disk that can be written (%w)", err)
	}
	if err != nil {
		return folder{}, errors.Join(fmt.Errorf("opening %s: %w", dir, err), lock.Close())
	}
	f.lock = lock
	keepReserve(dir)
	return f, nil
}

// keepReserve takes as much of the reserve as there is room for. Its bytes are random, so that no file system shrinks it.
func keepReserve(dir string) {
	path := filepath.Join(dir, reserveFile)
	if info, err := os.Stat(path); err != nil || info.Size() < reserveBytes {
		filler := make([]byte, reserveBytes)
		_, _ = rand.Read(filler)              // documented never to fail
		_ = os.WriteFile(path, filler, 0o600) // the next start tries again
	}
}

func openFiles(dir string) (f folder, err error) {
	// The log comes first, because it refuses a folder of a newer format.
	f.log, err = eventlog.Open(dir)
	if err == nil {
		f.journal, err = eventlog.OpenJournal(dir)
	}
	if err == nil {
		f.store, err = store.Open(context.Background(), filepath.Join(dir, doltFolder))
	}
	if err != nil {
		return folder{}, errors.Join(err, f.closeFiles())
	}
	return f, nil
}

func (f folder) closeFiles() error {
	var errs []error
	if f.store != nil {
		errs = append(errs, f.store.Close())
	}
	if f.journal != nil {
		errs = append(errs, f.journal.Close())
	}
	if f.log != nil {
		errs = append(errs, f.log.Close())
	}
	if f.lock != nil {
		errs = append(errs, f.lock.Close())
	}
	if f.standIn != nil {
		errs = append(errs, f.standIn.remove())
	}
	return errors.Join(errs...)
}
