package integration

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
)

const day = 24 * time.Hour

// wallClock is a device's clock that a test can set wrong.
type wallClock struct{ offset atomic.Int64 }

func (c *wallClock) now() time.Time           { return time.Now().Add(time.Duration(c.offset.Load())) }
func (c *wallClock) set(offset time.Duration) { c.offset.Store(int64(offset)) }

func (c *cluster) addWithClock(name string, offset time.Duration) (*member, *wallClock) {
	clock, config := &wallClock{}, c.config(name)
	clock.set(offset)
	config.Clock = clock.now
	return c.add(config), clock
}

func (m *member) snapshot() *engine.Snapshot {
	snapshot, err := m.Snapshot(bounded(m.t))
	require.NoError(m.t, err)
	m.t.Cleanup(func() { _ = snapshot.Close() })
	return snapshot
}

func (m *member) lastSync() time.Time {
	snapshot := m.snapshot()
	times, err := snapshot.LastSync(engine.Table("c"))
	require.NoError(m.t, err)
	require.NoError(m.t, snapshot.Close())
	return times[0]
}

func (m *member) awaitSyncAfter(moment time.Time) {
	m.t.Helper()
	awaitStatus(m.t, m, "a newer sync", func(s engine.Status) bool { return s.LastSync.After(moment) })
}

func TestAPeersWrongClockChangesNoFigure(t *testing.T) {
	for _, offset := range []time.Duration{day, -day, 365 * day, -365 * day} {
		t.Run(offset.String(), func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, "a")
			a, began := c.members[0], time.Now()
			a.exec(counterTable)
			b, _ := c.addWithClock("b", offset)
			b.exec("UPDATE c SET n = 1 WHERE id = 1")
			c.agree()
			a.awaitSyncAfter(began)
			awaitStatus(t, a, "the device to be named", func(s engine.Status) bool { return len(s.Problems) == 1 && s.Problems[0].Code == "clock" })

			a.exec("UPDATE c SET n = 2 WHERE id = 1")
			c.agree()
			var date time.Time
			require.NoError(t, b.DB().QueryRow("SELECT date FROM dolt_log LIMIT 1").Scan(&date))
			assert.WithinRange(t, date, began, time.Now(), "a's change is dated by a's clock")

			b.Pause()
			assert.WithinRange(t, a.lastSync(), began, time.Now())
		})
	}
}

func TestFreshnessSurvivesRestartsAndClockSteps(t *testing.T) {
	t.Parallel()
	c, began := newCluster(t), time.Now()
	a, clock := c.addWithClock("a", 0)
	a.exec(counterTable)
	b := c.add(c.config("b"))
	a.awaitSyncAfter(began)
	b.Pause()
	left := time.Now()
	requireOldEnough := func() {
		t.Helper()
		atLeast := time.Since(left)
		require.GreaterOrEqual(t, -a.lastSync().Sub(clock.now()), atLeast)
	}

	a.reopen()
	assert.WithinRange(t, a.lastSync(), began.Add(-time.Second), left, "a restart keeps the figure")
	clock.set(-day)
	requireOldEnough()
	require.NoError(t, a.Close())
	clock.set(-2 * day)
	a.reopen()
	requireOldEnough()

	clock.set(day)
	require.ErrorIs(t, a.ExecAndCommit(statement("DELETE FROM c"), "", engine.RequireFresh(time.Hour)), engine.ErrStale, "a step forward may have been sleep")
}

func TestNewsTravelsThroughAThirdMember(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "a", "b", "c")
	a, b, far := c.members[0], c.members[1], c.members[2]
	a.exec(counterTable)
	c.agree()
	a.Pause()
	mark := time.Now()
	far.exec("UPDATE c SET n = 1")
	awaitStatus(t, b, "news of c", func(s engine.Status) bool { return s.Members[2].LastSync.After(mark) })
	far.Pause()
	left := time.Now()
	assert.True(t, a.lastSync().Before(mark))

	a.Resume()
	a.awaitSyncAfter(mark)
	awaitStatus(t, a, "later news of b", func(s engine.Status) bool { return s.Members[1].LastSync.After(left) })
	assert.WithinRange(t, a.lastSync(), mark, left)
	assert.Equal(t, "1 | 1", a.rows("SELECT n FROM c"))
	awaitStatus(t, a, "c to be named", inState(engine.StatePartial))
	assert.Regexp(t, `^c last seen \d+ s ago$`, a.Status().Summary)
}

