package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
)

const itemTable = "CREATE TABLE item (id INT PRIMARY KEY, name VARCHAR(9) UNIQUE, bin VARCHAR(9)); INSERT INTO item VALUES (1,'bolt','A1'),(2,'nut','A2')"

// clash has a and b write apart, so that b's work is the later.
func clash(t *testing.T, byA, byB string) (*cluster, *member, *member) {
	c, a, b := pair(t, itemTable)
	c.pause()
	a.exec(byA)
	awaitStatus(t, a, "a step", finalized)
	b.exec(byB)
	awaitStatus(t, b, "a step", finalized)
	c.heal()
	return c, a, b
}

func cells(values ...string) (row []*string) {
	for _, value := range values {
		row = append(row, &value)
	}
	return row
}

func TestAConflictShowsAllThreeSides(t *testing.T) {
	_, a, b := clash(t, "UPDATE item SET bin = 'B1' WHERE id = 1", "UPDATE item SET bin = 'C1', name = 'screw' WHERE id = 1")
	conflict := a.conflicts()[0]
	assert.Equal(t, "a and b both changed bin in row 1 of item.", conflict.Summary)
	assert.Equal(t, b.Device(), conflict.Event.Author)
	assert.Equal(t, a.Device(), conflict.Other.Author)
	assert.Equal(t, engine.RowDiff{
		Key: []string{"1"}, Clashing: []string{"bin"},
		Base: cells("1", "bolt", "A1"), Current: cells("1", "bolt", "B1"), Changed: cells("1", "screw", "C1"),
	}, conflict.Diff[0].Rows[0])
	assert.Equal(t, conflict.Summary, b.rows("SELECT reason FROM swarm_conflicts"))
}

func TestEachWayToSettle(t *testing.T) {
	for want, resolution := range map[string]engine.Resolution{
		"bolt,B1":  {How: engine.Keep},
		"screw,C1": {How: engine.Take},
		"screw,B1": {How: engine.ByCell, Cells: []engine.CellChoice{{Table: "item", Key: []string{"1"}, Column: "bin", Keep: true}}},
		"screw,D1": {How: engine.ByCell, Cells: []engine.CellChoice{{Table: "item", Key: []string{"1"}, Column: "bin", Set: true, Value: new("D1")}}},
		"screw,C!": {How: engine.Rerun},
		"bolt,E1":  {How: engine.BySQL, SQL: "BEGIN; UPDATE item SET bin = 'E1' WHERE id = 1"},
	} {
		t.Run(want, func(t *testing.T) {
			c, a, b := clash(t, "UPDATE item SET bin = 'B1' WHERE id = 1", "UPDATE item SET bin = IF(bin = 'A1', 'C1', 'C!'), name = 'screw' WHERE id = 1")
			conflict := a.conflicts()[0]
			resolution.ID, resolution.Seen = conflict.ID, conflict.Seen
			preview, err := a.PreviewResolution(bounded(t), resolution)
			require.NoError(t, err)
			assert.Equal(t, resolution.How == engine.Keep, len(preview) == 0)
			assert.Equal(t, 1, a.Status().Parked, "a preview settles nothing")

			require.NoError(t, a.Resolve(bounded(t), resolution))
			c.agree()
			assert.Equal(t, want, b.rows("SELECT name, bin FROM item WHERE id = 1"))
			assert.Empty(t, b.conflicts())
			require.ErrorIs(t, b.Resolve(bounded(t), resolution), engine.ErrNotFound)

			b.reopen()
			settled, err := b.SettledConflicts(bounded(t))
			require.NoError(t, err)
			require.Len(t, settled, 1)
			assert.Equal(t, "a", settled[0].SettledBy.AuthorName)
			assert.Equal(t, resolution.How == engine.Take, settled[0].Taken)
		})
	}
}

