package protocol

import (
	"crypto/ed25519"
	"errors"
	"fmt"

	"github.com/hdevalence/ed25519consensus"
)

// Signer holds a device's Ed25519 key. The private half may live elsewhere,
// such as in a hardware token. It must be safe for concurrent use.
type Signer interface {
	// Device returns the public key.
	Device() DeviceID
	// Sign returns the plain Ed25519 signature of message.
	Sign(message []byte) ([]byte, error)
}

// KeySigner is a Signer whose private key is in memory.
type KeySigner ed25519.PrivateKey

// Device returns the public key.
func (k KeySigner) Device() DeviceID { return DeviceID(k[ed25519.SeedSize:]) }

// Sign returns the Ed25519 signature of message.
func (k KeySigner) Sign(message []byte) ([]byte, error) {
	return ed25519.Sign(ed25519.PrivateKey(k), message), nil
}

// ErrBadSignature marks a message that its claimed sender did not sign.
var ErrBadSignature = errors.New("bad signature")

// Sealed is an encoded message with its sender's signature. The version stands
// outside the body, so that any build can tell that a message is too new.
type Sealed struct {
	_         struct{} `cbor:",toarray"`
	Version   uint32
	Signer    DeviceID
	Body      []byte
	Signature []byte
}

// NewerVersionError marks a correctly signed message of a later protocol version.
type NewerVersionError struct {
	Device  DeviceID
	Version uint32
}

func (e *NewerVersionError) Error() string {
	return fmt.Sprintf("device %s speaks protocol version %d and this build speaks %d: update DoltSwarm on this device",
		e.Device.Short(), e.Version, Version)
}

// signedText keeps a signature for one kind of message from passing as another.
func (s Sealed) signedText(kind string) []byte {
	return append(fmt.Appendf(nil, "doltswarm/%s/%d\x00", kind, s.Version), s.Body...)
}

func seal(signer Signer, kind string, message any) (Sealed, error) {
	sealed := Sealed{Version: Version, Signer: signer.Device(), Body: Encode(message)}
	signature, err := signer.Sign(sealed.signedText(kind))
	if err != nil {
		return Sealed{}, fmt.Errorf("signing the %s: %w", kind, err)
	}
	sealed.Signature = signature
	return sealed, nil
}

func (s Sealed) verify(kind string) error {
	// Unlike crypto/ed25519, this accepts exactly the signatures that a batch does.
	if !ed25519consensus.Verify(s.Signer[:], s.signedText(kind), s.Signature) {
		return fmt.Errorf("%s from %s: %w", kind, s.Signer.Short(), ErrBadSignature)
	}
	return s.checkVersion()
}

// verifyAll is verify for many messages, in half the time.
func verifyAll(kind string, messages []Sealed) error {
	batch := ed25519consensus.NewPreallocatedBatchVerifier(len(messages))
	for _, s := range messages {
		batch.Add(s.Signer[:], s.signedText(kind), s.Signature)
	}
	check := Sealed.checkVersion
	if !batch.Verify() {
		check = func(s Sealed) error { return s.verify(kind) } // to name the one at fault
	}
	for _, s := range messages {
		if err := check(s); err != nil {
			return err
		}
	}
	return nil
}

func (s Sealed) checkVersion() error {
	if s.Version > Version {
		return &NewerVersionError{Device: s.Signer, Version: s.Version}
	}
	return nil
}
