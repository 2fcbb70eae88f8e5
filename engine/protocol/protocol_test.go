package protocol_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

var signer = protocol.KeySigner(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))

func sampleEvent(t testing.TB) *protocol.Event {
	event := &protocol.Event{
		Database: protocol.DatabaseID{1}, Author: signer.Device(), HLC: protocol.HLC{Wall: 1_800_000_000_000_000, Logical: 2},
		Parents: []protocol.EventCID{{3}}, Prev: protocol.EventCID{4}, Unapplied: []protocol.EventCID{{5}},
		Change: protocol.Change{
			Base: protocol.Hash{6}, Root: protocol.Hash{7}, At: 8,
			Tables: []protocol.TableChange{{Name: "stock"}}, Hints: []protocol.Hint{{Table: "stock", Additive: []string{"qty"}}},
		},
		Message: "Sold two", Statements: []string{"UPDATE stock SET qty = qty - 2, tag = '\xff'"},
		Resolves: []protocol.Settlement{{Event: protocol.EventCID{5}, Taken: true}},
	}
	require.NoError(t, event.Seal(signer))
	return event
}

func sampleInvite() protocol.Invite {
	return protocol.Invite{
		Version: protocol.Version, Repo: protocol.RepoID{RepoName: "shop"}, Database: protocol.DatabaseID{1},
		Inviter: signer.Device(), Addresses: []string{"/ip4/127.0.0.1/tcp/4001"}, Secret: []byte("0123456789abcdef"),
	}
}

func TestAnEventKeepsItsEncoding(t *testing.T) {
	event := sampleEvent(t)
	assert.Equal(t, "b8f53b17694cb1765cf77e3dd929d3b1d1cb5e988642f8dbf85a318974f29c6c", event.ID.String(), "a change of encoding needs a new protocol version")
	opened, err := protocol.OpenEvent(event.Sealed)
	require.NoError(t, err)
	assert.Equal(t, event, opened)
}

func TestNoByteOfAnEventCanBeChanged(t *testing.T) {
	encoded := protocol.Encode(sampleEvent(t).Sealed)
	for i := range encoded {
		spoiled := bytes.Clone(encoded)
		spoiled[i] ^= 1
		var sealed protocol.Sealed
		if protocol.Decode(spoiled, &sealed) == nil {
			_, err := protocol.OpenEvent(sealed)
			require.Error(t, err, "byte %d", i)
		}
	}
}

func TestOneBadSignatureFailsABatch(t *testing.T) {
	good := sampleEvent(t).Sealed
	events, err := protocol.OpenEvents([]protocol.Sealed{good, good, good})
	require.NoError(t, err)
	require.Equal(t, sampleEvent(t).ID, events[2].ID)

	bad := good
	bad.Signature = bytes.Clone(good.Signature)
	bad.Signature[40] ^= 1
	_, err = protocol.OpenEvents([]protocol.Sealed{good, bad, good})
	require.ErrorIs(t, err, protocol.ErrBadSignature)
}

func TestAnEventIsNotAHeartbeat(t *testing.T) {
	_, err := protocol.OpenHeartbeat(protocol.Encode(sampleEvent(t).Sealed))
	require.ErrorIs(t, err, protocol.ErrBadSignature)
}

func TestANewerVersionIsToldFromGarbage(t *testing.T) {
	sealed := protocol.Sealed{Version: protocol.Version + 1, Signer: signer.Device(), Body: []byte("a format of the future")}
	sealed.Signature, _ = signer.Sign(fmt.Appendf(nil, "doltswarm/event/%d\x00%s", sealed.Version, sealed.Body))
	_, err := protocol.OpenEvent(sealed)
	require.ErrorAs(t, err, new(*protocol.NewerVersionError))
}

func TestTheClockNeverGoesBack(t *testing.T) {
	for _, last := range []protocol.HLC{{Wall: 10}, {Wall: 10, Logical: 3}, {Wall: 10, Logical: math.MaxUint32}} {
		for _, wall := range []int64{-5, 9, 10, 11} {
			assert.True(t, last.Before(last.Next(wall)))
		}
		assert.Equal(t, last, last.Next(0).Previous())
		assert.Equal(t, protocol.HLC{Wall: 99}, last.Next(99))
	}
}

