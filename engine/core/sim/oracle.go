package sim

import (
	"bytes"
	"cmp"
	"math/big"
	"slices"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// oracle works out what every state must be, straight from the protocol's
// rules. It shares only the toy merge with core: it caches nothing between
// events, and knows what each author really saw instead of reading the event.
type oracle struct {
	data *toyData
	// facts holds the acknowledged events, by number.
	facts   []*fact
	numbers map[protocol.EventCID]int
	commits map[protocol.Hash]*commitModel
	// steps numbers every step that any member has saved.
	steps big.Int
}

// fact is the truth about one event.
type fact struct {
	*protocol.Event
	number, author int
	acknowledged   time.Duration
	// past holds the event and its ancestors, and writtenOn those that were applied in its base.
	past, writtenOn set
}

// model is a state of the database.
type model struct {
	root                       protocol.Hash
	covered, parked, unapplied set
	members, owners            set
	// discarded holds the events that a resolution settled by changing nothing.
	discarded set
}

type commitModel struct {
	model
	id protocol.Hash
	// last is nil for a join.
	last *fact
	// steps holds the steps that the commit is or descends from.
	steps big.Int
}

func inTotalOrder(a, b *fact) int {
	return cmp.Or(cmp.Compare(a.HLC.Wall, b.HLC.Wall), cmp.Compare(a.HLC.Logical, b.HLC.Logical),
		bytes.Compare(a.Author[:], b.Author[:]), bytes.Compare(a.ID[:], b.ID[:]))
}

// replayAll replays, in total order, those of events that the state does not cover.
func (o *oracle) replayAll(state model, events set) model {
	var ordered []*fact
	for number := range events.without(state.covered).all() {
		ordered = append(ordered, o.facts[number])
	}
	slices.SortFunc(ordered, inTotalOrder)
	for _, event := range ordered {
		state = o.replay(state, event)
	}
	return state
}

func (o *oracle) replay(state model, event *fact) model {
	state.covered.add(event.number)
	parked := state
	parked.parked.add(event.number)
	parked.unapplied.add(event.number)

	next, allowed := state.withMembership(event.Event)
	if !allowed {
		return parked
	}
	scope, late, discardsAgain := []*protocol.Change{&event.Change}, false, event.Base == event.Root
	for _, settlement := range event.Resolves {
		target := o.facts[o.numbers[settlement.Event]]
		scope, late = append(scope, &target.Change), late || !state.parked.has(target.number)
		next.parked.remove(target.number)
		if settlement.Taken {
			next.unapplied.remove(target.number)
		} else if event.Base == event.Root {
			next.discarded.add(target.number)
		}
		discardsAgain = discardsAgain && !settlement.Taken && state.discarded.has(target.number)
	}
	if late {
		if agrees, _ := o.data.Agrees(state.root, event.Root, scope); agrees || discardsAgain {
			return state
		}
		return parked
	}
	for leader := range state.unapplied.and(event.writtenOn).all() {
		if follows, _ := o.data.Follows(&event.Change, &o.facts[leader].Change); follows {
			return parked
		}
	}
	var clash *protocol.Clash
	if next.root, clash, _ = o.data.Replay(state.root, &event.Change); clash != nil {
		return parked
	}
	return next
}

// withMembership applies an event's change to the member list, and reports whether its author may make the event.
func (m model) withMembership(event *protocol.Event) (model, bool) {
	author := deviceNumber(event.Author)
	allowed := event.Genesis != nil || m.members.has(author)
	if event.Member == nil {
		return m, allowed
	}
	subject := deviceNumber(event.Member.Device)
	leaving := subject == author && event.Member.Action == protocol.Remove
	allowed = allowed && (event.Genesis != nil || leaving || m.owners.has(author))
	if event.Member.Action == protocol.Remove {
		m.members.remove(subject)
		m.owners.remove(subject)
	} else if !m.members.has(subject) {
		m.members.add(subject)
		if event.Member.Role == protocol.Owner {
			m.owners.add(subject)
		}
	}
	return m, allowed && !m.owners.empty()
}

// learn checks a commit the first time that any member saves it, and reports whether it forks the history.
func (o *oracle) learn(commit *protocol.Commit) (forks bool) {
	if o.commits[commit.ID] != nil {
		return false
	}
	made := &commitModel{id: commit.ID}
	var parents []*commitModel
	for _, id := range commit.Parents {
		must(o.commits[id] != nil, "commit %s was saved before its parent", commit.ID)
		parents = append(parents, o.commits[id])
		made.steps.Or(&made.steps, &o.commits[id].steps)
	}
	if commit.IsJoin() {
		made.model = o.join(parents)
	} else {
		number, acknowledged := o.numbers[commit.Event]
		must(acknowledged, "step %s records an event that was never saved", commit.ID)
		made.last = o.facts[number]
		before := model{root: made.last.Base}
		if len(parents) > 0 {
			before = parents[0].model
		}
		made.model = o.replay(before, made.last)
		must(!before.covered.has(number) && made.covered.covers(made.last.past), "event %d is finalized out of turn", number)

		forks = made.steps.Cmp(&o.steps) != 0
		step := o.steps.BitLen()
		made.steps.SetBit(&made.steps, step, 1)
		o.steps.SetBit(&o.steps, step, 1)
	}
	must(commit.Root == made.root, "commit %s has data %v, not %v", commit.ID, o.data.table(commit.Root), o.data.table(made.root))
	o.commits[commit.ID] = made
	return forks
}

// join checks a join's parents and returns its state.
func (o *oracle) join(sides []*commitModel) model {
	common, all := sides[0].covered, set{}
	for _, side := range sides {
		must(side.last != nil, "a join of joins")
		for _, other := range sides {
			must(side == other || !side.descendsFrom(other), "a join of a step with its own ancestor")
		}
		common, all = common.and(side.covered), all.or(side.covered)
	}
	authors := func(side *commitModel) int {
		var devices set
		for number := range side.covered.without(common).all() {
			devices.add(o.facts[number].author)
		}
		return devices.count()
	}
	must(slices.IsSortedFunc(sides, func(a, b *commitModel) int {
		return cmp.Or(authors(b)-authors(a), b.covered.count()-a.covered.count(), a.last.HLC.Compare(b.last.HLC), a.id.Compare(b.id))
	}), "a join's sides are ranked wrongly")
	return o.replayAll(sides[0].model, all)
}

func (c *commitModel) descendsFrom(other *commitModel) bool {
	return new(big.Int).AndNot(&other.steps, &c.steps).Sign() == 0
}
