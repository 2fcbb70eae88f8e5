package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/nbs"
	"github.com/dolthub/dolt/go/store/types"
)

// guardedChunks is the chunk store under the Dolt database. It stands between
// Dolt and its files to refuse a bad chunk as it is written (Dolt would notice
// later, and drop everyone's unsaved chunks with it), to tell GC what is in use,
// and to carry unsaved chunks across a GC or a failed disk write.
//
// Its locks are taken in the order of their fields.
type guardedChunks struct {
	folder *folder
	inUse  *usage

	// upkeep is held throughout a GC or a backup.
	upkeep sync.Mutex
	// fetching is shared by fetches, which count on no chunk going away.
	fetching sync.RWMutex
	// syncing is held to flush the journal, move refs or change the manifest.
	syncing sync.Mutex
	// fault is the failed write that the files have yet to recover from. syncing guards it.
	fault error
	// private is set once the journal, which Dolt creates at its first write, has its mode. syncing guards it.
	private bool

	// gate is shared by every use of disk, and held alone to replace its files.
	gate   sync.RWMutex
	disk   *nbs.GenerationalNBS // nil when closed, or while it cannot be reopened
	closed bool

	present presenceCache
	unsaved unsavedChunks
}

var errMalformedChunk = errors.New("the chunk was not stored")

var _ chunks.ChunkStore = (*guardedChunks)(nil)

func guardChunks(folder *folder, disk *nbs.GenerationalNBS) *guardedChunks {
	return &guardedChunks{folder: folder, disk: disk, inUse: newUsage()}
}

// throughGate runs use, which must not call back into g, while the files stay as they are.
func throughGate[T any](g *guardedChunks, use func(*nbs.GenerationalNBS) (T, error)) (T, error) {
	g.gate.RLock()
	defer g.gate.RUnlock()
	var none T
	switch {
	case g.closed:
		return none, ErrClosed
	case g.disk == nil:
		return none, errors.New("the database's files could not be opened again after a failed write")
	}
	return use(g.disk)
}

func (g *guardedChunks) withDisk(use func(*nbs.GenerationalNBS) error) error {
	_, err := throughGate(g, func(disk *nbs.GenerationalNBS) (struct{}, error) { return struct{}{}, use(disk) })
	return err
}

// lendDisk returns the files for use outside the gate. The caller holds upkeep
// or shares fetching, either of which keeps them from being closed.
func (g *guardedChunks) lendDisk() (*nbs.GenerationalNBS, error) {
	return throughGate(g, func(disk *nbs.GenerationalNBS) (*nbs.GenerationalNBS, error) { return disk, nil })
}

// Put stores a chunk, unless it is malformed or refers to one that is not here.
func (g *guardedChunks) Put(ctx context.Context, chunk chunks.Chunk, _ chunks.GetAddrsCurry) error {
	err := g.withDisk(func(disk *nbs.GenerationalNBS) error { return g.admit(ctx, disk, chunk) })
	if err == nil {
		g.spill(ctx)
	}
	return err
}

// admit is Put for a caller that is through the gate.
func (g *guardedChunks) admit(ctx context.Context, disk *nbs.GenerationalNBS, chunk chunks.Chunk) error {
	g.inUse.note(chunk.Hash())
	if g.present.has(chunk.Hash()) {
		return nil
	}
	refs, err := g.present.unknownRefs(chunk)
	if err != nil {
		return errors.Join(errMalformedChunk, err)
	}
	return g.admitLinked(ctx, disk, linkedChunk{chunk, refs})
}

// admitLinked is admit for a chunk whose other references are known to be here.
func (g *guardedChunks) admitLinked(ctx context.Context, disk *nbs.GenerationalNBS, linked linkedChunk) error {
	chunk := linked.Chunk
	if err := checkChunkSize(chunk); err != nil {
		return err
	}
	absent, err := g.absentFrom(ctx, disk, linked.refs)
	if err != nil {
		return err
	}
	if len(absent) > 0 {
		return fmt.Errorf("%w: chunk %s refers to %s", ErrMissingChunk, chunk.Hash(), absent[0])
	}
	if err := disk.Put(ctx, chunk, refsAlreadyChecked); err != nil {
		return err
	}
	g.unsaved.add(chunk)
	g.limitCache(chunk.Size())
	g.present.add(chunk.Hash())
	return nil
}

func refsAlreadyChecked(chunks.Chunk) chunks.GetAddrsCb {
	return func(context.Context, hash.HashSet, chunks.PendingRefExists) error { return nil }
}

// absent returns, in order, the addresses that are not here.
func (g *guardedChunks) absent(ctx context.Context, addresses []hash.Hash) ([]hash.Hash, error) {
	return throughGate(g, func(disk *nbs.GenerationalNBS) ([]hash.Hash, error) { return g.absentFrom(ctx, disk, addresses) })
}

