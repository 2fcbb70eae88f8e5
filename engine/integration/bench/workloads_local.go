package main

import (
	"database/sql"
	"os"
	"os/exec"
	"regexp"
	"time"

	_ "github.com/go-sql-driver/mysql" // the client of both MySQL ports
)

const (
	// rounds is how often the systems take turns, so that a change in the machine's load falls on both.
	rounds = 5
	// collectorLook covers the gap between the engine's looks for garbage, and collectorWait also the idle time that it waits for.
	collectorLook = 11 * time.Second
	collectorWait = 50 * time.Second
)

// takeTurns gives each system one member, and records the median of the times of its rounds, but for a first that warms it up.
func takeTurns(t *trial, systems []string, round func(*cluster) map[string][]time.Duration) {
	times := map[*cluster]map[string][]time.Duration{}
	for _, system := range systems {
		c := t.newCluster(system).found(t.tableRows())
		c.restart(true)
		times[c] = map[string][]time.Duration{}
	}
	for n := range rounds + 1 {
		for _, c := range t.clusters {
			for name, taken := range round(c) {
				if n > 0 {
					times[c][name] = append(times[c][name], taken...)
				}
			}
			t.sleep(t.span(300 * time.Millisecond)) // work left for later must not fall into the other's turn
		}
	}
	for c, named := range times {
		for name, taken := range named {
			t.record(name, c.system, median(taken))
		}
	}
}

func measureLocalWrite(t *trial, systems []string) {
	takeTurns(t, systems, func(c *cluster) map[string][]time.Duration {
		return map[string][]time.Duration{"write": c.writeAlone(c.members[0], t.size(300))}
	})
}

func measureReads(t *trial, systems []string) {
	clients := map[*cluster]*sql.DB{}
	takeTurns(t, systems, func(c *cluster) map[string][]time.Duration {
		if clients[c] == nil {
			client, err := sql.Open("mysql", c.members[0].do("listen").Text+"?interpolateParams=true&readTimeout=1m")
			if !t.ok(err) {
				return nil
			}
			clients[c] = client
		}
		times := map[string][]time.Duration{}
		for _, read := range []struct {
			name        string
			rows, count int
		}{{"key", 1, t.size(1000)}, {"range", len(c.qty) / 100, t.size(50)}} {
			req := request{Op: "read", Count: read.rows, Writers: []writer{{First: 1, Span: len(c.qty) - read.rows, Stride: scatter, Count: read.count}}}
			times["read.go."+read.name] = c.members[0].call(req).Times
			taken, err := timeReads(t.ctx, clients[c], req)
			t.ok(err)
			times["read.mysql."+read.name] = taken
		}
		return times
	})
	for _, client := range clients {
		t.ok(client.Close())
	}
}

// measureDisk times nothing, so stock Dolt writes while our node waits for its collector.
func measureDisk(t *trial, systems []string) {
	var collected time.Time
	for _, system := range systems {
		c := t.newCluster(system).found(t.tableRows())
		c.writeAlone(c.members[0], t.size(t.diskEvents))
		if system == dolt {
			c.members[0].do("collect")
			c.restart(false) // Dolt's collector ends every session
		} else {
			collected = time.Now().Add(t.span(collectorWait))
		}
	}
	t.sleep(time.Until(collected))
	for _, c := range t.clusters {
		c.members[0].awaitRest()
		t.record("disk", c.system, c.members[0].disk())
	}
}

// awaitRest returns once the process uses under a twentieth of a core.
func (p *process) awaitRest() {
	p.ok(poll(func() (bool, error) {
		before := p.do("cpu")
		p.sleep(p.span(time.Second))
		after := p.do("cpu")
		return time.Duration(after.Number-before.Number) <= (after.Ended-before.Ended)/20, nil
	}))
}

// measureIdle records the worst of five members that have joined and then been left alone.
func measureIdle(t *trial, _ []string) {
	c := t.newCluster(ours).found(t.tableRows())
	for range 4 {
		c.admit()
	}
	c.settle()
	t.sleep(t.span(3 * time.Second))
	sentBefore, cpuBefore := callAll(c.members, request{Op: "sent"}), callAll(c.members, request{Op: "cpu"})
	t.sleep(t.span(12 * time.Second))
	cpuAfter, sentAfter := callAll(c.members, request{Op: "cpu"}), callAll(c.members, request{Op: "sent"})
	perSecond := func(before, after reply) float64 {
		return float64(after.Number-before.Number) / (after.Ended - before.Ended).Seconds()
	}
	var cpu, memory, traffic float64
	for i, member := range c.members {
		resident, _ := member.memory()
		memory = max(memory, resident)
		cpu = max(cpu, 100*perSecond(cpuBefore[i], cpuAfter[i])/float64(time.Second))
		traffic = max(traffic, perSecond(sentBefore[i], sentAfter[i])/1000/float64(len(c.members)-1))
	}
	t.record("idle.cpu", ours, cpu)
	t.record("idle.memory", ours, memory)
	t.record("idle.traffic", ours, traffic)
}

// traceSyncs is the command that logs a peer's disk syncs, and stops it for no other system call.
func traceSyncs(dir string) []string {
	return []string{"strace", "-f", "--seccomp-bpf", "-qq", "-e", "signal=none", "-e", "trace=/sync", "-o", dir + ".syncs"}
}

var syncCall = regexp.MustCompile(`(?m)^\d+ +\w*sync\w*\(`)

func (c *cluster) syncs() (count int) {
	for _, member := range c.members {
		log, err := os.ReadFile(member.dir + ".syncs")
		c.ok(err)
		count += len(syncCall.FindAll(log, -1))
	}
	return count
}

// measureSyncs repeats the throughput workloads under strace, and counts the syncs of both members until they are level.
func measureSyncs(t *trial, systems []string) {
	if _, err := exec.LookPath("strace"); err != nil {
		t.progress("disk syncs are not counted: install strace")
		return
	}
	for _, system := range systems {
		c := t.newCluster(system)
		c.traced = true
		c.found(t.tableRows()).admit()
		c.link()
		for name, writersEach := range map[string]int{"syncs": 1, "syncs8": 8} {
			c.settle()
			before := c.syncs()
			b := c.writeOnBoth(writersEach, endless, t.span(time.Second))
			c.drain(b)
			c.settle()
			t.record(name, system, float64(c.syncs()-before)/float64(b.transactions))
		}
		c.close()
	}
}
