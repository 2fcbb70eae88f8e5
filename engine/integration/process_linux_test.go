package integration

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app/control"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/internal/netlab"
)

// ddoltProgram is $DDOLT_BIN, or else a fresh build, which tests in a namespace then inherit.
var ddoltProgram = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("DDOLT_BIN"); path != "" {
		return path, nil
	}
	path, err := filepath.Abs("../../build/tools/ddolt")
	if err != nil {
		return "", err
	}
	if output, err := exec.Command("go", "build", "-ldflags=-w", "-o", path, "../../app/cmd/ddolt").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building ddolt: %w: %s", err, output)
	}
	return path, os.Setenv("DDOLT_BIN", path)
})

func ddoltPath(t testing.TB) string {
	path, err := ddoltProgram()
	require.NoError(t, err)
	return path
}

// inLab runs a parallel test on a LAN of its own, as that namespace's root.
func inLab(t *testing.T, body func(*netlab.Lab)) {
	t.Parallel()
	ddoltPath(t)
	netlab.Run(t, body)
}

// process is a device that runs "ddolt serve".
type process struct {
	t testing.TB
	// name is the device's, and database the one that its methods work on.
	name, dir, database string
	// host is nil for a device on loopback, which never uses mDNS.
	host *netlab.Host
	// flags are added to serve, and launcher is put before every command line.
	flags, launcher []string
	// mounts leads to the device's files, when it has a mount namespace of its own.
	mounts string

	serving *exec.Cmd
	// ready is the line with which serve started.
	ready string
	// exited is closed once serve has ended and log is whole.
	exited chan struct{}
	log    strings.Builder
}

func newProcess(t testing.TB, name string, host *netlab.Host) *process {
	p := &process{t: t, name: name, dir: t.TempDir(), database: "shop", host: host}
	if host == nil {
		p.flags = []string{"--no-mdns", "--listen", "/ip4/127.0.0.1/tcp/0"}
	}
	t.Cleanup(func() {
		if p.kill(); t.Failed() && p.log.Len() > 0 {
			t.Logf("the log of %s:\n%s", name, p.log.String())
		}
	})
	return p
}

func (p *process) command(args ...string) *exec.Cmd {
	line := slices.Concat(p.launcher, []string{ddoltPath(p.t), "--dir", p.dir}, args)
	if p.host != nil {
		return p.host.Command(line[0], line[1:]...)
	}
	return childCommand(p.t, line[0], line[1:]...)
}

// childCommand prepares a program that cannot outlive the test.
func childCommand(t testing.TB, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// launch starts serve, and returns the wait for it to be ready.
func (p *process) launch() (await func()) {
	p.t.Helper()
	cmd, exited, ready := p.command(slices.Concat([]string{"serve", "--name", p.name}, p.flags)...), make(chan struct{}), make(chan string, 1)
	cmd.Stderr = &p.log
	output, err := cmd.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, cmd.Start())
	p.serving, p.exited = cmd, exited
	go func() {
		defer close(exited)
		line, _ := bufio.NewReader(output).ReadString('\n') // await checks the line
		ready <- line
		_ = cmd.Wait() // stop checks the exit status
	}()
	return func() {
		p.t.Helper()
		select {
		case p.ready = <-ready:
			require.Regexp(p.t, "^ready", p.ready, p.name)
		case <-bounded(p.t).Done():
			p.t.Fatalf("%s did not start", p.name)
		}
	}
}

func (p *process) start() *process {
	p.t.Helper()
	p.launch()()
	return p
}

// address is the HOST:PORT at which other devices reach this one.
func (p *process) address() string {
	ip := "127.0.0.1"
	if p.host != nil {
		ip = p.host.IP()
	}
	return ip + ":" + regexp.MustCompile(`/tcp/(\d+)`).FindStringSubmatch(p.ready)[1]
}

func (p *process) signal(signal syscall.Signal) {
	if err := p.serving.Process.Signal(signal); !errors.Is(err, os.ErrProcessDone) {
		require.NoError(p.t, err)
	}
}

func (p *process) end(signal syscall.Signal) {
	p.t.Helper()
	p.signal(signal)
	select {
	case <-p.exited:
	case <-bounded(p.t).Done():
		p.t.Fatalf("%s outlived the signal %q", p.name, signal)
	}
}

func (p *process) kill() {
	if p.serving != nil {
		p.end(syscall.SIGKILL)
	}
}

