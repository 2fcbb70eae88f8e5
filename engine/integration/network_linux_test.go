package integration

import (
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/internal/netlab"
)

// outage befalls one member of a fleet on a LAN, until end is called.
type outage struct {
	name  string
	begin func(f *fleet, p *process) (end func())
}

var outages = []outage{
	{"a two-way partition", func(_ *fleet, p *process) func() {
		p.host.Cut()
		return p.host.Restore
	}},
	{"a one-way partition", func(f *fleet, p *process) func() {
		for _, other := range f.others(p) {
			p.host.DropFrom(other.host)
		}
		return p.host.ClearRules
	}},
	{"a flapping link", func(f *fleet, p *process) func() {
		for range 4 {
			for _, flip := range []func(){p.host.Down, p.host.Up} {
				flip()
				time.Sleep(time.Duration(f.random.Int64N(int64(700 * time.Millisecond))))
			}
		}
		p.host.Down()
		return p.host.Up
	}},
	{"sleep", func(_ *fleet, p *process) func() {
		p.signal(syscall.SIGSTOP)
		return func() { p.signal(syscall.SIGCONT) }
	}},
	{"a new address", func(f *fleet, p *process) func() {
		p.host.Down()
		return func() {
			p.host.SetAddress(f.freeAddress())
			p.host.Up()
		}
	}},
}

func (f *fleet) others(p *process) []*process {
	return slices.DeleteFunc(slices.Clone(f.members), func(member *process) bool { return member == p })
}

func (f *fleet) freeAddress() int {
	for {
		n := 100 + f.random.IntN(100)
		if !slices.ContainsFunc(f.members, func(p *process) bool { return strings.HasSuffix(p.host.IP(), "."+strconv.Itoa(n)) }) {
			return n
		}
	}
}

// greet has each member write, and waits until all of them show those writes.
func (f *fleet) greet(members ...*process) {
	f.t.Helper()
	var ids []string
	for _, p := range members {
		ids = append(ids, strconv.FormatInt(f.lastID.Add(1), 10))
		p.exec("INSERT INTO greeting VALUES (" + ids[len(ids)-1] + ")")
	}
	for _, p := range members {
		p.awaitRows(strings.Join(ids, " | "), "SELECT id FROM greeting WHERE id >= %s ORDER BY id", ids[0])
	}
}

// exchange logs how long writes take to reach everyone.
func (f *fleet) exchange(when string) {
	f.t.Helper()
	began := time.Now()
	f.greet(f.members...)
	f.t.Logf("%s: writes reached everyone in %v", when, time.Since(began).Round(time.Millisecond))
}

func missesSomeone(s engine.Status) bool {
	return slices.ContainsFunc(s.Members, func(member engine.MemberStatus) bool { return !member.Online })
}

func TestOutages(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		f := newFleet(t, lab, 3)
		for i, outage := range outages {
			p := f.members[i%len(f.members)]
			others := f.others(p)
			stop := f.keepWriting(100*time.Millisecond, f.members...)
			end := outage.begin(f, p)
			awaitStatus(t, others[0], outage.name+" to show", missesSomeone)
			f.greet(others...)
			end()
			f.exchange("after " + outage.name)
			stop()
			f.requireNothingLost()
		}
	})
}

func TestPoorNetworks(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		f := newFleet(t, lab, 3)
		a, c := f.members[0], f.members[2]
		mend := func() {
			for _, p := range f.members {
				p.host.ClearRules()
			}
		}

		for _, p := range f.members {
			p.host.Lose(20)
		}
		f.exchange("with 20% loss")
		mend()
		f.requireNothingLost()

		// The ends start afresh, so that they have no connection left to wait for.
		a.stop()
		a.host.DropFrom(c.host)
		c.host.DropFrom(a.host)
		f.clash(c)
		a.start()
		f.exchange("along a chain")
		f.requireNothingLost()
		mend()

		for _, p := range f.members {
			p.host.BlockMulticast()
		}
		f.restartAtOnce()
		f.exchange("after starting at once with multicast blocked")
		mend()

		for _, p := range f.members {
			p.host.SetAddress(f.freeAddress())
		}
		f.restartAtOnce()
		f.exchange("after starting at once at new addresses")

		a.stop()
		a.host.Down()
		a.start()
		f.clash(a, c)
		require.Equal(t, engine.StateOffline, a.Status().State)
		a.host.SetAddress(f.freeAddress())
		a.host.Up()
		f.exchange("after starting with no network")
		f.requireNothingLost()
	})
}

func (f *fleet) restartAtOnce() {
	var waits []func()
	for _, p := range f.members {
		p.kill()
	}
	for _, p := range f.members {
		waits = append(waits, p.launch())
	}
	for _, await := range waits {
		await()
	}
}

func TestSlowNetwork(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		f := newFleet(t, lab, 1)
		a, b := f.members[0], newProcess(t, "b", lab.NewHost())
		b.host.Delay(200 * time.Millisecond)
		f.add(b.start())
		f.requireNothingLost()
		f.exchange("with 200 ms of delay")

		stop := f.keepWriting(20*time.Millisecond, a, b)
		f.awaitWrites(60)
		stop()
		relink := func(when string) {
			b.Pause()
			f.clash(a, b)
			b.Resume()
			f.exchange(when)
			f.requireNothingLost()
		}
		relink("after a pause, with that delay")
		a.host.Delay(200 * time.Millisecond)
		relink("after a pause, with that delay each way")
	})
}
