package core

import (
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Member is a device that has been admitted to the database.
type Member struct {
	Device protocol.DeviceID
	Name   string
	Role   protocol.Role
	// Slot counts from 1 in the order of admission, and picks the member's AUTO_INCREMENT range.
	Slot    int
	Removed bool
	// Move is the event by which another key passed its role to this one, if no owner admitted it.
	Move *protocol.Event
	// Confirmed is when an owner last confirmed the member, set its role or admitted it again.
	Confirmed protocol.HLC
}

// Members lists every device ever admitted, by slot. It is never changed once made.
type Members []Member

// Find returns a device's record, even if it has been removed.
func (m Members) Find(device protocol.DeviceID) (Member, bool) {
	for _, member := range m {
		if member.Device == device {
			return member, true
		}
	}
	return Member{}, false
}

// Has reports whether the device is a member now.
func (m Members) Has(device protocol.DeviceID) bool {
	member, found := m.Find(device)
	return found && !member.Removed
}

// IsOwner reports whether the device is an owner now.
func (m Members) IsOwner(device protocol.DeviceID) bool {
	member, _ := m.Find(device)
	return member.Role == protocol.Owner && !member.Removed
}

// Name returns a device's name, or its short id if it was never admitted.
func (m Members) Name(device protocol.DeviceID) string {
	if member, found := m.Find(device); found {
		return member.Name
	}
	return device.Short()
}

// Current returns the members that have not been removed.
func (m Members) Current() Members {
	return slices.DeleteFunc(slices.Clone(m), func(member Member) bool { return member.Removed })
}

// refusal says why the member list forbids an event, or returns "".
func (m Members) refusal(event *protocol.Event) string {
	change := event.Member
	switch {
	case event.Genesis != nil:
		return ""
	case !m.Has(event.Author):
		return fmt.Sprintf("%s is no longer a member", m.Name(event.Author))
	case change == nil:
		return ""
	}
	ownAffair := change.Action == protocol.Move ||
		(change.Device == event.Author && (change.Action == protocol.Rename || change.Action == protocol.Remove))
	if !ownAffair && !m.IsOwner(event.Author) {
		return fmt.Sprintf("only an owner can change the member list, and %s is an editor", m.Name(event.Author))
	}
	after := m.with(event)
	if !slices.ContainsFunc(after, func(member Member) bool { return after.IsOwner(member.Device) }) {
		return "the database would be left with no owner"
	}
	return ""
}

func (m Members) with(event *protocol.Event) Members {
	change := event.Member
	member, found := m.Find(change.Device)
	switch {
	case change.Action == protocol.Admit && !found:
		return append(slices.Clip(m), Member{Device: change.Device, Name: change.Name, Role: change.Role, Slot: len(m) + 1})
	case change.Action == protocol.Move && !found:
		origin, _ := m.Find(event.Author)
		return append(slices.Clip(m), Member{Device: change.Device, Name: change.Name, Role: origin.Role, Slot: len(m) + 1, Move: event})
	case !found:
		return m
	case change.Action == protocol.Admit && member.Removed:
		member.Name, member.Role, member.Removed, member.Confirmed = change.Name, change.Role, false, event.HLC
	case change.Action == protocol.Rename:
		member.Name = change.Name
	case change.Action == protocol.SetRole:
		member.Role, member.Confirmed = change.Role, event.HLC
	case change.Action == protocol.Confirm:
		member.Confirmed = event.HLC
	case change.Action == protocol.Remove:
		return m.without(event)
	}
	changed := slices.Clone(m)
	changed[member.Slot-1] = member
	return changed
}