func (p *process) stop() {
	p.t.Helper()
	p.end(syscall.SIGTERM)
	require.Zero(p.t, p.serving.ProcessState.ExitCode(), "the exit status of %s", p.name)
}

// typed runs a command line as a person would, in a process of its own.
func (p *process) typed(args ...string) string {
	p.t.Helper()
	var notes strings.Builder
	cmd := p.command(args...)
	cmd.Stderr = &notes
	output, err := cmd.Output()
	require.NoError(p.t, err, "%s: ddolt %s: %s", p.name, args, &notes)
	return strings.TrimSpace(string(output))
}

// send hands a command line to serve as ddolt does, without the cost of starting
// it. It fails when serve is not running. Any goroutine may call it.
func (p *process) send(args ...string) (string, error) {
	client, err := control.Dial(p.mounts + p.dir)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	var output, notes strings.Builder
	status, err := client.Run(ctx, control.Request{Args: args}, control.Stdio{In: strings.NewReader(""), Out: &output, Err: &notes})
	if err == nil && status != 0 {
		err = errors.New(notes.String())
	}
	return strings.TrimSpace(output.String()), err
}

func (p *process) do(args ...string) string {
	p.t.Helper()
	output, err := p.send(args...)
	require.NoError(p.t, err, "%s: ddolt %.200s", p.name, args)
	return output
}

// report returns what a command prints about the database with --json.
func report[T any](p *process, command string, args ...string) (value T) {
	p.t.Helper()
	require.NoError(p.t, json.Unmarshal([]byte(p.do(append([]string{command, p.database, "--json"}, args...)...)), &value))
	return value
}

func (p *process) Status() engine.Status        { return report[engine.Status](p, "status") }
func (p *process) conflicts() []engine.Conflict { return report[[]engine.Conflict](p, "conflicts") }
func (p *process) Pause()                       { p.do("pause") }
func (p *process) Resume()                      { p.do("resume") }
func (p *process) resolveAll(how string)        { p.do("resolve", p.database, "--all", "--"+how) }
func (p *process) joinThrough(member *process)  { p.do("join", member.do("invite", member.database)) }

func (p *process) try(script string) error {
	_, err := p.send("sql", p.database, "-q", script)
	return err
}

func (p *process) exec(script string) {
	p.t.Helper()
	p.do("sql", p.database, "-q", script)
}

// rows returns a result in the form of member.rows. The arguments are formatted into the query.
func (p *process) rows(query string, args ...any) string {
	p.t.Helper()
	if len(args) > 0 {
		query = fmt.Sprintf(query, args...)
	}
	var rows []string
	for line := range strings.Lines(p.do("sql", p.database, "-q", query)) {
		if inner, isRow := strings.CutPrefix(strings.TrimSuffix(line, " |\n"), "| "); isRow {
			cells := strings.Split(inner, " | ")
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			rows = append(rows, strings.Join(cells, ","))
		}
	}
	return strings.Join(rows[1:], " | ")
}

func (p *process) awaitRows(want, query string, args ...any) {
	p.t.Helper()
	eventually(p.t, func() error {
		if got := p.rows(query, args...); got != want {
			return fmt.Errorf("%s has %q, not %q, for %s %v: %+v", p.name, got, want, query, args, p.Status())
		}
		return nil
	})
}

// file is the path of something in the database's folder.
func (p *process) file(name string) string {
	return filepath.Join(p.dir, "databases", p.database, name)
}

func TestScenariosAsProcesses(t *testing.T) {
	t.Parallel()
	basics, err := os.ReadFile("testdata/scenarios.txt")
	require.NoError(t, err)
	devices := map[string]*process{}
	for _, name := range []string{"a", "b", "c"} {
		devices[name] = newProcess(t, name, nil).start()
	}
	for _, s := range loadScenarios(t) {
		if !strings.Contains(string(basics), "== "+s.name+"\n") {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			players := map[string]player{}
			for _, name := range s.members() {
				p := &process{t: t, name: name, dir: devices[name].dir, database: "shop"}
				if p.Resume(); name == "a" {
					p.do("create", p.database)
				} else {
					p.joinThrough(devices["a"])
				}
				defer p.do("delete", p.database, "--force")
				defer p.do("check", p.database)
				players[name] = p
			}
			s.play(t, players)
		})
	}
}
