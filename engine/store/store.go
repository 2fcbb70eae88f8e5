// Package store keeps a database's data in embedded Dolt: its roots and commits,
// the chunks that members exchange, and the rules by which changes merge.
//
// A store that has a chunk has all that the chunk refers to, also after a crash.
// Writes cost no disk sync, and are durable only once kept or published.
package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/env"
	"github.com/dolthub/dolt/go/store/datas"
	"github.com/dolthub/dolt/go/store/hash"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Hash addresses a chunk, such as a root or a commit.
type Hash = protocol.Hash

// Errors that callers tell apart with errors.Is.
var (
	ErrLocked       = errors.New("the database is open in another program; close it there first")
	ErrClosed       = errors.New("the database is closed")
	ErrMissingChunk = errors.New("data is missing from this device")
	ErrDamaged      = errors.New("data is damaged")
)

// Store is one database's Dolt folder. Its methods are safe for concurrent use.
type Store struct {
	folder    *folder
	chunks    *guardedChunks
	env       *env.DoltEnv
	db        *doltdb.DoltDB
	emptyRoot Hash
	// unborn is a dataset with no head, on which Dolt builds commits with any parents.
	unborn datas.Dataset
}

// Close waits for a running GC, Backup or Fetch, and releases the folder. What
// was neither kept nor published may be lost. Closing again does nothing.
func (s *Store) Close() error { return s.chunks.Close() }

// EmptyRoot is the root of a database with no tables, the same on every member.
func (s *Store) EmptyRoot() Hash { return s.emptyRoot }

// Env returns the Dolt environment of the folder. It has no home directory and no remotes.
func (s *Store) Env() *env.DoltEnv { return s.env }

// DB returns the Dolt database.
func (s *Store) DB() *doltdb.DoltDB { return s.db }

// ReadRoot loads a root. The result is for one goroutine, because Dolt's root
// values fill their caches without a lock.
func (s *Store) ReadRoot(ctx context.Context, root Hash) (doltdb.RootValue, error) {
	s.chunks.inUse.note(hash.Hash(root))
	value, err := s.db.ReadRootValue(ctx, hash.Hash(root))
	if err != nil {
		return nil, fmt.Errorf("read root %s: %w", root, err)
	}
	return value, nil
}

// WriteRoot stores a root, without a disk sync, and returns its hash.
func (s *Store) WriteRoot(ctx context.Context, root doltdb.RootValue) (Hash, error) {
	_, address, err := s.db.WriteRootValue(ctx, root)
	if err != nil {
		return Hash{}, fmt.Errorf("write root: %w", err)
	}
	return Hash(address), nil
}

func doltAddresses(hashes []Hash) []hash.Hash {
	addresses := make([]hash.Hash, len(hashes))
	for i, h := range hashes {
		addresses[i] = hash.Hash(h)
	}
	return addresses
}
