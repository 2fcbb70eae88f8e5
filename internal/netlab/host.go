package netlab

import (
	"bufio"
	"fmt"
	"os/exec"
	"strconv"

	"github.com/stretchr/testify/require"
)

// Host is a machine on the lab's LAN, with loopback and eth0. It shares the
// test's files and processes.
type Host struct {
	lab *Lab
	// holder is the id of the process that keeps the namespace alive.
	holder string
	// port is the host's cable, at the switch's end.
	port     string
	ip       string
	filtered bool
}

// NewHost plugs in a host. The n-th has the address 10.77.0.n/24.
func (l *Lab) NewHost() *Host {
	l.t.Helper()
	holder := exec.Command("unshare", "-n", "sh", "-c", "echo; exec cat")
	hold, err := holder.StdinPipe()
	require.NoError(l.t, err)
	ready, err := holder.StdoutPipe()
	require.NoError(l.t, err)
	require.NoError(l.t, holder.Start())
	l.t.Cleanup(func() {
		require.NoError(l.t, hold.Close())
		require.NoError(l.t, holder.Wait())
	})
	_, err = bufio.NewReader(ready).ReadByte()
	require.NoError(l.t, err, "making a host's namespace")

	l.hosts++
	h := &Host{lab: l, holder: strconv.Itoa(holder.Process.Pid), port: fmt.Sprint("port", l.hosts)}
	l.ip("link", "add", h.port, "up", "master", bridge, "type", "veth", "peer", "name", "eth0", "netns", h.holder)
	h.run("ip", "link", "set", "lo", "up")
	h.SetAddress(l.hosts)
	h.Up()
	return h
}

// Command prepares a program to run on the host. Its process is the program's
// own, so signals reach it, and it is killed when the test ends.
func (h *Host) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.lab.t.Context(), "nsenter", append([]string{"-t", h.holder, "-n", "--", program}, args...)...)
	dieWithParent(cmd)
	return cmd
}

func (h *Host) run(program string, args ...string) {
	h.lab.t.Helper()
	h.lab.must(h.Command(program, args...))
}

// IP is the host's address now.
func (h *Host) IP() string { return h.ip }

// SetAddress replaces the host's address with 10.77.0.n.
func (h *Host) SetAddress(n int) {
	h.lab.t.Helper()
	h.ip = fmt.Sprint("10.77.0.", n)
	h.run("ip", "-4", "address", "flush", "dev", "eth0")
	h.run("ip", "address", "add", h.ip+"/24", "dev", "eth0")
}

// Down turns the host's interface off, as when Wi-Fi is lost. The host can tell.
func (h *Host) Down() { h.run("ip", "link", "set", "eth0", "down") }

// Up undoes Down.
func (h *Host) Up() { h.run("ip", "link", "set", "eth0", "up") }

// Cut makes the switch drop all of the host's traffic. No host can tell, but by the silence.
func (h *Host) Cut() { h.lab.ip("link", "set", h.port, "nomaster") }

// Restore undoes Cut.
func (h *Host) Restore() { h.lab.ip("link", "set", h.port, "master", bridge) }

// DropFrom drops what another host sends to this one from its present address:
// a one-way cut, unless the other does the same.
func (h *Host) DropFrom(other *Host) { h.drop("ip saddr " + other.ip) }

// Lose drops a share of the packets that arrive, at random.
func (h *Host) Lose(percent int) { h.drop(fmt.Sprintf("numgen random mod 100 < %d", percent)) }

// BlockMulticast drops the multicast that arrives, as some access points do.
func (h *Host) BlockMulticast() {
	h.drop("ip daddr 224.0.0.0/4")
	h.drop("ip6 daddr ff02::fb")
}

func (h *Host) drop(match string) {
	h.lab.t.Helper()
	if !h.filtered {
		h.lab.need("nftables", h.Command("nft", "add table inet lab; add chain inet lab input { type filter hook input priority 0; }"))
		h.filtered = true
	}
	h.run("nft", "add rule inet lab input iifname eth0 "+match+" drop")
}

// ClearRules undoes DropFrom, Lose and BlockMulticast.
func (h *Host) ClearRules() {
	if h.filtered {
		h.run("nft", "flush chain inet lab input")
	}
}
