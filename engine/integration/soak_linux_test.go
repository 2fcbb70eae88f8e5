package integration

import (
	"flag"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/internal/netlab"
)

var (
	soakFor   = flag.Duration("soak", 0, "how long TestSoak goes on; 0 skips it")
	soakPause = flag.Duration("soak-pause", 100*time.Millisecond, "how long each member of TestSoak waits between writes")
)

// warmUp is the shortest soak in whose first half the caches fill, so that growth means a leak.
const warmUp = 10 * time.Minute

// killsPerRound are made during writes, syncs, heals, resolutions, imports and joins, in turn.
const killsPerRound = 3

// fatalMishaps is how many of the mishaps, from the first, end the process.
const fatalMishaps = 3

// mishaps are the faults of the soak that are not outages of the network.
var mishaps = []outage{
	{"kill -9", func(_ *fleet, p *process) func() {
		p.kill()
		return func() { p.start() }
	}},
	{"a power cut", func(f *fleet, p *process) func() {
		f.cutPower(p)
		return func() { p.start() }
	}},
	{"a restart", func(_ *fleet, p *process) func() {
		p.stop()
		return func() { p.start() }
	}},
	{"a pause", func(_ *fleet, p *process) func() {
		p.Pause()
		return p.Resume
	}},
	{"20% loss", func(_ *fleet, p *process) func() {
		p.host.Lose(20)
		return p.host.ClearRules
	}},
	{"200 ms of delay", func(_ *fleet, p *process) func() { return p.host.Delay(200 * time.Millisecond) }},
	{"blocked multicast", func(_ *fleet, p *process) func() {
		p.host.BlockMulticast()
		return p.host.ClearRules
	}},
	{"a failing disk", func(f *fleet, p *process) func() {
		file := []string{journalWAL, logWAL, doltJournal}[f.random.IntN(3)]
		failure := []string{"pwrite64:error=ENOSPC", "pwrite64:error=EROFS", "fsync,fdatasync:error=EIO"}[f.random.IntN(3)]
		detach := p.trace("-P", p.file(file), "-e", "inject="+failure)
		return func() { detach() }
	}},
}

// footprint is what a process holds of the machine.
type footprint struct{ megabytes, threads, files int }

func (p *process) footprint() footprint {
	proc, err := procfs.NewProc(p.serving.Process.Pid)
	require.NoError(p.t, err)
	status, err := proc.NewStatus()
	require.NoError(p.t, err)
	stat, err := proc.Stat()
	require.NoError(p.t, err)
	files, err := proc.FileDescriptorsLen()
	require.NoError(p.t, err)
	return footprint{int(status.RssAnon >> 20), stat.NumThreads, files}
}

// goroutines ends the process to count them, in the dump that Go prints on SIGQUIT.
func (p *process) goroutines() int {
	p.end(syscall.SIGQUIT)
	log, dump, _ := strings.Cut(p.log.String(), "SIGQUIT")
	p.log.Reset()
	p.log.WriteString(log)
	return strings.Count(dump, "\ngoroutine ")
}

func TestSoak(t *testing.T) {
	if *soakFor == 0 {
		t.Skip("give a duration with -soak")
	}
	inLab(t, func(lab *netlab.Lab) {
		f := newFleet(t, lab, 5)
		// The first member meets every fault but an end to its process, so that whatever it leaks adds up.
		steady, faults := f.members[0], slices.Concat(mishaps, outages)
		ordeals := f.rehearseOrdeals()
		var footprints []footprint
		kills := 0
		for end := time.Now().Add(*soakFor); time.Now().Before(end); {
			stop := f.keepWriting(*soakPause, f.members...)
			for range 3 {
				var endings []func()
				for _, victim := range f.random.Perm(len(f.members))[:1+f.random.IntN(2)] {
					p, choices := f.members[victim], faults
					if p == steady {
						choices = faults[fatalMishaps:]
					}
					fault := choices[f.random.IntN(len(choices))]
					t.Logf("%s: %s for %s", time.Now().Format(time.TimeOnly), fault.name, p.name)
					endings = append(endings, fault.begin(f, p))
				}
				time.Sleep(time.Duration(f.random.Int64N(int64(12 * time.Second))))
				for _, ending := range endings {
					ending()
				}
			}
			stop()
			f.requireNothingLost()
			f.members[f.random.IntN(len(f.members))].resolveAll("take")
			f.requireNothingLost()
			for range killsPerRound {
				f.crashDuring(ordeals[kills%len(ordeals)], f.members[1+f.random.IntN(len(f.members)-1)], steady)
				kills++
			}
			footprints = append(footprints, steady.footprint())
			t.Logf("%d writes acknowledged, %d timed kills; %+v", len(f.written()), kills, footprints[len(footprints)-1])
		}
		f.requireNothingLost()
		if *soakFor >= warmUp {
			requireLevel(t, footprints)
		}

		used := steady.goroutines()
		steady.start()
		f.exchange("at the end")
		fresh := steady.goroutines()
		t.Logf("%d goroutines at the end, and %d in a new process", used, fresh)
		require.Positive(t, fresh)
		require.Less(t, used, fresh+fresh/2)
	})
}

// requireLevel compares the least of the last quarter with the most of the first
// half, so that a peak does not count and a steady climb does.
func requireLevel(t *testing.T, all []footprint) {
	early, late := all[:(len(all)+1)/2], all[len(all)*3/4:]
	for name, measure := range map[string]func(footprint) int{
		"memory":       func(f footprint) int { return f.megabytes },
		"threads":      func(f footprint) int { return f.threads },
		"file handles": func(f footprint) int { return f.files },
	} {
		order := func(a, b footprint) int { return measure(a) - measure(b) }
		before := measure(slices.MaxFunc(early, order))
		require.LessOrEqual(t, measure(slices.MinFunc(late, order)), before+before/3+10, "growth in %s: %+v", name, all)
	}
}
