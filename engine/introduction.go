package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// A member that was away when a device joined takes it for a stranger, and the
// inviter may never return. So the newcomer shows its admission to each member
// that it has not heard from. That member gives nothing in return: it pulls from
// the newcomer, and replay decides who is a member.

// maxIntroduction bounds what a stranger can make us read and verify.
const maxIntroduction = 64 << 10

// introduceSelf runs for as long as the session.
func (n *Node) introduceSelf(current *session) {
	for {
		v := n.view.Load()
		var calls sync.WaitGroup
		admissions := sync.OnceValues(n.ownAdmissions)
		for _, member := range v.state.Members.Current() {
			device := member.Device
			if _, heard := v.holdings[device]; heard || device == n.self || !n.admits(device) || n.linked(device) {
				continue
			}
			if chain, err := admissions(); err == nil && len(chain) > 0 {
				calls.Go(func() { introduce(current.ctx, dialled{current.transport, device, n.info.Database}, chain) })
			}
		}
		calls.Wait()
		if !sleep(current.ctx, n.config.timing().Keepalive) {
			return
		}
	}
}

// introduce has no result: being heard is the answer, and silence leads to another try.
func introduce(ctx context.Context, member Provider, admissions []protocol.Sealed) {
	_ = converse(ctx, opener(member, transport.ServiceIntroduction), func(stream transport.Stream) error {
		if err := sendFrame(stream, admissions); err != nil {
			return err
		}
		// The open stream keeps the connection up while the member pulls.
		return receiveFrame(stream, 1, new(bool))
	})
}

// ownAdmissions returns the event that admitted this device, then the one that admitted its author, and so on.
func (n *Node) ownAdmissions() (chain []protocol.Sealed, err error) {
	entries, err := n.memberEvents(n.view.Load())
	device := n.self
	for _, entry := range slices.Backward(entries) {
		if bringsIn(entry.Event, device) && entry.Genesis == nil {
			chain, device = append(chain, entry.Sealed), entry.Author
		}
	}
	return chain, err
}

func bringsIn(event *protocol.Event, device DeviceID) bool {
	change := event.Member
	return change != nil && change.Device == device && (change.Admits() || change.Action == protocol.Move)
}

// serveIntroduction pulls from a device that was never a member here, if its admissions lead back to one who is.
func (n *Node) serveIntroduction(from DeviceID, stream transport.Stream) error {
	v, current := n.view.Load(), n.link.session.Load()
	if _, known := v.state.Members.Find(from); known || current == nil || !n.config.trusts(from) {
		return nil
	}
	var chain []protocol.Sealed
	if err := receiveFrame(stream, maxIntroduction, &chain); err != nil {
		return err
	}
	device := from
	for _, sealed := range chain {
		event, err := protocol.OpenEvent(sealed)
		if err != nil {
			return err
		}
		if event.Database != n.info.Database || !bringsIn(event, device) {
			break
		}
		if _, known := v.state.Members.Find(event.Author); !known {
			device = event.Author
		} else if n.admits(event.Author) {
			return n.pullFromOutsider(current.ctx, dialled{current.transport, from, n.info.Database})
		} else {
			break
		}
	}
	return fmt.Errorf("%w: no member has admitted this device", protocol.ErrMalformed)
}
