package integration

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// strace kills a repair just before it moves the damaged folder away, and just after, as it syncs the folder's new place.
func TestKillDuringRepair(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("strace"); err != nil {
		t.Skip("strace is not installed")
	}
	f := newFleet(t, nil, 2)
	a := f.members[0]
	folder := a.file("")
	for _, step := range []struct {
		calls, path string
		left        []string
	}{
		{"fsync", filepath.Join(a.dir, "damaged"), []string{folder + ".repaired"}},
		{"/^rename", folder, []string{folder, folder + ".repaired"}},
	} {
		requireFolders := func(want ...string) {
			found, err := filepath.Glob(folder + "*")
			require.NoError(t, err)
			require.Equal(t, want, found)
		}
		a.Pause()
		f.write(a)
		a.stop()
		spoilLog(t, folder, "DELETE FROM commits")
		a.typed("resume")

		a.launcher = []string{"strace", "-f", "-P", step.path, "-e", "trace=" + step.calls, "-e", "inject=" + step.calls + ":signal=KILL"}
		output, err := a.command("check", a.database, "--repair").CombinedOutput()
		require.ErrorContains(t, err, "killed", "%s", output)
		requireFolders(step.left...)

		a.launcher = nil
		a.start()
		requireFolders(folder)
		requireHolds(a, f.written())
		stillDamaged := len(step.left) == 2
		require.Equal(t, stillDamaged, hasProblem("storage")(a.Status()))
		if stillDamaged {
			a.do("check", a.database, "--repair")
		}
		f.requireNothingLost()
	}
}
