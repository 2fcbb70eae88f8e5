package store_test

import (
	"testing"

	"github.com/dolthub/dolt/go/store/hash"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/store"
)

func TestCommitIsTheSameOnEveryMember(t *testing.T) {
	s := newShelf(t)
	root := s.fill(10)
	first := s.commit(s.EmptyRoot())
	left, right := s.commit(root, first), s.commit(s.rename(root, 1, "other"), first)
	join := s.commit(root, right, left)
	// A change in this hash splits members of different builds: it needs a new protocol version.
	require.Equal(t, "svhskot2844g3t4268ctqipm0sgu2a9c", join.String())

	read, err := s.DB().ReadCommit(t.Context(), hash.Hash(join))
	require.NoError(t, err)
	parents, err := read.Commit.ParentHashes(t.Context())
	require.NoError(t, err)
	require.Equal(t, []hash.Hash{hash.Hash(right), hash.Hash(left)}, parents)
	meta, err := read.Commit.GetCommitMeta(t.Context())
	require.NoError(t, err)
	require.Equal(t, "Edit items", meta.Description)
	require.EqualValues(t, 1_700_000_000_123, meta.Timestamp)
	require.EqualValues(t, 1_700_000_000_123, meta.UserTimestamp)
}

func TestCommitRefusesWhatIsAbsentOrOfTheWrongKind(t *testing.T) {
	s := newShelf(t)
	root := s.fill(10)
	commit := s.commit(root)
	for _, bad := range [][2]store.Hash{{{1}, commit}, {root, {1}}, {root, {}}, {commit, commit}, {root, root}} {
		_, err := s.Commit(t.Context(), shelfSpec(bad[0], bad[1]))
		require.Error(t, err)
	}
	s.keep(commit)
}

func BenchmarkCommit(b *testing.B) {
	s := newShelf(b)
	root := s.fill(100_000)
	tip := s.commit(root)
	for b.Loop() {
		tip = s.commit(root, tip)
	}
}
