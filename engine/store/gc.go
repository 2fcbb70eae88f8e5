package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/nbs"
)

// ErrBusy says that a GC gave way to other work. Nothing is wrong; try again later.
var ErrBusy = errors.New("the database is too busy to collect garbage now")

const (
	// A journal is worth collecting at the first size when nobody writes, and at the second regardless.
	idleJournalBytes = 16 << 20
	busyJournalBytes = 256 << 20

	// shortRound is a round of catching up with the writers that nobody would notice.
	shortRound = 5 * time.Millisecond
	// fetchWait is how long a GC waits for a moment with no fetch.
	fetchWait = 2 * time.Second
)

// NeedsGC reports whether a GC is worth its cost now. It takes one look at the file system.
func (s *Store) NeedsGC() bool {
	journal, err := os.Stat(s.folder.path(journalPath))
	if err != nil {
		return false
	}
	idle := time.Since(journal.ModTime()) > usageGrace+usageSpan
	return journal.Size() > busyJournalBytes || (idle && journal.Size() > idleJournalBytes)
}

// GC compresses what is kept or on main, and drops the chunks that nothing uses.
// It spares all that is reachable from a ref, a pin or the result of live, and
// all that was used lately or is used while it runs. It calls live once, with
// no lock held that another method needs, and ignores hashes that are not here.
//
// Readers and writers wait only while the files are swapped; Keep, Publish and
// Fetch wait a little longer. A GC that fails or is cancelled loses nothing.
func (s *Store) GC(ctx context.Context, live func() []Hash) error {
	g := s.chunks
	g.tryMend(ctx)
	g.upkeep.Lock()
	defer g.upkeep.Unlock()
	disk, err := g.lendDisk()
	if err != nil {
		return err
	}
	if err := g.excludeFetches(ctx); err != nil {
		return err
	}
	inUse, ok := g.inUse.beginCollection()
	g.fetching.Unlock()
	if !ok {
		return ErrBusy
	}
	defer g.inUse.endCollection()
	if live != nil {
		inUse = append(inUse, doltAddresses(live())...)
	}
	c := collection{store: s, disk: disk, seen: hash.HashSet{}}
	if err := c.archiveHistory(ctx); err != nil {
		return fmt.Errorf("collect garbage: %w", err)
	}
	if err := c.replaceNewGeneration(ctx, inUse); err != nil {
		return fmt.Errorf("collect garbage: %w", err)
	}
	return nil
}

// excludeFetches takes the fetching lock without making new fetches queue behind a long one.
func (g *guardedChunks) excludeFetches(ctx context.Context) error {
	for deadline := time.Now().Add(fetchWait); !g.fetching.TryLock(); time.Sleep(time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return ErrBusy
		}
	}
	return nil
}

// collection is one run of GC. It does not use Dolt's own, which compresses
// and copies files while it holds locks that every writer needs.
type collection struct {
	store *Store
	disk  *nbs.GenerationalNBS
	// seen holds the chunks that are safe, or about to be.
	seen hash.HashSet
	// awaited holds the chunks that are in use but were not here. They may be on their way in.
	awaited []hash.Hash
}

// walk returns a walk over the chunks that are not yet safe.
func (c *collection) walk(visit func(nbs.ToChunker, chunks.Chunk) error) *chunkWalk {
	return &chunkWalk{
		read: func(ctx context.Context, addresses []hash.Hash) ([]nbs.ToChunker, error) {
			return readStored(ctx, c.disk, addresses)
		},
		wanted: c.disk.OldGenGCFilter(),
		visit:  visit,
		seen:   c.seen,
	}
}

// catchUp repeats a round of copying while that gains on the writers, and
// there is still something to gain.
func catchUp(round func() error) error {
	for last := time.Duration(math.MaxInt64); ; {
		start := time.Now()
		err := round()
		took := time.Since(start)
		if err != nil || took < shortRound || took > last/2 {
			return err
		}
		last = took
	}
}

// archiveHistory copies what stays for ever into an archive of the old generation.
func (c *collection) archiveHistory(ctx context.Context) error {
	archive, err := nbs.NewArchiveStreamWriter(c.store.folder.path(scratchPath))
	if err != nil {
		return err
	}
	defer func() { _ = archive.Cancel() }() // At worst it leaves a scratch file.
	walk := c.walk(func(stored nbs.ToChunker, _ chunks.Chunk) error {
		_, err := archive.AddChunk(stored)
		return err
	})
	err = catchUp(func() error {
		_, refs, err := c.store.readRefs(ctx)
		if err != nil {
			return err
		}
		return refs.IterAll(ctx, func(name string, address hash.Hash) error {
			if name != mainRef && name != keptRef {
				return nil
			}
			return walk.run(ctx, []hash.Hash{address})
		})
	})
	if err != nil {
		return err
	}
	_, name, err := archive.Finish()
	if err != nil || archive.ChunkCount() == 0 {
		return err
	}
	oldGen := c.disk.OldGen().(*nbs.NomsBlockStore)
	err = oldGen.WriteTableFile(ctx, name, 0, archive.ChunkCount(), nil, func() (io.ReadCloser, uint64, error) {
		reader, err := archive.Reader()
		return reader, archive.FullLength(), err
	})
	if err != nil {
		return err
	}
	address := hash.Parse(strings.TrimSuffix(name, nbs.ArchiveFileSuffix))
	_, err = oldGen.UpdateManifest(ctx, map[hash.Hash]uint32{address: uint32(archive.ChunkCount())})
	return err
}

