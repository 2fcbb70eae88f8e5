package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/prometheus/procfs"
)

const (
	// patience bounds each call and each wait.
	patience = 5 * time.Minute
	// logTail is how much of a peer's output an error shows.
	logTail = 3000
)

// process is a peer as the benchmark sees it. A call that fails ends its trial, and returns an empty reply.
type process struct {
	*trial
	system, name, dir string
	cmd               *exec.Cmd
	input             io.WriteCloser
	exited            chan struct{}
	profiling         bool

	mu      sync.Mutex
	calls   int
	pending map[int]chan reply
}

// launch starts a peer on the folder, behind a wrapper command if one is given.
func (t *trial) launch(system, dir string, wrapper ...string) *process {
	p := &process{trial: t, system: system, name: filepath.Base(dir), dir: dir, pending: map[int]chan reply{}}
	if t.failed() || !t.ok(p.spawn(append(wrapper, t.commands[system]...))) {
		return p
	}
	t.processes = append(t.processes, p)
	p.do("hello")
	p.startProfile()
	return p
}

func (p *process) spawn(command []string) error {
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return err
	}
	output, err := os.OpenFile(p.dir+".log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = output.Close() }()
	replies, theirEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = theirEnd.Close() }()
	p.cmd = exec.Command(command[0], command[1:]...)
	p.cmd.Env = append(os.Environ(), peerVariable+"="+p.system, dirVariable+"="+p.dir)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.ExtraFiles = p.dir, output, output, []*os.File{theirEnd}
	dieWithParent(p.cmd)
	if p.input, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return errors.Join(err, replies.Close())
	}
	p.exited = make(chan struct{})
	go p.receive(replies)
	return nil
}

func (p *process) receive(replies io.ReadCloser) {
	defer close(p.exited)
	for decoder := json.NewDecoder(replies); ; {
		var r reply
		if decoder.Decode(&r) != nil {
			_, _ = replies.Close(), p.cmd.Wait()
			return
		}
		p.mu.Lock()
		p.pending[r.Call] <- r
		delete(p.pending, r.Call)
		p.mu.Unlock()
	}
}

// begin sends a request, and returns a function that waits for its reply.
func (p *process) begin(req request) (wait func() reply) {
	if p.failed() {
		return func() reply { return reply{} }
	}
	answer := make(chan reply, 1)
	p.mu.Lock()
	p.calls++
	req.Call, p.pending[p.calls] = p.calls, answer
	p.mu.Unlock()
	_ = json.NewEncoder(p.input).Encode(req) // a closed pipe shows as an exit
	return func() reply {
		var r reply
		select {
		case r = <-answer:
		case <-p.exited:
			r.Error = "the process ended"
		case <-time.After(patience + time.Minute):
			r.Error = "no answer"
		case <-p.ctx.Done():
			return reply{}
		}
		if r.Error != "" {
			output, _ := os.ReadFile(p.dir + ".log")
			p.fail(fmt.Errorf("%s peer %s, %s: %s\n%s", p.system, p.name, req.Op, r.Error, output[max(0, len(output)-logTail):]))
			return reply{}
		}
		return r
	}
}

func (p *process) call(req request) reply { return p.begin(req)() }

func (p *process) do(op string) reply { return p.call(request{Op: op}) }

// exec runs each statement with autocommit.
func (p *process) exec(statements ...string) reply {
	return p.call(request{Op: "exec", SQL: statements})
}

// callAll sends one request to several peers at once.
func callAll(peers []*process, req request) []reply {
	waits := make([]func() reply, len(peers))
	for i, p := range peers {
		waits[i] = p.begin(req)
	}
	return waitAll(waits...)
}

func waitAll(waits ...func() reply) []reply {
	replies := make([]reply, len(waits))
	for i, wait := range waits {
		replies[i] = wait()
	}
	return replies
}

// stop closes the database in good order, and ends the process.
func (p *process) stop() {
	p.stopProfile()
	p.do("close")
	p.end()
}

// end closes the peer's input, on which it exits at once.
func (p *process) end() {
	if p.exited == nil {
		return
	}
	_ = p.input.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = p.cmd.Process.Kill() })()
	<-p.exited
	p.exited = nil
}

func (p *process) startProfile() {
	if p.profileDir != "" && (p.system == ours || p.system == backend) && p.workload != "" && p.exited != nil {
		name := p.workload + "-" + p.name
		if p.profiles[name]++; p.profiles[name] > 1 {
			name = fmt.Sprint(name, "-", p.profiles[name])
		}
		p.call(request{Op: "startProfile", Text: filepath.Join(p.profileDir, name+".prof")})
		p.profiling = true
	}
}

func (p *process) stopProfile() {
	if p.profiling {
		p.do("stopProfile")
		p.profiling = false
	}
}

// memory returns the resident megabytes of the process, now and at their peak.
func (p *process) memory() (current, peak float64) {
	if p.failed() {
		return 0, 0
	}
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	if !p.ok(err) {
		return 0, 0
	}
	status, err := proc.NewStatus()
	p.ok(err)
	return float64(status.VmRSS) / 1e6, float64(status.VmHWM) / 1e6
}

// disk returns the megabytes in the peer's folder.
func (p *process) disk() (megabytes float64) {
	p.ok(filepath.WalkDir(p.dir, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil && !info.IsDir() {
			megabytes += float64(info.Size()) / 1e6
		}
		if errors.Is(err, fs.ErrNotExist) { // the peer is running, and may have just removed it
			return nil
		}
		return err
	}))
	return megabytes
}
