package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// shortestPrefix keeps a slip of the hand from naming a member or an event by its id.
const shortestPrefix = 6

// FindMember returns the current member with the given name, or whose id starts with the given text.
func (n *Node) FindMember(nameOrID string) (DeviceID, error) {
	var found []DeviceID
	for _, member := range n.view.Load().state.Members.Current() {
		if strings.EqualFold(member.Name, nameOrID) ||
			(len(nameOrID) >= shortestPrefix && strings.HasPrefix(member.Device.String(), strings.ToLower(nameOrID))) {
			found = append(found, member.Device)
		}
	}
	switch len(found) {
	case 0:
		return DeviceID{}, fmt.Errorf("%w: no member is called %q: see the member list", ErrNotFound, nameOrID)
	case 1:
		return found[0], nil
	default:
		return DeviceID{}, fmt.Errorf("%d members match %q: use the id from the member list", len(found), nameOrID)
	}
}

// RemoveMember takes a device off the member list. It keeps its copy, but each
// member that knows of the removal refuses it, and its later changes are parked.
func (n *Node) RemoveMember(ctx context.Context, device DeviceID) error {
	member, err := n.member(device)
	if err != nil {
		return err
	}
	return n.changeMember(ctx, protocol.Membership{Action: protocol.Remove, Device: device}, "Removed "+member.Name)
}

// RenameMember changes a member's name. An editor may rename only itself.
func (n *Node) RenameMember(ctx context.Context, device DeviceID, name string) error {
	member, err := n.member(device)
	if err != nil {
		return err
	}
	if name, err = TidyDeviceName(name); err != nil || name == member.Name {
		return err
	}
	if other, err := n.FindMember(name); err == nil && other != device {
		return fmt.Errorf("another member is called %q: choose another name", name)
	}
	return n.changeMember(ctx, protocol.Membership{Action: protocol.Rename, Device: device, Name: name}, fmt.Sprintf("Renamed %s to %s", member.Name, name))
}

// SetRole makes a member an owner or an editor. It also does what ConfirmMember does.
func (n *Node) SetRole(ctx context.Context, device DeviceID, role Role) error {
	member, err := n.member(device)
	switch {
	case err != nil:
		return err
	case role == member.Role:
		return n.ConfirmMember(ctx, device)
	case !role.Valid():
		return fmt.Errorf("%q is not a role: use %s or %s", role, Owner, Editor)
	}
	return n.changeMember(ctx, protocol.Membership{Action: protocol.SetRole, Device: device, Role: role}, fmt.Sprintf("Made %s an %s", member.Name, role))
}

// Leave takes this device off the member list, and keeps its copy readable. It
// first hands its changes to another member, and fails if none is in reach.
func (n *Node) Leave(ctx context.Context) error {
	member, err := n.member(n.self)
	if err != nil {
		return err
	}
	return n.whileOnline(ctx, func(ctx context.Context, current *session) error {
		if err := n.Sync(ctx); err != nil {
			return err
		}
		if len(current.Providers(DeviceID{})) == 0 {
			return fmt.Errorf("%w: no other member is in reach to be told: try again when one is online", ErrNotAllowed)
		}
		_, err := n.commitBuilt(ctx, func(root Hash) (*protocol.Event, error) {
			// The copy may be deleted next, so no write may slip in after this check.
			if v := n.view.Load(); n.unshared(v) > 0 || v.state.Root != root {
				return nil, fmt.Errorf("%w: this device has changes that no other member holds yet: try again in a moment", ErrNotAllowed)
			}
			return memberEvent(root, protocol.Membership{Action: protocol.Remove, Device: n.self}, member.Name+" left"), nil
		})
		return err
	})
}

func (n *Node) member(device DeviceID) (core.Member, error) {
	member, found := n.view.Load().state.Members.Find(device)
	if !found || member.Removed {
		return member, fmt.Errorf("%w: device %s is not a member", ErrNotFound, device.Short())
	}
	return member, nil
}

func (n *Node) changeMember(ctx context.Context, change protocol.Membership, message string) error {
	_, err := n.commit(ctx, memberEvent(n.view.Load().state.Root, change, message))
	return err
}

func memberEvent(root Hash, change protocol.Membership, message string) *protocol.Event {
	return &protocol.Event{Change: protocol.Change{Base: root, Root: root}, Message: message, Member: &change}
}
