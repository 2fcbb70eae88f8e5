// Package protocol defines what members say to each other: events, heartbeats,
// history records and their canonical encoding. It does no I/O of its own.
package protocol

import (
	"bytes"
	"encoding/base32"
	"encoding/hex"
	"fmt"
)

// Version covers the wire format and the replay rules. Members with different
// versions could compute different results, so they do not sync.
const Version = 1

// Hash addresses a Dolt chunk, such as a root or a commit.
type Hash [20]byte

var doltBase32 = base32.NewEncoding("0123456789abcdefghijklmnopqrstuv")

// String spells the hash as Dolt does.
func (h Hash) String() string { return doltBase32.EncodeToString(h[:]) }

// IsZero reports whether the hash is unset.
func (h Hash) IsZero() bool { return h == Hash{} }

// Compare orders hashes by their bytes.
func (h Hash) Compare(other Hash) int { return bytes.Compare(h[:], other[:]) }

// MarshalText makes a hash a string in JSON.
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (h *Hash) UnmarshalText(text []byte) error {
	raw, err := doltBase32.DecodeString(string(text))
	if err != nil || len(raw) != len(h) {
		return fmt.Errorf("%q is not a Dolt hash", text)
	}
	copy(h[:], raw)
	return nil
}

// EventCID is the SHA-256 hash of an event's canonical encoding.
type EventCID [32]byte

// DatabaseID is the id of a database's genesis event.
type DatabaseID = EventCID

// String spells the id in hexadecimal.
func (id EventCID) String() string { return hex.EncodeToString(id[:]) }

// Short is a prefix of String that is long enough to type in a command.
func (id EventCID) Short() string { return hex.EncodeToString(id[:6]) }

// IsZero reports whether the id is unset.
func (id EventCID) IsZero() bool { return id == EventCID{} }

// Compare orders ids by their bytes.
func (id EventCID) Compare(other EventCID) int { return bytes.Compare(id[:], other[:]) }

// MarshalText makes an id a string in JSON, empty when unset.
func (id EventCID) MarshalText() ([]byte, error) { return marshalHex(id), nil }

// UnmarshalText reads what MarshalText wrote.
func (id *EventCID) UnmarshalText(text []byte) error {
	return unmarshalHex((*[32]byte)(id), text, "an event id")
}

// DeviceID is a device's Ed25519 public key.
type DeviceID [32]byte

// String spells the key in hexadecimal.
func (d DeviceID) String() string { return hex.EncodeToString(d[:]) }

// Short is a prefix of String that is long enough to type in a command.
func (d DeviceID) Short() string { return hex.EncodeToString(d[:6]) }

// IsZero reports whether the key is unset.
func (d DeviceID) IsZero() bool { return d == DeviceID{} }

// Compare orders keys by their bytes.
func (d DeviceID) Compare(other DeviceID) int { return bytes.Compare(d[:], other[:]) }

// MarshalText makes a key a string in JSON, empty when unset.
func (d DeviceID) MarshalText() ([]byte, error) { return marshalHex(d), nil }

// UnmarshalText reads what MarshalText wrote.
func (d *DeviceID) UnmarshalText(text []byte) error {
	return unmarshalHex((*[32]byte)(d), text, "a device id")
}

func marshalHex(id [32]byte) []byte {
	if id == [32]byte{} {
		return nil
	}
	return hex.AppendEncode(nil, id[:])
}

func unmarshalHex(id *[32]byte, text []byte, what string) error {
	raw, err := hex.AppendDecode(nil, text)
	if err != nil || (len(raw) != 0 && len(raw) != len(id)) {
		return fmt.Errorf("%q is not %s", text, what)
	}
	*id = [32]byte{}
	copy(id[:], raw)
	return nil
}

// RepoID names a database for people. Two databases may share a name; the
// DatabaseID tells them apart.
type RepoID struct {
	Org      string `cbor:"1,keyasint,omitempty" json:"org"`
	RepoName string `cbor:"2,keyasint" json:"name"`
}

// String gives "org/name", or the name alone when there is no organisation.
func (r RepoID) String() string {
	if r.Org == "" {
		return r.RepoName
	}
	return r.Org + "/" + r.RepoName
}
