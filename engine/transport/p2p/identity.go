package p2p

import (
	"errors"
	"fmt"

	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/crypto/pb"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// signerKey lets libp2p sign with a key whose private half it never sees.
type signerKey struct{ protocol.Signer }

func (k signerKey) GetPublic() crypto.PubKey { return publicKey(k.Device()) }

func (k signerKey) Type() pb.KeyType { return pb.KeyType_Ed25519 }

func (k signerKey) Raw() ([]byte, error) { return nil, errors.New("the device key cannot be exported") }

func (k signerKey) Equals(other crypto.Key) bool {
	private, ok := other.(crypto.PrivKey)
	return ok && private.GetPublic().Equals(k.GetPublic())
}

func publicKey(device protocol.DeviceID) crypto.PubKey {
	key, _ := crypto.UnmarshalEd25519PublicKey(device[:]) // checks only the length
	return key
}

func peerID(device protocol.DeviceID) peer.ID {
	id, _ := peer.IDFromPublicKey(publicKey(device)) // an Ed25519 key always encodes
	return id
}

func deviceID(id peer.ID) (protocol.DeviceID, error) {
	key, err := id.ExtractPublicKey()
	if err != nil || key.Type() != pb.KeyType_Ed25519 {
		return protocol.DeviceID{}, fmt.Errorf("peer %s is not an Ed25519 key", id)
	}
	raw, err := key.Raw()
	if err != nil {
		return protocol.DeviceID{}, err
	}
	return protocol.DeviceID(raw), nil
}
