package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// fork is a place where one key signed two different next events, as only two copies of a folder do.
type fork struct {
	// first arrived here before second. On a copy that wrote one of them, first is its own.
	first, second *core.Entry
}

// knownForks holds the forks among a number of chains, since finding them reads the log.
type knownForks struct {
	chains int
	forks  []fork
}

func (n *Node) forks(v *view) ([]fork, error) {
	if known := n.knownForks.Load(); known != nil && known.chains == len(v.chains) {
		return known.forks, nil
	}
	var forks []fork
	for chain, head := range v.chains {
		oldest := v.chainsBy(head.Author)[0]
		if chain == oldest {
			continue
		}
		second, err := n.entryAt(v, core.Dot{Chain: chain, Seq: 1})
		if err != nil {
			return nil, err
		}
		beside := core.Dot{Chain: oldest, Seq: 1}
		if !second.Prev.IsZero() {
			prev, err := n.mustEntry(v, second.Prev)
			if err != nil {
				return nil, err
			}
			beside = core.Dot{Chain: prev.Dot.Chain, Seq: prev.Dot.Seq + 1}
		}
		first, err := n.entryAt(v, beside)
		if err != nil {
			return nil, err
		}
		forks = append(forks, fork{first, second})
	}
	n.knownForks.Store(&knownForks{len(v.chains), forks})
	return forks, nil
}

// openForks returns a member's forks that no move and no owner has dealt with.
func (n *Node) openForks(v *view, member core.Member) []fork {
	forks, _ := n.forks(v) // a log that cannot be read shows as a problem of its own
	return slices.DeleteFunc(slices.Clone(forks), func(f fork) bool {
		earlier, later := f.first.HLC, f.second.HLC
		if later.Before(earlier) {
			earlier, later = later, earlier
		}
		return f.first.Author != member.Device || later.Before(member.Confirmed) ||
			slices.ContainsFunc(v.state.Members, func(heir core.Member) bool {
				return heir.Move != nil && heir.Move.Author == member.Device && !heir.Move.HLC.Before(earlier)
			})
	})
}

// MustMove reports that another copy of this folder is using the device's key,
// and that this copy is the one to give way. To do so, open the node again with a
// new Signer, a Transport for that, and the old key in FormerSigners.
//
// The copy that wrote first gives way. One that was restored in place of a lost
// original wrote last, so it keeps its key and leaves no absent member behind.
func (n *Node) MustMove() bool { return n.mustMove(n.view.Load()) }

func (n *Node) mustMove(v *view) bool {
	self, found := v.state.Members.Find(n.self)
	return found && !self.Removed && slices.ContainsFunc(n.openForks(v, self), func(f fork) bool { return f.first.Compare(f.second.Event) < 0 })
}

// unconfirmed reports whether an owner has yet to look at a copy of a member's folder.
func (n *Node) unconfirmed(v *view, member core.Member) bool {
	return v.state.Members.OnTrial(member) || len(n.openForks(v, member)) > 0
}

// ConfirmMember is how an owner accepts a member whose folder was copied or
// restored. A key that moved then stays when the key that it came from is
// removed. For any other member it does nothing.
func (n *Node) ConfirmMember(ctx context.Context, device DeviceID) error {
	member, err := n.member(device)
	if err != nil || !n.unconfirmed(n.view.Load(), member) {
		return err
	}
	return n.changeMember(ctx, protocol.Membership{Action: protocol.Confirm, Device: device}, "Confirmed "+member.Name)
}

// copyProblems says what there is to know about copies of a member's folder.
func (n *Node) copyProblems(v *view, member core.Member) (list []Problem) {
	add := func(format string, names ...any) {
		list = append(list, Problem{Code: problemCopied, Message: fmt.Sprintf(format, names...)})
	}
	if v.state.Members.OnTrial(member) {
		add("The folder of %[1]s was copied, and one copy is now the member %[2]s. An owner can confirm or remove %[2]s. "+
			"Until it is confirmed, removing %[1]s removes it too.", v.state.Members.Name(member.Move.Author), member.Name)
	}
	if member.Device == n.self && n.mustMove(v) {
		add("Another copy of this device's folder has made changes under its name. All of them were kept. " +
			"Restart DoltSwarm, and this copy becomes a member of its own.")
	} else if len(n.openForks(v, member)) > 0 {
		add("The folder of %[1]s was copied or restored, and both copies made changes. All of them were kept. "+
			"If both are in use, sync and restart each, and they become two members. If only one is, an owner can confirm %[1]s.", member.Name)
	}
	return list
}
