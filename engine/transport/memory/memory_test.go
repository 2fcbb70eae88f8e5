package memory_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
	"github.com/doltswarm/doltswarm/engine/transport/memory"
	"github.com/doltswarm/doltswarm/engine/transport/transporttest"
)

func TestConformance(t *testing.T) {
	transporttest.Run(t, func(_ *testing.T, signers []protocol.Signer) (transports []transport.Transport) {
		network := memory.NewNetwork()
		for _, signer := range signers {
			transports = append(transports, network.Transport(signer.Device()))
		}
		return transports
	})
}

func TestCutsAndHeals(t *testing.T) {
	network := memory.NewNetwork()
	a, b, c := protocol.DeviceID{1}, protocol.DeviceID{2}, protocol.DeviceID{3}
	sessions := map[protocol.DeviceID]transport.Session{}
	handlers := map[protocol.DeviceID]*transporttest.Recorder{a: {}, b: {}, c: {}}
	for device, handler := range handlers {
		handler.SetMembers(a, b, c)
		session, err := network.Transport(device).Attach(protocol.DatabaseID{1}, handler)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, session.Close()) })
		sessions[device] = session
	}
	providers := func(of protocol.DeviceID) (devices []protocol.DeviceID) {
		for _, provider := range sessions[of].Providers(protocol.DeviceID{}) {
			devices = append(devices, provider.Device())
		}
		return devices
	}
	stream, err := sessions[a].Providers(c)[0].Open(t.Context(), transport.ServicePull)
	require.NoError(t, err)

	network.SetLink(a, c, false)
	require.Equal(t, []protocol.DeviceID{b}, providers(a))
	_, err = stream.Write([]byte{1})
	require.Error(t, err)
	sessions[a].BroadcastHeartbeat([]byte("relayed"))

	network.Partition([]protocol.DeviceID{a})
	require.Empty(t, providers(a))
	require.Equal(t, []protocol.DeviceID{c}, providers(b))
	sessions[a].BroadcastHeartbeat([]byte("lost"))

	network.Heal()
	require.Equal(t, []protocol.DeviceID{b, c}, providers(a))
	sessions[a].BroadcastHeartbeat([]byte("direct"))
	require.Eventually(t, func() bool {
		return slices.Equal(handlers[c].Heartbeats(), []string{"relayed", "direct"}) &&
			slices.Equal(handlers[c].Links(a), []bool{true, false, true})
	}, 30*time.Second, time.Millisecond)
}
