package p2p

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/internal/netlab"
)

// onLAN runs a test with real interfaces and mDNS. Run with -v to see how long each recovery took.
func onLAN(t *testing.T, count int, body func(laptops []*laptop)) {
	t.Parallel()
	netlab.Run(t, func(lab *netlab.Lab) { body(newLaptops(lab, count)) })
}

func TestLANEveryoneStartsAtOnce(t *testing.T) {
	onLAN(t, 6, func(laptops []*laptop) {
		start(laptops...)
		waitLinked("starting", laptops...)
	})
}

func TestLANInterfacesAndAddressesChange(t *testing.T) {
	onLAN(t, 2, func(laptops []*laptop) {
		a, b := laptops[0], laptops[1]
		b.Down()
		start(a, b)
		wait(t, "the start", func() bool { return a.says("started", a) && b.says("started", b) })
		b.Up()
		waitLinked("the interface came up", a, b)

		for i, l := range laptops {
			l.SetAddress(50 + i)
			waitLinked("an address changed", a, b)
		}

		for i, l := range laptops {
			l.Cut()
			require.NoError(t, l.process.Process.Kill())
			l.SetAddress(60 + i)
			l.Restore()
			start(l)
			waitLinked("a restart on a new address", a, b)
		}
	})
}

func TestLANBothMoveWhileApart(t *testing.T) {
	onLAN(t, 2, func(laptops []*laptop) {
		a, b := laptops[0], laptops[1]
		start(a, b)
		waitLinked("starting", a, b)
		b.Cut()
		a.SetAddress(50)
		b.SetAddress(51)
		a.waitLost(b)
		b.waitLost(a)
		b.Restore()
		waitLinked("the link returned", a, b)
	})
}

func TestLANSleep(t *testing.T) {
	onLAN(t, 2, func(laptops []*laptop) {
		a, b := laptops[0], laptops[1]
		start(a, b)
		waitLinked("starting", a, b)
		require.NoError(t, b.process.Process.Signal(syscall.SIGSTOP))
		a.waitLost(b)
		require.NoError(t, b.process.Process.Signal(syscall.SIGCONT))
		waitLinked("waking", a, b)
	})
}

func TestLANMulticastBlocked(t *testing.T) {
	onLAN(t, 2, func(laptops []*laptop) {
		a, b := laptops[0], laptops[1]
		a.BlockMulticast()
		b.BlockMulticast()
		a.config.Listen = []string{"/ip4/0.0.0.0/tcp/7400"}
		b.config.Peers = []string{a.IP() + ":7400"}
		start(b, a)
		waitLinked("starting", a, b)

		a.SetAddress(50)
		waitLinked("the one with the given address moved", a, b)

		b.Cut()
		a.waitLost(b)
		b.waitLost(a)
		b.Restore()
		waitLinked("the link returned", a, b)
	})
}

func TestLANOneWayCutIsRelayed(t *testing.T) {
	onLAN(t, 3, func(laptops []*laptop) {
		a, c := laptops[0], laptops[2]
		start(laptops...)
		waitLinked("starting", laptops...)
		a.DropFrom(c.Host)
		a.waitLost(c)
		c.waitLost(a)
		waitHeard("the cut", laptops...)
		a.ClearRules()
		began := time.Now()
		waitAll("the link returned", "link", laptops)
		t.Logf("linked %v after the link returned", time.Since(began).Round(time.Millisecond))
	})
}

func TestLANLossAndDelay(t *testing.T) {
	for name, harm := range map[string]func(*laptop){
		"loss":  func(l *laptop) { l.Lose(20) },
		"delay": func(l *laptop) { l.Delay(200 * time.Millisecond) },
	} {
		t.Run(name, func(t *testing.T) {
			onLAN(t, 2, func(laptops []*laptop) {
				harm(laptops[0])
				start(laptops...)
				waitLinked("starting", laptops...)
			})
		})
	}
}

func TestLANJoinerFindsAnOwnerWithNoAddress(t *testing.T) {
	onLAN(t, 2, func(laptops []*laptop) {
		owner, joiner := laptops[0], laptops[1]
		owner.config.Members, joiner.config.Join = 1, true
		start(owner)
		wait(t, "the start", func() bool { return owner.says("started", owner) })
		start(joiner)
		wait(t, "the owner", func() bool { return joiner.says("dialled", owner) && joiner.says("nearby", owner) })
	})
}

func TestLANOfLoopbackAlone(t *testing.T) {
	onLAN(t, 2, func(laptops []*laptop) {
		a, b := laptops[0], laptops[1]
		b.Host = a.Host
		a.Down()
		require.NoError(t, a.Command("ip", "link", "set", "lo", "multicast", "on").Run())
		start(a, b)
		waitLinked("starting", a, b)
	})
}

var idleTime = flag.Duration("idle", 0, "measure the traffic and CPU of five idle members for this long")

// The budget is 1 KB/s for each peer, both directions together, headers included.
func TestLANIdleCost(t *testing.T) {
	if *idleTime == 0 {
		t.Skip("run with -idle=30s")
	}
	onLAN(t, 5, func(laptops []*laptop) {
		for _, l := range laptops {
			l.config.Interval = 2 * time.Second
		}
		start(laptops...)
		waitLinked("starting", laptops...)
		time.Sleep(idleLimit + time.Second)
		bytesBefore, cpuBefore := laptops[0].usage()
		time.Sleep(*idleTime)
		bytes, cpu := laptops[0].usage()
		perPeer := float64(bytes-bytesBefore) / idleTime.Seconds() / 4
		t.Logf("%.0f bytes/s a peer, %.2f%% of a core", perPeer, 100*float64(cpu-cpuBefore)/float64(*idleTime))
		require.Less(t, perPeer, 1000.0)
	})
}

// usage reads the bytes through the host's interface and the CPU time of the process.
func (l *laptop) usage() (bytes int64, cpu time.Duration) {
	field := func(path, after string, index int) int64 {
		text, err := os.ReadFile(path)
		require.NoError(l.t, err)
		_, rest, _ := strings.Cut(string(text), after)
		value, err := strconv.ParseInt(strings.Fields(rest)[index], 10, 64)
		require.NoError(l.t, err)
		return value
	}
	process := fmt.Sprint("/proc/", l.process.Process.Pid)
	threads, err := filepath.Glob(process + "/task/*/schedstat")
	require.NoError(l.t, err)
	for _, thread := range threads {
		cpu += time.Duration(field(thread, "", 0))
	}
	return field(process+"/net/dev", "eth0:", 0) + field(process+"/net/dev", "eth0:", 8), cpu
}
