// Bench measures DoltSwarm beside stock Dolt and PouchDB, each as separate
// processes on loopback, and prints a Markdown table of figures, ratios and targets.
//
// The program starts itself again for each peer of ours or of stock Dolt, and
// pouchdb/peer.mjs for PouchDB. One set of workloads drives them all through
// pipes. After each workload, every peer's whole table is compared with what
// was written. A difference fails the run; a missed target does not.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
)

func main() {
	becomePeer()
	if err := command(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func command() error {
	// The temporary folder is often in memory, where a disk sync costs nothing.
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	o := options{systems: allSystems, log: os.Stderr}
	flag.Func("only", "run only these `workloads`, of "+strings.Join(workloadNames(), ","), listFlag(&o.only))
	flag.Func("systems", "run only these `systems`, of "+strings.Join(allSystems, ","), listFlag(&o.systems))
	flag.BoolVar(&o.growth, "growth", false, "run the growth workloads in place of the usual ones")
	flag.Float64Var(&o.scale, "scale", 1, "multiply sizes and durations by this, such as 0.05 for a quick try")
	flag.IntVar(&o.diskEvents, "disk-events", 10_000, "single-row transactions in the disk workload")
	flag.StringVar(&o.dir, "dir", filepath.Join(cache, "doltswarm-bench"), "keep the peers' data under this `folder`, on a real disk")
	flag.StringVar(&o.profileDir, "profile", "", "have our peers write a CPU profile per workload into this `folder`")
	asJSON := flag.Bool("json", false, "print the raw figures as JSON")
	flag.Parse()
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: name workloads with -only", flag.Arg(0))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	machine := describeMachine()
	results, err := run(ctx, o)
	if len(results) == 0 {
		return err
	}
	r := report{Machine: machine, Scale: o.scale, DiskEvents: o.diskEvents, Profiled: o.profileDir != "", Figures: results}
	if *asJSON {
		return errors.Join(err, json.NewEncoder(os.Stdout).Encode(r))
	}
	fmt.Print(r.markdown())
	return err
}

func listFlag(list *[]string) func(string) error {
	return func(value string) error {
		*list = strings.Split(value, ",")
		return nil
	}
}
