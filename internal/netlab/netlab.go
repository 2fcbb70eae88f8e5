// Package netlab gives a test a LAN of its own: hosts are Linux network
// namespaces joined by a bridge, with no route to anything else. It needs no
// root, only unshare, nsenter and ip, with nft for some faults.
package netlab

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// insideVariable names the test for which this process was put in a namespace.
const insideVariable = "NETLAB_TEST"

const bridge = "lan"

// Lab is a switch to plug hosts into. Its methods and those of its hosts fail
// the test on any error, so call them from the test's own goroutine.
type Lab struct {
	t     *testing.T
	hosts int
}

// Run runs the test binary again in a new namespace, for this test or subtest
// alone, and calls body there. Code outside body runs in both processes. The
// test is skipped where namespaces are unavailable.
func Run(t *testing.T, body func(lab *Lab)) {
	t.Helper()
	if os.Getenv(insideVariable) == t.Name() {
		lab := &Lab{t: t}
		lab.ip("link", "set", "lo", "up")
		// Without snooping the bridge floods multicast, as a plain switch does.
		lab.ip("link", "add", bridge, "up", "type", "bridge", "mcast_snooping", "0")
		body(lab)
		return
	}

	// Debian keeps ip and nft off an ordinary user's path.
	env := append(os.Environ(), insideVariable+"="+t.Name(), "PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
	probe := exec.Command("unshare", "-rn", "sh", "-ec", "ip link add type bridge; ip link add type veth; nsenter -V")
	probe.Env = env
	if output, err := probe.CombinedOutput(); err != nil {
		t.Skipf("network namespaces are unavailable: %v: %s", err, output)
	}

	self, err := os.Executable()
	require.NoError(t, err)
	child := exec.CommandContext(t.Context(), "unshare", append([]string{"-rn", self}, childFlags(t.Name())...)...)
	child.Env = env
	dieWithParent(child)
	output, err := child.CombinedOutput()
	// The margin keeps the child's results from being read as this run's own.
	report := "\n| " + strings.ReplaceAll(strings.TrimSpace(string(output)), "\n", "\n| ")
	switch {
	case err == nil && strings.Contains(report, "--- PASS: "+t.Name()+" "):
		t.Log(report)
	case err == nil && strings.Contains(report, "--- SKIP: "+t.Name()+" "):
		t.Skip(report)
	default:
		t.Fatalf("in the namespace: %v%s", err, report)
	}
}

// childFlags selects one test, and passes on the flags that tests themselves read.
func childFlags(name string) []string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	flags := []string{"-test.v", "-test.run=" + strings.Join(levels, "/")}
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") || f.Name == "test.short" || f.Name == "test.timeout" {
			flags = append(flags, fmt.Sprintf("-%s=%s", f.Name, f.Value))
		}
	})
	return flags
}

// T is the test that the lab belongs to.
func (l *Lab) T() *testing.T { return l.t }

func (l *Lab) ip(args ...string) {
	l.t.Helper()
	l.must(exec.Command("ip", args...))
}

func (l *Lab) must(cmd *exec.Cmd) {
	l.t.Helper()
	output, err := cmd.CombinedOutput()
	require.NoError(l.t, err, "%s: %s", cmd, output)
}

// need skips the test if cmd fails, for features that a kernel may lack.
func (l *Lab) need(feature string, cmd *exec.Cmd) {
	l.t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		l.t.Skipf("%s is unavailable: %v: %s", feature, err, output)
	}
}
