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
			if winner == a {
				assert.Equal(t, "3", loser.rows("SELECT n FROM c WHERE id > 2"), "removing its remover gains a device nothing")
			}
		})
	}
}

func (m *member) resolveFirst(how engine.How) {
	require.NoError(m.t, m.Resolve(bounded(m.t), engine.Resolution{ID: m.conflicts()[0].ID, How: how}))
}
