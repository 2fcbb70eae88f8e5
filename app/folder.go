package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/doltswarm/doltswarm/internal/disk"
)

// format is the layout of a data folder that this build writes.
const format = 1

// The contents of a data folder.
const (
	formatFile   = "format"
	lockFile     = "lock"
	keyFile      = "device.key"
	settingsFile = "settings.json"
	// databasesFolder has a folder for each database, named after it.
	databasesFolder = "databases"
	// scratchFolder has databases on their way in or out, so that one rename adds or removes them.
	scratchFolder = "scratch"
	// damagedFolder keeps the copies that were replaced by a repair, until someone deletes them.
	damagedFolder = "damaged"
	// joinPrefix marks scratch that an interrupted join can carry on from, for keepJoins.
	joinPrefix = "join-"
	keepJoins  = 7 * 24 * time.Hour
)

// FolderTime is a layout for a time in a folder's name.
const FolderTime = "2006-01-02 15.04.05"

// ErrAlreadyOpen is returned when another process has the data folder open.
var ErrAlreadyOpen = errors.New("already open in another DoltSwarm window or ddolt process")

// DefaultDir is $DOLTSWARM_DIR, or else the platform's usual place for application data.
func DefaultDir() (string, error) {
	if dir := os.Getenv("DOLTSWARM_DIR"); dir != "" {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		local, err := os.UserCacheDir() // %LocalAppData%: a key must not roam to other machines
		return filepath.Join(local, "DoltSwarm"), err
	case "darwin":
		support, err := os.UserConfigDir()
		return filepath.Join(support, "DoltSwarm"), err
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "doltswarm"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "doltswarm"), err
}

// lockFolder takes a data folder for this process, and makes it if it is new.
func lockFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if locked, err := lock.TryLock(); disk.ReadOnly(err) {
		return lock, checkFormat(dir) // a backup has no lock file, and nothing can change it here
	} else if err != nil {
		return nil, fmt.Errorf("locking the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("the folder %s is %w: close that one, or choose another folder with --dir", dir, ErrAlreadyOpen)
	}
	err := checkFormat(dir)
	if errors.Is(err, os.ErrNotExist) {
		err = stampFolder(dir)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

func checkFormat(dir string) error {
	stamp, err := os.ReadFile(filepath.Join(dir, formatFile))
	if err != nil {
		return err
	}
	found, err := strconv.Atoi(strings.TrimSpace(string(stamp)))
	if err != nil {
		return fmt.Errorf("%s is not a DoltSwarm data folder: its file %q holds no version number", dir, formatFile)
	}
	if found > format {
		return fmt.Errorf("%s was written by a newer DoltSwarm (format %d; this one reads %d): update DoltSwarm to open it", dir, found, format)
	}
	return nil
}

func stampFolder(dir string) error {
	for _, name := range []string{databasesFolder, scratchFolder} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o700); err != nil {
			return err
		}
	}
	return writeFile(filepath.Join(dir, formatFile), fmt.Appendf(nil, "%d\n", format))
}

// sweepScratch deletes what a crash left half made or half deleted.
func sweepScratch(dir string) error {
	scratch := filepath.Join(dir, scratchFolder)
	if err := os.MkdirAll(scratch, 0o700); err != nil { // archives may drop an empty folder
		return err
	}
	entries, err := os.ReadDir(scratch)
	for _, entry := range entries {
		info, infoErr := entry.Info()
		if infoErr != nil || !strings.HasPrefix(entry.Name(), joinPrefix) || time.Since(info.ModTime()) > keepJoins {
			err = errors.Join(err, os.RemoveAll(filepath.Join(scratch, entry.Name())))
		}
	}
	return err
}
