package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// The systems, by their names in -systems and in the figures.
const (
	ours    = "ours"
	dolt    = "dolt"
	pouchdb = "pouchdb"
)

var (
	allSystems = []string{ours, dolt, pouchdb}
	sqlSystems = []string{ours, dolt}
	oursAlone  = []string{ours}
)

// workload is one measurement. With own set, it makes its own members. Otherwise it runs on each system's pair.
type workload struct {
	name    string
	systems []string
	growth  bool
	pair    func(*cluster)
	own     func(t *trial, systems []string)
}

var workloads = []workload{
	{name: "join", systems: allSystems},
	{name: "latency", systems: allSystems, pair: measureLatency},
	{name: "throughput", systems: allSystems, pair: measureThroughput("throughput", 1, 10*time.Second)},
	{name: "throughput8", systems: allSystems, pair: measureThroughput("throughput8", 8, 5*time.Second)},
	{name: "heal", systems: allSystems, pair: measureHeal},
	{name: "bulk", systems: allSystems, pair: measureBulk},
	{name: "syncs", systems: sqlSystems, own: measureSyncs},
	{name: "write", systems: sqlSystems, own: measureLocalWrite},
	{name: "reads", systems: sqlSystems, own: measureReads},
	{name: "disk", systems: sqlSystems, own: measureDisk},
	{name: "idle", systems: oursAlone, own: measureIdle},
	{name: "window", systems: oursAlone, own: measureWindow},

	{name: "healing", systems: oursAlone, growth: true, own: measureHealing},
	{name: "events", systems: oursAlone, growth: true, own: measureEvents},
	{name: "graph", systems: oursAlone, growth: true, own: measureGraph},
	{name: "rows", systems: oursAlone, growth: true, own: measureRows},
	{name: "conflicts", systems: oursAlone, growth: true, own: measureConflicts},
	{name: "largejoin", systems: oursAlone, growth: true, own: measureLargeJoin},
	{name: "members", systems: oursAlone, growth: true, own: measureMembers},
	{name: "import", systems: sqlSystems, growth: true, own: measureImport},
	{name: "width", systems: oursAlone, growth: true, own: measureWidth},
}

func workloadNames() (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}

// options are the command's flags.
type options struct {
	only, systems   []string
	growth          bool
	scale           float64
	diskEvents      int
	dir, profileDir string
	log             io.Writer
}

// bench is one run.
type bench struct {
	options
	// commands holds the command that starts a peer of each system.
	commands map[string][]string
	// profiles counts the uses of each profile's name.
	profiles map[string]int
	results  figures
}

func (b *bench) progress(format string, args ...any) { _, _ = fmt.Fprintf(b.log, format+"\n", args...) }

func (o options) validate() error {
	if runtime.GOOS != "linux" {
		return errors.New("the benchmark reads clocks and counters that only Linux has: run it there")
	}
	if !(o.scale > 0 && o.scale <= 100) || o.diskEvents < 1 {
		return errors.New("-scale must be above 0 and at most 100, and -disk-events at least 1")
	}
	return errors.Join(known("workload", o.only, workloadNames()), known("system", o.systems, allSystems))
}

func known(kind string, given, names []string) error {
	for _, name := range given {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no %s %q: choose from %s", kind, name, strings.Join(names, ", "))
		}
	}
	return nil
}

// chosen returns the workloads to run, each with the systems to run it on.
func (o options) chosen() (chosen []workload) {
	for _, w := range workloads {
		w.systems = slices.DeleteFunc(slices.Clone(w.systems), func(system string) bool { return !slices.Contains(o.systems, system) })
		if len(w.systems) > 0 && (slices.Contains(o.only, w.name) || len(o.only) == 0 && w.growth == o.growth) {
			chosen = append(chosen, w)
		}
	}
	return chosen
}

// run measures one system at a time. It goes on after a workload fails, and returns the figures of the rest with the error.
func run(ctx context.Context, o options) (figures, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	b := &bench{options: o, profiles: map[string]int{}, results: figures{}}
	if err := b.prepare(); err != nil {
		return nil, err
	}
	var failures []error
	paired := slices.DeleteFunc(o.chosen(), func(w workload) bool { return w.own != nil })
	if len(paired) > 0 {
		if slices.Contains(o.systems, pouchdb) {
			script, err := installPouchDB(ctx, b.progress)
			if err != nil {
				return nil, err
			}
			b.commands[pouchdb] = []string{"node", script}
		}
		for _, system := range paired[0].systems {
			failures = append(failures, b.try(ctx, system, func(t *trial) { runPair(t, system, paired) }))
		}
	}
	for _, w := range o.chosen() {
		if w.own != nil && ctx.Err() == nil {
			failures = append(failures, b.try(ctx, w.name, func(t *trial) { t.measure(w.name, func() { w.own(t, w.systems) }) }))
		}
	}
	return b.results, errors.Join(failures...)
}

// prepare makes the folders, with full paths because each peer runs in its own.
func (b *bench) prepare() error {
	for _, dir := range []*string{&b.dir, &b.profileDir} {
		if *dir == "" {
			continue
		}
		full, err := filepath.Abs(*dir)
		if err == nil {
			err = os.MkdirAll(full, 0o700)
		}
		if err != nil {
			return err
		}
		*dir = full
	}
	self, err := os.Executable()
	b.commands = map[string][]string{ours: {self}, dolt: {self}, backend: {self}}
	return err
}
