package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/datas/pull"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/nbs"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

const (
	// fetchHeldBytes is the most that a fetch gathers in memory.
	fetchHeldBytes = 48 << 20
	// fetchLot hashes are fetched at a time. What that many small changes add fits in memory.
	fetchLot = 1024
	// typicalChunkBytes is the size at which Dolt aims to split its trees.
	typicalChunkBytes = 4 << 10
	// pullSubtrees are pulled at a time. Each lot is saved, so an interrupted fetch resumes.
	pullSubtrees   = 16 << 10
	pullTableBytes = 256 << 20
)

var errFetchFull = errors.New("no room for more chunks in memory")

// This is the only switch that makes the Puller store chunks as they come.
// Otherwise it trains a dictionary and compresses them anew, at half the speed.
// GC does that later, when nobody is waiting.
func init() {
	if err := os.Setenv("DOLT_ARCHIVE_PULL_STREAMER", "0"); err != nil {
		panic(err)
	}
}

// Fetch copies from other members all that hashes reach and is missing here,
// asking prefer first. For each thousand hashes it takes one round trip for each
// level of the trees. Commits are best given oldest first. The result is durable only
// once kept. progress, if not nil, is told the bytes received so far.
//
// The tops of the trees are gathered in memory, which for a small fetch is
// everything. The subtrees that do not fit go through Dolt's Puller into table
// files, and the tops are stored last.
func (s *Store) Fetch(ctx context.Context, from *SwarmChunkStore, prefer protocol.DeviceID, hashes []Hash, progress func(bytes int64)) error {
	addresses := doltAddresses(hashes)
	defer s.Pin(hashes...)()
	session := from.newSession(prefer, progress)
	defer session.hangUp()
	s.chunks.tryMend(ctx)
	s.chunks.fetching.RLock()
	defer s.chunks.fetching.RUnlock()

	for lot := range slices.Chunk(appendUnseen(nil, hash.HashSet{}, addresses...), fetchLot) {
		if err := s.fetchLot(ctx, session, lot); err != nil {
			return fmt.Errorf("fetch: %w", err)
		}
	}
	return s.chunks.require(ctx, addresses...)
}

func (s *Store) fetchLot(ctx context.Context, session *swarmSession, addresses []hash.Hash) error {
	tops, subtrees, err := s.fetchTops(ctx, session, addresses)
	if err != nil {
		return err
	}
	for lot := range slices.Chunk(subtrees, pullSubtrees) {
		if err := s.pullSubtrees(ctx, session, lot); err != nil {
			return err
		}
	}
	for _, chunk := range childrenFirst(tops) {
		s.chunks.inUse.note(chunk.Hash())
		if err := s.chunks.withDisk(func(disk *nbs.GenerationalNBS) error { return s.chunks.admitLinked(ctx, disk, chunk) }); err != nil {
			return err
		}
		s.chunks.spill(ctx)
	}
	return nil
}

// fetchTops descends level by level while the chunks fit in memory. It returns
// them, and the missing subtrees that it did not get to.
func (s *Store) fetchTops(ctx context.Context, session *swarmSession, from []hash.Hash) (tops []linkedChunk, subtrees []hash.Hash, err error) {
	seen := hash.HashSet{}
	level := appendUnseen(nil, seen, from...)
	for held := 0; ; {
		if level, err = s.chunks.absent(ctx, level); err != nil {
			return nil, nil, err
		}
		if len(level) == 0 || held+len(level)*typicalChunkBytes > fetchHeldBytes {
			return tops, level, nil
		}
		var next []hash.Hash
		start := len(tops)
		err = session.get(ctx, level, func(_ nbs.CompressedChunk, chunk chunks.Chunk) error {
			refs, err := s.chunks.present.unknownRefs(chunk)
			if err != nil {
				return err
			}
			tops, next = append(tops, linkedChunk{chunk, refs}), appendUnseen(next, seen, refs...)
			if held += chunk.Size(); held > fetchHeldBytes {
				return errFetchFull
			}
			return nil
		})
		if errors.Is(err, errFetchFull) {
			got := hash.HashSet{}
			for _, chunk := range tops[start:] {
				got.Insert(chunk.Hash())
			}
			next = appendUnseen(next, got, level...)
		} else if err != nil {
			return nil, nil, err
		}
		level = next
	}
}

// pullSubtrees runs Dolt's Puller. The caller shares the fetching lock.
func (s *Store) pullSubtrees(ctx context.Context, session *swarmSession, subtrees []hash.Hash) (err error) {
	disk, err := s.chunks.lendDisk()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(s.folder.path(scratchPath), "pull")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	walk := func(chunk chunks.Chunk, reach func(hash.Hash, bool) error) error {
		refs, err := s.chunks.present.unknownRefs(chunk)
		if err != nil {
			return err
		}
		for _, ref := range refs {
			if err := reach(ref, false); err != nil {
				return err
			}
		}
		return nil
	}
	puller, err := pull.NewPuller(ctx, scratch, pullTableBytes, pullSource{session}, pullSink{disk, s.chunks}, walk, subtrees, nil)
	if errors.Is(err, pull.ErrDBUpToDate) {
		return nil
	} else if err != nil {
		return err
	}
	return puller.Pull(ctx)
}

// pullSink is where the Puller puts its table files.
type pullSink struct {
	*nbs.GenerationalNBS
	guard *guardedChunks
}

// AddTableFilesToManifest first saves the unsaved chunks, to which the files may
// refer. It spares Dolt a second pass over the files: the Puller has followed
// every reference, and no chunk can have gone away since.
func (p pullSink) AddTableFilesToManifest(ctx context.Context, files map[string]int, _ chunks.GetAddrsCurry) error {
	counts := make(map[hash.Hash]uint32, len(files))
	for name, count := range files {
		counts[hash.Parse(name)] = uint32(count)
	}
	p.guard.syncing.Lock()
	defer p.guard.syncing.Unlock()
	if err := p.guard.flush(ctx); err != nil {
		return err
	}
	_, err := p.UpdateManifest(context.WithoutCancel(ctx), counts)
	return p.guard.noteFault(err)
}
