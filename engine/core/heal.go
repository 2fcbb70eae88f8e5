package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Heal learns another member's commits, parents first, and moves the tip to the
// one step that descends from all known steps, or else to their join. The
// commits' events and chunks must be here.
func (r *Replica) Heal(commits []*protocol.Commit) error {
	tops := slices.Clone(r.tip.Tip().Steps())
	joins := []*Node{r.tip}
	for _, commit := range commits {
		node, below, err := r.learn(commit)
		switch {
		case err != nil:
			return err
		case node.IsJoin():
			joins = append(joins, node)
		case below != nil:
			tops = append(slices.DeleteFunc(tops, func(top protocol.Hash) bool { return slices.Contains(below, top) }), node.ID)
		}
	}
	tip, err := r.tipOf(tops, joins)
	if err != nil || tip.ID == r.tip.ID {
		return err
	}
	if tip.IsJoin() {
		r.counters.Joins++
	} else {
		r.counters.FastForwards++
	}
	return r.moveTo(tip)
}

// learn returns a commit's node. For a step that is new, it also returns the
// steps directly below it.
func (r *Replica) learn(commit *protocol.Commit) (node *Node, below []protocol.Hash, err error) {
	if node, err = r.history.find(commit); node != nil || err != nil {
		return node, nil, err
	}
	parents := make([]*Node, len(commit.Parents))
	for i, id := range commit.Parents {
		if parents[i], err = r.history.mustGet(id); err != nil {
			return nil, nil, err
		}
	}
	var entry *Entry
	if !commit.IsJoin() {
		if entry, err = r.clock.mustGet(commit.Event); err != nil {
			return nil, nil, err
		}
		if len(parents) == 0 || parents[0].Covered.Has(entry.Dot) || !parents[0].Covered.with(entry.Dot).Covers(entry.Past) {
			return nil, nil, fmt.Errorf("%w: step %s records its event out of turn", protocol.ErrMalformed, commit.ID)
		}
		below = parents[0].Tip().Steps()
	}
	node = newNode(*commit, parents, entry)
	r.history.add(node)
	return node, below, nil
}

// tipOf returns the tip for a set of steps. A known join of just those steps
// saves replaying them, and of two such joins the lower hash wins.
func (r *Replica) tipOf(tops []protocol.Hash, joins []*Node) (*Node, error) {
	if len(tops) == 1 {
		return r.history.mustGet(tops[0])
	}
	joins = slices.DeleteFunc(joins, func(join *Node) bool { return !sameSet(join.Parents, tops) })
	if len(joins) > 0 {
		return slices.MinFunc(joins, func(a, b *Node) int { return a.ID.Compare(b.ID) }), nil
	}
	return r.join(tops)
}

func sameSet(a, b []protocol.Hash) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(hash protocol.Hash) bool { return !slices.Contains(b, hash) })
}

// join replays, on the first-ranked step, the events that only the others cover.
func (r *Replica) join(tops []protocol.Hash) (*Node, error) {
	ranked, all, err := r.rank(tops)
	if err != nil {
		return nil, err
	}
	state, err := r.stateAt(ranked[0].step)
	if err != nil {
		return nil, err
	}
	entries, err := r.clock.between(ranked[0].step.Covered, all)
	if err != nil {
		return nil, err
	}
	var outcomes []protocol.Outcome
	run := r.data.NewRun(state.Root)
	for _, entry := range entries {
		var outcome protocol.Outcome
		if state.Ledger, outcome, err = r.replayOn(run, state.Ledger, entry); err != nil {
			return nil, err
		}
		if notable(entry, outcome) {
			outcomes = append(outcomes, outcome)
		}
	}
	if state.Root, err = run.Root(); err != nil {
		return nil, err
	}
	r.counters.Merges += uint64(len(entries))
	join, err := r.makeJoin(ranked, state.Root, outcomes)
	if err != nil {
		return nil, err
	}
	if known, err := r.history.get(join.ID); known != nil || err != nil {
		return known, err
	}
	r.history.add(join)
	r.history.ledgers.Add(join.Notable, state.Ledger)
	return join, nil
}

// side is one of the steps of a join.
type side struct {
	step *Node
	last *Entry
	// authors counts who wrote the events that not all sides cover.
	authors int
}

// rank puts first the side where most people worked, so that one laptop's week
// away is replayed on the office's week and not the reverse.
func (r *Replica) rank(tops []protocol.Hash) (ranked []side, all Vector, err error) {
	ranked = make([]side, len(tops))
	common := r.clock.Known()
	for i, id := range tops {
		if ranked[i].step, err = r.history.mustGet(id); err != nil {
			return nil, nil, err
		}
		if ranked[i].last, err = r.clock.mustGet(ranked[i].step.Event); err != nil {
			return nil, nil, err
		}
		all, common = all.Union(ranked[i].step.Covered), common.intersection(ranked[i].step.Covered)
	}
	for i := range ranked {
		authors := map[protocol.DeviceID]bool{}
		for chain, length := range ranked[i].step.Covered {
			if length > common.At(chain) {
				authors[r.clock.chains[chain].Author] = true
			}
		}
		ranked[i].authors = len(authors)
	}
	slices.SortFunc(ranked, func(a, b side) int {
		return cmp.Or(
			cmp.Compare(b.authors, a.authors),
			cmp.Compare(b.step.Covered.Count(), a.step.Covered.Count()),
			a.last.HLC.Compare(b.last.HLC),
			a.step.ID.Compare(b.step.ID),
		)
	})
	return ranked, all, nil
}

func (r *Replica) moveTo(tip *Node) error {
	state, err := r.stateAt(tip)
	if err != nil {
		return err
	}
	r.tip, r.finalized = tip, state
	r.tentative = slices.DeleteFunc(r.tentative, func(t *tentative) bool { return tip.Covered.Has(t.entry.Dot) })
	r.replayed = 0
	r.news = true
	r.forgiveBlocking()
	return nil
}
