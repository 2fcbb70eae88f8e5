package integration

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

func TestNewcomerMeetsAMemberWhoMissedItsAdmission(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, "a", "b")
	a, b := cluster.members[0], cluster.members[1]
	a.exec("CREATE TABLE t (id INT PRIMARY KEY)")
	cluster.agree()
	b.Pause()
	b.exec("INSERT INTO t VALUES (1)")
	c, err := cluster.join("c", a.invite(engine.InviteOptions{}))
	require.NoError(t, err)
	d, err := cluster.join("d", c.invite(engine.InviteOptions{Role: engine.Editor}))
	require.NoError(t, err)
	a.Pause()
	c.Pause()
	d.exec("INSERT INTO t VALUES (2)")
	b.Resume()
	agree(t, b, d)
	require.Equal(t, "1 | 2", d.rows("SELECT id FROM t ORDER BY id"))
}

func TestOnlyAMembersAdmissionIntroducesADevice(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, "a", "b", "removed")
	a, stranger := cluster.members[0], signerFor("stranger").Device()
	require.NoError(t, a.RemoveMember(bounded(t), signerFor("removed").Device()))
	for _, m := range cluster.members[1:] {
		m.Pause()
	}
	network, database := cluster.network.Transport(stranger), a.Info().Database
	// pulls reports whether a member tries to pull from the stranger, who shows it an admission.
	pulls := func(by string, device engine.DeviceID, database engine.DatabaseID) bool {
		admission := &protocol.Event{
			Database: database, Author: signerFor(by).Device(), HLC: engine.HLC{Wall: 1}, Parents: []engine.EventCID{database},
			Change: protocol.Change{Base: a.Status().Root, Root: a.Status().Root},
			Member: &protocol.Membership{Action: protocol.Admit, Device: device, Name: "new", Role: engine.Owner},
		}
		require.NoError(t, admission.Seal(signerFor(by)))
		before := a.Status().Counters.SyncPasses
		stream, err := network.Dial(bounded(t), a.Device(), a.Info().Database, transport.ServiceIntroduction)
		require.NoError(t, err)
		require.NoError(t, protocol.WriteFrame(stream, []protocol.Sealed{admission.Sealed}))
		answer, _ := io.ReadAll(stream) // it ends once the member has acted
		require.Empty(t, answer)
		require.NoError(t, stream.Close())
		return a.Status().Counters.SyncPasses > before
	}
	require.True(t, pulls("b", stranger, database))
	require.False(t, pulls("stranger", stranger, database), "it admitted itself")
	require.False(t, pulls("removed", stranger, database), "a removed owner admitted it")
	require.False(t, pulls("b", signerFor("other").Device(), database), "the admission is another device's")
	require.False(t, pulls("b", stranger, engine.DatabaseID{1}), "the admission is to another database")
	require.Len(t, a.Status().Members, 2)
}
