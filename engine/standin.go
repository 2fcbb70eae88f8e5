package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// ErrReadOnly marks a change or a sync on a node whose folder could only be opened for reading.
var ErrReadOnly = errors.New("the database can only be read and exported")

// standIn is a temporary folder from which a node reads when its own cannot be
// opened, since neither Dolt nor SQLite recovers from a crash without writing.
// Such a node takes no write and stays off the network, so nothing goes with it.
type standIn struct {
	dir, origin string
	// lock is the origin's. It is nil if there is none and none can be made.
	lock *flock.Flock
	// damaged is set when the origin's log was left behind.
	damaged bool
	// reason says why the origin did not open, and what to do.
	reason string
}

// OpenExisting is OpenNode for whichever database config.Dir holds. It never founds
// one, and uses config.Repo only to name a database whose log cannot be read.
func OpenExisting(config NodeConfig) (*Node, error) {
	info, err := ReadInfo(config.Dir)
	if err != nil {
		return openStandIn(config, err)
	}
	config.Repo = info.Repo
	return OpenNode(config)
}

// openStandIn returns a node that can only be read, or else the cause for which the folder did not open.
func openStandIn(config NodeConfig, cause error) (*Node, error) {
	for _, final := range []error{ErrLocked, ErrNewerFormat, ErrWrongDatabase, store.ErrLocked, store.ErrDamaged} {
		if errors.Is(cause, final) {
			return nil, cause
		}
	}
	if _, err := os.Stat(filepath.Join(config.Dir, doltFolder)); err != nil {
		return nil, cause
	}
	s := &standIn{origin: config.Dir, damaged: !disk.Unwritable(cause)}
	n, err := s.open(config, cause)
	if err != nil && !s.damaged {
		s = &standIn{origin: config.Dir, damaged: true}
		n, err = s.open(config, err)
	}
	if errors.Is(err, ErrLocked) {
		return nil, err
	} else if err != nil {
		return nil, cause
	}
	n.config.Logger.Error("a database is open for reading only", "error", cause)
	return n, nil
}

func (s *standIn) open(config NodeConfig, cause error) (n *Node, err error) {
	s.reason = s.advice(cause)
	if config, err = config.withDefaults(); err != nil {
		return nil, err
	}
	if s.lock, err = lockFolder(s.origin); err != nil && !disk.Unwritable(err) {
		return nil, err
	}
	if err = s.fill(); err == nil {
		config.Dir = s.dir
		n, err = newNode(config)
	}
	if err != nil {
		return nil, errors.Join(err, s.remove())
	}
	n.standIn = s
	var genesis *protocol.Event
	if s.damaged {
		genesis, err = n.foundOnSavedData()
	}
	if err == nil {
		err = n.start(genesis)
	}
	if err != nil {
		return nil, errors.Join(err, n.release())
	}
	return n, nil
}

func (s *standIn) advice(cause error) string {
	switch {
	case s.damaged:
		return fmt.Sprintf("its history is damaged (%v). This is its data as last saved. Repair it from another member, or restore a backup", cause)
	case disk.Full(cause):
		return "the disk is full. Free some space"
	default:
		return fmt.Sprintf("the folder %s is read-only. Allow writing to it", s.origin)
	}
}

// foundOnSavedData starts a history, for this node alone, from the last checkpoint's data.
func (n *Node) foundOnSavedData() (*protocol.Event, error) {
	_, root, err := n.store.Published(context.Background())
	if err != nil || root == n.store.EmptyRoot() {
		return nil, errors.Join(err, errors.New("there is no data to read"))
	}
	return n.firstEvent(root, "The data as it was last saved")
}

// fill makes the temporary folder, and deletes any that a crash left for the same origin.
func (s *standIn) fill() error {
	origin, err := filepath.Abs(s.origin)
	if err != nil {
		return err
	}
	prefix := fmt.Sprintf("doltswarm-%.8x-", sha256.Sum256([]byte(origin)))
	if s.lock != nil {
		earlier, _ := fs.Glob(os.DirFS(os.TempDir()), prefix+"*") // the pattern is valid
		for _, name := range earlier {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), name)) // it may be another user's
		}
	}
	if s.dir, err = os.MkdirTemp("", prefix); err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(origin), ".", func(name string, entry fs.DirEntry, err error) error {
		from, to := filepath.Join(origin, name), filepath.Join(s.dir, name)
		switch {
		case err != nil || !s.needs(name):
			return err
		case entry.IsDir():
			return os.Mkdir(to, 0o700)
		case store.IsTableFile(entry.Name()) && os.Symlink(from, to) == nil:
			return nil
		}
		return disk.CopyFile(from, to)
	})
}

func (s *standIn) needs(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return top == doltFolder || (!s.damaged && strings.HasSuffix(strings.TrimSuffix(top, "-wal"), ".sqlite"))
}

func (s *standIn) remove() error {
	err := os.RemoveAll(s.dir)
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

// ReadOnly says why the node can only be read, and is nil for one that opened as usual.
func (n *Node) ReadOnly() error {
	if n.standIn == nil {
		return nil
	}
	return fmt.Errorf("%w, because %s", ErrReadOnly, n.standIn.reason)
}

// lostHistory is ReadOnly for a node that has no log of its own to check or copy.
func (n *Node) lostHistory() error {
	if n.standIn == nil || !n.standIn.damaged {
		return nil
	}
	return n.ReadOnly()
}

// CanReopen reports that the node is ReadOnly for a full or read-only disk, and
// that its folder now takes writes. Close the node and open it again.
func (n *Node) CanReopen() bool {
	if n.standIn == nil || n.standIn.damaged {
		return false
	}
	return filepath.WalkDir(n.standIn.origin, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			probe := filepath.Join(path, "probe")
			return errors.Join(os.WriteFile(probe, make([]byte, 2*reserveBytes), 0o600), os.Remove(probe))
		}
		if name, _ := filepath.Rel(n.standIn.origin, path); !n.standIn.needs(filepath.ToSlash(name)) || store.IsTableFile(entry.Name()) {
			return nil
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return file.Close()
	}) == nil
}
