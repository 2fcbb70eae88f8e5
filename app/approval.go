package app

import (
	"context"
	"slices"

	"github.com/doltswarm/doltswarm/app/nearby"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Nearby has the open requests to join without an invite.
func (d *Device) Nearby() *nearby.Service { return d.nearby }

// JoinNearby asks the devices around for an invite, and joins with the first that both people approve.
func (d *Device) JoinNearby(ctx context.Context, progress func(engine.JoinProgress)) (*Database, error) {
	if d.Paused() {
		return nil, engine.ErrPaused
	}
	code, err := d.nearby.Ask(ctx, d.Name())
	if err != nil {
		return nil, err
	}
	return d.Join(ctx, code, progress)
}

// ApproveNearby sends an ordinary invite to a device that asked to join.
func (db *Database) ApproveNearby(asker protocol.DeviceID, role protocol.Role) error {
	code, err := db.Invite(engine.InviteOptions{Role: role, TTL: 2 * nearby.Patience})
	if err != nil {
		return err
	}
	return db.device.nearby.Approve(asker, code)
}

// listenNearby takes requests only where a person can see them.
func (d *Device) listenNearby(on bool) error {
	if on && d.serveOptions().Observer != nil {
		return d.nearby.Start()
	}
	return d.nearby.Stop()
}

func (d *Device) ownsAny() bool {
	return slices.ContainsFunc(d.openAll(), func(database *Database) bool {
		self, _ := database.self()
		return self.Role == protocol.Owner
	})
}
