package p2p

import (
	"bufio"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
	"github.com/doltswarm/doltswarm/engine/transport/transporttest"
	"github.com/doltswarm/doltswarm/internal/netlab"
)

// laptopVariable holds a laptopConfig, and turns the test binary into that laptop.
const laptopVariable = "P2P_TEST_LAPTOP"

// laptopConfig describes a process that sends heartbeats and reports what it sees.
type laptopConfig struct {
	Number int
	// Members are those numbered below this.
	Members  int
	Listen   []string
	Peers    []string
	Interval time.Duration
	// Join makes it attach nothing, and print what Nearby and a Dial of laptop 0 give.
	Join bool
}

func numberedSigner(number int) protocol.Signer {
	return protocol.KeySigner(ed25519.NewKeyFromSeed(slices.Repeat([]byte{byte(number)}, ed25519.SeedSize)))
}

func TestMain(m *testing.M) {
	if config := os.Getenv(laptopVariable); config == "" {
		os.Exit(m.Run())
	} else if err := runLaptop(config); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// reporter prints each link change and heartbeat as a line.
type reporter struct{ *transporttest.Recorder }

func (r reporter) HandleLink(device protocol.DeviceID, up bool) {
	fmt.Println("link", slices.Index(r.Members(), device), up)
}

func (reporter) HandleHeartbeat(payload []byte) { fmt.Println("heard", payload[0], true) }

// runLaptop runs until its standard input ends.
func runLaptop(configText string) error {
	var config laptopConfig
	if err := json.Unmarshal([]byte(configText), &config); err != nil {
		return err
	}
	t, err := New(Config{Signer: numberedSigner(config.Number), Listen: config.Listen, Peers: config.Peers})
	if err != nil {
		return err
	}
	if config.Join {
		owner := numberedSigner(0).Device()
		_, err := t.Dial(t.ctx, owner, testDatabase, transport.ServiceJoin)
		fmt.Println("dialled 0", err == nil)
		fmt.Println("nearby 0", slices.Equal(t.Nearby(), []protocol.DeviceID{owner}))
		return t.Close()
	}
	handler := reporter{&transporttest.Recorder{}}
	for number := range config.Members {
		handler.SetMembers(append(handler.Members(), numberedSigner(number).Device())...)
	}
	session, err := t.Attach(testDatabase, handler)
	if err != nil {
		return err
	}
	fmt.Println("started", config.Number, true)
	go func() {
		for range time.Tick(config.Interval) {
			session.BroadcastHeartbeat(slices.Repeat([]byte{byte(config.Number)}, 500))
		}
	}()
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	return t.Close()
}

// laptop is the test's view of such a process.
type laptop struct {
	*netlab.Host
	t       *testing.T
	config  laptopConfig
	process *exec.Cmd

	mu sync.Mutex
	// facts has the last word of the latest line that began with the key.
	facts map[string]bool
}

// newLaptops makes the members of one database, each on a host of its own, not yet started.
func newLaptops(lab *netlab.Lab, count int) []*laptop {
	var laptops []*laptop
	for number := range count {
		config := laptopConfig{Number: number, Members: count, Interval: 100 * time.Millisecond}
		laptops = append(laptops, &laptop{Host: lab.NewHost(), t: lab.T(), config: config})
	}
	return laptops
}

func start(laptops ...*laptop) {
	for _, l := range laptops {
		config, err := json.Marshal(l.config)
		require.NoError(l.t, err)
		self, err := os.Executable()
		require.NoError(l.t, err)
		process := l.Command(self)
		process.Env, process.Stderr = append(os.Environ(), laptopVariable+"="+string(config)), os.Stderr
		_, err = process.StdinPipe()
		require.NoError(l.t, err)
		output, err := process.StdoutPipe()
		require.NoError(l.t, err)
		require.NoError(l.t, process.Start())
		l.t.Cleanup(func() { _ = process.Wait() }) // it has been killed

		facts := map[string]bool{}
		l.process, l.facts = process, facts
		go func() {
			for lines := bufio.NewScanner(output); lines.Scan(); {
				key, value := strings.CutSuffix(strings.TrimSuffix(lines.Text(), " false"), " true")
				l.mu.Lock()
				facts[key] = value
				l.mu.Unlock()
			}
		}()
	}
}

func (l *laptop) says(what string, about *laptop) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.facts[fmt.Sprint(what, " ", about.config.Number)]
}

// waitHeard waits until each laptop gets a new heartbeat from every other, and logs how long that took.
func waitHeard(after string, laptops ...*laptop) {
	t := laptops[0].t
	t.Helper()
	began := time.Now()
	for _, l := range laptops {
		l.mu.Lock()
		for _, other := range laptops {
			delete(l.facts, fmt.Sprint("heard ", other.config.Number))
		}
		l.mu.Unlock()
	}
	waitAll(after, "heard", laptops)
	t.Logf("heard %v after %s", time.Since(began).Round(time.Millisecond), after)
}

// waitLinked is waitHeard for laptops that all reach each other directly.
func waitLinked(after string, laptops ...*laptop) {
	laptops[0].t.Helper()
	waitHeard(after, laptops...)
	waitAll(after, "link", laptops)
}

func waitAll(after, what string, laptops []*laptop) {
	for _, l := range laptops {
		for _, other := range laptops {
			wait(l.t, what+" after "+after, func() bool { return l == other || l.says(what, other) })
		}
	}
}

// waitLost waits until l has noticed that other is gone.
func (l *laptop) waitLost(other *laptop) {
	l.t.Helper()
	began := time.Now()
	wait(l.t, "a dead link to be noticed", func() bool { return !l.says("link", other) })
	l.t.Logf("noticed the loss after %v", time.Since(began).Round(time.Millisecond))
}
