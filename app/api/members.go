package api

import (
	"time"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/nearby"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// InviteInfo is an invite and what it is for.
type InviteInfo struct {
	Code     string `json:"code"`
	Database string `json:"database"`
	// Expires is known only to the device that made the invite.
	Expires time.Time `json:"expires"`
}

// ReadInvite checks an invite without using it.
func (b *Backend) ReadInvite(code string) (InviteInfo, error) {
	invite, err := engine.ParseInvite(code)
	if err != nil {
		return InviteInfo{}, err
	}
	return InviteInfo{Code: code, Database: invite.Repo.RepoName}, nil
}

// Invite makes a code that lets one device join.
func (b *Backend) Invite(db string, role protocol.Role) (InviteInfo, error) {
	return ask(b, "", db, func(_ job, d *app.Database) (InviteInfo, error) {
		code, err := d.Invite(engine.InviteOptions{Role: role})
		if err != nil {
			return InviteInfo{}, err
		}
		return InviteInfo{Code: code, Database: d.Name(), Expires: time.Now().Add(engine.DefaultInviteTTL)}, nil
	})
}

// RenameMember names a member, for everyone.
func (b *Backend) RenameMember(db string, device protocol.DeviceID, name string) error {
	return b.do("", db, func(j job, d *app.Database) error { return d.RenameMember(j, device, name) })
}

// SetRole makes a member an owner or an editor.
func (b *Backend) SetRole(db string, device protocol.DeviceID, role protocol.Role) error {
	return b.do("", db, func(j job, d *app.Database) error { return d.SetRole(j, device, role) })
}

// ConfirmMember accepts a member whose folder was copied or restored.
func (b *Backend) ConfirmMember(db string, device protocol.DeviceID) error {
	return b.do("", db, func(j job, d *app.Database) error { return d.ConfirmMember(j, device) })
}

// RemoveMember stops sharing a database with a device.
func (b *Backend) RemoveMember(db string, device protocol.DeviceID) error {
	return b.do("", db, func(j job, d *app.Database) error { return d.RemoveMember(j, device) })
}

// Nearby lists the open requests to join.
func (b *Backend) Nearby() nearby.State { return b.device.Nearby().State() }

// ConfirmNearby says that the device we are asking shows the same code.
func (b *Backend) ConfirmNearby(device protocol.DeviceID) error {
	return b.device.Nearby().Confirm(device)
}

// ApproveNearby sends an invite to a device that asked for one.
func (b *Backend) ApproveNearby(device protocol.DeviceID, db string, role protocol.Role) error {
	return b.do("", db, func(_ job, d *app.Database) error { return d.ApproveNearby(device, role) })
}

// DeclineNearby turns a device away.
func (b *Backend) DeclineNearby(device protocol.DeviceID) error {
	return b.device.Nearby().Decline(device)
}
