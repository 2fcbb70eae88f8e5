package desktop_test

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// inNamespace gives the window a network of its own, since by default it looks for peers on the LAN.
// Xvfb listens on an abstract socket, which belongs to that network too.
const inNamespace = `
ip link set lo up multicast on
mkfifo "$HOME/display"
Xvfb :71 -displayfd 3 -nolock -nolisten unix -screen 0 1280x800x24 3>"$HOME/display" &
screen=$!
trap 'kill $screen' EXIT
read -r _ <"$HOME/display"
DISPLAY=:71 "$0" &
window=$!
read -r _
kill $window
wait $window
`

// TestWindowDrawsAndReachesGo starts the built program. The page calls Ready
// only after it has asked Go for the databases and drawn the first screen.
func TestWindowDrawsAndReachesGo(t *testing.T) {
	program, err := filepath.Abs(cmp.Or(os.Getenv("DOLTSWARM_BIN"), "../../build/bin/doltswarm"))
	require.NoError(t, err)
	for _, needed := range []string{program, "Xvfb", "ip"} {
		if _, err := exec.LookPath(needed); err != nil {
			t.Skipf("needs Xvfb, ip, and the program from make build or $DOLTSWARM_BIN: %v", err)
		}
	}
	if err := exec.Command("unshare", "-rn", "true").Run(); err != nil {
		t.Skipf("needs user namespaces: %v", err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	home := t.TempDir()
	command := exec.CommandContext(ctx, "unshare", "-rn", "sh", "-c", inNamespace, program)
	command.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "NO_AT_BRIDGE=1", "DBUS_SESSION_BUS_ADDRESS=disabled:"}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	quit, err := command.StdinPipe()
	require.NoError(t, err)
	log, err := command.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())

	ready := false
	for lines := bufio.NewScanner(io.TeeReader(log, t.Output())); !ready && lines.Scan(); {
		ready = strings.Contains(lines.Text(), "the window is ready")
	}
	socket := filepath.Join(home, ".local", "share", "doltswarm", "control", "socket")
	_, whileOpen := os.Stat(socket)
	require.NoError(t, errors.Join(quit.Close(), command.Wait()), "the program ends cleanly on SIGTERM")
	require.True(t, ready, "the page never called Ready")
	require.NoError(t, whileOpen, "ddolt can reach the window")
	require.NoFileExists(t, socket)
}
