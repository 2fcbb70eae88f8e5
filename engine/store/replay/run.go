package replay

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/val"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// maxUndo bounds the edits of one change that a Run keeps ready to undo.
const maxUndo = 8192

// errNeedsSave stops a change that cannot be undone in memory.
var errNeedsSave = errors.New("the change must be replayed on a saved root")

// undoLog lists how to undo the edits of one change. A nil one keeps nothing.
type undoLog struct{ undo []func() }

func (u *undoLog) note(undo func()) {
	if u == nil {
		return
	}
	if len(u.undo) >= maxUndo {
		u.giveUp()
	}
	u.undo = append(u.undo, undo)
}

// giveUp comes before any step that cannot be undone.
func (u *undoLog) giveUp() {
	if u != nil {
		check(errNeedsSave)
	}
}

// Run replays changes one after another, with the same verdicts and the same
// root as Replay gives, but writes trees only when it must. It is for one
// goroutine, and is of no use after an error.
type Run struct {
	job   *job
	start protocol.Hash
	state *database
	// witnesses holds, by design, a key at which the state last differed from a change's base.
	witnesses map[hash.Hash]val.Tuple
	// apart names a table in which the state last differed from a change's base.
	apart string
}

// NewRun starts a run on state.
func NewRun(ctx context.Context, roots Roots, state protocol.Hash) *Run {
	return &Run{job: newJob(ctx, roots), start: state, witnesses: map[hash.Hash]val.Tuple{}}
}

// Root saves and returns the result so far. The run may go on afterwards.
func (r *Run) Root() (protocol.Hash, error) {
	if r.state == nil {
		return r.start, nil
	}
	clash, err := r.job.do(func() { r.start, r.state = r.state.save(), nil })
	if clash != nil {
		err = errors.New(clash.Detail)
	}
	return r.start, err
}

// Apply replays one change. If it clashes, the run's data stays as it was.
func (r *Run) Apply(source *protocol.Change) (*protocol.Clash, error) {
	if source.Base == source.Root {
		return nil, nil
	}
	j := r.job
	edits := &undoLog{}
	clash, err := j.do(func() {
		if r.state == nil {
			if r.start == source.Base {
				check(errNeedsSave)
			}
			r.state = j.open(r.start)
		}
		c := j.openChange(source)
		r.prepare(c)
		j.undoLog = edits
		m := newMerger(r.state)
		m.apply(c)
		m.verify()
	})
	j.undoLog = nil
	if clash == nil && !errors.Is(err, errNeedsSave) {
		return nil, err
	}
	if _, err := j.do(func() {
		for _, undo := range slices.Backward(edits.undo) {
			undo()
		}
	}); err != nil {
		return nil, err
	}
	if clash != nil {
		return clash, nil
	}
	if _, err := r.Root(); err != nil {
		return nil, err
	}
	r.start, clash, err = Replay(j.ctx, j.roots, r.start, source)
	return clash, err
}

// prepare saves whatever may be just as the change found it, because Replay
// takes short cuts there that it can see only in hashes.
func (r *Run) prepare(c *change) {
	if r.apart == "" || !r.differs(r.state.table(r.apart), c.base.table(r.apart)) {
		if r.state.save() == c.base.address {
			check(errNeedsSave)
		}
		if names := changedNames(r.state, c.base); len(names) > 0 {
			r.apart = names[0]
		}
	}
	for _, p := range c.pairs {
		if p.before == nil {
			continue
		}
		if t := r.state.counterpart(p.before); t != nil {
			r.differs(t, p.before)
			if t.pending >= maxPendingRows {
				t.flush()
			}
		}
	}
}

// differs reports whether two tables differ. It flushes t unless one key proves that they do.
func (r *Run) differs(t, base *table) bool {
	if t == nil || base == nil || t.id != base.id {
		return t != base
	}
	if t.edits == nil {
		return t.address != base.address
	}
	if key := r.witnesses[t.id]; key != nil {
		ours, theirs := t.lookUp(key), base.lookUp(key)
		if !bytes.Equal(ours.key, theirs.key) || !bytes.Equal(ours.value, theirs.value) {
			return true
		}
	}
	t.flush()
	for before, after := range t.changesFrom(base) {
		r.witnesses[t.id] = t.keyOf(either(before, after))
		break
	}
	return t.address != base.address
}