// spare runs a walk from the chunks in use, the latest included, that are here.
func (c *collection) spare(ctx context.Context, walk *chunkWalk, inUse ...hash.Hash) error {
	inUse = slices.DeleteFunc(slices.Concat(inUse, c.awaited, c.store.chunks.inUse.takeFresh()), c.seen.Has)
	c.awaited = nil
	for batch := range slices.Chunk(inUse, 8*readBatch) {
		absent, err := c.disk.HasMany(ctx, hash.NewHashSet(batch...))
		if err != nil {
			return err
		}
		c.awaited = append(c.awaited, absent.ToSlice()...)
		if err := walk.run(ctx, slices.DeleteFunc(batch, absent.Has)); err != nil {
			return err
		}
	}
	return nil
}

// replaceNewGeneration copies the rest of what is in use to a table file, which
// then takes the place of the journal and of the new generation's other files.
func (c *collection) replaceNewGeneration(ctx context.Context, inUse []hash.Hash) error {
	g := c.store.chunks
	everything := func(_ context.Context, addresses hash.HashSet) (hash.HashSet, error) { return addresses, nil }
	sweeper, err := c.disk.MarkAndSweepChunks(ctx, refsAlreadyChecked, everything, c.disk.NewGen(), chunks.GCMode_Default, chunks.NoArchive)
	if errors.Is(err, chunks.ErrNothingToCollect) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = sweeper.Close(ctx) }() // At worst it leaves a temporary file.
	var batch []hash.Hash
	walk := c.walk(func(stored nbs.ToChunker, _ chunks.Chunk) (err error) {
		if batch = append(batch, stored.Hash()); len(batch) == readBatch {
			err, batch = sweeper.SaveHashes(ctx, batch), batch[:0]
		}
		return err
	})
	if err := c.spare(ctx, walk, inUse...); err != nil {
		return err
	}
	if err := catchUp(func() error { return c.spare(ctx, walk) }); err != nil {
		return err
	}

	// The file must hold all that the refs reach, so from here on they stand still.
	if err := g.excludeFetches(ctx); err != nil {
		return err
	}
	defer g.fetching.Unlock()
	g.syncing.Lock()
	defer g.syncing.Unlock()
	if g.fault != nil {
		return g.fault
	}
	root, err := c.disk.Root(ctx)
	if err != nil {
		return err
	}
	if err := c.spare(ctx, walk, root); err != nil {
		return err
	}
	if err := sweeper.SaveHashes(ctx, batch); err != nil {
		return err
	}
	file, err := sweeper.Finalize(ctx)
	if err != nil {
		return err
	}
	// While the journal is open here, deleting it does not wait for its blocks to be freed.
	if runtime.GOOS != "windows" {
		if journal, err := os.Open(c.store.folder.path(journalPath)); err == nil {
			defer func() { _ = journal.Close() }()
		}
	}
	if err := c.swap(ctx, file); err != nil {
		return err
	}
	return c.disk.PruneTableFiles(ctx)
}

// swap puts the file in place, and carries over in memory what came too late for it.
func (c *collection) swap(ctx context.Context, file chunks.GCFinalizer) error {
	g := c.store.chunks
	var carried []chunks.Chunk
	walk := c.walk(func(_ nbs.ToChunker, chunk chunks.Chunk) error {
		carried = append(carried, chunk)
		return nil
	})
	if err := catchUp(func() error { return c.spare(ctx, walk) }); err != nil {
		return err
	}
	g.gate.Lock()
	defer g.gate.Unlock()
	ctx = context.WithoutCancel(ctx)
	if err := c.spare(ctx, walk); err != nil {
		return err
	}
	defer c.store.db.ValueReadWriter().PurgeCaches()
	if err := file.SwapChunksInStore(ctx); err != nil {
		g.present.reset()
		g.unsaved.add(carried...)
		return g.noteFault(err)
	}
	g.unsaved.take()
	return g.readmit(ctx, carried)
}
