package protocol

import (
	"encoding/base32"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strings"
)

const (
	invitePrefix = "doltswarm"
	// maxInviteText is far above an invite with every address that a laptop can have.
	maxInviteText = 16 << 10
)

var inviteBase32 = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// Invite is what a device needs to ask one owner to admit it.
type Invite struct {
	Version  uint32     `cbor:"1,keyasint" json:"-"`
	Repo     RepoID     `cbor:"2,keyasint" json:"repo"`
	Database DatabaseID `cbor:"3,keyasint" json:"database"`
	Inviter  DeviceID   `cbor:"4,keyasint" json:"inviter"`
	// Addresses says where the inviter was when it made the invite.
	Addresses []string `cbor:"5,keyasint,omitempty" json:"addresses"`
	Secret    []byte   `cbor:"6,keyasint" json:"-"`
}

// Code spells the invite as one word with a checksum, so that a double click selects it.
func (i Invite) Code() string {
	body := Encode(i)
	return invitePrefix + inviteBase32.EncodeToString(binary.BigEndian.AppendUint32(body, crc32.ChecksumIEEE(body)))
}

// ParseInvite reads a Code. It ignores letter case, and the line breaks that mail programs add.
func ParseInvite(code string) (Invite, error) {
	var invite Invite
	if len(code) > maxInviteText {
		return invite, errors.New("this is too long to be an invite: paste the code alone")
	}
	text, found := strings.CutPrefix(strings.ToLower(strings.Join(strings.Fields(code), "")), invitePrefix)
	if !found {
		return invite, errors.New(`an invite starts with "` + invitePrefix + `": paste the whole code`)
	}
	mistyped := errors.New("it is mistyped or cut short: copy the whole code again")
	raw, err := inviteBase32.DecodeString(text)
	// The last letter has spare bits, so a typing mistake there can decode to the same bytes.
	if err != nil || len(raw) < crc32.Size || inviteBase32.EncodeToString(raw) != text {
		return invite, mistyped
	}
	body, sum := raw[:len(raw)-crc32.Size], raw[len(raw)-crc32.Size:]
	if crc32.ChecksumIEEE(body) != binary.BigEndian.Uint32(sum) || Decode(body, &invite) != nil {
		return invite, mistyped
	}
	if invite.Version > Version {
		return invite, errors.New("it was made by a newer DoltSwarm: update this one first")
	}
	return invite, nil
}
