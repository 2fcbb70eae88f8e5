package engine

import (
	"context"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// JoinStage is what a join is doing.
type JoinStage string

// The stages of a join, in order.
const (
	StageConnecting JoinStage = "connecting"
	StageData       JoinStage = "data"
	StageHistory    JoinStage = "history"
	StageDone       JoinStage = "done"
)

// JoinProgress reports how far a join has come.
type JoinProgress struct {
	Stage JoinStage `json:"stage"`
	// Events and Bytes count what has arrived, and TotalEvents what the history holds.
	Events      int   `json:"events"`
	TotalEvents int   `json:"totalEvents"`
	Bytes       int64 `json:"bytes"`
	// Node is set in StageHistory. It reads the current data, and fails writes
	// with ErrJoining until Join returns it. If the join fails, Join closes it.
	Node *Node `json:"-"`
}

// preview is the data at a member's tip, shown before the events that led to it are here.
type preview struct {
	root   Hash
	events uint64
}

// joiner follows the pulls of a join. A nil joiner does nothing.
type joiner struct {
	n      *Node
	report func(JoinProgress)
}

// showAhead makes the data at the provider's tip readable, once.
func (j *joiner) showAhead(ctx context.Context, turn *turn, end *protocol.PullEnd) error {
	if j == nil {
		return nil
	}
	defer j.progress()
	if j.n.preview.Load() != nil {
		return nil
	}
	if err := j.n.fetch(ctx, turn, []Hash{end.Root}, j.progress); err != nil {
		return err
	}
	// This makes the data outlast an interrupted join. History keeps it for ever anyway.
	if err := j.n.store.Keep(ctx, []Hash{end.Root}); err != nil {
		return err
	}
	j.n.preview.Store(&preview{root: end.Root, events: end.Events})
	return j.n.refreshView()
}

func (j *joiner) progress() {
	if j == nil {
		return
	}
	step := JoinProgress{Stage: StageData, Events: int(j.n.view.Load().known.Count()), Bytes: int64(j.n.swarm.Stats().Received)}
	if ahead := j.n.preview.Load(); ahead != nil {
		step.Stage, step.TotalEvents, step.Node = StageHistory, int(ahead.events), j.n
	}
	j.report(step)
}
