package protocol

import (
	"fmt"
	"time"
)

// Heartbeat tells the other members how far its sender has come.
type Heartbeat struct {
	Database DatabaseID `cbor:"1,keyasint"`
	// HLC is a promise: the sender's next write will come after it.
	HLC HLC `cbor:"2,keyasint"`
	// Latest is the sender's newest own event.
	Latest EventCID `cbor:"3,keyasint,omitzero"`
	Tip    Tip      `cbor:"4,keyasint"`
	// HeadsDigest is a hash of the newest event of each chain that the sender holds.
	HeadsDigest Digest `cbor:"5,keyasint"`
	Stamp       Stamp  `cbor:"6,keyasint"`
	// Leaving is set in the last heartbeat before a pause or a shutdown.
	Leaving bool     `cbor:"7,keyasint,omitempty"`
	Reports []Report `cbor:"8,keyasint"`
	// Wall is the sender's wall clock in microseconds, used only to name a device whose clock is wrong.
	Wall int64 `cbor:"9,keyasint"`

	// Sender is the device that signed the heartbeat.
	Sender DeviceID `cbor:"-"`
}

// Digest is a short hash that two members compare.
type Digest [16]byte

// Tip names the newest commit of a member's finalized history.
type Tip struct {
	_  struct{} `cbor:",toarray"`
	ID Hash
	// Joined lists the steps of a join, and is empty for a step.
	Joined []Hash
	// Events counts the events that the tip covers.
	Events uint64
}

// Steps returns the tip itself, or the steps that it joins.
func (t Tip) Steps() []Hash {
	if len(t.Joined) > 0 {
		return t.Joined
	}
	return []Hash{t.ID}
}

// Stamp is a moment on one device's clock. Only that device can read it.
type Stamp struct {
	_ struct{} `cbor:",toarray"`
	// Run tells apart the device's restarts, each of which has a new clock.
	Run uint32
	At  time.Duration
}

// DeviceTag is a prefix of a DeviceID, which keeps heartbeats small.
type DeviceTag [8]byte

// Tag returns the device's short name in heartbeats.
func (d DeviceID) Tag() DeviceTag { return DeviceTag(d[:8]) }

// Report is what a heartbeat's sender knows of one device.
type Report struct {
	_      struct{} `cbor:",toarray"`
	Device DeviceTag
	// Events counts the device's events that the sender holds.
	Events uint64
	// HLC is the reading up to which the sender has all the device's writes. That
	// was all there was, at most Age before the heartbeat. A negative Age means never.
	HLC HLC
	Age time.Duration
	// Echo is the last stamp that the sender had from the device, Held ago.
	Echo Stamp
	Held time.Duration
}

// Seal signs and encodes the heartbeat.
func (h *Heartbeat) Seal(signer Signer) ([]byte, error) {
	sealed, err := seal(signer, "heartbeat", h)
	return Encode(sealed), err
}

// OpenHeartbeat checks and decodes a heartbeat.
func OpenHeartbeat(payload []byte) (*Heartbeat, error) {
	var sealed Sealed
	if err := Decode(payload, &sealed); err != nil {
		return nil, err
	}
	if err := sealed.verify("heartbeat"); err != nil {
		return nil, err
	}
	heartbeat := &Heartbeat{Sender: sealed.Signer}
	if err := Decode(sealed.Body, heartbeat); err != nil {
		return nil, err
	}
	if heartbeat.HLC.Wall < 0 || heartbeat.HLC.Wall > MaxWall {
		return nil, fmt.Errorf("%w: a heartbeat's clock is out of range", ErrMalformed)
	}
	return heartbeat, nil
}