func TestAResolutionIsRefusedWhenItsRowsHaveChanged(t *testing.T) {
	_, a, _ := clash(t, "UPDATE item SET bin = 'B1' WHERE id = 1", "UPDATE item SET bin = 'C1' WHERE id = 1")
	conflict := a.conflicts()[0]
	a.exec("UPDATE item SET name = 'pin' WHERE id = 1")
	require.ErrorIs(t, a.Resolve(bounded(t), engine.Resolution{ID: conflict.ID, How: engine.Take, Seen: conflict.Seen}), engine.ErrChanged)

	conflict = a.conflicts()[0]
	a.exec("UPDATE item SET bin = 'Z9' WHERE id = 2")
	require.NoError(t, a.Resolve(bounded(t), engine.Resolution{ID: conflict.ID, How: engine.Take, Seen: conflict.Seen}), "another row is no reason")
}

func TestAResolutionThatBreaksAConstraintIsRefused(t *testing.T) {
	_, a, _ := clash(t, "INSERT INTO item VALUES (3,'pin','A3')", "INSERT INTO item VALUES (4,'pin','A4')")
	before := a.Status()
	for _, how := range []engine.How{engine.Take, engine.Rerun} {
		require.ErrorIs(t, a.Resolve(bounded(t), engine.Resolution{ID: a.conflicts()[0].ID, How: how}), engine.ErrRefused)
	}
	assert.Equal(t, before.Events, a.Status().Events)
	a.exec("CALL swarm_resolve('all', 'sql', 'INSERT INTO item VALUES (4,''pin 2'',''A4'')')")
	assert.Equal(t, "pin | pin 2", a.rows("SELECT name FROM item WHERE id > 2 ORDER BY id"))
	assert.Zero(t, a.Status().Parked)
}

func TestTwoPeopleResolveAtOnce(t *testing.T) {
	for _, test := range []struct {
		byA, byB, bin string
		parked        int
		afterTake     string
	}{
		{"take", "take", "C1", 0, "C1"},
		{"keep", "keep", "B1", 0, "B1"},
		{"keep", "take", "B1", 1, "C1"},
		{"take", "keep", "C1", 1, "B1"},
	} {
		t.Run(test.byA+"-"+test.byB, func(t *testing.T) {
			c, a, b := clash(t, "UPDATE item SET bin = 'B1' WHERE id = 1", "UPDATE item SET bin = 'C1' WHERE id = 1")
			c.pause()
			a.resolveAll(test.byA)
			awaitStatus(t, a, "a step", finalized)
			b.resolveAll(test.byB)
			awaitStatus(t, b, "a step", finalized)
			c.heal()
			assert.Equal(t, test.bin, b.rows("SELECT bin FROM item WHERE id = 1"))
			require.Len(t, b.conflicts(), test.parked)
			for _, conflict := range b.conflicts() {
				assert.Equal(t, "a and b settled the same conflict in different ways.", conflict.Summary)
				assert.Equal(t, test.afterTake, *conflict.Diff[0].Rows[0].Changed[2])
			}

			b.resolveAll("take")
			c.agree()
			assert.Equal(t, test.afterTake, a.rows("SELECT bin FROM item WHERE id = 1"))
			b.exec("UPDATE item SET bin = 'next' WHERE id = 1")
			c.agree()
			assert.Zero(t, a.Status().Parked)
		})
	}
}

func TestAChainIsOneConflictAndADiscardedChangeComesBack(t *testing.T) {
	c, a, b := clash(t,
		"UPDATE item SET bin = 'B1' WHERE id = 1; UPDATE item SET bin = 'B2' WHERE id = 1; UPDATE item SET bin = 'B3' WHERE id = 1",
		"UPDATE item SET bin = 'C1' WHERE id = 1; UPDATE item SET bin = 'C2' WHERE id = 1")
	require.Len(t, a.conflicts(), 1)
	last := a.conflicts()[0].Followers[0].ID
	assert.Equal(t, 2, a.Status().Parked)
	assert.Equal(t, [][]engine.EventCID{{a.conflicts()[0].ID, last}}, a.ParkedChains())

	require.NoError(t, a.Resolve(bounded(t), engine.Resolution{ID: last, How: engine.Keep}))
	c.agree()
	assert.Zero(t, b.Status().Parked)
	require.NoError(t, b.Restore(bounded(t), last))
	c.agree()
	assert.Equal(t, "C2", a.rows("SELECT bin FROM item WHERE id = 1"))
	require.ErrorIs(t, a.Restore(bounded(t), last), engine.ErrRefused)
}

