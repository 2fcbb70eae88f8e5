package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/doltswarm/doltswarm/engine"
)

// Join copies a database from its members, and returns once the copy is
// complete. If it is cut short, joining with the same code carries on. When the
// history takes a while, the database is listed and readable before that, and progress gets its Node.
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
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	copying := &arrival{device: d, dir: filepath.Join(d.dir, scratchFolder, joinPrefix+invite.Database.Short()), cancel: cancel}
	if err := d.beginArrival(invite.Database, copying); err != nil {
		return nil, err
	}
	defer copying.running.Unlock()

	_, err = os.Stat(copying.dir)
	worthKeeping, historyBegan := err == nil, sync.OnceValue(time.Now)
	name := d.freeName(invite.Repo.RepoName)
	node, err := engine.Join(ctx, d.nodeConfig(copying.dir, invite.Repo, name), code, func(step engine.JoinProgress) {
		worthKeeping = worthKeeping || step.Bytes > 0
		if step.Node != nil && (time.Since(historyBegan()) < d.showJoinAfter || !copying.show(step.Node)) {
			step.Node = nil
		}
		progress(step)
	})
	if err != nil {
		if copying.fail(err); !worthKeeping {
			err = errors.Join(err, os.RemoveAll(copying.dir))
		}
		return nil, err
	}
	return copying.settle(node, name)
}

// DescribeJoin says in words how far a join has come.
func DescribeJoin(step engine.JoinProgress) string {
	switch step.Stage {
	case engine.StageConnecting:
		return "Reaching the device that made the invite"
	case engine.StageHistory:
		return fmt.Sprintf("Copying the history (%s of %s changes)", humanize.Comma(int64(step.Events)), humanize.Comma(int64(step.TotalEvents)))
	case engine.StageData:
		return fmt.Sprintf("Copying the data (%s)", humanize.Bytes(uint64(step.Bytes)))
	default:
		return "Opening the database"
	}
}
