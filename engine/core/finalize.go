package core

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// finalize makes a step for each tentative event that is causally stable: no
// active peer can still reveal a write that would come before it.
func (r *Replica) finalize(now Now, members Members) error {
	if len(r.tentative) == 0 || r.waitsForMembers(now, members) {
		r.forgiveBlocking()
		return nil
	}
	count := len(r.tentative)
	for _, peer := range r.activePeers(now, members) {
		allowed, err := r.allowedBy(peer)
		if err != nil {
			return err
		}
		if !peer.givenUpOn(now, allowed == 0, r.config.Patience, r.tip) {
			count = min(count, allowed)
		}
	}
	return r.step(count)
}

// allowedBy returns how many tentative events one active peer lets us finalize.
func (r *Replica) allowedBy(peer *peer) (int, error) {
	if hold, err := r.hold(peer.latest.Tip); hold || err != nil {
		return 0, err
	}
	return r.stableFor(peer), nil
}

// stableFor counts the tentative events before which no write of the peer can still turn up.
func (r *Replica) stableFor(peer *peer) int {
	return sort.Search(len(r.tentative), func(i int) bool { return !r.tentative[i].entry.HLC.Before(peer.stable) })
}

// hold is the rule without which busy members would keep forking after a heal:
// no step while a peer's tip is unknown, nor on a join that it has not announced.
func (r *Replica) hold(theirs protocol.Tip) (bool, error) {
	if r.tip.IsJoin() {
		return theirs.ID != r.tip.ID, nil
	}
	holds, err := r.history.holds(theirs)
	return !holds, err
}

// waitsForMembers holds back steps after a start or a wake, when silence does
// not yet mean that the others are away.
func (r *Replica) waitsForMembers(now Now, members Members) bool {
	if !r.online || now.Elapsed >= r.listenUntil {
		return false
	}
	unheard := slices.ContainsFunc(members, func(member Member) bool {
		peer := r.peers[member.Device]
		return !member.Removed && member.Device != r.config.Self &&
			(peer == nil || (!peer.active(now, r.config.Timeout) && !peer.latest.Leaving))
	})
	if !unheard {
		r.StopWaiting()
	}
	return unheard
}

// StopWaiting ends the wait that follows a start, for a caller that has looked
// for the other members by itself.
func (r *Replica) StopWaiting() { r.listenUntil = 0 }

// catchUp finalizes up to a peer's tip when that is the very commit that our
// own tentative events lead to. It adopts the tip without having to fetch it.
func (r *Replica) catchUp(theirs protocol.Tip) error {
	covered := r.tip.Covered.Count()
	if len(theirs.Joined) > 0 || theirs.Events <= covered || theirs.Events-covered > uint64(len(r.tentative)) {
		return nil
	}
	count := int(theirs.Events - covered)
	if err := r.prepareSteps(count); err != nil || r.tentative[count-1].step.ID != theirs.ID {
		return err
	}
	return r.step(count)
}

func (r *Replica) prepareSteps(count int) error {
	_, err := r.Current()
	for i, parent := 0, r.tip; i < count && err == nil; i++ {
		parent, err = r.tentative[i].stepAfter(r.data, parent)
	}
	return err
}

// stepAfter returns the step of a replayed event, which it makes only once.
func (t *tentative) stepAfter(data Data, parent *Node) (*Node, error) {
	if t.state.Root.IsZero() {
		run := Stepwise{Data: data, State: parent.Root}
		if t.outcome.Verdict == protocol.Applied && t.entry.Base != t.entry.Root {
			if clash, err := run.Apply(&t.entry.Change); clash != nil || err != nil {
				return nil, cmp.Or(err, fmt.Errorf("event %s applied in a run, but not by itself", t.entry.ID.Short()))
			}
		}
		t.state.Root = run.State
	}
	if t.step == nil {
		step, err := makeStep(data, parent, t.entry, t.state, t.outcome)
		if err != nil {
			return nil, err
		}
		t.step = step
	}
	return t.step, nil
}

// step finalizes the first count tentative events.
func (r *Replica) step(count int) error {
	if count == 0 {
		return nil
	}
	if err := r.prepareSteps(count); err != nil {
		return err
	}
	for _, next := range r.tentative[:count] {
		r.history.add(next.step)
		r.tip, r.finalized = next.step, next.state
		if len(next.step.Outcomes) > 0 {
			r.history.ledgers.Add(next.step.ID, next.state.Ledger)
		}
	}
	r.tentative = slices.Delete(r.tentative, 0, count)
	r.replayed -= count
	r.news = true
	r.forgiveBlocking()
	return nil
}

func (r *Replica) forgiveBlocking() {
	for _, peer := range r.peers {
		peer.blocking = false
	}
}
