package sim

import (
	"fmt"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// violation is a broken promise. It travels as a panic, up to run.
type violation string

func must(holds bool, format string, args ...any) {
	if !holds {
		panic(violation(fmt.Sprintf(format, args...)))
	}
}

// succeed is for core's errors: the toy data and archive give it no excuse for one.
func succeed(err error) {
	if err != nil {
		panic(violation(err.Error()))
	}
}

// checkState compares what a reader would see now with the oracle, and returns
// the oracle's state. The node's history must be saved.
func (n *node) checkState() model {
	o := &n.world.oracle
	want, got := o.replayAll(o.commits[n.replica.Tip().ID].model, n.known), n.current()
	data := o.data.table(got.Root)
	must(data.valid(), "%s shows data that breaks a constraint: %v", n, data)
	must(want.covered == n.known, "%s has finalized events that it does not hold", n)

	var parked, held, members set
	for _, record := range got.Select(func(core.Held) bool { return true }) {
		if held.add(o.numbers[record.Entry.ID]); record.Parked() {
			parked.add(o.numbers[record.Entry.ID])
		}
	}
	for _, member := range got.Members.Current() {
		members.add(deviceNumber(member.Device))
	}

	// Nothing is lost: this needs no replay, so it holds the oracle to account too.
	var receipts set
	for number := range n.known.without(held).all() {
		receipts = receipts.or(o.data.inserted(&o.facts[number].Change))
	}
	must(data.receipts == receipts, "%s has the rows of transactions %v, but applied %v", n, data.receipts, receipts)
	var sum int32
	for receipt := range receipts.all() {
		sum += amount(receipt)
	}
	must(data.cells[total] == sum, "%s has a total of %d, but its transactions add up to %d", n, data.cells[total], sum)

	must(got.Root == want.root, "%s has data %v, not %v", n, data, o.data.table(want.root))
	must(parked == want.parked && got.ParkedCount == parked.count(), "%s has parked %v, not %v", n, parked, want.parked)
	must(members == want.members, "%s has members %v, not %v", n, members, want.members)
	return want
}

// checkFreshness holds each entry of a node's vector against what the member has really written.
func (n *node) checkFreshness() {
	w, now := n.world, n.now()
	for device, point := range n.replica.Freshness(now, n.current().Members) {
		author := w.nodes[deviceNumber(device)]
		if author == n || author.restored {
			continue
		}
		author.vouched = author.vouched.Max(point.HLC)
		for number := range author.written.without(n.known).all() {
			missing := w.oracle.facts[number]
			must(point.HLC.Before(missing.HLC), "%s claims all of %s up to %v, but lacks event %d at %v", n, author, point.HLC, number, missing.HLC)
			claimed := w.time - (now.Elapsed - point.At)
			must(!point.Dated || claimed <= missing.acknowledged,
				"%s claims to be level with %s as of %v, but lacks event %d of %v", n, author, claimed, number, missing.acknowledged)
		}
		must(!point.Dated || point.At <= now.Elapsed, "%s dates its news of %s in the future", n, author)
	}
}

// checkWrite checks a new event against the state it was made on, and returns the truth about it.
func (n *node) checkWrite(event *protocol.Event, base model) *fact {
	o := &n.world.oracle
	made := &fact{Event: event, number: len(o.facts), author: n.number, acknowledged: n.world.time}
	for _, id := range event.Needs() {
		made.past = made.past.or(o.facts[o.numbers[id]].past)
	}
	made.writtenOn = made.past.without(base.unapplied)
	must(made.past.covers(base.covered.without(base.unapplied)), "%s wrote on events that are not its ancestors", n)
	must(n.restored || made.past.covers(n.written), "%s wrote an event that does not follow its earlier ones", n)
	must(n.restored || n.vouched.Before(event.HLC), "%s wrote at %v, though others had all its writes up to %v", n, event.HLC, n.vouched)
	made.past.add(made.number)
	return made
}

// checkHistory checks what a node is about to save.
func (n *node) checkHistory() {
	w := n.world
	for _, commit := range n.replica.UnsavedHistory() {
		if w.oracle.learn(&commit.Commit) {
			w.stats.Forks++
			must(!w.linear, "%s forked the history at event %d, though everyone is connected", n, w.oracle.numbers[commit.Event])
		}
	}
	tip := w.oracle.commits[n.replica.Tip().ID]
	if tip != n.savedTip {
		must(n.savedTip == nil || tip.descendsFrom(n.savedTip), "a step has left the history of %s", n)
		w.logf("%s moves to %.6s: join %t, covering %v", n, tip.id, tip.last == nil, tip.covered)
		n.savedTip = tip
	}
}

// disagreement says why the members have not yet settled, or returns "".
// Removed devices hand their work over too, so every event must be in.
func (w *world) disagreement() string {
	reason := "no device has finalized every event and is still a member"
	for _, n := range w.nodes {
		if n.replica == nil || n.savedTip.covered.count() < len(w.oracle.facts) || !n.savedTip.members.has(n.number) {
			continue
		}
		reason = ""
		for number := range n.savedTip.members.all() {
			if other := w.nodes[number]; other.replica.Tip().ID != n.savedTip.id {
				reason = fmt.Sprintf("%s is at commit %.6s and %s at %.6s", n, n.savedTip.id, other, other.replica.Tip().ID)
			}
		}
		if reason == "" {
			for number := range n.savedTip.members.all() {
				w.nodes[number].checkState()
			}
			break
		}
	}
	return reason
}