func TestAnAmountIsNotUndoneTwice(t *testing.T) {
	c, a, b := pair(t, "CREATE TABLE stock (id INT PRIMARY KEY, qty INT); INSERT INTO stock VALUES (1, 10); UPDATE stock SET qty = qty - 2 WHERE id = 1")
	page, err := a.Events(bounded(t), engine.EventQuery{Table: "stock", Limit: 1})
	require.NoError(t, err)
	undo, err := a.Revert(bounded(t), page.Events[0].ID)
	require.NoError(t, err)
	c.agree()
	_, err = b.Revert(bounded(t), page.Events[0].ID)
	require.ErrorContains(t, err, "a has already done that")
	assert.Equal(t, "10", b.rows("SELECT qty FROM stock"))

	for _, id := range []engine.EventCID{undo, page.Events[0].ID} {
		_, err = b.Revert(bounded(t), id)
		require.NoError(t, err, "once the undoing is undone")
	}
	assert.Equal(t, "10", b.rows("SELECT qty FROM stock"))
}

// Large events do not list their rows, and a table whose key ignores case lists none.
func TestARowsHistoryIsPagedOverListedAndUnlistedEvents(t *testing.T) {
	for _, collation := range []string{"utf8mb4_0900_bin", "utf8mb4_0900_ai_ci"} {
		t.Run(collation, func(t *testing.T) {
			c, a, b := pair(t, "CREATE TABLE t (k VARCHAR(9) COLLATE "+collation+" PRIMARY KEY, n INT)")
			var want []engine.EventCID
			for i, statement := range []string{
				"INSERT INTO t WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 40) SELECT i, 0 FROM s",
				"UPDATE t SET n = 1 WHERE k = '7'", "UPDATE t SET n = 2 WHERE k != '7'", "UPDATE t SET n = 3", "UPDATE t SET n = 4 WHERE k = '8'", "UPDATE t SET n = 5 WHERE k = '7'",
			} {
				writer := []*member{a, b}[i%2]
				writer.exec(statement)
				c.agree()
				if page, err := writer.Events(bounded(t), engine.EventQuery{Limit: 1}); assert.NoError(t, err) && i != 2 && i != 4 {
					want = append([]engine.EventCID{page.Events[0].ID}, want...)
				}
			}
			for offset, id := range want {
				page, err := a.Events(bounded(t), engine.EventQuery{Table: "t", Row: []string{"7"}, Offset: offset, Limit: 1, Since: time.Unix(1, 0)})
				require.NoError(t, err)
				assert.Equal(t, len(want), page.Total)
				assert.Equal(t, id, page.Events[0].ID)
			}
			page, err := a.Events(bounded(t), engine.EventQuery{Table: "t", Row: []string{"7"}, Author: a.Device()})
			require.NoError(t, err)
			assert.Equal(t, 1, page.Total)
		})
	}
}

func TestALateFollowerOfADiscardedChangeIsParked(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "a", "b", "c")
	a, b, away := c.members[0], c.members[1], c.members[2]
	a.exec(itemTable)
	c.agree()
	a.Pause()
	a.exec("INSERT INTO item VALUES (3,'pin','A3'); INSERT INTO item VALUES (4,'nail','A4')")
	awaitStatus(t, a, "steps", finalized)
	b.exec("INSERT INTO item VALUES (3,'tack','A3')")
	agree(t, b, away)
	away.Pause()
	away.exec("UPDATE item SET bin = 'mine' WHERE id = 3")
	a.Resume()
	agree(t, a, b)
	a.resolveAll("keep")
	agree(t, a, b)
	c.heal()
	assert.Equal(t, "pin,A3", away.rows("SELECT name, bin FROM item WHERE id = 3"), "an edit of the tack must not land on the pin")
	assert.Equal(t, 1, a.Status().Parked)
}
