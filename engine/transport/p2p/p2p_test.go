package p2p

import (
	"fmt"
	"net/netip"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
	"github.com/doltswarm/doltswarm/engine/transport/transporttest"
)

var testDatabase = protocol.DatabaseID{7}

func onLoopback(t testing.TB, signer protocol.Signer, peers ...string) *Transport {
	t.Helper()
	made, err := New(Config{Signer: signer, Listen: []string{"/ip4/127.0.0.1/tcp/0"}, Peers: peers, NoMDNS: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, made.Close()) })
	return made
}

func attach(t testing.TB, to *Transport, handler *transporttest.Recorder, members ...protocol.DeviceID) transport.Session {
	t.Helper()
	handler.SetMembers(members...)
	session, err := to.Attach(testDatabase, handler)
	require.NoError(t, err)
	return session
}

func wait(t testing.TB, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 30*time.Second, time.Millisecond, "waiting for %s", what)
}

func TestConformance(t *testing.T) {
	transporttest.Run(t, func(t *testing.T, signers []protocol.Signer) (transports []transport.Transport) {
		for _, signer := range signers {
			transports = append(transports, onLoopback(t, signer))
		}
		return transports
	})
}

// Only one side is given an address. The other learns where to call back, and
// uses that when it resumes.
func TestGivenPeerAddresses(t *testing.T) {
	for name, spell := range map[string]func(*Transport) string{
		"multiaddr": func(to *Transport) string { return to.Addresses()[0] },
		"with id":   func(to *Transport) string { return fmt.Sprintf("%s/p2p/%s", to.Addresses()[0], peerID(to.device)) },
		"host:port": func(to *Transport) string { return to.listening[0].String() },
		"name":      func(to *Transport) string { return fmt.Sprint("localhost:", to.listening[0].Port()) },
	} {
		t.Run(name, func(t *testing.T) {
			called := onLoopback(t, transporttest.NewSigner())
			caller := onLoopback(t, transporttest.NewSigner(), spell(called))
			var callerSaw, calledSaw transporttest.Recorder
			session := attach(t, called, &calledSaw, caller.device)
			absent := transporttest.NewSigner().Device()
			attach(t, caller, &callerSaw, absent, called.device)
			wait(t, "a link", func() bool { return callerSaw.Linked(called.device) && calledSaw.Linked(caller.device) })
			require.NoError(t, session.Close())

			stream, err := called.Dial(t.Context(), caller.device, testDatabase, transport.ServicePull)
			require.NoError(t, err)
			require.NoError(t, stream.Close())
		})
	}
}

func TestBadAddressesAreRefused(t *testing.T) {
	local := onLoopback(t, transporttest.NewSigner())
	for _, address := range []string{"", "127.0.0.1", ":7400", "127.0.0.1:0", "127.0.0.1:70000", "/ip4/127.0.0.1", "/ip4/127.0.0.1/udp/7400", "/p2p/x"} {
		require.ErrorIs(t, local.AddPeer(address), errBadAddress, address)
	}
	for _, listen := range []string{"127.0.0.1:0", "/ip4/127.0.0.1/udp/0", local.Addresses()[0]} {
		_, err := New(Config{Signer: transporttest.NewSigner(), Listen: []string{listen}, NoMDNS: true})
		require.ErrorContains(t, err, listen)
	}
}

func TestExpectedAddressesPutLoopbackLast(t *testing.T) {
	require.Equal(t, []string{"/ip4/192.0.2.1/tcp/7400", "/ip4/127.0.0.1/tcp/7400"},
		ExpectedAddresses([]string{"/ip4/127.0.0.1/tcp/7400", "/ip4/192.0.2.1/tcp/7400", "/ip4/192.0.2.1/tcp/0"}))
}

// Nothing is attached or dialled here, so a broken guard would still send nothing.
func TestLoopbackOnlyKeepsNoOtherAddress(t *testing.T) {
	local := onLoopback(t, transporttest.NewSigner())
	require.ErrorIs(t, local.AddPeer("192.0.2.1:7400"), errLoopbackOnly)
	require.ErrorIs(t, local.AddPeer("/dns4/laptop.invalid/tcp/7400"), errLoopbackOnly)
	other := transporttest.NewSigner().Device()
	local.AddAddresses(other, []string{"/ip4/192.0.2.1/tcp/7400", "/ip4/127.0.0.1/tcp/7400", "nonsense"})
	require.Equal(t, []attempt{{other, "127.0.0.1:7400"}}, local.book.attempts(other))
}

func TestSightingsOffTheLocalNetworkAreIgnored(t *testing.T) {
	local := onLoopback(t, transporttest.NewSigner())
	other := transporttest.NewSigner().Device()
	var records []string
	for _, place := range []string{"/ip4/198.51.100.1", "/dns4/laptop.invalid", "/ip4/127.0.0.1", "/ip4/192.0.2.9"} {
		records = append(records, fmt.Sprintf("%s%s/tcp/7400/p2p/%s", mdnsPrefix, place, peerID(other)))
	}
	local.sighted(append(records, "nonsense"), []localNetwork{{prefix: netip.MustParsePrefix("192.0.2.1/24")}})
	local.mu.Lock()
	defer local.mu.Unlock()
	require.Equal(t, []attempt{{other, "192.0.2.9:7400"}}, local.book.attempts(other))
}

