package store_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/doltswarm/doltswarm/engine/store"
)

func TestGCDropsOnlyGarbage(t *testing.T) {
	s := newShelf(t)
	base := s.fill(5000)
	kept := s.history(base, 5000, 10)
	garbage := s.edit(base, shelfRow{id: 1, name: "garbage", photo: shelfNoise(1, 2<<20)})
	live, pinned, read := s.rename(base, 2, "live"), s.rename(base, 3, "pinned"), s.rename(base, 4, "read")
	current := s.rename(base, 5, "published")
	require.NoError(t, s.Publish(t.Context(), kept[1], current))
	before := s.diskBytes()

	require.NoError(t, s.GC(t.Context(), nil))
	s.requireWhole(garbage) // It was written lately.

	s.EndGrace()
	release := s.Pin(pinned)
	underPin := s.rename(pinned, 6, "written under the pin")
	var during store.Hash
	require.NoError(t, s.GC(t.Context(), func() []store.Hash {
		during = s.rename(base, 7, "written meanwhile")
		_, err := s.ReadRoot(t.Context(), read)
		require.NoError(t, err)
		return []store.Hash{live, {1}}
	}))
	require.Less(t, s.diskBytes(), before-1<<20)
	require.False(t, s.has(garbage))
	_, err := s.ReadRoot(t.Context(), garbage)
	require.Error(t, err)
	s.requireWhole(append(kept, live, pinned, underPin, read, during, current)...)

	release()
	s.keep(s.rename(base, 8, "later"))
	require.NoError(t, s.GC(t.Context(), nil))
	require.False(t, s.has(underPin))
	s.afterCrash().requireWhole(append(kept, current)...)
	require.NoError(t, s.GC(t.Context(), nil))
}

func TestGCGivesWayToAPinThatOutlastsItsRecord(t *testing.T) {
	s := newShelf(t)
	s.EndGrace()
	release := s.Pin()
	unsaved := s.fill(100)
	batch := make([]store.Hash, store.UsageLimit/4)
	for round := range 6 {
		for i := range batch {
			binary.BigEndian.PutUint64(batch[i][:], uint64(round*len(batch)+i))
		}
		_, err := s.Missing(t.Context(), batch)
		require.NoError(t, err)
	}
	require.ErrorIs(t, s.GC(t.Context(), nil), store.ErrBusy)
	s.requireWhole(unsaved)
	release()
	require.NoError(t, s.GC(t.Context(), nil))
}

func TestCancelledGCLosesNothing(t *testing.T) {
	s := newShelf(t)
	kept := s.history(s.fill(1000), 1000, 10)
	ctx, cancel := context.WithCancel(t.Context())
	require.ErrorIs(t, s.GC(ctx, func() []store.Hash { cancel(); return nil }), context.Canceled)
	s.requireWhole(kept...)
	require.NoError(t, s.GC(t.Context(), nil))
	s.requireWhole(kept...)
}

func TestNeedsGC(t *testing.T) {
	s := newShelf(t)
	longAgo := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(filepath.Join(s.dir, shelfJournal), longAgo, longAgo))
	require.False(t, s.NeedsGC(), "the journal is small")
	s.album(s.EmptyRoot(), 17)
	require.False(t, s.NeedsGC(), "somebody is writing")
	require.NoError(t, os.Chtimes(filepath.Join(s.dir, shelfJournal), longAgo, longAgo))
	require.True(t, s.NeedsGC())
	require.NoError(t, s.GC(t.Context(), nil))
	require.False(t, s.NeedsGC())
}

func TestWritersFetchesBackupsAndGCAtOnce(t *testing.T) {
	s, peer := newShelf(t), newShelf(t)
	s.EndGrace()
	base := s.fill(5000)
	s.keep(base)
	require.Equal(t, base, peer.fill(5000))

	var mu sync.Mutex
	var kept []store.Hash
	var collections atomic.Int32
	group, ctx := errgroup.WithContext(t.Context())
	// repeat runs transactions, each on the result of the last, until GC has run often enough.
	repeat := func(transact func(base store.Hash, i int) (store.Hash, error)) {
		group.Go(func() error {
			root := base
			for i := 0; collections.Load() < 8 && i < 100 && ctx.Err() == nil; i++ {
				release := s.Pin(root)
				next, err := transact(root, i)
				if err != nil {
					return err
				}
				commit, err := s.Commit(ctx, shelfSpec(next))
				if err == nil {
					err = s.Save(ctx, []store.Hash{next}, commit, next)
				}
				if release(); err != nil {
					return err
				}
				mu.Lock()
				root, kept = next, append(kept, next)
				mu.Unlock()
			}
			return nil
		})
	}
	for writer := range 3 {
		repeat(func(root store.Hash, i int) (_ store.Hash, err error) {
			// The first writer's transactions span whole collections.
			started := collections.Load()
			for n := 0; err == nil && ctx.Err() == nil && (n < 10 || writer == 0 && collections.Load() < min(started+2, 8)); n++ {
				if n < 100 {
					root, err = s.tryEdit(root, shelfRow{id: (i*10 + n) * 7919 % 5000, name: fmt.Sprint(writer, i, n)})
				}
				time.Sleep(time.Millisecond)
			}
			return root, err
		})
	}
	swarm := swarmOf(serving(peer))
	repeat(func(root store.Hash, i int) (store.Hash, error) {
		time.Sleep(10 * time.Millisecond)
		next, err := peer.tryEdit(root, shelfRow{id: i % 5000, name: fmt.Sprint("peer ", i)})
		return next, errors.Join(err, s.fetch(swarm, next))
	})
	backups := map[string][]store.Hash{}
	group.Go(func() error {
		for ; collections.Load() < 8; collections.Add(1) {
			if err := s.GC(ctx, nil); err != nil && !errors.Is(err, store.ErrBusy) {
				return err
			}
			dir := t.TempDir()
			mu.Lock()
			backups[dir] = kept
			mu.Unlock()
			if err := s.Backup(ctx, dir); err != nil {
				return err
			}
		}
		return nil
	})
	require.NoError(t, group.Wait())
	require.NotEmpty(t, kept)
	s.reopen().requireWhole(kept...)
	for dir, hashes := range backups {
		openShelf(t, dir).requireWhole(hashes...)
	}
}

// BenchmarkGC collects 10,000 events under a writer, and reports that writer's longest wait.
func BenchmarkGC(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		s := newShelf(b)
		s.EndGrace()
		root := s.history(s.fill(100_000), 100_000, 10_000)[0]
		b.ReportMetric(float64(s.diskBytes())/1e6, "before-MB")
		release := s.Pin(root)
		done := make(chan error, 1)
		b.StartTimer()
		go func() { done <- s.GC(b.Context(), nil) }()
		var longest, longestKeep time.Duration
		var keeping sync.Mutex
		for i := 0; len(done) == 0; i++ {
			start := time.Now()
			root = s.rename(root, i*7919%100_000, "under GC")
			longest = max(longest, time.Since(start))
			if kept := root; i%10 == 0 && keeping.TryLock() {
				go func() {
					defer keeping.Unlock()
					s.keep(kept)
					longestKeep = max(longestKeep, time.Since(start))
				}()
			}
			time.Sleep(5 * time.Millisecond)
		}
		keeping.Lock()
		release()
		require.NoError(b, <-done)
		b.ReportMetric(float64(s.diskBytes())/1e6, "after-MB")
		b.ReportMetric(longest.Seconds()*1000, "write-wait-ms")
		b.ReportMetric(longestKeep.Seconds()*1000, "keep-wait-ms")
	}
}
