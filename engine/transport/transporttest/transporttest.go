// Package transporttest checks that a transport behaves as the engine expects.
package transporttest

import (
	"crypto/ed25519"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// Factory returns a transport for each signer, all on one new network. The
// tests tell them each other's Addresses, and close them.
type Factory func(t *testing.T, signers []protocol.Signer) []transport.Transport

// Run checks the transports that factory makes, in one subtest for each rule.
func Run(t *testing.T, factory Factory) {
	for _, check := range []struct {
		name    string
		devices int
		run     func(*testing.T, []*device)
	}{
		{"EventsArriveInOrder", 3, eventsArriveInOrder},
		{"LargestPayloadsArrive", 2, largestPayloadsArrive},
		{"SlowMemberSlowsNobodyElse", 3, slowMemberSlowsNobodyElse},
		{"HeartbeatsArriveOnce", 4, heartbeatsArriveOnce},
		{"HeartbeatsAreRelayed", 4, heartbeatsAreRelayed},
		{"FirstAndLastBroadcastsArrive", 2, firstAndLastBroadcastsArrive},
		{"DatabasesAreSeparate", 3, databasesAreSeparate},
		{"StrangerIsShutOut", 3, strangerIsShutOut},
		{"RemovedMemberIsCutOff", 3, removedMemberIsCutOff},
		{"AdmissionMayBeOneSided", 2, admissionMayBeOneSided},
		{"OneSessionPerDatabase", 1, oneSessionPerDatabase},
		{"ProvidersServeStreams", 3, providersServeStreams},
		{"DialNeedsNoMembership", 2, dialNeedsNoMembership},
		{"StreamCloseDelivers", 2, streamCloseDelivers},
		{"StreamsUnblock", 2, streamsUnblock},
		{"CloseEndsHandlers", 2, closeEndsHandlers},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(t, newDevices(t, factory, check.devices)) })
	}
}

// NewSigner returns a new random device key.
func NewSigner() protocol.Signer {
	_, key, _ := ed25519.GenerateKey(nil) // the system's random source does not fail
	return protocol.KeySigner(key)
}

// patience is far above any honest delay, so that a loaded machine passes.
const patience = 30 * time.Second

var (
	stockroom = protocol.DatabaseID{1}
	clinic    = protocol.DatabaseID{2}
)

type device struct {
	transport.Transport
	id protocol.DeviceID
}

func newDevices(t *testing.T, factory Factory, count int) []*device {
	signers := make([]protocol.Signer, count)
	for i := range signers {
		signers[i] = NewSigner()
	}
	var devices []*device
	for i, made := range factory(t, signers) {
		t.Cleanup(func() { require.NoError(t, made.Close()) })
		devices = append(devices, &device{made, signers[i].Device()})
	}
	for _, d := range devices {
		for _, other := range devices {
			if other != d {
				d.AddAddresses(other.id, other.Addresses())
			}
		}
	}
	return devices
}

// replica is a device with a database attached.
type replica struct {
	transport.Session
	*Recorder
	id protocol.DeviceID
}

// attach lists members as the device's members, leaving out the device itself.
func (d *device) attach(t *testing.T, database protocol.DatabaseID, handler *Recorder, members ...*device) *replica {
	t.Helper()
	var ids []protocol.DeviceID
	for _, member := range members {
		if member != d {
			ids = append(ids, member.id)
		}
	}
	handler.SetMembers(ids...)
	session, err := d.Attach(database, handler)
	require.NoError(t, err)
	return &replica{session, handler, d.id}
}

// share attaches a database on every device and waits until all are linked.
func share(t *testing.T, database protocol.DatabaseID, devices ...*device) []*replica {
	t.Helper()
	var replicas []*replica
	for _, d := range devices {
		replicas = append(replicas, d.attach(t, database, &Recorder{}, devices...))
	}
	waitLinked(t, replicas...)
	return replicas
}

func wait(t *testing.T, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, patience, time.Millisecond, "waiting for %s", what)
}

func waitLinked(t *testing.T, replicas ...*replica) {
	t.Helper()
	for _, r := range replicas {
		for _, other := range replicas {
			wait(t, "a link", func() bool { return r == other || r.Linked(other.id) })
		}
	}
}

func waitEvents(t *testing.T, to, from *replica, want ...string) {
	t.Helper()
	wait(t, "events", func() bool { return len(to.Events(from.id)) >= len(want) })
	require.True(t, slices.Equal(want, to.Events(from.id)), "events differ from those sent")
}

func waitHeartbeat(t *testing.T, to *replica, want string) {
	t.Helper()
	wait(t, "a heartbeat", func() bool { return slices.Contains(to.Heartbeats(), want) })
}

// exchange sends an event and a heartbeat and waits for both, which also gives
// anything sent earlier the time to go astray.
func exchange(t *testing.T, from, to *replica, text string) {
	t.Helper()
	from.BroadcastEvent([]byte(text))
	from.BroadcastHeartbeat([]byte(text))
	wait(t, "an event", func() bool { return slices.Contains(to.Events(from.id), text) })
	waitHeartbeat(t, to, text)
}

// requireEcho checks that a Recorder is at the other end, and whom it takes the caller for.
func requireEcho(t *testing.T, stream transport.Stream, caller protocol.DeviceID, service transport.Service) {
	t.Helper()
	require.NoError(t, stream.SetDeadline(time.Now().Add(patience)))
	_, err := stream.Write([]byte("hello"))
	require.NoError(t, err)
	want := append(append(caller[:], byte(service)), "hello"...)
	got := make([]byte, len(want))
	_, err = io.ReadFull(stream, got)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

// requireReturns fails if call blocks, and otherwise returns its error.
func requireReturns(t *testing.T, call func() error) error {
	t.Helper()
	result := make(chan error, 1)
	go func() { result <- call() }()
	select {
	case err := <-result:
		return err
	case <-time.After(patience):
		require.FailNow(t, "the call is still blocked")
		return nil
	}
}

func readByte(stream transport.Stream) func() error {
	return func() error {
		_, err := stream.Read(make([]byte, 1))
		return err
	}
}
