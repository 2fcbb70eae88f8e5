package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// launches is how often the window is started, after a first time that fills the font and file caches.
const launches = 3

// onItsOwnScreen runs the window where it can find no LAN, with its output on stdout. It prints a line once
// the screen is up, starts the window on a line of input, and closes it at the end of the input.
const onItsOwnScreen = `
ip link set lo up multicast on
mkfifo "$HOME/display"
Xvfb :71 -displayfd 3 -nolock -nolisten unix -screen 0 1280x800x24 3>"$HOME/display" >/dev/null 2>&1 &
screen=$!
trap 'kill $screen; rm "$HOME/display"' EXIT
read -r _ <"$HOME/display"
echo
read -r _
DISPLAY=:71 "$0" --dir "$1" 2>&1 &
window=$!
read -r _ || true
kill $window
wait $window
`

// program finds what make build wrote.
func (t *trial) program(variable, name string) string {
	path, err := filepath.Abs(cmp.Or(os.Getenv(variable), filepath.Join("build", "bin", name)))
	if err == nil {
		_, err = exec.LookPath(path)
	}
	if err != nil {
		t.fail(fmt.Errorf("run make build, or set $%s: %w", variable, err))
	}
	return path
}

// measureWindow times what a person waits for, on a device with one large table.
func measureWindow(t *trial, _ []string) {
	window, ddolt := t.program("DOLTSWARM_BIN", "doltswarm"), t.program("DDOLT_BIN", "ddolt")
	rows, dir := 10*t.tableRows(), filepath.Join(t.root, "device")
	device := t.launch(backend, dir)
	device.do("create")
	device.call(request{Op: "import", Text: t.writeItems(rows)})
	device.stop()

	device = t.launch(backend, dir)
	device.do("open")
	t.record("window.table.open", measured, milliseconds(t.expect(device.do("table"), rows, "rows").took()))
	t.record("window.table.jump", measured, slowestJump(device, "rows", rows))
	sorted := device.call(request{Op: "rows", First: rows / 2, Text: "qty"})
	t.record("window.table.sort", measured, milliseconds(t.expect(sorted, rows, "sorted rows").took()))
	name, _, _ := item(rows / 2)
	t.record("window.table.search", measured, milliseconds(t.expect(device.call(request{Op: "search", Text: name}), 1, "match").took()))

	var commands reply
	t.ok(repeat(&commands, func() error {
		output, err := exec.CommandContext(t.ctx, ddolt, "--dir", dir, "sql", databaseName, "-r", "csv", "-q", fmt.Sprint("SELECT name FROM items WHERE id = ", rows/2)).CombinedOutput()
		if err != nil || string(output) != "name\n"+name+"\n" {
			return errors.Join(err, fmt.Errorf("ddolt printed %q", output))
		}
		return nil
	}))
	t.record("window.ddolt", measured, median(commands.Times))
	device.stop()

	var times []time.Duration
	for range launches + 1 {
		took, err := t.launchWindow(window, dir)
		t.ok(err)
		times = append(times, took)
	}
	t.record("window.launch", measured, median(times[1:]))
}

// measureGraph is apart from measureWindow because its history takes minutes to write.
func measureGraph(t *trial, _ []string) {
	writes, dir := t.size(100_000), filepath.Join(t.root, "device")
	device := t.launch(backend, dir)
	device.do("create")
	device.call(request{Op: "import", Text: t.writeItems(t.tableRows())})
	before := int(device.do("events").Number)
	for done := 0; done < writes; done += 10_000 {
		w := writer{First: 1, Span: t.tableRows(), Stride: scatter, Skip: done, Qty: 1000 + done, Count: min(10_000, writes-done)}
		device.call(request{Op: "burst", Writers: []writer{w}, Limit: patience})
	}
	device.stop()

	device = t.launch(backend, dir)
	device.do("open")
	t.record("window.graph.open", measured, milliseconds(t.expect(device.do("events"), before+writes, "events").took()))
	t.record("window.graph.jump", measured, slowestJump(device, "events", before+writes))
}

// slowestJump asks once for a page at each of several places, the last among them.
func slowestJump(device *process, op string, total int) (slowest float64) {
	for _, offset := range []int{total / 2, total - 1, total / 7, total * 9 / 10, total / 3} {
		slowest = max(slowest, milliseconds(device.expect(device.call(request{Op: op, First: offset}), total, op).took()))
	}
	return slowest
}

// launchWindow returns the time from starting the program until its page says that it is drawn.
func (t *trial) launchWindow(program, dir string) (took time.Duration, err error) {
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "unshare", "-rn", "sh", "-ec", onItsOwnScreen, program, dir)
	cmd.Env = []string{"HOME=" + t.root, "PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin", "NO_AT_BRIDGE=1", "DBUS_SESSION_BUS_ADDRESS=disabled:"}
	cmd.Stderr = t.log
	input, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	cmd.Cancel, cmd.WaitDelay = input.Close, time.Minute
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	lines := bufio.NewScanner(output)
	lines.Scan()
	began := now()
	_, _ = fmt.Fprintln(input) // a closed pipe shows as an exit
	var said []string
	for took == 0 && lines.Scan() {
		if said = append(said, lines.Text()); strings.Contains(lines.Text(), "the window is ready") {
			took = now() - began
		}
	}
	_ = input.Close()
	if err := cmd.Wait(); err != nil || took == 0 {
		return 0, errors.Join(err, fmt.Errorf("the window, which needs Xvfb and user namespaces, did not open and close: %q", said))
	}
	return took, nil
}
