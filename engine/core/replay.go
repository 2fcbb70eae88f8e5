package core

import (
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// replay applies one event to a state, or parks it. It is a pure function of
// the state, the event and the event's ancestors.
func (r *Replica) replay(state State, entry *Entry) (State, protocol.Outcome, error) {
	root, outcome, err := r.judge(state, entry)
	if err != nil {
		return State{}, outcome, fmt.Errorf("replaying event %s: %w", entry.ID.Short(), err)
	}
	outcome.Event = entry.ID
	if outcome.Verdict != protocol.Applied {
		root = state.Root
	}
	return State{Root: root, Ledger: state.after(entry, outcome)}, outcome, nil
}

func (r *Replica) judge(state State, entry *Entry) (protocol.Hash, protocol.Outcome, error) {
	if refusal := state.Members.refusal(entry.Event); refusal != "" {
		return state.Root, parked(&protocol.Clash{Kind: protocol.ClashMembership, Detail: refusal}), nil
	}
	if slices.ContainsFunc(entry.Resolves, func(target protocol.Settlement) bool { return !state.Held(target.Event).Parked() }) {
		outcome, err := r.judgeLateResolution(state, entry)
		return state.Root, outcome, err
	}
	if entry.Base == entry.Root {
		return state.Root, protocol.Outcome{}, nil
	}
	leader, err := r.leaderOf(state, entry)
	if err != nil {
		return state.Root, protocol.Outcome{}, err
	}
	if leader != nil {
		outcome := parked(&protocol.Clash{Kind: protocol.ClashFollower})
		outcome.Behind = leader.ID
		return state.Root, outcome, nil
	}
	root, clash, err := r.merge(state.Root, &entry.Change)
	if clash != nil {
		return state.Root, parked(clash), err
	}
	return root, protocol.Outcome{}, err
}

func parked(clash *protocol.Clash) protocol.Outcome {
	return protocol.Outcome{Verdict: protocol.Parked, Clash: clash}
}

// merge replays a change with its own base as the ancestor. Any other ancestor
// would report clashes between writes that were not concurrent, and would undo
// a change that restores an older value.
func (r *Replica) merge(state protocol.Hash, change *protocol.Change) (protocol.Hash, *protocol.Clash, error) {
	if state == change.Base {
		return change.Root, nil, nil
	}
	r.counters.Merges++
	return r.data.Replay(state, change)
}

// leaderOf returns the unapplied event that entry builds on, or nil.
func (r *Replica) leaderOf(state State, entry *Entry) (*Entry, error) {
	candidates := state.Select(func(held Held) bool { return held.Unapplied() && r.clock.marks.writtenOn(entry, held.Entry) })
	for _, held := range candidates {
		if held.Entry.Base == held.Entry.Root {
			continue
		}
		follows, err := r.data.Follows(&entry.Change, &held.Entry.Change)
		if follows || err != nil {
			return held.Entry, err
		}
	}
	return nil, nil
}

// judgeLateResolution handles a resolution whose targets are no longer all
// parked. The targets' rows count too: "keep" changes nothing itself, yet
// disagrees with an earlier "take".
func (r *Replica) judgeLateResolution(state State, entry *Entry) (protocol.Outcome, error) {
	scope := []*protocol.Change{&entry.Change}
	for _, settlement := range entry.Resolves {
		target, err := r.clock.mustGet(settlement.Event)
		if err != nil {
			return protocol.Outcome{}, err
		}
		scope = append(scope, &target.Change)
	}
	agrees, err := r.data.Agrees(state.Root, entry.Root, scope)
	if agrees {
		return protocol.Outcome{Verdict: protocol.Void}, err
	}
	return parked(&protocol.Clash{Kind: protocol.ClashSettled}), err
}