func TestDetachedDeviceDoesNotSayWhoItIs(t *testing.T) {
	quiet, caller := onLoopback(t, transporttest.NewSigner()), onLoopback(t, transporttest.NewSigner())
	require.NoError(t, attach(t, quiet, &transporttest.Recorder{}).Close())
	_, err := caller.dialAddress(quiet.device, quiet.listening[0].String())
	require.Error(t, err)
}

func TestStrangerGetsNoLinkAndFewStreams(t *testing.T) {
	owner, stranger := onLoopback(t, transporttest.NewSigner()), onLoopback(t, transporttest.NewSigner())
	attach(t, owner, &transporttest.Recorder{}, transporttest.NewSigner().Device())
	stranger.AddAddresses(owner.device, owner.Addresses())
	c, err := stranger.connect(t.Context(), owner.device)
	require.NoError(t, err)
	for _, purpose := range []purpose{0, purposeLink, purposeGossip, purposeAsk, 99} {
		st, err := c.open(t.Context(), request{Purpose: purpose, Database: testDatabase}, nil)
		require.NoError(t, err)
		n, err := st.Read(make([]byte, 1))
		require.Zero(t, n)
		require.Error(t, err)
	}

	dial := func() (transport.Stream, error) {
		return stranger.Dial(t.Context(), owner.device, testDatabase, transport.ServiceJoin)
	}
	var open []transport.Stream
	wait(t, "the limit", func() bool {
		if stream, err := dial(); err == nil {
			open = append(open, stream)
		}
		return len(open) == maxStreamsPerStranger
	})
	_, err = dial()
	require.ErrorIs(t, err, transport.ErrUnreachable)
	require.NoError(t, open[0].Close())
	wait(t, "room for another", func() bool { _, err := dial(); return err == nil })
}

// More members than GossipSub's mesh holds, with two that cannot reach each other.
func TestCrowdRelaysAroundOneCut(t *testing.T) {
	const count = 16
	var transports []*Transport
	var devices []protocol.DeviceID
	for range count {
		made := onLoopback(t, transporttest.NewSigner())
		transports, devices = append(transports, made), append(devices, made.device)
	}
	handlers := make([]transporttest.Recorder, count)
	var sessions []transport.Session
	for i, made := range transports {
		for j, other := range transports {
			if i+j > 1 {
				made.AddAddresses(other.device, other.Addresses())
			}
		}
		sessions = append(sessions, attach(t, made, &handlers[i], devices...))
	}
	wait(t, "links", func() bool { return len(sessions[0].Providers(devices[1])) == count-2 })
	wait(t, "a relayed heartbeat", func() bool {
		sessions[0].BroadcastHeartbeat([]byte("hello"))
		return slices.Contains(handlers[1].Heartbeats(), "hello")
	})
	require.False(t, handlers[0].Linked(devices[1]))
}

func TestResumingAndClosingLeaveNoGoroutines(t *testing.T) {
	before := runtime.NumGoroutine()
	a, b := onLoopback(t, transporttest.NewSigner()), onLoopback(t, transporttest.NewSigner())
	a.AddAddresses(b.device, b.Addresses())
	attach(t, b, &transporttest.Recorder{}, a.device)
	for range 20 {
		var seen transporttest.Recorder
		session := attach(t, a, &seen, b.device)
		wait(t, "a link", func() bool { return seen.Linked(b.device) })
		require.NoError(t, session.Close())
	}
	require.NoError(t, a.Close())
	require.NoError(t, b.Close())
	// The condition runs on a goroutine of its own.
	wait(t, "goroutines to end", func() bool { return runtime.NumGoroutine() <= before+1 })
}

func FuzzParseAddress(f *testing.F) {
	for _, seed := range []string{"", "/", "[::1]:1", "a:1", "/ip6/::1/tcp/1", "/dns/a/tcp/1", "/ip4/1.2.3.4/tcp/1/p2p/" + peerID(protocol.DeviceID{1}).String()} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := parseAddress(text); err == nil {
			require.Contains(t, a.address, ":")
		}
	})
}

func linkedPair(b *testing.B, handler *transporttest.Recorder) (*Transport, transport.Session, protocol.DeviceID) {
	sender, receiver := onLoopback(b, transporttest.NewSigner()), onLoopback(b, transporttest.NewSigner())
	sender.AddAddresses(receiver.device, receiver.Addresses())
	attach(b, receiver, handler, sender.device)
	var senderSaw transporttest.Recorder
	session := attach(b, sender, &senderSaw, receiver.device)
	wait(b, "a link", func() bool { return senderSaw.Linked(receiver.device) })
	return sender, session, receiver.device
}

func BenchmarkEventOneWay10KB(b *testing.B) {
	arrived := make(chan struct{})
	_, session, _ := linkedPair(b, &transporttest.Recorder{OnEvent: func(protocol.DeviceID, []byte) { arrived <- struct{}{} }})
	payload := make([]byte, 10<<10)
	for b.Loop() {
		session.BroadcastEvent(payload)
		<-arrived
	}
}

func BenchmarkPauseAndResume(b *testing.B) {
	sender, session, other := linkedPair(b, &transporttest.Recorder{})
	for b.Loop() {
		require.NoError(b, session.Close())
		linked := make(chan struct{}, 1)
		session = attach(b, sender, &transporttest.Recorder{OnLink: func(protocol.DeviceID, bool) { signal(linked) }}, other)
		<-linked
	}
}
