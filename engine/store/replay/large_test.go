package replay_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/dolthub/dolt/go/store/hash"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

const (
	plainStock       = "CREATE TABLE stock (id INT PRIMARY KEY, code INT, bin INT, qty INT, note VARCHAR(40))"
	constrainedStock = "CREATE TABLE bin (id INT PRIMARY KEY); INSERT INTO bin VALUES (0),(1),(2); " +
		"CREATE TABLE stock (id INT PRIMARY KEY, code INT UNIQUE, bin INT, qty INT, note VARCHAR(40), CHECK (qty >= 0), FOREIGN KEY (bin) REFERENCES bin(id))"
)

// stocked creates a stock table with thousands of rows.
func (l *lab) stocked(create string, thousands int) store.Hash {
	return l.run(l.EmptyRoot(), fmt.Sprintf("%s; INSERT INTO stock WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999) "+
		"SELECT a.i * 1000 + b.i, a.i * 1000 + b.i, b.i %% 3, 50, 'a note of ordinary length' FROM n a JOIN n b WHERE a.i < %d", create, thousands))
}

// edits makes a chain of changes to one row each, all of which leave the other side's rows alone.
func (l *lab) edits(base store.Hash, rows, count, side int) []*protocol.Change {
	random := rand.New(rand.NewPCG(uint64(side), 2))
	changes := make([]*protocol.Change, count)
	for i := range changes {
		id := random.IntN(rows/2)*2 + side
		changes[i] = l.change(base, fmt.Sprintf("UPDATE stock SET qty = qty + 1, code = -code - 1, bin = (bin + 1) %% 3 WHERE id = %d", id))
		base = changes[i].Root
	}
	return changes
}

func TestLargeChanges(t *testing.T) {
	l := newLab(t)
	base := l.stocked(constrainedStock, 20)
	const small = "UPDATE stock SET note = 'seen' WHERE id % 997 = 0; INSERT INTO stock VALUES (-1,30000,1,1,NULL)"
	state := l.run(base, small)
	for _, script := range []string{
		"UPDATE stock SET qty = 7, code = -code - 1 WHERE id >= 0",
		"DELETE FROM stock WHERE id % 997 <> 0 AND id BETWEEN 300 AND 19000",
		"ALTER TABLE stock ADD z INT DEFAULT 4 AFTER id",
	} {
		c := l.change(base, script)
		result, clash := l.replay(state, c)
		require.Nil(t, clash)
		require.Equal(t, l.dump(l.run(state, script)), l.dump(result))

		run := l.NewRun(l.ctx, state)
		_, err := run.Apply(c)
		require.NoError(t, err)
		again, err := run.Root()
		require.NoError(t, err)
		require.Equal(t, result, again)
	}

	// The one twin is far from the end of the change, and from its start.
	_, clash := l.replay(state, l.change(base, "UPDATE stock SET code = code + 20000"))
	require.Equal(t, protocol.ClashUnique, clash.Kind)
	require.Equal(t, []string{"10000"}, clash.Key)
	require.Equal(t, []string{"-1"}, clash.OtherKey)

	_, summary, err := l.Describe(l.ctx, base, l.run(base, "UPDATE stock SET qty = 0"))
	require.NoError(t, err)
	require.Equal(t, "Changed over 1000 rows in stock", summary)
}

func TestLongRunOnDeepTrees(t *testing.T) {
	l := newLab(t)
	base := l.stocked(constrainedStock, 5)
	want := l.edits(base, 5000, 20, 0)[19].Root
	changes := l.edits(base, 5000, 200, 1)
	start := want
	for _, c := range changes {
		var clash *protocol.Clash
		want, clash = l.replay(want, c)
		require.Nil(t, clash)
	}
	results, failures := make([]store.Hash, 4), make([]error, 4)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			run := l.NewRun(l.ctx, start)
			for _, c := range changes {
				if _, failures[i] = run.Apply(c); failures[i] != nil {
					return
				}
			}
			results[i], failures[i] = run.Root()
		})
	}
	group.Wait()
	require.Equal(t, make([]error, 4), failures)
	require.Equal(t, []store.Hash{want, want, want, want}, results)
}

func TestFaultsOfThisDeviceNeverPark(t *testing.T) {
	l := newLab(t)
	base := l.run(l.EmptyRoot(), "CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1,0)")
	state, c := l.run(base, "UPDATE t SET n = 1"), l.change(base, "UPDATE t SET n = 2")

	cancelled, cancel := context.WithCancel(l.ctx)
	cancel()
	_, clash, err := l.Replay(cancelled, state, c)
	require.ErrorIs(t, err, context.Canceled)
	require.Nil(t, clash)

	c.Root = store.Hash(hash.Of([]byte("no such chunk")))
	_, clash, err = l.Replay(l.ctx, state, c)
	require.Error(t, err)
	require.Nil(t, clash)
}

func BenchmarkOneRow(b *testing.B) {
	for name, create := range map[string]string{"plain": plainStock, "constrained": constrainedStock} {
		l := newLab(b)
		base := l.stocked(create, 100)
		state, changes := l.edits(base, 100_000, 1000, 0)[999].Root, l.edits(base, 100_000, 1000, 1)
		measure := func(what string, all func()) {
			b.Run(name+"/"+what, func(b *testing.B) {
				for b.Loop() {
					all()
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(changes)), "µs/change")
			})
		}
		measure("Replay", func() {
			root := state
			for _, c := range changes {
				root, _ = l.replay(root, c)
			}
		})
		measure("Run", func() {
			run := l.NewRun(l.ctx, state)
			for _, c := range changes {
				_, err := run.Apply(c)
				require.NoError(b, err)
			}
			_, err := run.Root()
			require.NoError(b, err)
		})
		measure("Describe", func() {
			for _, c := range changes {
				_, _, err := l.Describe(l.ctx, c.Base, c.Root)
				require.NoError(b, err)
			}
		})
		measure("Follows", func() {
			for _, c := range changes {
				_, err := l.Follows(l.ctx, c, changes[0])
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkWholeTable(b *testing.B) {
	l := newLab(b)
	base := l.stocked(constrainedStock, 100)
	state := l.run(base, "UPDATE stock SET note = 'seen' WHERE id = 5")
	for name, script := range map[string]string{"update": "UPDATE stock SET qty = qty + 1", "alter": "ALTER TABLE stock ADD z INT DEFAULT 4"} {
		c := l.change(base, script)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, clash := l.replay(state, c)
				require.Nil(b, clash)
			}
		})
	}
}
