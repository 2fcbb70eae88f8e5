package main

import (
	"math"
	"time"
)

const (
	// warmUp is the number of samples thrown away before those that count.
	warmUp = 20
	// sampleGap lets each sample start on members that are at rest.
	sampleGap = 20 * time.Millisecond
	// endless is a number of writes that no writer reaches within its time.
	endless = 1_000_000
)

// runPair takes two members of a system through the chosen workloads. The join is their set-up, so it always runs.
func runPair(t *trial, system string, chosen []workload) {
	c := t.newCluster(system).found(t.tableRows())
	t.measure("join", func() {
		t.record("join.time", system, milliseconds(c.admit().took()))
		t.record("join.disk", system, c.members[1].disk())
	})
	if len(chosen) == 1 && chosen[0].name == "join" {
		return
	}
	c.link()
	for _, w := range chosen {
		if w.pair != nil {
			t.sleep(t.span(time.Second))
			t.measure(w.name, func() { w.pair(c) })
		}
	}
}

// fasterWay records the lowest figures of the two directions for PouchDB, where one member serves
// and the other syncs. In the other systems both members are alike, and one direction is measured.
func (c *cluster) fasterWay(measure func(from, to *process) map[string]float64) {
	best := measure(c.members[0], c.members[1])
	if c.system == pouchdb {
		c.sleep(c.span(time.Second))
		for name, value := range measure(c.members[1], c.members[0]) {
			best[name] = math.Min(best[name], value)
		}
	}
	for name, value := range best {
		c.record(name, c.system, value)
	}
}

func measureLatency(c *cluster) {
	c.fasterWay(func(from, to *process) map[string]float64 {
		times := c.sampleLatency(c.size(300), from, to)
		return map[string]float64{"latency.p50": median(times), "latency.p99": percentile(times, 0.99)}
	})
}

func (c *cluster) sampleLatency(samples int, from *process, to ...*process) (times []time.Duration) {
	for n := -c.size(warmUp); n < samples; n++ {
		if took := c.writeUntilVisible(from, to); n >= 0 {
			times = append(times, took)
		}
		c.sleep(sampleGap)
	}
	return times
}

// writeUntilVisible times one update, from its start until the last of the readers has read it back.
func (c *cluster) writeUntilVisible(from *process, readers []*process) (took time.Duration) {
	cells := []cell{c.nextCell()}
	write := request{Op: "write", Cells: cells}
	if c.system == dolt {
		// Only the steps count, as if the reader knew at once when to pull.
		return from.call(write).took() + c.carry(from, readers[0]) + readers[0].call(request{Op: "await", Cells: cells}).took()
	}
	callAll(readers, request{Op: "watch", Cells: cells})
	var sightings []func() reply
	for _, reader := range readers {
		sightings = append(sightings, reader.begin(request{Op: "watched"}))
	}
	began := from.call(write).Began
	for _, seen := range waitAll(sightings...) {
		took = max(took, seen.Ended-began)
	}
	return took
}

func measureThroughput(name string, writersEach int, limit time.Duration) func(*cluster) {
	return func(c *cluster) {
		b := c.writeOnBoth(writersEach, endless, c.span(limit))
		c.record(name, c.system, float64(b.transactions)/(c.drain(b)-b.began).Seconds())
	}
}

func measureHeal(c *cluster) {
	c.members[1].do("disconnect")
	b := c.writeOnBoth(1, c.size(1000), patience)
	began := c.members[1].do("connect").Began
	c.record("heal", c.system, milliseconds(c.drain(b)-began))
}

func measureBulk(c *cluster) {
	c.fasterWay(func(from, to *process) map[string]float64 {
		began := c.insert(from, c.size(10_000)).Began
		c.carry(from, to)
		return map[string]float64{"bulk": milliseconds(to.call(request{Op: "await", Cells: c.lastRow()}).Ended - began)}
	})
}
