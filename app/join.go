package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Join copies a database from its members, and returns once the copy is
// complete. If it is cut short, joining with the same code carries on.
func (d *Device) Join(ctx context.Context, code string, progress func(engine.JoinProgress)) (*Database, error) {
	invite, err := engine.ParseInvite(code)
	if err != nil {
		return nil, err
	}
	if err := d.refuseSecondCopy(invite.Database); err != nil {
		return nil, err
	}
	if d.Paused() {
		return nil, engine.ErrPaused
	}
	if !d.markJoining(invite.Database, true) {
		return nil, errors.New("this device is already joining that database")
	}
	defer d.markJoining(invite.Database, false)

	dir := filepath.Join(d.dir, scratchFolder, joinPrefix+invite.Database.Short())
	_, err = os.Stat(dir)
	var worthKeeping atomic.Bool
	worthKeeping.Store(err == nil)
	name := tidyName(invite.Repo.RepoName)
	node, err := engine.Join(ctx, d.nodeConfig(dir, invite.Repo, name), code, func(step engine.JoinProgress) {
		if step.Bytes > 0 {
			worthKeeping.Store(true)
		}
		progress(step)
	})
	if err != nil {
		if !worthKeeping.Load() {
			err = errors.Join(err, os.RemoveAll(dir))
		}
		return nil, err
	}
	if err := node.Close(); err != nil {
		return nil, err
	}
	return d.adopt(dir, name)
}

// DescribeJoin says in words how far a join has come.
func DescribeJoin(step engine.JoinProgress) string {
	switch step.Stage {
	case engine.StageConnecting:
		return "Reaching the device that made the invite"
	case engine.StageHistory:
		return fmt.Sprintf("Copying the history (%s changes)", humanize.Comma(int64(step.Events)))
	case engine.StageData:
		return fmt.Sprintf("Copying the data (%s)", humanize.Bytes(uint64(step.Bytes)))
	default:
		return "Opening the database"
	}
}

// markJoining reports whether that changed anything.
func (d *Device) markJoining(id protocol.DatabaseID, joining bool) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	changed := d.joining[id] != joining
	d.joining[id] = joining
	return changed
}
