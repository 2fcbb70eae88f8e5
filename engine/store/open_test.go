package store_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/store"
)

func TestOpenStartsWithMainAndReopens(t *testing.T) {
	s := openShelf(t, filepath.Join(t.TempDir(), "odd %20#? name"))
	require.Equal(t, newShelf(t).EmptyRoot(), s.EmptyRoot())
	working, err := s.Env().WorkingRoot(t.Context())
	require.NoError(t, err)
	address, err := working.HashOf()
	require.NoError(t, err)
	require.Equal(t, s.EmptyRoot(), store.Hash(address))

	root := s.fill(1000)
	s.keep(root)
	again := s.reopen()
	again.requireWhole(root)
	require.ErrorIs(t, s.Keep(t.Context(), []store.Hash{root}), store.ErrClosed)
}

func TestOpenRefusesAFolderInUse(t *testing.T) {
	s := newShelf(t)
	_, err := store.Open(t.Context(), s.dir)
	require.ErrorIs(t, err, store.ErrLocked)
	s.keep(s.fill(10))
}

func TestOpenTouchesOnlyItsFolder(t *testing.T) {
	home, working := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Chdir(working)
	s := newShelf(t)
	s.keep(s.fill(10))
	require.NoError(t, s.GC(t.Context(), nil))
	s.keep(s.fill(20))
	for _, dir := range []string{home, working} {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, entries)
	}
	for name, info := range s.files() {
		require.True(t, runtime.GOOS == "windows" || info.Mode().Perm()&0o077 == 0, "%s is %s", name, info.Mode())
	}
}

func TestOpenAfterTheJournalLostItsEnd(t *testing.T) {
	s := newShelf(t)
	kept := s.fill(5000)
	s.keep(kept)
	durable := s.files()[shelfJournal].Size()
	later := s.history(kept, 5000, 20)
	whole := s.files()[shelfJournal].Size()

	for size := durable; size < whole; size += (whole - durable) / 7 {
		dir := s.copyFiles()
		require.NoError(t, os.Truncate(filepath.Join(dir, shelfJournal), size))
		require.NoError(t, os.WriteFile(filepath.Join(dir, ".dolt/noms/journal.idx"), shelfNoise(1, 500), 0o600))
		crashed := openShelf(t, dir)
		crashed.requireWhole(kept)
		for _, address := range later {
			if crashed.has(address) {
				crashed.requireWhole(address)
			}
		}
	}
}

func TestOpenIgnoresAJournalThatWasOnlyJustCreated(t *testing.T) {
	s := newShelf(t)
	root := s.fill(100)
	tip := s.commit(root)
	require.NoError(t, s.Publish(t.Context(), tip, root))
	require.NoError(t, s.GC(t.Context(), nil))
	dir := s.copyFiles()
	require.NoFileExists(t, filepath.Join(dir, shelfJournal))
	require.NoError(t, os.WriteFile(filepath.Join(dir, shelfJournal), nil, 0o600))

	published, _, err := openShelf(t, dir).Published(t.Context())
	require.NoError(t, err)
	require.Equal(t, tip, published)
}

func TestKilledWhileSavingAndCollecting(t *testing.T) {
	if dir := os.Getenv(ownProcessVariable); dir != "" {
		saveAndCollectUntilKilled(openShelf(t, dir))
		return
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	var saved []store.Hash
	for range 5 {
		child := ownProcess(t, dir)
		output, err := child.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, child.Start())
		lines, killAt := bufio.NewScanner(output), len(saved)+5+random.IntN(60)
		for lines.Scan() {
			text, ok := strings.CutPrefix(lines.Text(), "saved ")
			if !ok {
				if !strings.HasPrefix(lines.Text(), "=== RUN") {
					t.Log(lines.Text())
				}
				continue
			}
			var tip store.Hash
			require.NoError(t, tip.UnmarshalText([]byte(text)))
			if saved = append(saved, tip); len(saved) == killAt {
				time.AfterFunc(time.Duration(random.IntN(5000))*time.Microsecond, func() { _ = child.Process.Kill() })
			}
		}
		require.Error(t, child.Wait())
		require.GreaterOrEqual(t, len(saved), killAt)
		s := openShelf(t, dir)
		s.requireWhole(saved...)
		require.NoError(t, s.Close())
	}
}

func saveAndCollectUntilKilled(s *shelf) {
	go func() {
		for range 1000 {
			if err := s.GC(s.ctx, nil); err != nil {
				panic(err)
			}
		}
	}()
	tip, root, err := s.Published(s.ctx)
	require.NoError(s.t, err)
	for i := range 1000 {
		root = s.edit(root, shelfRow{id: i, name: tip.String(), photo: shelfNoise(i, 6000)})
		tip = s.commit(root, tip)
		require.NoError(s.t, s.Save(s.ctx, []store.Hash{tip}, tip, root))
		fmt.Println("saved", tip)
	}
}

func BenchmarkOpen(b *testing.B) {
	s := newShelf(b)
	s.history(s.fill(100_000), 100_000, 500)
	require.NoError(b, s.Close())
	for b.Loop() {
		again, err := store.Open(b.Context(), s.dir)
		require.NoError(b, err)
		require.NoError(b, again.Close())
	}
}
