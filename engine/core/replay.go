package core

import (
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Stepwise is a Run that calls Data.Replay for each change.
type Stepwise struct {
	Data  Data
	State protocol.Hash
	// merges counts the changes whose base was not the state.
	merges uint64
}

// Apply replays a change with its own base as the ancestor. Any other ancestor
// would report clashes between writes that were not concurrent, and would undo
// a change that restores an older value.
func (s *Stepwise) Apply(change *protocol.Change) (*protocol.Clash, error) {
	if s.State == change.Base {
		s.State = change.Root
		return nil, nil
	}
	s.merges++
	root, clash, err := s.Data.Replay(s.State, change)
	if clash == nil && err == nil {
		s.State = root
	}
	return clash, err
}

// Root returns the result so far.
func (s *Stepwise) Root() (protocol.Hash, error) { return s.State, nil }

// replay applies one event to a state, or parks it. It is a pure function of
// the state, the event and the event's ancestors.
func (r *Replica) replay(state State, entry *Entry) (State, protocol.Outcome, error) {
	run := &Stepwise{Data: r.data, State: state.Root}
	ledger, outcome, err := r.replayOn(run, state.Ledger, entry)
	r.counters.Merges += run.merges
	return State{Root: run.State, Ledger: ledger}, outcome, err
}

func (r *Replica) replayOn(run Run, ledger *Ledger, entry *Entry) (*Ledger, protocol.Outcome, error) {
	outcome, err := r.judge(run, ledger, entry)
	if err != nil {
		return nil, outcome, fmt.Errorf("replaying event %s: %w", entry.ID.Short(), err)
	}
	outcome.Event = entry.ID
	return ledger.after(entry, outcome), outcome, nil
}

func (r *Replica) judge(run Run, ledger *Ledger, entry *Entry) (protocol.Outcome, error) {
	if refusal := ledger.Members.refusal(entry.Event); refusal != "" {
		return parked(&protocol.Clash{Kind: protocol.ClashMembership, Detail: refusal}), nil
	}
	if slices.ContainsFunc(entry.Resolves, func(target protocol.Settlement) bool { return !ledger.Held(target.Event).Parked() }) {
		if discardsAgain(ledger, entry) {
			return protocol.Outcome{Verdict: protocol.Void}, nil
		}
		return r.judgeLateResolution(run, entry)
	}
	if entry.Base == entry.Root {
		return protocol.Outcome{}, nil
	}
	leader, err := r.leaderOf(ledger, entry)
	if err != nil {
		return protocol.Outcome{}, err
	}
	if leader != nil {
		outcome := parked(&protocol.Clash{Kind: protocol.ClashFollower})
		outcome.Behind = leader.ID
		return outcome, nil
	}
	clash, err := run.Apply(&entry.Change)
	if clash != nil {
		return parked(clash), err
	}
	return protocol.Outcome{}, err
}

func parked(clash *protocol.Clash) protocol.Outcome {
	return protocol.Outcome{Verdict: protocol.Parked, Clash: clash}
}

// leaderOf returns the unapplied event that entry builds on, or nil.
func (r *Replica) leaderOf(ledger *Ledger, entry *Entry) (*Entry, error) {
	for _, held := range r.suspectsAt(ledger, entry).unapplied {
		if !r.clock.marks.writtenOn(entry, held.Entry) || held.Entry.Base == held.Entry.Root {
			continue
		}
		follows, err := r.data.Follows(&entry.Change, &held.Entry.Change)
		if follows || err != nil {
			return held.Entry, err
		}
	}
	return nil, nil
}

// discardsAgain reports whether a resolution only discards what was discarded
// already. The two agree, whatever has been written to those rows since.
func discardsAgain(ledger *Ledger, entry *Entry) bool {
	return entry.Base == entry.Root && !slices.ContainsFunc(entry.Resolves, func(target protocol.Settlement) bool {
		held := ledger.Held(target.Event)
		return target.Taken || held.Taken || held.SettledBy == nil || held.SettledBy.Base != held.SettledBy.Root
	})
}

// judgeLateResolution handles a resolution whose targets are no longer all
// parked. The targets' rows count too: "keep" changes nothing itself, yet
// disagrees with an earlier "take".
func (r *Replica) judgeLateResolution(run Run, entry *Entry) (protocol.Outcome, error) {
	scope := []*protocol.Change{&entry.Change}
	for _, settlement := range entry.Resolves {
		target, err := r.clock.mustGet(settlement.Event)
		if err != nil {
			return protocol.Outcome{}, err
		}
		scope = append(scope, &target.Change)
	}
	root, err := run.Root()
	if err != nil {
		return protocol.Outcome{}, err
	}
	agrees, err := r.data.Agrees(root, entry.Root, scope)
	if agrees {
		return protocol.Outcome{Verdict: protocol.Void}, err
	}
	return parked(&protocol.Clash{Kind: protocol.ClashSettled}), err
}
