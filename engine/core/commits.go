package core

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// makeStep builds the commit that records one event. All that goes into it
// comes from the event and the state, so every member gets the same hash.
// parent is nil for the database's first commit.
func makeStep(data Data, parent *Node, entry *Entry, state State, outcome protocol.Outcome) (*Node, error) {
	commit := protocol.Commit{Root: state.Root, Event: entry.ID}
	var parents []*Node
	if parent != nil {
		commit.Parents, parents = []protocol.Hash{parent.ID}, []*Node{parent}
	}
	if notable(entry, outcome) {
		commit.Outcomes = []protocol.Outcome{outcome}
	}
	var err error
	commit.ID, err = data.Commit(protocol.CommitSpec{
		Parents: commit.Parents,
		Root:    state.Root,
		Name:    state.Members.Name(entry.Author),
		Email:   entry.Author.Short() + "@doltswarm.invalid",
		Message: fmt.Sprintf("%s\n\nEvent: %s\nOutcome: %s", cmp.Or(entry.Message, "Change"), entry.ID, outcome.Verdict),
		At:      entry.At,
	})
	return newNode(commit, parents, entry), err
}

// makeJoin builds the commit that merges ranked steps. It is dated by the first
// of them, the side most people were on, so one wrong clock does not date it.
func (r *Replica) makeJoin(ranked []side, root protocol.Hash, outcomes []protocol.Outcome) (*Node, error) {
	commit := protocol.Commit{Root: root, Outcomes: outcomes}
	var parents []*Node
	for _, side := range ranked {
		commit.Parents, parents = append(commit.Parents, side.step.ID), append(parents, side.step)
	}
	var message strings.Builder
	fmt.Fprintf(&message, "Join the work of %d groups that were apart\n", len(ranked))
	for _, outcome := range outcomes {
		if outcome.Verdict == protocol.Parked {
			fmt.Fprintf(&message, "\nParked: %s", outcome.Event)
		}
	}
	var err error
	commit.ID, err = r.data.Commit(protocol.CommitSpec{
		Parents: commit.Parents,
		Root:    root,
		Name:    "DoltSwarm",
		Email:   "join@doltswarm.invalid",
		Message: strings.TrimSpace(message.String()),
		At:      ranked[0].last.At,
	})
	return newNode(commit, parents, nil), err
}
