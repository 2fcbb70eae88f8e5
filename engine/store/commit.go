package store

import (
	"context"
	"fmt"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/datas"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/types"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// The author of the commits that record no event.
const (
	ownName  = "DoltSwarm"
	ownEmail = "doltswarm@localhost"
)

// Commit stores a commit that no ref names, without a disk sync. Equal specs
// give equal hashes on every member.
func (s *Store) Commit(ctx context.Context, spec protocol.CommitSpec) (Hash, error) {
	address, err := s.writeCommit(ctx, spec)
	if err != nil {
		return Hash{}, fmt.Errorf("commit root %s: %w", spec.Root, err)
	}
	return Hash(address), nil
}

func (s *Store) writeCommit(ctx context.Context, spec protocol.CommitSpec) (hash.Hash, error) {
	parents := doltAddresses(spec.Parents)
	if err := s.chunks.require(ctx, append(parents, hash.Hash(spec.Root))...); err != nil {
		return hash.Hash{}, err
	}
	for _, parent := range parents {
		if _, err := datas.LoadCommitAddr(ctx, s.db.ValueReadWriter(), parent); err != nil {
			return hash.Hash{}, fmt.Errorf("parent %s: %w", parent, err)
		}
	}
	if size := len(spec.Name) + len(spec.Email) + len(spec.Message); size > maxChunkBytes/2 {
		return hash.Hash{}, fmt.Errorf("a commit message of %d bytes is over the limit of %d", size, maxChunkBytes/2)
	}
	root, err := s.ReadRoot(ctx, spec.Root)
	if err != nil {
		return hash.Hash{}, err
	}
	millis := spec.At / 1000
	commit, err := doltdb.HackDatasDatabaseFromDoltDB(s.db).BuildNewCommit(ctx, s.unborn, root.NomsValue(), datas.CommitOptions{
		Parents: parents,
		Meta: &datas.CommitMeta{
			Name: spec.Name, Email: spec.Email, Description: spec.Message,
			Timestamp: uint64(max(millis, 0)), UserTimestamp: millis,
		},
	})
	if err != nil {
		return hash.Hash{}, err
	}
	return s.putMessage(ctx, commit.NomsValue().(types.SerialMessage))
}

// putMessage stores one of Dolt's flatbuffer messages as a chunk.
func (s *Store) putMessage(ctx context.Context, message []byte) (hash.Hash, error) {
	chunk := chunks.NewChunk(message)
	return chunk.Hash(), s.chunks.Put(ctx, chunk, nil)
}
