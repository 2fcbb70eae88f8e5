package sim_test

import (
	"flag"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/core/sim"
)

var (
	seeds = flag.Uint64("seeds", 200, "how many seeds to run")
	first = flag.Uint64("first", 1, "the first seed")
	story = flag.Bool("story", false, "print what happens in each run")
)

// maxFailures keeps one fault from filling the screen.
const maxFailures = 10

func trace() io.Writer {
	if *story {
		return os.Stdout
	}
	return nil
}

func TestSeeds(t *testing.T) {
	var sum sim.Stats
	failures := 0
	for seed := *first; seed < *first+*seeds && failures < maxFailures; seed++ {
		stats, err := sim.Run(seed, trace())
		if err != nil {
			failures++
			t.Errorf("%v\nreplay: go test ./engine/core/sim -run TestSeeds -first %d -seeds 1 -story", err, seed)
		}
		sum = sim.Stats{
			Steps: sum.Steps + stats.Steps, Heartbeats: sum.Heartbeats + stats.Heartbeats, Pulls: sum.Pulls + stats.Pulls,
			Events: sum.Events + stats.Events, Parked: sum.Parked + stats.Parked, Forks: sum.Forks + stats.Forks,
			Resolutions: sum.Resolutions + stats.Resolutions, Removals: sum.Removals + stats.Removals, Crashes: sum.Crashes + stats.Crashes,
			Restores: sum.Restores + stats.Restores,
		}
	}
	t.Logf("%d seeds from %d: %+v", *seeds, *first, sum)
	if *seeds >= 100 && !t.Failed() {
		require.Positive(t, min(sum.Parked, sum.Forks, sum.Resolutions, sum.Removals, sum.Crashes, sum.Restores), "some kind of trouble never happened")
	}
}

func TestASeedAlwaysTellsTheSameStory(t *testing.T) {
	for seed := range uint64(10) {
		var once, again strings.Builder
		stats, err := sim.Run(seed, &once)
		require.NoError(t, err)
		statsAgain, err := sim.Run(seed, &again)
		require.NoError(t, err)
		require.Equal(t, stats, statsAgain)
		require.Equal(t, once.String(), again.String())
	}
}

func TestHundredMembersAgree(t *testing.T) {
	stats, err := sim.RunCrowd(*first, 100, trace())
	require.NoError(t, err)
	require.Positive(t, stats.Forks)
	t.Logf("%+v", stats)
}

// In these seeds a member crashes after a heartbeat, and would then write below
// the reading that it had announced if that were not saved first.
func TestAHeartbeatsPromiseSurvivesACrash(t *testing.T) {
	for _, seed := range []uint64{117, 192, 752, 806, 867} {
		_, err := sim.Run(seed, trace())
		require.NoError(t, err)
	}
}
