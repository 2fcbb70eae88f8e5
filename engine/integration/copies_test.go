package integration

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
)

func untroubled(s engine.Status) bool { return len(s.Problems) == 0 }

// forked has owner a, and two copies of editor b's folder that have both written
// and both synced. The original is online, and its twin is paused.
func forked(t *testing.T) (c *cluster, a, b, twin *member) {
	t.Parallel()
	c = newCluster(t, "a")
	a = c.members[0]
	a.exec("CREATE TABLE note (id INT AUTO_INCREMENT PRIMARY KEY, body TEXT); CREATE TABLE mark (id INT PRIMARY KEY)")
	b, err := c.join("b", a.invite(engine.InviteOptions{Role: engine.Editor}))
	require.NoError(t, err)
	config := b.config
	config.Dir = filepath.Join(t.TempDir(), "twin")
	require.NoError(t, b.Backup(bounded(t), config.Dir))
	b.exec("INSERT INTO mark VALUES (1)")
	c.agree()
	b.Pause()

	node, err := engine.OpenNode(config)
	require.NoError(t, err)
	require.NoError(t, node.ExecAndCommit(statement("INSERT INTO mark VALUES (2)"), ""))
	twin = c.adopt(node, config)
	agree(t, a, twin)
	twin.Pause()
	b.Resume()
	agree(t, a, b)
	return c, a, b, twin
}

// move opens a member again under a new key, off the network.
func (c *cluster) move(m *member) {
	signer := signerFor(m.name + " moved")
	m.config.FormerSigners = append(m.config.FormerSigners, m.config.Signer)
	m.config.Signer, m.config.Transport = signer, c.network.Transport(signer.Device())
	m.reopen()
}

func TestOneOfTwoCopiesMovesToAKeyOfItsOwn(t *testing.T) {
	c, a, b, twin := forked(t)
	require.True(t, b.MustMove())
	require.False(t, twin.MustMove())
	require.True(t, hasProblem("copied")(a.Status()))

	// Both copies write around the move, which is not a reason for another.
	b.Pause()
	b.exec("INSERT INTO mark VALUES (3)")
	twin.exec("INSERT INTO mark VALUES (4)")
	c.move(b)
	assert.Positive(t, b.Status().Unshared)
	events := b.Status().Events
	b.reopen()
	require.Equal(t, events, b.Status().Events, "a role is passed on once")
	b.exec("INSERT INTO note (body) VALUES ('moved')")
	twin.exec("INSERT INTO note (body) VALUES ('twin')")
	b.run()
	c.heal()
	assert.Equal(t, "a,owner | b,editor | b 2,editor", a.rows("SELECT name, role FROM swarm_members"))
	assert.Equal(t, "4,2", a.rows("SELECT COUNT(*), (SELECT COUNT(*) FROM note) FROM mark"))
	assert.Zero(t, a.Status().Parked)
	assert.False(t, b.MustMove() || twin.MustMove())
	require.Len(t, a.Status().Problems, 1)
	assert.Contains(t, a.Status().Problems[0].Message, "confirm or remove b 2")

	require.ErrorIs(t, b.ConfirmMember(bounded(t), b.Device()), engine.ErrNotAllowed)
	require.NoError(t, a.SetRole(bounded(t), b.Device(), engine.Editor))
	for _, m := range c.members {
		awaitStatus(t, m, "the problem to clear", untroubled)
	}
	require.NoError(t, a.RemoveMember(bounded(t), twin.Device()))
	b.exec("INSERT INTO mark VALUES (5)")
	agree(t, a, b)
	assert.Equal(t, "a | b 2", a.rows("SELECT name FROM swarm_members"))
	assert.Zero(t, a.Status().Parked)
}

func TestRemovingADeviceRemovesItsUnconfirmedKey(t *testing.T) {
	c, a, b, twin := forked(t)
	c.move(b)
	b.run()
	agree(t, a, b)
	b.Pause()
	require.NoError(t, a.RemoveMember(bounded(t), twin.Device()))
	assert.Equal(t, "a", a.rows("SELECT name FROM swarm_members"))
	assert.Empty(t, a.Status().Problems)
	b.Resume()
	awaitStatus(t, b, "the news", hasProblem("removed"))
	requireNothingServed(t, b.config.Transport, a)
}

func TestAMoveDoesNotOutrunARemoval(t *testing.T) {
	c, a, b, _ := forked(t)
	b.Pause()
	c.move(b)
	require.NoError(t, a.RemoveMember(bounded(t), signerFor("b").Device()))
	a.exec("INSERT INTO mark VALUES (9)")
	b.run()
	require.NoError(t, b.Sync(bounded(t)))
	requireNothingServed(t, b.config.Transport, a)
	assert.Equal(t, "a", a.rows("SELECT name FROM swarm_members"))
	assert.Equal(t, "1 | 2", b.rows("SELECT id FROM mark"))
}

func TestConfirmingARestoredCopyClearsTheProblem(t *testing.T) {
	_, a, lost, restored := forked(t)
	require.NoError(t, lost.Close())
	restored.Resume()
	require.True(t, a.Status().Members[1].Unconfirmed)
	require.NoError(t, a.ConfirmMember(bounded(t), restored.Device()))
	agree(t, a, restored)
	assert.Empty(t, a.Status().Problems)
	assert.Empty(t, restored.Status().Problems)
}
