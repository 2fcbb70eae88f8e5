package sim

import (
	"slices"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

func (w *world) change(base protocol.Hash, root table, hint protocol.Hint) protocol.Change {
	hint.Additive = append(hint.Additive, column(total))
	return protocol.Change{Base: base, Root: w.oracle.data.root(root), Hints: []protocol.Hint{hint}}
}

// unchanged is the change of an event that touches no data.
func (n *node) unchanged() protocol.Change {
	root := n.current().Root
	return n.world.change(root, n.world.oracle.data.table(root), protocol.Hint{})
}

// transact runs a random transaction, at times one that began on older data.
func (n *node) transact() {
	w := n.world
	receipt := len(w.oracle.facts)
	if receipt == maxEvents {
		return
	}
	base := n.current().Root
	if !n.snapshot.IsZero() && w.oneIn(4) {
		base = n.snapshot
	}
	data, hint := w.oracle.data.table(base), protocol.Hint{}
	data.receipts.add(receipt)
	data.cells[total] += amount(receipt)
	first := w.random.IntN(total)
	for i := range 1 + w.random.IntN(3) {
		switch cell := (first + 3*i) % total; {
		case cell == stock:
			data.cells[cell] += w.random.Int32N(7) - 4
			hint.Additive = append(hint.Additive, column(cell))
		case cell < plainCells && w.oneIn(2):
			data.cells[cell] = (data.cells[cell] + 1) % 3
		default:
			data.cells[cell] = w.random.Int32N(3)
			hint.Literal = append(hint.Literal, column(cell))
		}
	}
	if !data.valid() {
		return
	}
	change, clash, err := n.replica.Rebase(w.change(base, data, hint))
	succeed(err)
	must(clash == nil || base != change.Base, "%s refused a transaction on its current data", n)
	n.snapshot = change.Base
	if clash == nil {
		n.write(&protocol.Event{Change: change})
	}
}

// resolve keeps or takes a conflict's first event, or its whole chain.
func (n *node) resolve(chain []core.Held) {
	w, state := n.world, n.current()
	if w.oneIn(2) {
		chain = chain[:1]
	}
	take := w.oneIn(2)
	data, event := w.oracle.data.table(state.Root), &protocol.Event{}
	settle := func(target protocol.Settlement) {
		listed := slices.ContainsFunc(event.Resolves, func(s protocol.Settlement) bool { return s.Event == target.Event })
		if !listed && state.Held(target.Event).Parked() {
			event.Resolves = append(event.Resolves, target)
		}
	}
	for _, held := range chain {
		taken := take && held.Entry.Member == nil
		settle(protocol.Settlement{Event: held.Entry.ID, Taken: taken})
		if taken {
			w.force(&data, &held.Entry.Change)
			for _, target := range held.Entry.Resolves {
				settle(target)
			}
		}
	}
	if event.Change = w.change(state.Root, data, protocol.Hint{}); data.valid() && n.write(event) {
		w.stats.Resolutions++
	}
}

// force puts a parked change's values over whatever is there.
func (w *world) force(data *table, change *protocol.Change) {
	toy := w.oracle.data
	for cell := range total {
		if toy.changes(change, cell) {
			data.cells[cell] = toy.table(change.Root).cells[cell]
		}
	}
	for receipt := range toy.inserted(change).without(data.receipts).all() {
		data.receipts.add(receipt)
		data.cells[total] += amount(receipt)
	}
}

// resolveSomething has one person settle a conflict, and at times another settle the same one at once.
func (w *world) resolveSomething(n *node) {
	conflicts := n.current().Conflicts()
	if len(conflicts) == 0 {
		return
	}
	chain := pick(w, conflicts)
	n.resolve(chain)
	if other := pick(w, w.nodes); other.awake() && other.current().Held(chain[0].Entry.ID).Parked() {
		other.resolve(chain[:1])
	}
}

// admit lets a device in, or back in. A new one copies the owner's history and connects.
func (n *node) admit(newcomer *node, role protocol.Role) {
	change := &protocol.Membership{Action: protocol.Admit, Device: deviceID(newcomer.number), Name: newcomer.String(), Role: role}
	if !n.write(&protocol.Event{Change: n.unchanged(), Member: change}) || newcomer.archive != nil {
		return
	}
	newcomer.boot()
	newcomer.copyFrom(n)
}

func (n *node) copyFrom(other *node) {
	events, commits := other.serve(n.pullRequest(false))
	must(n.receive(events...), "%s was sent events out of order", n)
	succeed(n.replica.Heal(commits))
	n.save()
}

func (n *node) remove(other *node) {
	change := &protocol.Membership{Action: protocol.Remove, Device: deviceID(other.number)}
	if n.write(&protocol.Event{Change: n.unchanged(), Member: change}) {
		n.world.stats.Removals++
	}
}

// changeMembers admits a device, or removes one, which at times removes the remover in the same instant.
func (w *world) changeMembers(n *node) {
	other := pick(w, w.nodes)
	if !n.current().Members.Has(deviceID(other.number)) {
		n.admit(other, pick(w, []protocol.Role{protocol.Owner, protocol.Editor}))
		return
	}
	if w.oneIn(2) {
		n.remove(other)
		if other.awake() && w.oneIn(2) {
			other.remove(n)
		}
	}
}
