package integration

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/internal/netlab"
)

// The files to which the two SQLite databases append.
const (
	journalWAL = "journal.sqlite-wal"
	logWAL     = "events.sqlite-wal"
)

// trace attaches strace to a member, and returns the call that detaches it and reads its output.
// Attaching takes the privileges that a test has in a lab.
func (p *process) trace(args ...string) (detach func() string) {
	p.t.Helper()
	if _, err := exec.LookPath("strace"); err != nil {
		p.t.Skip("strace is not installed")
	}
	file := filepath.Join(p.t.TempDir(), "trace")
	strace := childCommand(p.t, "strace", append([]string{"-f", "-o", file, "-p", strconv.Itoa(p.serving.Process.Pid)}, args...)...)
	notes, err := strace.StderrPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, strace.Start())
	attached, err := bufio.NewReader(notes).ReadString('\n')
	require.NoError(p.t, err)
	require.Contains(p.t, attached, " attached")
	go func() { _, _ = io.Copy(io.Discard, notes) }()
	return func() string {
		defer time.AfterFunc(patience, func() { _ = strace.Process.Kill() }).Stop()
		_ = strace.Process.Signal(syscall.SIGTERM) // it has gone already if the member has
		_ = strace.Wait()                          // it ends by that signal
		output, err := os.ReadFile(file)
		require.NoError(p.t, err)
		return string(output)
	}
}

// The kernel's answer to each durable step is replaced by an error. The member
// must then recover both by itself and, the second time, after being killed.
func TestEachDurableStepFails(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		f := newFleet(t, lab, 2)
		a, b := f.members[0], f.members[1]
		for _, step := range []struct{ name, file, failure string }{
			{"appending to the journal", journalWAL, "pwrite64:error=EROFS"},
			{"syncing the journal", journalWAL, "fsync,fdatasync:error=EIO"},
			{"storing chunks in Dolt", doltJournal, "pwrite64,write:error=EROFS"},
			{"syncing Dolt", doltJournal, "fsync,fdatasync:error=EIO"},
			{"syncing Dolt a second time, to move main", doltJournal, "fsync,fdatasync:error=EIO:when=2+"},
			{"saving the log", logWAL, "pwrite64:error=EROFS"},
			{"syncing the log", logWAL, "fsync,fdatasync:error=EIO"},
		} {
			for _, killed := range []bool{false, true} {
				t.Logf("%s fails; killed: %t", step.name, killed)
				before := f.write(a)
				detach := a.trace("-P", a.file(step.file), "-e", "inject="+step.failure)
				eventually(t, func() error {
					f.write(b)
					if _, err := f.attempt(a, "", false); err != nil {
						require.Regexp(t, "(?i)disk|read-only|input/output", err.Error())
						return nil
					}
					if status := a.Status(); status.State != engine.StateFaulty {
						return fmt.Errorf("the fault does not show: %+v", status)
					}
					return nil
				})
				a.awaitEntry(before)
				if killed {
					a.kill()
				}
				require.Contains(t, detach(), "(INJECTED)")
				if killed {
					a.start()
				}
				eventually(t, func() error { return f.try(a, 1) })
				f.requireNothingLost()
			}
		}
	})
}

// onSmallDisk puts a device's folder on a file system of its own, which only its processes and p.mounts lead to.
func (p *process) onSmallDisk(size string) {
	holder := childCommand(p.t, "unshare", "-m", "sh", "-ec", `mount -t tmpfs -o size="$1",mode=700 disk "$2"; echo; exec sleep 1h`, "sh", size, p.dir)
	mounted, err := holder.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, holder.Start())
	p.t.Cleanup(func() { _ = holder.Wait() }) // it is killed as the test ends
	if _, err := bufio.NewReader(mounted).ReadByte(); err != nil {
		p.t.Skip("a tmpfs cannot be mounted")
	}
	pid := strconv.Itoa(holder.Process.Pid)
	p.launcher, p.mounts = []string{"nsenter", "-t", pid, "-m", "--"}, "/proc/"+pid+"/root"
}

func (p *process) remount(options string) {
	output, err := exec.Command(p.launcher[0], append(p.launcher[1:], "mount", "-o", "remount,"+options, p.dir)...).CombinedOutput()
	require.NoError(p.t, err, "%s", output)
}

// fillDisk leaves no room on a small disk until free is called.
func (p *process) fillDisk() (free func()) {
	filler, err := os.CreateTemp(p.mounts+p.dir, "filler")
	require.NoError(p.t, err)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(block)
	}
	require.ErrorIs(p.t, err, syscall.ENOSPC)
	require.NoError(p.t, filler.Close())
	return func() { require.NoError(p.t, os.Remove(filler.Name())) }
}

func TestFullDisk(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		f := newFleet(t, lab, 1)
		a, b := f.members[0], newProcess(t, "b", lab.NewHost())
		b.onSmallDisk("48m")
		f.add(b.start())
		for _, restart := range []func(){nil, b.kill, func() { b.end(syscall.SIGTERM) }} {
			before := f.write(b)
			free := b.fillDisk()
			eventually(t, func() error {
				f.write(a)
				if _, err := f.attempt(b, noise(uint64(f.lastID.Load()), 100_000), false); err != nil {
					require.Regexp(t, "disk is full|no space left", err.Error())
					return nil
				}
				return fmt.Errorf("%s still takes writes", b.name)
			})
			awaitStatus(t, b, "advice", func(s engine.Status) bool {
				f.write(a)
				return len(s.Problems) > 0 && s.Problems[0].Message == "The disk is full, so changes cannot be saved. Free some space, and syncing goes on by itself."
			})
			if restart != nil {
				restart()
				b.start()
			}
			b.awaitEntry(before)
			b.do("export", b.database, "entry", "-o", filepath.Join(t.TempDir(), "entries.csv"))
			a.awaitEntry(f.write(a))

			free()
			eventually(t, func() error { return f.try(b, 1) })
			f.requireNothingLost()
		}
	})
}

// A folder that turns read-only under a running member is in TestEachDurableStepFails.
func TestReadOnlyDisk(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		f := newFleet(t, lab, 1)
		b := newProcess(t, "b", lab.NewHost())
		b.onSmallDisk("48m")
		f.add(b.start())
		b.Pause()
		f.write(b)
		backup := filepath.Join(b.dir, "backup")
		b.do("backup", b.database, backup)
		b.kill()

		b.remount("ro")
		temporary := t.TempDir()
		b.launcher = append(b.launcher, "env", "TMPDIR="+temporary)
		require.Equal(t, "id\n"+f.written()[0], b.typed("sql", b.database, "-r", "csv", "-q", "SELECT id FROM entry"))
		b.typed("export", b.database, "entry", "-o", filepath.Join(t.TempDir(), "entries.csv"))
		require.Contains(t, b.typed("status", b.database), "is read-only")
		output, err := b.command("sql", b.database, "-q", "DELETE FROM entry").CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(output), "is read-only. Allow writing to it")
		rescued := filepath.Join(t.TempDir(), "rescued")
		b.typed("backup", b.database, rescued)
		for _, from := range []string{backup, rescued} {
			reader := newProcess(t, "reader", nil)
			reader.launcher = b.launcher
			reader.start().do("restore", from)
			requireHolds(reader, f.written())
			reader.stop()
		}

		b.start().kill()
		b.start()
		b.remount("rw")
		eventually(t, func() error { return f.try(b, 1) })
		b.Resume()
		f.requireNothingLost()
		left, err := os.ReadDir(temporary)
		require.NoError(t, err)
		require.Empty(t, left, "no copy of the data stays behind, even after a crash")
	})
}
