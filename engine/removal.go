package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// Members refuse a removed device, so it would never learn why. Its remover
// therefore hands it the removal event, and nothing else.
//
// Two owners may have removed each other while apart, and only a join of both
// histories can say who stays. The one whose removal came first pulls from the
// other and judges. So a removed device gains no data by removing its remover.

const (
	removerSetting = "remover"
	toldSetting    = "told"
	// announceFor is how long after a removal its author keeps looking for the removed device.
	announceFor = 30 * 24 * time.Hour
	// maxRemoval bounds what a refused device can make us read.
	maxRemoval = 1 << 20
)

type disputes struct {
	// remover is the owner who says that this device is out, until it links with us again.
	remover atomic.Pointer[DeviceID]
	// outsiders holds a provider for each refused device that we are pulling from.
	outsiders sync.Map
	// judging holds the refused devices that may pull from us.
	judging sync.Map
}

func (d *disputes) judges(device DeviceID) bool {
	_, found := d.judging.Load(device)
	return found
}

func (n *Node) chunkProviders(prefer DeviceID) []Provider {
	if outsider, found := n.disputes.outsiders.Load(prefer); found {
		return append([]Provider{outsider.(Provider)}, n.providers(prefer)...)
	}
	return n.providers(prefer)
}

func (n *Node) loadRemover() error {
	var remover *DeviceID
	err := n.log.Setting(removerSetting, &remover)
	n.disputes.remover.Store(remover)
	return err
}

func (n *Node) setRemover(remover *DeviceID) error {
	n.disputes.remover.Store(remover)
	n.poke()
	return n.log.SetSetting(removerSetting, remover)
}

func (n *Node) readmittedBy(device DeviceID) {
	if remover := n.disputes.remover.Load(); remover != nil && *remover == device {
		_ = n.setRemover(nil) // if it is not saved, the next link clears it again
	}
}

// ownRemovals returns, by device, this device's removals that still stand.
func (n *Node) ownRemovals() (map[DeviceID]*core.Entry, error) {
	v := n.view.Load()
	if !slices.ContainsFunc(v.state.Members, func(member core.Member) bool { return member.Removed }) {
		return nil, nil
	}
	saved, err := n.log.Preloaded()
	removals := map[DeviceID]*core.Entry{}
	for _, entry := range append(saved, v.unsaved...) {
		if entry.Author != n.self || v.state.Held(entry.ID).Unapplied() {
			continue
		}
		for _, member := range v.state.Members {
			if member.Removed && member.Device != n.self && v.state.Members.Removes(entry.Event, member.Device) {
				removals[member.Device] = entry
			}
		}
	}
	return removals, err
}

func (n *Node) announceRemovals() {
	// told outlasts a restart, so that a device that has taken the news cannot start a dispute later.
	told := map[DeviceID]EventCID{}
	n.noteRejected(n.log.Setting(toldSetting, &told))
	var idleAt *core.Ledger
	for sleep(n.ctx, 2*n.config.timing().Keepalive) {
		current, ledger := n.link.session.Load(), n.view.Load().state.Ledger
		if current == nil || ledger == idleAt {
			continue
		}
		removals, err := n.ownRemovals()
		idle := err == nil
		for device, removal := range removals {
			if told[device] == removal.ID || n.config.Clock().Sub(time.UnixMicro(removal.At)) >= announceFor {
				n.disputes.judging.Delete(device)
				continue
			}
			closed, err := n.announceRemoval(current.ctx, dialled{current.transport, device, n.info.Database}, removal)
			if idle = idle && closed; closed {
				n.disputes.judging.Delete(device)
				told[device] = removal.ID
				err = errors.Join(err, n.log.SetSetting(toldSetting, told))
			}
			n.noteRejected(err)
		}
		if idle {
			idleAt = ledger
		}
	}
}

// announceRemoval tells a device of its removal, and reports whether the matter is closed.
func (n *Node) announceRemoval(ctx context.Context, removed dialled, removal *core.Entry) (closed bool, err error) {
	var reply protocol.RemovalReply
	if err := converse(ctx, opener(removed, transport.ServiceRemoval), func(stream transport.Stream) error {
		if err := sendFrame(stream, removal.Sealed); err != nil {
			return err
		}
		return receiveFrame(stream, maxRemoval, &reply)
	}); err != nil {
		return false, err
	}
	switch {
	case reply.Known && !reply.Member && reply.Counter != nil:
		// It has judged and won, which only the earlier remover may do.
		counter, err := n.openRemoval(removed.device, *reply.Counter)
		if err != nil || counter.Compare(removal.Event) > 0 {
			return true, err
		}
		return true, n.setRemover(&removed.device)
	case reply.Known && reply.Member:
		// If it has judged and lost, its own writes up to then are not here yet.
		if n.disputes.judges(removed.device) {
			if err := n.pullFromOutsider(ctx, removed); err != nil {
				return false, err
			}
		}
		return true, nil
	case reply.Counter == nil:
		return true, nil
	}
	counter, err := n.openRemoval(removed.device, *reply.Counter)
	if err != nil {
		return true, err
	}
	if counter.Compare(removal.Event) < 0 {
		n.disputes.judging.Store(removed.device, true)
		return false, nil
	}
	err = n.pullFromOutsider(ctx, removed)
	return err == nil, err
}

func (n *Node) pullFromOutsider(ctx context.Context, outsider dialled) error {
	if _, busy := n.disputes.outsiders.LoadOrStore(outsider.device, outsider); busy {
		return fmt.Errorf("already pulling from %s", outsider.device.Short())
	}
	defer n.disputes.outsiders.Delete(outsider.device)
	return n.pull(ctx, outsider, nil)
}

// openRemoval checks that an event is a removal of this device, signed by the given owner.
func (n *Node) openRemoval(from DeviceID, sealed protocol.Sealed) (*protocol.Event, error) {
	event, err := protocol.OpenEvent(sealed)
	if err != nil {
		return nil, err
	}
	members := n.view.Load().state.Members
	author, _ := members.Find(from)
	if event.Author != from || author.Role != Owner || event.Database != n.info.Database || !n.config.trusts(from) || !members.Removes(event, n.self) {
		return nil, fmt.Errorf("%w: not a removal of this device by an owner", protocol.ErrMalformed)
	}
	return event, nil
}

func (n *Node) serveRemoval(from DeviceID, stream transport.Stream) error {
	if _, everAdmitted := n.view.Load().state.Members.Find(from); !everAdmitted {
		return nil
	}
	var sealed protocol.Sealed
	if err := receiveFrame(stream, maxRemoval, &sealed); err != nil {
		return err
	}
	removal, err := n.openRemoval(from, sealed)
	if err != nil {
		return err
	}
	v := n.view.Load()
	known, entryErr := n.entry(v, removal.ID)
	own, err := n.ownRemovals()
	if err := errors.Join(entryErr, err); err != nil {
		return err
	}
	reply := protocol.RemovalReply{Known: known != nil, Member: v.state.Members.Has(from)}
	if counter := own[from]; counter != nil {
		reply.Counter = &counter.Sealed
	} else if !reply.Known && reply.Member {
		err = n.setRemover(&from)
	}
	return errors.Join(err, sendFrame(stream, reply))
}