func TestEveryTypingMistakeInAnInviteIsCaught(t *testing.T) {
	code := sampleInvite().Code()
	parsed, err := protocol.ParseInvite(code)
	require.NoError(t, err)
	assert.Equal(t, sampleInvite(), parsed)
	for i := range code {
		for _, wrong := range []string{"", "a", "b", "7"} {
			if mistyped := code[:i] + wrong + code[i+1:]; mistyped != code {
				_, err := protocol.ParseInvite(mistyped)
				require.Error(t, err, mistyped)
			}
		}
	}
}

func TestAnOversizedFrameIsRefusedUnread(t *testing.T) {
	require.ErrorIs(t, protocol.ReadFrame(bytes.NewReader([]byte{0xff, 0xff, 0xff, 0xff}), protocol.MaxFrame, new(any)), protocol.ErrMalformed)
}

// The fuzzer's input is signed, as a member's would be, so that it gets past the signature check.
func sealedAs(kind string, body []byte) protocol.Sealed {
	signature, _ := signer.Sign(fmt.Appendf(nil, "doltswarm/%s/%d\x00%s", kind, protocol.Version, body))
	return protocol.Sealed{Version: protocol.Version, Signer: signer.Device(), Body: body, Signature: signature}
}

func FuzzMessages(f *testing.F) {
	event := sampleEvent(f)
	f.Add(event.Sealed.Body)
	f.Add(protocol.Encode(protocol.Heartbeat{Tip: protocol.Tip{Joined: []protocol.Hash{{1}, {2}}}, Reports: []protocol.Report{{Age: -1}}}))
	for _, message := range []any{
		protocol.PullPage{Events: []protocol.Sealed{event.Sealed}, Commits: []*protocol.Commit{{Outcomes: []protocol.Outcome{{Clash: &protocol.Clash{}}}}}},
		protocol.PullRequest{Heads: []protocol.Head{{}}}, protocol.Push{Event: event.Sealed, Chunks: []protocol.Patch{{Data: []byte{1}, Like: protocol.Hash{1}}}}, protocol.AddressBook{{1}: {"a"}},
	} {
		var frame bytes.Buffer
		require.NoError(f, protocol.WriteFrame(&frame, message))
		f.Add(frame.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if event, err := protocol.OpenEvent(sealedAs("event", data)); err == nil {
			require.Equal(t, signer.Device(), event.Author)
			require.Equal(t, event.Genesis == nil, len(event.Needs()) > 0)
		}
		if heartbeat, err := protocol.OpenHeartbeat(protocol.Encode(sealedAs("heartbeat", data))); err == nil {
			require.LessOrEqual(t, heartbeat.HLC.Wall, int64(protocol.MaxWall))
		}
		for _, message := range []any{
			new(protocol.PullPage), new(protocol.PullRequest), new(protocol.Push), new(protocol.AddressBook),
			new(protocol.JoinRequest), new(protocol.JoinReply), new(protocol.RemovalReply),
		} {
			if protocol.ReadFrame(bytes.NewReader(data), 1<<16, message) == nil {
				require.NoError(t, protocol.Decode(protocol.Encode(message), message))
			}
		}
	})
}

func FuzzInvite(f *testing.F) {
	f.Add(sampleInvite().Code())
	f.Fuzz(func(t *testing.T, code string) {
		if invite, err := protocol.ParseInvite(code); err == nil {
			again, err := protocol.ParseInvite(invite.Code())
			require.NoError(t, err)
			require.Equal(t, invite.Code(), again.Code())
		}
	})
}

func FuzzVector(f *testing.F) {
	sample, err := json.Marshal(protocol.SyncVector{signer.Device(): {Name: "Van 2", HLC: protocol.HLC{Wall: 5}}})
	require.NoError(f, err)
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text []byte) {
		var vector protocol.SyncVector
		if json.Unmarshal(text, &vector) == nil {
			for _, point := range vector {
				require.False(t, point.At.Before(vector.Earliest()))
			}
		}
	})
}
