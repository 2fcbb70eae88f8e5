package transporttest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/transport"
)

// databasesAreSeparate has a member of one database claim to belong to another.
func databasesAreSeparate(t *testing.T, devices []*device) {
	everyone := share(t, stockroom, devices...)
	outsider := devices[2].attach(t, clinic, &Recorder{}, devices...)
	pair := share(t, clinic, devices[:2]...)

	outsider.BroadcastEvent([]byte("forged"))
	outsider.BroadcastHeartbeat([]byte("forged"))
	exchange(t, pair[0], pair[1], "clinic")
	exchange(t, everyone[0], everyone[1], "stockroom")
	waitHeartbeat(t, everyone[2], "stockroom")
	exchange(t, everyone[2], everyone[1], "reply")

	require.Equal(t, []string{"clinic"}, pair[1].Heartbeats())
	require.Equal(t, []string{"clinic"}, pair[1].Events(pair[0].id))
	require.Equal(t, []string{"stockroom"}, everyone[2].Heartbeats())
	requireShutOut(t, outsider, pair...)

	require.NoError(t, pair[0].Close())
	exchange(t, everyone[0], everyone[1], "one database outlives the other")
}

func requireShutOut(t *testing.T, outsider *replica, members ...*replica) {
	t.Helper()
	require.Empty(t, outsider.Heartbeats())
	require.Empty(t, outsider.Providers(members[0].id))
	for _, member := range members {
		require.Empty(t, outsider.Events(member.id))
		require.Empty(t, member.Events(outsider.id))
		require.NotContains(t, member.Heartbeats(), "forged")
		require.False(t, member.Linked(outsider.id))
		require.Len(t, member.Providers(outsider.id), len(members)-1)
	}
}

// strangerIsShutOut gives the stranger the database's id and the members' addresses.
func strangerIsShutOut(t *testing.T, devices []*device) {
	stranger := devices[2].attach(t, stockroom, &Recorder{}, devices...)
	members := share(t, stockroom, devices[:2]...)
	for _, member := range members {
		stream, err := devices[2].Dial(t.Context(), member.id, stockroom, transport.ServiceJoin)
		require.NoError(t, err)
		requireEcho(t, stream, stranger.id, transport.ServiceJoin)
		require.NoError(t, stream.Close())
	}
	stranger.BroadcastEvent([]byte("forged"))
	stranger.BroadcastHeartbeat([]byte("forged"))
	exchange(t, members[0], members[1], "secret")
	exchange(t, members[1], members[0], "another")
	requireShutOut(t, stranger, members...)
}

func removedMemberIsCutOff(t *testing.T, devices []*device) {
	replicas := share(t, stockroom, devices...)
	a, b, removed := replicas[0], replicas[1], replicas[2]
	stream, err := removed.Providers(a.id)[0].Open(t.Context(), transport.ServiceChunks)
	require.NoError(t, err)
	requireEcho(t, stream, removed.id, transport.ServiceChunks)

	a.SetMembers(b.id)
	a.MembersChanged()
	b.SetMembers(a.id)
	b.MembersChanged()
	removed.BroadcastEvent([]byte("forged"))
	exchange(t, a, b, "secret")
	require.Error(t, requireReturns(t, readByte(stream)), "the removed member's stream is still open")
	require.NoError(t, stream.Close())
	wait(t, "the links to go down", func() bool {
		return !a.Linked(removed.id) && !b.Linked(removed.id) && !removed.Linked(a.id) && !removed.Linked(b.id)
	})
	removed.BroadcastHeartbeat([]byte("forged"))
	exchange(t, b, a, "another")
	requireShutOut(t, removed, a, b)
}

// admissionMayBeOneSided has each side in turn be the last to learn of the other.
func admissionMayBeOneSided(t *testing.T, devices []*device) {
	for late := range devices {
		early := devices[1-late].attach(t, stockroom, &Recorder{}, devices...)
		unaware := devices[late].attach(t, stockroom, &Recorder{})
		stream, err := devices[1-late].Dial(t.Context(), unaware.id, stockroom, transport.ServiceMembership)
		require.NoError(t, err)
		requireEcho(t, stream, early.id, transport.ServiceMembership)
		require.NoError(t, stream.Close())
		require.Empty(t, early.Providers(unaware.id))

		unaware.SetMembers(early.id)
		unaware.MembersChanged()
		waitLinked(t, early, unaware)
		exchange(t, early, unaware, "welcome")
		require.NoError(t, early.Close())
		require.NoError(t, unaware.Close())
	}
}

func oneSessionPerDatabase(t *testing.T, devices []*device) {
	only := devices[0]
	first := only.attach(t, stockroom, &Recorder{})
	_, err := only.Attach(stockroom, &Recorder{})
	require.Error(t, err)
	require.NoError(t, first.Close())

	only.attach(t, stockroom, &Recorder{})
	require.NoError(t, first.Close(), "closing twice is harmless")
	first.BroadcastEvent([]byte("ignored"))
	first.BroadcastHeartbeat([]byte("ignored"))
	first.MembersChanged()
	_, err = only.Attach(stockroom, &Recorder{})
	require.Error(t, err, "the old session's Close ended the new one")

	require.NoError(t, only.Close())
	_, err = only.Attach(clinic, &Recorder{})
	require.Error(t, err, "a closed transport attaches")
}
