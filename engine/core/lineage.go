package core

import (
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Lineage returns a member whose key came by a move, then each moved key before it.
// It is empty for a device that an owner admitted.
func (m Members) Lineage(device protocol.DeviceID) (lineage []Member) {
	for member, _ := m.Find(device); member.Move != nil; member, _ = m.Find(member.Move.Author) {
		lineage = append(lineage, member)
	}
	return lineage
}

// Inherits reports whether heir has its role from origin, through moves that no owner has confirmed.
func (m Members) Inherits(heir, origin protocol.DeviceID) bool {
	for _, member := range m.Lineage(heir) {
		if member.Confirmed != (protocol.HLC{}) {
			break
		}
		if member.Move.Author == origin {
			return true
		}
	}
	return false
}

// OnTrial reports whether a member would go with the removal of another.
func (m Members) OnTrial(member Member) bool {
	return member.Move != nil && slices.ContainsFunc(m, func(origin Member) bool { return !origin.Removed && m.Inherits(member.Device, origin.Device) })
}

// Removes reports whether an event takes a device off the list. A removal covers
// the unconfirmed heirs too, unless the device is leaving or the heir is the remover.
func (m Members) Removes(event *protocol.Event, device protocol.DeviceID) bool {
	change := event.Member
	if change == nil || change.Action != protocol.Remove {
		return false
	}
	return device == change.Device || (event.Author != change.Device && event.Author != device && m.Inherits(device, change.Device))
}

func (m Members) without(removal *protocol.Event) Members {
	changed := slices.Clone(m)
	for i, member := range m {
		changed[i].Removed = member.Removed || m.Removes(removal, member.Device)
	}
	return changed
}
