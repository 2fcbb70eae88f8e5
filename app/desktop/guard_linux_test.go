package desktop_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/doltswarm/doltswarm/internal/netlab"
)

func TestWindowConfinesItsPageAndSurvivesAMergePanic(t *testing.T) {
	t.Parallel()
	built(t, "DOLTSWARM_BIN", "doltswarm") // so the probe has only to be linked
	netlab.Run(t, func(lab *netlab.Lab) {
		probe := filepath.Join(t.TempDir(), "probe")
		output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-tags=desktop,production,webkit2_41", "-o", probe, "./testdata/probe").CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.NoError(t, os.Setenv("DOLTSWARM_BIN", probe)) // this process runs no other test
		d := newDesk(lab, "Probe")
		var report []byte
		d.await("the page's report", func() bool {
			report, _ = os.ReadFile(filepath.Join(d.home, "report")) // it is made at the start
			return strings.Contains(string(report), "parked") || strings.Contains(string(report), "navigated")
		})
		require.Regexp(t, "^inline-refused\neval-refused\nfetch-refused\nstayed\nparked: .*nil pointer dereference", string(report))
		d.quit()
	})
}

func TestWindowListensOnlyForMembersAndMySQL(t *testing.T) {
	t.Parallel()
	netlab.Run(t, func(lab *netlab.Lab) {
		d := newDesk(lab, "Desk")
		d.await("the first screen", d.shows(button, "Open a file.*"))
		text, err := os.ReadFile(filepath.Join(d.home, ".local", "share", "doltswarm", "settings.json"))
		require.NoError(t, err)
		var settings struct {
			Port         int
			MySQLAddress string
		}
		require.NoError(t, json.Unmarshal(text, &settings))

		host, err := procfs.NewFS(fmt.Sprint("/proc/", d.program.Process.Pid))
		require.NoError(t, err)
		sockets, err := host.NetTCP() //nolint:staticcheck // netlink, its successor, cannot look into another namespace
		require.NoError(t, err)
		overIPv6, _ := host.NetTCP6() //nolint:staticcheck // as above; the kernel may lack IPv6
		var listening []string
		for _, socket := range append(sockets, overIPv6...) {
			if socket.St == unix.BPF_TCP_LISTEN {
				listening = append(listening, fmt.Sprint(socket.LocalAddr, ":", socket.LocalPort))
			}
		}
		require.ElementsMatch(t, []string{fmt.Sprint("0.0.0.0:", settings.Port), settings.MySQLAddress}, listening)
		require.Regexp(t, `^127\.0\.0\.1:`, settings.MySQLAddress)
		d.quit()
	})
}
