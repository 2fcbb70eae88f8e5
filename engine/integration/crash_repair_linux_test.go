package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/internal/netlab"
)

// strace holds the member still before or after it moves the damaged folder away, and it is killed there.
func TestKillDuringRepair(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		f := newFleet(t, lab, 2)
		a := f.members[0]
		folder := a.file("")
		for hold, awaited := range map[string]string{"delay_enter": folder + ".repaired", "delay_exit": filepath.Join(a.dir, "damaged", "*")} {
			require.NoError(t, os.RemoveAll(filepath.Join(a.dir, "damaged")))
			a.Pause()
			f.write(a)
			a.stop()
			spoilLog(t, folder, "DELETE FROM commits")
			a.start().Resume()

			detach := a.trace("-P", folder, "-e", "trace=/^rename", "-e", "inject=/^rename:"+hold+"=60s")
			repaired := make(chan error, 1)
			go func() {
				_, err := a.send("check", a.database, "--repair")
				repaired <- err
			}()
			eventually(t, func() error {
				if found, err := filepath.Glob(awaited); len(found) == 0 {
					return fmt.Errorf("the repair has not made %s: %w", awaited, err)
				}
				return nil
			})
			a.signal(os.Kill)
			require.NoError(t, a.tracer.Process.Kill()) // it would sit out the delay
			detach()
			a.kill()
			require.Error(t, <-repaired)

			a.start()
			folders, err := filepath.Glob(filepath.Join(a.dir, "databases", "*"))
			require.NoError(t, err)
			require.Equal(t, []string{folder}, folders)
			requireHolds(a, f.written())
			if hold == "delay_enter" {
				require.True(t, hasProblem("storage")(a.Status()), "the damaged copy is still in place")
				a.do("check", a.database, "--repair")
			}
			f.requireNothingLost()
		}
	})
}
