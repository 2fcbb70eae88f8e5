package engine

import (
	"context"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

// doltData gives core the store. A replay serves every member's events, so no
// caller's context may cancel it.
type doltData struct{ store *store.Store }

func (d doltData) Replay(state Hash, change *protocol.Change) (Hash, *Clash, error) {
	return d.store.Replay(context.Background(), state, change)
}

func (d doltData) NewRun(state Hash) core.Run { return d.store.NewRun(context.Background(), state) }

func (d doltData) Follows(follower, leader *protocol.Change) (bool, error) {
	return d.store.Follows(context.Background(), follower, leader)
}

func (d doltData) Agrees(state, want Hash, scope []*protocol.Change) (bool, error) {
	return d.store.Agrees(context.Background(), state, want, scope)
}

func (d doltData) Commit(spec protocol.CommitSpec) (Hash, error) {
	return d.store.Commit(context.Background(), spec)
}
