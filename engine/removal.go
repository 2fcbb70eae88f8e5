package engine

import (
	"cmp"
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
// histories can say who stays. They first compare their sides as that join will.
// The one that is bound to lose hands over its history and receives nothing. The
// other pulls, and replay gives the verdict. When either removal was made plays no part.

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
	// judging holds the refused devices whose side outranks ours, and which may pull from us.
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

// memberEvents returns, oldest first and among a few others, every change to the member list.
func (n *Node) memberEvents(v *view) ([]*core.Entry, error) {
	saved, err := n.log.Preloaded()
	return append(saved, v.unsaved...), err
}

// ownRemovals returns, by device, this device's removals that still stand.
func (n *Node) ownRemovals() (map[DeviceID]*core.Entry, error) {
	v := n.view.Load()
	if !slices.ContainsFunc(v.state.Members, func(member core.Member) bool { return member.Removed }) {
		return nil, nil
	}
	entries, err := n.memberEvents(v)
	removals := map[DeviceID]*core.Entry{}
	for _, entry := range entries {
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
	if reply.Known && reply.Member {
		// If it has judged and lost after all, its own writes up to then are not here yet.
		if n.disputes.judges(removed.device) {
			err = n.pullFromOutsider(ctx, removed)
		}
		return err == nil, err
	}
	if reply.Counter == nil {
		return true, nil
	}
	if _, err := n.openRemoval(removed.device, *reply.Counter); err != nil {
		return true, err
	}
	outranked := outranks(reply.Side, n.view.Load().side())
	switch {
	case reply.Known && (outranked || n.disputes.judges(removed.device)):
		return true, n.setRemover(&removed.device)
	case reply.Known:
		return true, nil
	case outranked:
		n.disputes.judging.Store(removed.device, true)
		return false, nil
	}
	n.disputes.judging.Delete(removed.device)
	err = n.pullFromOutsider(ctx, removed)
	return err == nil, err
}

func (v *view) side() protocol.Side {
	side := protocol.Side{Events: map[protocol.DeviceTag]uint64{}}
	for chain, head := range v.chains {
		side.Events[head.Author.Tag()] += v.known[chain]
		side.Newest = side.Newest.Max(head.HLC)
	}
	return side
}

// outranks foretells whether a join would put one side before the other.
func outranks(one, other protocol.Side) bool {
	lead := func(of, over protocol.Side) (authors int, events uint64) {
		for author, count := range of.Events {
			if count > over.Events[author] {
				authors, events = authors+1, events+count-over.Events[author]
			}
		}
		return authors, events
	}
	authors, events := lead(one, other)
	otherAuthors, otherEvents := lead(other, one)
	return cmp.Or(cmp.Compare(authors, otherAuthors), cmp.Compare(events, otherEvents), other.Newest.Compare(one.Newest)) > 0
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
		reply.Counter, reply.Side = &counter.Sealed, v.side()
	} else if !reply.Known && reply.Member {
		err = n.setRemover(&from)
	}
	return errors.Join(err, sendFrame(stream, reply))
}
