package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// takeOverRole returns n, or a new node on its folder once a former key has
// passed on its role. That is one event, so a crash leaves it done or still to do.
func (n *Node) takeOverRole() (*Node, error) {
	members, config := n.view.Load().state.Members, n.config
	heir := n.self
	if _, listed := members.Find(heir); listed {
		return n, nil
	}
	held := slices.IndexFunc(config.FormerSigners, func(former Signer) bool { return members.Has(former.Device()) })
	if held < 0 {
		return n, nil
	}
	former := config
	former.Signer = config.FormerSigners[held]
	former.FormerSigners, config.FormerSigners = nil, nil
	if err := errors.Join(n.Close(), passOnRole(former, heir)); err != nil {
		config.Logger.Error("could not move to the new device key, and will try again at the next start", "error", err)
	}
	return OpenNode(config)
}

func passOnRole(former NodeConfig, heir DeviceID) (err error) {
	n, err := OpenNode(former)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.Close()) }()
	// Invites name the old key, so they stay with the copy that keeps it.
	if err := n.log.SetSetting(invitesSetting, issuedInvites{}); err != nil {
		return err
	}
	members := n.view.Load().state.Members
	old := members.Name(n.self)
	name := distinctName(old, members)
	if len(name) > protocol.MaxNameBytes {
		name = heir.Short()
	}
	return n.changeMember(n.ctx, protocol.Membership{Action: protocol.Move, Device: heir, Name: name},
		fmt.Sprintf("A copy of %s became %s", old, name))
}
