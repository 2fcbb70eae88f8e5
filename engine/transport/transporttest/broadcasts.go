package transporttest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

func eventsArriveInOrder(t *testing.T, devices []*device) {
	replicas := share(t, stockroom, devices...)
	var want []string
	for i := range 500 {
		want = append(want, fmt.Sprint(i, strings.Repeat("x", i*10)))
		for _, r := range replicas {
			r.BroadcastEvent([]byte(want[i]))
		}
	}
	for _, to := range replicas {
		for _, from := range replicas {
			if to != from {
				waitEvents(t, to, from, want...)
			}
		}
		require.Empty(t, to.Events(to.id), "a device hears its own events")
	}
}

func largestPayloadsArrive(t *testing.T, devices []*device) {
	replicas := share(t, stockroom, devices...)
	event, heartbeat := strings.Repeat("e", transport.MaxEventPayload), strings.Repeat("h", transport.MaxHeartbeatPayload)
	replicas[0].BroadcastEvent([]byte(event))
	replicas[0].BroadcastEvent([]byte("next"))
	replicas[0].BroadcastHeartbeat([]byte(heartbeat))
	waitEvents(t, replicas[1], replicas[0], event, "next")
	waitHeartbeat(t, replicas[1], heartbeat)
}

func slowMemberSlowsNobodyElse(t *testing.T, devices []*device) {
	release := make(chan struct{})
	defer close(release)
	sender := devices[0].attach(t, stockroom, &Recorder{}, devices...)
	quick := devices[1].attach(t, stockroom, &Recorder{}, devices...)
	slow := devices[2].attach(t, stockroom, &Recorder{OnEvent: func(from protocol.DeviceID, _ []byte) {
		if from == sender.id {
			<-release
		}
	}}, devices...)
	waitLinked(t, sender, quick, slow)

	// More than any sensible queue holds, so a sender that blocks is found out.
	payload := make([]byte, 1<<20)
	for i := range 64 {
		require.NoError(t, requireReturns(t, func() error { sender.BroadcastEvent(payload); return nil }))
		wait(t, "the quick member", func() bool { return len(quick.Events(sender.id)) > i })
	}
	sender.BroadcastHeartbeat([]byte("still here"))
	waitHeartbeat(t, slow, "still here")
	exchange(t, quick, slow, "from another sender")
}

func heartbeatsArriveOnce(t *testing.T, devices []*device) {
	replicas := share(t, stockroom, devices...)
	var want []string
	for i := range 20 {
		want = append(want, fmt.Sprint(i))
		replicas[0].BroadcastHeartbeat([]byte(want[i]))
	}
	for _, to := range replicas[1:] {
		wait(t, "heartbeats", func() bool { return len(to.Heartbeats()) >= len(want) })
		require.ElementsMatch(t, want, to.Heartbeats())
	}
	require.Empty(t, replicas[0].Heartbeats(), "a device hears its own heartbeats")
}

// heartbeatsAreRelayed makes a chain by having each device know only its neighbours.
func heartbeatsAreRelayed(t *testing.T, devices []*device) {
	var chain []*replica
	for i, d := range devices {
		chain = append(chain, d.attach(t, stockroom, &Recorder{}, devices[max(0, i-1):min(len(devices), i+2)]...))
	}
	first, last := chain[0], chain[len(chain)-1]
	wait(t, "relayed heartbeats", func() bool {
		first.BroadcastHeartbeat([]byte("first"))
		last.BroadcastHeartbeat([]byte("last"))
		return slices.Contains(last.Heartbeats(), "first") && slices.Contains(first.Heartbeats(), "last")
	})
	require.Len(t, first.Providers(last.id), 1)
}

// firstAndLastBroadcastsArrive pauses and resumes each side in turn, many times.
func firstAndLastBroadcastsArrive(t *testing.T, devices []*device) {
	replicas := share(t, stockroom, devices...)
	for round := range 20 {
		side := round % 2
		leaving, staying := replicas[side], replicas[1-side]
		last := fmt.Sprint("last ", round)
		leaving.BroadcastEvent([]byte(last))
		leaving.BroadcastHeartbeat([]byte(last))
		require.NoError(t, leaving.Close())
		waitHeartbeat(t, staying, last)
		wait(t, "the last event", func() bool { return slices.Contains(staying.Events(leaving.id), last) })
		wait(t, "the link to go down", func() bool { return !staying.Linked(leaving.id) })
		require.Empty(t, staying.Providers(leaving.id))

		first := fmt.Sprint("first ", round)
		attached := make(chan struct{})
		var back *replica
		back = devices[side].attach(t, stockroom, &Recorder{OnLink: func(_ protocol.DeviceID, up bool) {
			if <-attached; up {
				back.BroadcastHeartbeat([]byte(first))
				back.BroadcastEvent([]byte(first))
			}
		}}, devices...)
		close(attached)
		waitHeartbeat(t, staying, first)
		wait(t, "the first event", func() bool { return slices.Contains(staying.Events(back.id), first) })
		waitLinked(t, back, staying)
		replicas[side] = back
		for i, up := range staying.Links(back.id) {
			require.Equal(t, i%2 == 0, up, "reports of a link must alternate, starting with up")
		}
	}
}
