// Package store keeps a database's data in embedded Dolt: its roots and commits,
// the chunks that members exchange, and the rules by which changes merge.
package store

import (
	"context"
	"fmt"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/env"
	"github.com/dolthub/dolt/go/store/hash"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Hash addresses a chunk, such as a root or a commit.
type Hash = protocol.Hash

// Store is one database's Dolt folder. Its methods are safe for concurrent use.
type Store struct {
	dir       string
	env       *env.DoltEnv
	db        *doltdb.DoltDB
	emptyRoot Hash
}

// Close releases the folder. What was neither kept nor published may be lost.
func (s *Store) Close() error { return s.db.Close() }

// EmptyRoot is the root of a database with no tables, the same on every member.
func (s *Store) EmptyRoot() Hash { return s.emptyRoot }

// Env returns the Dolt environment of the folder.
func (s *Store) Env() *env.DoltEnv { return s.env }

// DB returns the Dolt database.
func (s *Store) DB() *doltdb.DoltDB { return s.db }

// ReadRoot loads a root. The result is for one goroutine, because Dolt's root
// values fill their caches without a lock.
func (s *Store) ReadRoot(ctx context.Context, root Hash) (doltdb.RootValue, error) {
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
