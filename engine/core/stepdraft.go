package core

// StepDraft is a copy of the events that are about to be finalized. Another
// goroutine can compute their steps, while the replica goes on taking writes.
type StepDraft struct {
	data   Data
	parent *Node
	events []tentative
}

// DraftSteps copies the replayed events that the active peers' clocks have passed. It returns nil if there are none.
func (r *Replica) DraftSteps(now Now) *StepDraft {
	count := r.replayed
	for _, peer := range r.activePeers(now, r.stateBefore(count).Members) {
		count = min(count, r.stableFor(peer))
	}
	if count == 0 || r.tentative[count-1].step != nil {
		return nil
	}
	draft := &StepDraft{data: r.data, parent: r.tip, events: make([]tentative, count)}
	for i := range draft.events {
		draft.events[i] = *r.tentative[i]
	}
	return draft
}

// Compute makes the draft's steps.
func (d *StepDraft) Compute() (err error) {
	parent := d.parent
	for i := range d.events {
		if parent, err = d.events[i].stepAfter(d.data, parent); err != nil {
			return err
		}
	}
	return nil
}

// UseSteps takes from a computed draft the steps that still hold.
func (r *Replica) UseSteps(draft *StepDraft) {
	if r.tip != draft.parent {
		return
	}
	for i, drafted := range draft.events[:min(len(draft.events), r.replayed)] {
		// Replay is a pure function of the tip and the events up to here.
		if r.tentative[i].entry != drafted.entry {
			return
		}
		r.tentative[i].step, r.tentative[i].state.Root = drafted.step, drafted.state.Root
	}
}
