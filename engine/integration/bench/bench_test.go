package main

import (
	"context"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	becomePeer()
	os.Exit(m.Run())
}

func tinyOptions(t *testing.T) options {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark runs only on Linux")
	}
	return options{systems: sqlSystems, scale: 0.002, diskEvents: 10_000, dir: t.TempDir(), log: t.Output()}
}

// Each workload compares its peers' contents with what was written, so a run without an error is a correct one.
func TestWorkloadsLeaveThePeersCorrect(t *testing.T) {
	o := tinyOptions(t)
	o.only = []string{"join", "latency", "throughput", "throughput8", "heal", "bulk", "write", "reads", "disk"}
	results, err := run(t.Context(), o)
	require.NoError(t, err)
	for _, name := range []string{"join.time", "latency.p99", "throughput", "throughput8", "heal", "bulk", "write", "read.go.key", "read.mysql.range", "disk"} {
		require.Len(t, results[name], len(sqlSystems), name)
	}
}

func TestTheGraphHoldsEveryWrite(t *testing.T) {
	o := tinyOptions(t)
	o.only = []string{"graph"}
	results, err := run(t.Context(), o)
	require.NoError(t, err)
	require.Positive(t, results["window.graph.jump"][measured])
}

func TestALostWriteFailsTheWorkload(t *testing.T) {
	b := &bench{options: tinyOptions(t), results: figures{}}
	require.NoError(t, b.prepare())
	err := b.try(context.Background(), "lost write", func(t *trial) {
		c := t.newCluster(ours).found(10)
		t.measure("lost write", func() {
			c.nextCell()
			t.record("write", ours, 1)
		})
	})
	require.ErrorContains(t, err, "does not hold what was written")
	require.Empty(t, b.results)
}
