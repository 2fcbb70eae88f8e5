package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

const (
	invitesSetting = "invites"
	// DefaultInviteTTL is how long an invite works unless InviteOptions says otherwise.
	DefaultInviteTTL = 24 * time.Hour
	// inviteMemory is how long after its end an invite is still known as used or expired.
	inviteMemory = 30 * 24 * time.Hour
	// maxJoinRequest bounds what a stranger can make us read.
	maxJoinRequest = 1 << 10
)

// Invite is the content of an invite code.
type Invite = protocol.Invite

// InviteOptions shapes an invite.
type InviteOptions struct {
	// Role defaults to Owner, so that losing one laptop does not leave a database that nobody can join.
	Role Role
	// TTL defaults to DefaultInviteTTL.
	TTL time.Duration
}

// issuedInvites holds this device's invites by the hash of their secret.
type issuedInvites map[[sha256.Size]byte]issuedInvite

type issuedInvite struct {
	Role    Role
	Expires int64
	UsedBy  DeviceID
}

// ParseInvite reads an invite code without using it.
func ParseInvite(code string) (Invite, error) {
	invite, err := protocol.ParseInvite(code)
	if err != nil {
		return Invite{}, fmt.Errorf("%w: %w", ErrBadInvite, err)
	}
	return invite, nil
}

// Invite returns a code with which one device can Join, while this node is
// running. Whoever holds the code can use it, so pass it on privately.
func (n *Node) Invite(options InviteOptions) (string, error) {
	role := cmp.Or(options.Role, Owner)
	if !role.Valid() || options.TTL < 0 {
		return "", fmt.Errorf("an invite needs the role %s or %s, and a lifetime above zero", Owner, Editor)
	}
	if !n.view.Load().state.Members.IsOwner(n.self) {
		return "", fmt.Errorf("%w: only an owner can invite: ask one to do it", ErrNotAllowed)
	}
	network, err := n.transport()
	if err != nil {
		return "", err
	}
	invite := Invite{
		Version: protocol.Version, Repo: n.info.Repo, Database: n.info.Database,
		Inviter: n.self, Addresses: network.Addresses(), Secret: make([]byte, 16),
	}
	_, _ = rand.Read(invite.Secret) // documented never to fail

	n.inviting.Lock()
	defer n.inviting.Unlock()
	issued := issuedInvites{}
	if err := n.log.Setting(invitesSetting, &issued); err != nil {
		return "", err
	}
	now := n.config.Clock()
	maps.DeleteFunc(issued, func(_ [sha256.Size]byte, old issuedInvite) bool {
		return now.Sub(time.UnixMicro(old.Expires)) > inviteMemory
	})
	issued[sha256.Sum256(invite.Secret)] = issuedInvite{Role: role, Expires: now.Add(cmp.Or(options.TTL, DefaultInviteTTL)).UnixMicro()}
	if err := n.log.SetSetting(invitesSetting, issued); err != nil {
		return "", err
	}
	return invite.Code(), nil
}

// serveJoin admits a device that shows a valid invite. Any other learns only that it was refused.
func (n *Node) serveJoin(ctx context.Context, from DeviceID, stream transport.Stream) error {
	var request protocol.JoinRequest
	if err := receiveFrame(stream, maxJoinRequest, &request); err != nil {
		return err
	}
	refusal, err := n.redeem(ctx, from, request)
	if err != nil {
		n.config.Logger.Warn("could not admit a device", "device", from.Short(), "error", err)
		refusal = "the inviting device could not record the new member: check its status, then try again"
	}
	if refusal != "" {
		return sendFrame(stream, protocol.JoinReply{Refusal: refusal})
	}
	genesis, err := n.log.At(core.Dot{Seq: 1})
	if err != nil {
		return err
	}
	n.followMembers()
	return sendFrame(stream, protocol.JoinReply{Genesis: &genesis.Sealed})
}

func (n *Node) redeem(ctx context.Context, device DeviceID, request protocol.JoinRequest) (refusal string, err error) {
	n.inviting.Lock()
	defer n.inviting.Unlock()
	issued := issuedInvites{}
	if err := n.log.Setting(invitesSetting, &issued); err != nil {
		return "", err
	}
	key, members := sha256.Sum256(request.Secret), n.view.Load().state.Members
	invite, found := issued[key]
	member, _ := members.Find(device)
	switch {
	case !found:
		return "the inviting device does not know it: ask for a new one", nil
	case request.Version != protocol.Version:
		return "the two devices run different versions of DoltSwarm: update the older one", nil
	case !n.config.trusts(device):
		return "this device is not in the directory that the inviting device uses", nil
	case invite.UsedBy == device && members.Has(device):
		return "", nil // an interrupted join goes on
	case !invite.UsedBy.IsZero() && (invite.UsedBy != device || member.Removed):
		return "it has already been used, and each invite admits one device: ask for a new one", nil
	case n.config.Clock().UnixMicro() > invite.Expires:
		return "it has expired: ask for a new one", nil
	case !members.IsOwner(n.self):
		return "the device that made it is no longer an owner: ask another member", nil
	}
	name := request.Name
	if n.config.Identity != nil {
		name, _ = n.config.Identity.Lookup(device)
	}
	if name, err = TidyDeviceName(name); err != nil {
		return err.Error(), nil
	}
	// The invite is spent first, so that no crash lets it admit two devices.
	invite.UsedBy = device
	issued[key] = invite
	if err := n.log.SetSetting(invitesSetting, issued); err != nil || members.Has(device) {
		return "", err
	}
	name = distinctName(name, members)
	return "", n.changeMember(ctx, protocol.Membership{Action: protocol.Admit, Device: device, Name: name, Role: invite.Role}, "Added "+name)
}

// distinctName numbers a name that a member already has, so that a conflict can say who did what.
func distinctName(name string, members core.Members) string {
	distinct := name
	for number := 2; slices.ContainsFunc(members.Current(), func(member core.Member) bool { return strings.EqualFold(member.Name, distinct) }); number++ {
		distinct = fmt.Sprintf("%s %d", name, number)
	}
	return distinct
}