func (g *guardedChunks) absentFrom(ctx context.Context, disk *nbs.GenerationalNBS, addresses []hash.Hash) ([]hash.Hash, error) {
	unknown := slices.DeleteFunc(slices.Clone(addresses), g.present.has)
	if len(unknown) == 0 {
		return nil, nil
	}
	lacking, err := disk.HasMany(ctx, hash.NewHashSet(unknown...))
	if err != nil {
		return nil, err
	}
	absent := unknown[:0]
	for _, address := range unknown {
		if lacking.Has(address) {
			absent = append(absent, address)
		} else {
			g.present.add(address)
		}
	}
	return absent, nil
}

// require fails unless every address is here. None of them is collected soon after.
func (g *guardedChunks) require(ctx context.Context, addresses ...hash.Hash) error {
	g.inUse.note(addresses...)
	absent, err := g.absent(ctx, addresses)
	if err == nil && len(absent) > 0 {
		return fmt.Errorf("%w: chunk %s", ErrMissingChunk, absent[0])
	}
	return err
}

// Get returns a chunk, which is empty if it is not here.
func (g *guardedChunks) Get(ctx context.Context, address hash.Hash) (chunks.Chunk, error) {
	g.inUse.noteRead(address)
	return throughGate(g, func(disk *nbs.GenerationalNBS) (chunks.Chunk, error) { return disk.Get(ctx, address) })
}

// GetMany calls found, perhaps concurrently, with each chunk that is here.
func (g *guardedChunks) GetMany(ctx context.Context, addresses hash.HashSet, found func(context.Context, *chunks.Chunk)) error {
	for address := range addresses {
		g.inUse.noteRead(address)
	}
	return g.withDisk(func(disk *nbs.GenerationalNBS) error { return disk.GetMany(ctx, addresses, found) })
}

// stored returns chunks as they are compressed on disk, with nil for those that are not here.
func (g *guardedChunks) stored(ctx context.Context, addresses []hash.Hash) ([]nbs.ToChunker, error) {
	return throughGate(g, func(disk *nbs.GenerationalNBS) ([]nbs.ToChunker, error) { return readStored(ctx, disk, addresses) })
}

// Has reports whether a chunk is here.
func (g *guardedChunks) Has(ctx context.Context, address hash.Hash) (bool, error) {
	absent, err := g.HasMany(ctx, hash.NewHashSet(address))
	return err == nil && len(absent) == 0, err
}

// HasMany returns the addresses that are not here.
func (g *guardedChunks) HasMany(ctx context.Context, addresses hash.HashSet) (hash.HashSet, error) {
	absent, err := g.absent(ctx, addresses.ToSlice())
	return hash.NewHashSet(absent...), err
}

// Root returns the address of the map of refs.
func (g *guardedChunks) Root(ctx context.Context) (hash.Hash, error) {
	return throughGate(g, func(disk *nbs.GenerationalNBS) (hash.Hash, error) { return disk.Root(ctx) })
}

// Commit moves the root from last to current, and makes every chunk durable.
func (g *guardedChunks) Commit(ctx context.Context, current, last hash.Hash) (bool, error) {
	g.syncing.Lock()
	defer g.syncing.Unlock()
	if err := g.mend(ctx); err != nil {
		return false, err
	}
	return g.moveRoot(ctx, current, last)
}

// Close closes the files and unlocks the folder.
func (g *guardedChunks) Close() error {
	g.upkeep.Lock()
	defer g.upkeep.Unlock()
	g.fetching.Lock()
	defer g.fetching.Unlock()
	g.syncing.Lock()
	defer g.syncing.Unlock()
	g.gate.Lock()
	defer g.gate.Unlock()
	if g.closed {
		return nil
	}
	var err error
	if g.disk != nil {
		err = g.disk.Close()
		g.folder.dropDoltLocks()
	}
	g.disk, g.closed = nil, true
	return errors.Join(err, g.folder.unlock(err == nil && g.fault == nil))
}

// Version names Dolt's storage format.
func (*guardedChunks) Version() string { return types.Format_DOLT.VersionString() }

// AccessMode says that no other program writes to the files.
func (*guardedChunks) AccessMode() chunks.ExclusiveAccessMode {
	return chunks.ExclusiveAccessMode_Exclusive
}

// Rebase has nothing to catch up with, since no other program writes to the files.
func (*guardedChunks) Rebase(context.Context) error { return nil }

// Stats is empty, as it is for Dolt's own generational store.
func (*guardedChunks) Stats() any { return nil }

// StatsSummary is empty, like Stats.
func (*guardedChunks) StatsSummary() string { return "" }

// PersistGhostHashes refuses, because every copy is a full one.
func (*guardedChunks) PersistGhostHashes(context.Context, hash.HashSet) error {
	return chunks.ErrUnsupportedOperation
}