func TestAMemberNeverHeardFromIsNeverFresh(t *testing.T) {
	c, a, _ := pair(t, counterTable)
	c.network.SetLink(signerFor("silent").Device(), c.members[1].Device(), false)
	config := c.config("silent")
	config.HeartbeatInterval = time.Hour
	silent, err := engine.Join(bounded(t), config, a.invite(engine.InviteOptions{}), nil)
	require.NoError(t, err)
	require.NoError(t, silent.Close())

	assert.True(t, a.lastSync().IsZero())
	assert.Equal(t, "1", a.rows("SELECT LAST_SYNC('c') < NOW() - INTERVAL 10 YEAR"))
	require.ErrorIs(t, a.ExecAndCommit(statement("DELETE FROM c"), "", engine.RequireFresh(day, engine.Table("c"))), engine.ErrStale)
	require.ErrorContains(t, a.try("SET swarm_require_fresh = 3600; DELETE FROM c"), "silent has never been heard from")

	require.NoError(t, a.RemoveMember(bounded(t), silent.Device()))
	a.awaitSyncAfter(time.Now())
	require.NoError(t, a.ExecAndCommit(statement("DELETE FROM c WHERE id = 1"), "", engine.RequireFresh(day, engine.Table("c"))))
	assert.Equal(t, "2", a.rows("SELECT id FROM c"))
}

func TestStalenessIsPerTableAndRow(t *testing.T) {
	c, a, b := pair(t, counterTable+"; CREATE TABLE quiet (id INT PRIMARY KEY)")
	objects := []engine.Object{engine.Table("c"), engine.Row("c", "1"), engine.Row("c", "2"), engine.Table("quiet")}
	snapshot := a.snapshot()
	vectors, err := snapshot.LastSyncDetail(objects[0])
	require.NoError(t, err)
	tx, err := a.DB().Begin()
	require.NoError(t, err)
	defer func() { require.NoError(t, tx.Rollback()) }()
	detail := rowsOf(t, tx, "SELECT LAST_SYNC_DETAIL('c')")
	check := func(stale []bool, counts []int) {
		t.Helper()
		gotStale, err := snapshot.KnownStale(objects...)
		require.NoError(t, err)
		assert.Equal(t, stale, gotStale)
		gotCounts, err := a.HasNewUpdates(objects, vectors[0])
		require.NoError(t, err)
		assert.Equal(t, counts, gotCounts)
		assert.Equal(t, fmt.Sprintf("%d,%d,%d,0", min(counts[0], 1), counts[0], counts[1]),
			rowsOf(t, tx, "SELECT KNOWN_STALE('c'), HAS_NEW_UPDATES(?, 'c'), HAS_NEW_UPDATES(?, 'c', 1), KNOWN_STALE('quiet')", detail, detail))
	}
	check([]bool{false, false, false, false}, []int{0, 0, 0, 0})

	// The row ends as it began, yet it has been written.
	b.exec("UPDATE c SET n = 5 WHERE id = 1; UPDATE c SET n = 0 WHERE id = 1")
	c.agree()
	check([]bool{true, true, false, false}, []int{2, 2, 0, 0})
	a.exec("UPDATE c SET n = 1 WHERE id = 2")
	check([]bool{true, true, true, false}, []int{3, 2, 1, 0})
	assert.Equal(t, "0 | 0", rowsOf(t, snapshot, "SELECT n FROM c"))

	_, err = snapshot.KnownStale(engine.Table("mistyped"))
	require.ErrorIs(t, err, engine.ErrNotFound)
}

func TestStatusTellsTheStatesApart(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "a")
	a := c.members[0]
	assert.Equal(t, engine.StateAlone, a.Status().State)
	b := c.add(c.config("b"))
	awaitStatus(t, a, "b to be online", inState(engine.StateSynced))

	c.network.SetLink(a.Device(), b.Device(), false)
	awaitStatus(t, a, "the cut to show", inState(engine.StateOffline))
	a.exec(counterTable)
	assert.Equal(t, 2, a.Status().Unshared)
	assert.Equal(t, 2, a.Status().Members[1].Outstanding)
	a.reopen()
	a.run()
	assert.Equal(t, 2, a.Status().Unshared)
	a.Pause()
	assert.Equal(t, engine.StatePaused, a.Status().State)

	c.network.Heal()
	a.Resume()
	awaitStatus(t, a, "the changes to be shared", func(s engine.Status) bool { return s.State == engine.StateSynced && s.Unshared == 0 })
}
