package store_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/store"
)

// A limit on the size of files stands in for a full disk.
func TestFullDiskLosesNothingAndHealsByItself(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	var unlimited syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &unlimited))
	s := newShelf(t)
	root := s.fill(5000)
	s.keep(root)
	// First the journal is torn in mid-record, then its index fails too.
	for round, room := range []int64{s.files()[shelfJournal].Size() + 1000, 0} {
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(room), Max: unlimited.Max}))
		for i := range 3 {
			root = s.edit(root, shelfRow{id: i, name: "photo", photo: shelfNoise(round*10+i, 4<<20)})
			require.ErrorIs(t, s.Keep(t.Context(), []store.Hash{root}), syscall.EFBIG)
			s.requireWhole(root)
		}
		require.Error(t, s.GC(t.Context(), nil))
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &unlimited))
		s.afterCrash().requireWhole()
		s.keep(root)
		s.afterCrash().requireWhole(root)
	}
}
