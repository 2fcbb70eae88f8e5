package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
)

func hasProblem(code string) func(engine.Status) bool {
	return func(s engine.Status) bool {
		for _, problem := range s.Problems {
			if problem.Code == code {
				return true
			}
		}
		return false
	}
}

// trio is pair with a third member.
func trio(t *testing.T) (c *cluster, a, b, third *member) {
	c, a, b = pair(t, counterTable)
	third = c.add(c.config("c"))
	c.agree()
	return c, a, b, third
}

func TestARemovedDeviceIsCutOffAndItsLaterWritesPark(t *testing.T) {
	c, a, b, removed := trio(t)
	c.pause()
	require.NoError(t, a.RemoveMember(bounded(t), removed.Device()))
	a.exec("UPDATE c SET n = 1 WHERE id = 1")
	awaitStatus(t, a, "steps", finalized)

	removed.exec("UPDATE c SET n = 9 WHERE id = 2")
	b.Resume()
	removed.Resume()
	agree(t, b, removed)
	removed.Pause()
	a.Resume()
	agree(t, a, b)
	assert.Equal(t, "1 | 0", b.rows("SELECT n FROM c ORDER BY id"))
	require.Len(t, b.conflicts(), 1)
	assert.Contains(t, b.conflicts()[0].Summary, "c is no longer a member")

	requireNothingServed(t, removed.config.Transport, a)
	requireNothingServed(t, removed.config.Transport, b)
	assert.Equal(t, "0 | 9", removed.rows("SELECT n FROM c ORDER BY id"))
}

func TestAWriteJustAfterARemovalStaysWithTheMembers(t *testing.T) {
	_, a, b, removed := trio(t)
	b.Pause()
	require.NoError(t, a.RemoveMember(bounded(t), removed.Device()))
	a.exec("UPDATE c SET n = 1")
	awaitStatus(t, removed, "the news", hasProblem("removed"))
	removed.Pause()
	b.Resume()
	agree(t, a, b)
	assert.Equal(t, "0 | 0", removed.rows("SELECT n FROM c"))
}

func TestAnEarlierCounterRemovalGainsALoneOwnerNothing(t *testing.T) {
	_, a, b, lone := trio(t)
	lone.Pause()
	require.NoError(t, lone.RemoveMember(bounded(t), a.Device()))
	lone.exec("INSERT INTO c VALUES (3,3); INSERT INTO c VALUES (4,4); INSERT INTO c VALUES (5,5)")
	awaitStatus(t, lone, "steps", finalized)
	events := lone.Status().Events
	require.NoError(t, a.RemoveMember(bounded(t), lone.Device()))
	b.exec("UPDATE c SET n = 1")
	agree(t, a, b)

	lone.Resume()
	awaitStatus(t, lone, "the verdict", hasProblem("removed"))
	awaitStatus(t, b, "its changes", func(s engine.Status) bool { return s.Parked == 4 })
	assert.Equal(t, events, lone.Status().Events)
	assert.Equal(t, "a | b", a.rows("SELECT name FROM swarm_members"))
	requireNothingServed(t, lone.config.Transport, a)
}

func TestARemovedDeviceIsToldAndCanBeInvitedAgain(t *testing.T) {
	c, a, b := pair(t, counterTable)
	b.Pause()
	require.NoError(t, a.RemoveMember(bounded(t), b.Device()))
	a.exec("UPDATE c SET n = 1")
	b.Resume()
	awaitStatus(t, b, "the news", hasProblem("removed"))
	assert.Equal(t, "0 | 0", b.rows("SELECT n FROM c"))
	b.reopen()
	assert.Equal(t, engine.StateFaulty, b.Status().State)

	require.NoError(t, b.Close())
	var err error
	b.Node, err = engine.Join(bounded(t), b.config, a.invite(engine.InviteOptions{}), nil)
	require.NoError(t, err)
	b.run()
	c.agree()
	awaitStatus(t, b, "the problem to clear", inState(engine.StateSynced))
}

func TestTwoOwnersWhoRemovedEachOtherAgree(t *testing.T) {
	t.Parallel()
	// The side that wrote more is ranked first in the join, and so stays.
	for _, busier := range []int{0, 1} {
		t.Run([]string{"the earlier remover stays", "the later remover stays"}[busier], func(t *testing.T) {
			c, a, b := pair(t, counterTable)
			winner, loser := c.members[busier], c.members[1-busier]
			c.pause()
			loser.exec("INSERT INTO c VALUES (3,3)")
			require.NoError(t, a.RemoveMember(bounded(t), b.Device()))
			require.NoError(t, b.RemoveMember(bounded(t), a.Device()))
			winner.exec("INSERT INTO c VALUES (4,4); INSERT INTO c VALUES (5,5)")
			for _, m := range c.members {
				awaitStatus(t, m, "steps", finalized)
			}
			a.Resume()
			b.Resume()

			awaitStatus(t, loser, "the verdict", hasProblem("removed"))
			awaitStatus(t, winner, "the loser's events", func(s engine.Status) bool { return s.Parked == 2 })
			assert.Empty(t, winner.Status().Problems)
			assert.Equal(t, winner.name, winner.rows("SELECT name FROM swarm_members"))
			winner.resolveFirst(engine.Take)
			assert.Equal(t, "3 | 4 | 5", winner.rows("SELECT n FROM c WHERE id > 2"))
			assert.Equal(t, "3", loser.rows("SELECT n FROM c WHERE id > 2"), "the loser only hands over")
		})
	}
}

func (m *member) resolveFirst(how engine.How) {
	require.NoError(m.t, m.Resolve(bounded(m.t), engine.Resolution{ID: m.conflicts()[0].ID, How: how}))
}
