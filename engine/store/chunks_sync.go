package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/nbs"
)

const (
	// spillBytes of unsaved chunks are written out unasked. That bounds both
	// memory and the time for which one flush holds up other writers.
	spillBytes = 8 << 20
	// mendRoom is the free space needed to reopen the files: Dolt's journal buffer, and some.
	mendRoom = 8 << 20
)

// unsavedChunks lists the chunks that may not be on disk yet.
type unsavedChunks struct {
	mu   sync.Mutex
	list []chunks.Chunk
	// bytes counts what was added since the last attempt to save.
	bytes atomic.Int64
}

func (u *unsavedChunks) add(added ...chunks.Chunk) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.list = append(u.list, added...)
	for _, chunk := range added {
		u.bytes.Add(int64(chunk.Size()))
	}
}

func (u *unsavedChunks) take() []chunks.Chunk {
	u.mu.Lock()
	defer u.mu.Unlock()
	taken := u.list
	u.list = nil
	u.bytes.Store(0)
	return taken
}

func (u *unsavedChunks) putBack(taken []chunks.Chunk) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.list = slices.Concat(taken, u.list)
}

// spill saves the unsaved chunks if there are many and nobody else is at it.
func (g *guardedChunks) spill(ctx context.Context) {
	if g.unsaved.bytes.Load() < spillBytes || !g.syncing.TryLock() {
		return
	}
	defer g.syncing.Unlock()
	if g.fault == nil {
		_ = g.flush(ctx) // A failure stays in g.fault, for the next Keep to mend or report.
	}
}

// flush makes every chunk durable. The caller holds syncing.
func (g *guardedChunks) flush(ctx context.Context) error {
	root, err := g.Root(ctx)
	if err != nil {
		return err
	}
	_, err = g.moveRoot(ctx, root, root)
	return err
}

// moveRoot is Commit for a caller that holds syncing.
func (g *guardedChunks) moveRoot(ctx context.Context, current, last hash.Hash) (bool, error) {
	if g.fault != nil {
		return false, g.fault
	}
	return throughGate(g, func(disk *nbs.GenerationalNBS) (bool, error) {
		saving := g.unsaved.take()
		moved, err := disk.Commit(context.WithoutCancel(ctx), current, last)
		if !moved {
			g.unsaved.putBack(saving)
		} else if !g.private {
			g.private = g.folder.makePrivate() == nil
		}
		return moved, g.noteFault(err)
	})
}

// noteFault records the result of a write to the files. The caller holds syncing.
func (g *guardedChunks) noteFault(err error) error {
	if err == nil {
		return nil
	}
	g.fault = fmt.Errorf("write to the database's folder: %w", err)
	return g.fault
}

// mend reopens the files after a failed write, once the disk has room again,
// and writes the unsaved chunks anew. Nothing less will do: Dolt's journal index
// keeps its first error for ever. The caller holds syncing.
func (g *guardedChunks) mend(ctx context.Context) error {
	if g.fault == nil {
		return nil
	}
	if !g.upkeep.TryLock() {
		return g.fault
	}
	defer g.upkeep.Unlock()
	if !g.fetching.TryLock() {
		return g.fault
	}
	defer g.fetching.Unlock()
	if g.closed {
		return ErrClosed
	}
	if err := g.folder.checkRoom(mendRoom); err != nil {
		return g.noteFault(err)
	}

	g.gate.Lock()
	defer g.gate.Unlock()
	if g.disk != nil {
		_ = g.disk.Close() // It can only repeat the fault, and what it loses is written anew.
		g.folder.dropDoltLocks()
	}
	ctx = context.WithoutCancel(ctx)
	var err error
	if g.disk, err = g.folder.openChunks(ctx); err != nil {
		return g.noteFault(err)
	}
	g.fault = nil
	return g.readmit(ctx, g.unsaved.take())
}

// readmit stores chunks again after the files were replaced. The caller holds
// syncing, and the gate alone.
func (g *guardedChunks) readmit(ctx context.Context, carried []chunks.Chunk) error {
	g.present.reset()
	g.private = false
	var linked []linkedChunk
	for _, chunk := range carried {
		if refs, err := g.present.unknownRefs(chunk); err == nil {
			linked = append(linked, linkedChunk{chunk, refs})
		}
	}
	linked = childrenFirst(linked)
	for i, chunk := range linked {
		// Only garbage can have lost its children, to a GC that failed late.
		if err := g.admit(ctx, g.disk, chunk.Chunk); err != nil && !errors.Is(err, ErrMissingChunk) {
			for _, rest := range linked[i:] {
				g.unsaved.add(rest.Chunk)
			}
			return g.noteFault(err)
		}
	}
	return nil
}

// tryMend is mend for a caller that holds no lock, and that a lasting fault reaches by other ways.
func (g *guardedChunks) tryMend(ctx context.Context) {
	if g.syncing.TryLock() {
		defer g.syncing.Unlock()
		_ = g.mend(ctx)
	}
}
