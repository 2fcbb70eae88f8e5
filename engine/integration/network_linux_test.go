package integration

import (
	"io"
	"net"
	"os/exec"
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

// The members reach each other only through a relay on the switch, which holds every byte back.
func TestSlowNetwork(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		const relayIP, delay = "10.77.0.254", 200 * time.Millisecond
		require.NoError(t, exec.Command("ip", "address", "add", relayIP+"/24", "dev", "lan").Run())
		f := newFleet(t, lab, 1)
		a, b := f.members[0], newProcess(t, "b", lab.NewHost())
		a.host.DropFrom(b.host)
		b.host.DropFrom(a.host)
		b.flags = []string{"--no-mdns", "--peer", relay(t, relayIP, a.address(), delay)}
		f.add(b.start())
		f.requireNothingLost()
		f.exchange("with 200 ms of delay each way")

		stop := f.keepWriting(20*time.Millisecond, a, b)
		f.awaitWrites(60)
		stop()
		b.Pause()
		f.clash(a, b)
		b.Resume()
		f.exchange("after a pause, with that delay")
		f.requireNothingLost()
	})
}

// relay forwards connections to target with a delay, and returns its own address.
func relay(t *testing.T, ip, target string, delay time.Duration) string {
	listener, err := net.Listen("tcp", ip+":0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			go copyLate(near, far, delay)
			go copyLate(far, near, delay)
		}
	}()
	return listener.Addr().String()
}

func copyLate(to io.WriteCloser, from io.Reader, delay time.Duration) {
	type block struct {
		data []byte
		due  time.Time
	}
	blocks := make(chan block, 4096)
	go func() {
		defer close(blocks)
		buffer := make([]byte, 64<<10)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			blocks <- block{slices.Clone(buffer[:n]), time.Now().Add(delay)}
		}
	}()
	for next := range blocks {
		time.Sleep(time.Until(next.due))
		_, _ = to.Write(next.data) // the reading side notices a broken connection
	}
	_ = to.Close()
}
