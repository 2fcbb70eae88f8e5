package desktop_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/internal/netlab"
)

const (
	patience = 3 * time.Minute
	// inputPatience is how long an input may go without effect before it is taken for lost.
	inputPatience = 20 * time.Second
)

var screenshots = flag.String("screenshots", "", "save pictures of the windows in this `folder`; needs ImageMagick")

// busConfig starts no services, so a desk has only what the test gives it.
const busConfig = `<busconfig><type>session</type><listen>unix:path=%s</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// desk is a computer with a screen, a keyboard, a clipboard and the real program open on it.
type desk struct {
	*netlab.Host
	page
	t          *testing.T
	name, home string
	env        []string
	program    *exec.Cmd
	// notice is the title of the latest desktop notification.
	notice atomic.Value
}

// built finds a program that make build writes, or skips the test.
func built(t *testing.T, variable, name string) string {
	path, err := filepath.Abs(cmp.Or(os.Getenv(variable), "../../build/bin/"+name))
	require.NoError(t, err)
	if _, err := exec.LookPath(path); err != nil {
		t.Skipf("needs %s from make build, or $%s", name, variable)
	}
	return path
}

func newDesk(lab *netlab.Lab, name string) *desk {
	t := lab.T()
	for _, tool := range []string{"Xvfb", "xdotool", "xclip", "dbus-daemon"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip("needs ", tool)
		}
	}
	d := &desk{Host: lab.NewHost(), t: t, name: name, home: t.TempDir()}
	socket, config := filepath.Join(d.home, "bus"), filepath.Join(d.home, "bus.conf")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, busConfig, socket), 0o600))
	d.env = []string{
		"HOME=" + d.home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "DISPLAY=:71", "GSETTINGS_BACKEND=memory",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + socket, "AT_SPI_BUS_ADDRESS=unix:path=" + socket,
	}
	// Xvfb listens on an abstract socket alone, which belongs to the host's network.
	d.serve("Xvfb", ":71", "-displayfd", "1", "-nolock", "-nolisten", "unix", "-noreset", "-screen", "0", "1280x800x24")
	d.serve("dbus-daemon", "--config-file", config, "--print-address", "--nofork")

	var err error
	d.bus, err = dbus.Connect("unix:path=" + socket)
	require.NoError(t, err)
	t.Cleanup(func() { _ = d.bus.Close() })
	const notifications = "org.freedesktop.Notifications"
	require.NoError(t, d.bus.ExportMethodTable(map[string]any{
		"Notify": func(_ string, _ uint32, _, title, _ string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
			d.notice.Store(title)
			return 1, nil
		},
	}, "/org/freedesktop/Notifications", notifications))
	_, err = d.bus.RequestName(notifications, 0)
	require.NoError(t, err)

	d.program = d.command(built(t, "DOLTSWARM_BIN", "doltswarm"), "--name", name)
	d.program.Stderr, d.program.WaitDelay = t.Output(), time.Second // WebKit's processes share the pipe
	require.NoError(t, d.program.Start())
	t.Cleanup(func() { _ = d.program.Wait() })
	return d
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	cmd := d.Command(program, args...)
	cmd.Env = d.env
	return cmd
}

// serve starts a server that prints a line once it listens.
func (d *desk) serve(program string, args ...string) {
	cmd := d.command(program, args...)
	output, err := cmd.StdoutPipe()
	require.NoError(d.t, err)
	require.NoError(d.t, cmd.Start())
	d.t.Cleanup(func() { _ = cmd.Wait() })
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(d.t, err, "starting %s", program)
}

// try runs a program, and gives its output, which is empty if it failed.
func (d *desk) try(program string, args ...string) string {
	output, err := d.command(program, args...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(output))
}

func (d *desk) ddolt(args ...string) string {
	d.t.Helper()
	cmd := d.command(built(d.t, "DDOLT_BIN", "ddolt"), args...)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	require.NoError(d.t, err, complaint.String())
	return strings.TrimSpace(string(output))
}

// value is the one value that a query finds.
func (d *desk) value(db, query string) string {
	d.t.Helper()
	_, value, _ := strings.Cut(d.ddolt("sql", db, "-r", "csv", "-q", query), "\n")
	return value
}

type status struct {
	Root, Commit      string
	Tentative, Parked int
}

func (d *desk) status(db string) (s status) {
	d.t.Helper()
	require.NoError(d.t, json.Unmarshal([]byte(d.ddolt("status", db, "--json")), &s))
	return s
}

// repeat gives an input, again if need be, until it has had its effect. The input says whether it could be given.
func (d *desk) repeat(what string, input, done func() bool) {
	d.t.Helper()
	var given time.Time
	for deadline := time.Now().Add(patience); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.shoot("failure")
			d.t.Fatalf("%s gave up on: %s\nbuttons: %q\ncells: %q", d.name, what, d.labels(button), d.labels(cell))
		}
		if time.Since(given) > inputPatience && input() {
			given = time.Now()
		}
	}
	d.t.Logf("%s %s: %s", time.Now().Format(time.TimeOnly), d.name, what)
}

func (d *desk) await(what string, done func() bool) {
	d.t.Helper()
	d.repeat(what, func() bool { return true }, done)
}

// click presses an element once it is there, enabled and at rest.
func (d *desk) click(kind role, pattern string) bool {
	x, y, ok := d.locate(kind, pattern)
	return ok && d.xdotool("mousemove", fmt.Sprint(x), fmt.Sprint(y), "click", "1")
}

// press clicks a button until it has had its effect.
func (d *desk) press(pattern string, done func() bool) {
	d.t.Helper()
	d.repeat("press "+pattern, func() bool { return d.click(button, pattern) }, done)
}

func (d *desk) xdotool(args ...string) bool { return d.command("xdotool", args...).Run() == nil }

func (d *desk) keys(keys ...string) bool { return d.xdotool(append([]string{"key"}, keys...)...) }

func (d *desk) enter(text string) bool { return d.xdotool("type", text) && d.keys("Return") }

// focus does a window manager's job.
func (d *desk) focus(title string) bool {
	return d.xdotool("search", "--onlyvisible", "--name", "^"+title+"$", "windowfocus", "--sync")
}

func (d *desk) clipboard() string { return d.try("xclip", "-selection", "clipboard", "-out") }

// copyElsewhere fills the clipboard as another program would. xclip ends with the screen.
func (d *desk) copyElsewhere(text string) {
	d.t.Helper()
	d.repeat("copy in another program", func() bool {
		cmd := d.command("xclip", "-selection", "clipboard")
		cmd.Stdin = strings.NewReader(text)
		return cmd.Run() == nil
	}, func() bool { return d.clipboard() == strings.TrimSpace(text) })
}

func (d *desk) shoot(name string) {
	if *screenshots != "" {
		time.Sleep(2 * time.Second) // painting lags behind what a screen reader is told
		require.NoError(d.t, d.command("import", "-window", "root", filepath.Join(*screenshots, name+"-"+d.name+".png")).Run())
	}
}

// quit requires the program to end cleanly on SIGTERM.
func (d *desk) quit() {
	d.t.Helper()
	require.NoError(d.t, d.program.Process.Signal(syscall.SIGTERM))
	_ = d.program.Wait() // it may also tell of the shared pipe
	require.True(d.t, d.program.ProcessState.Success(), d.program.ProcessState)
}
