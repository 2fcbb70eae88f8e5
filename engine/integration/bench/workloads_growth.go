package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

// The columns of the growth figures.
const (
	measured  = "measured"
	reference = "reference"
)

// shelves is the number of rows that the constrained table may refer to.
const shelves = 100

var memberCounts = []int{2, 5, 20}

// counterTable makes a table of counters, with ids from 0.
func counterTable(name string, rows int) []string {
	values := make([]string, rows)
	for id := range values {
		values[id] = fmt.Sprintf("(%d, 0)", id)
	}
	return []string{"CREATE TABLE " + name + " (id INT PRIMARY KEY, n INT NOT NULL)", "INSERT INTO " + name + " VALUES " + strings.Join(values, ",")}
}

func constrainedSchema() []string {
	return append(counterTable("shelves", shelves),
		strings.TrimSuffix(createItems, ")")+", code INT UNIQUE, shelf INT, FOREIGN KEY (shelf) REFERENCES shelves (id), CHECK (qty >= 0))")
}

// expect ends the trial unless a peer counted what it should have.
func (t *trial) expect(r reply, count int, what string) reply {
	if r.Number != int64(count) {
		t.fail(fmt.Errorf("expected %d %s, and found %d", count, what, r.Number))
	}
	return r
}

func measureHealing(t *trial, _ []string) {
	c := t.newCluster(ours)
	c.constrained = true
	c.found(t.tableRows()).members[0].exec(counterTable("probes", 2)...)
	c.admit()
	c.link()
	c.healWithConflict(1) // warms up
	healed := map[int]float64{}
	for _, each := range []int{1, 500, 5000} {
		writing, healing, stall := c.healWithConflict(t.size(each))
		healed[each] = milliseconds(healing)
		t.record(fmt.Sprint("healing.", each), measured, healed[each])
		t.record(fmt.Sprint("healing.", each), reference, milliseconds(writing))
		if column, shown := map[int]string{500: reference, 5000: measured}[each]; shown {
			t.record("healing.growth", column, healed[each]-healed[1])
			t.record("healing.stall", column, stall)
		}
	}
}

// healWithConflict has two members clash once and then write on, apart. stall is the worst write during the heal, in milliseconds.
func (c *cluster) healWithConflict(each int) (writing, healing time.Duration, stall float64) {
	c.settle()
	c.members[1].do("disconnect")
	for side, member := range c.members {
		member.exec(fmt.Sprintf("UPDATE items SET code = %d WHERE id = %d", -2*c.nextQty-side, len(c.qty)))
	}
	b := c.writeOnBoth(1, each, patience)
	writing = now() - b.began
	probes := []func() reply{c.members[0].begin(request{Op: "probe", First: 0}), c.members[1].begin(request{Op: "probe", First: 1})}
	began := c.members[1].do("connect").Began
	healing = c.drain(b) - began
	c.sleep(c.span(time.Second)) // the histories are joined just after the data shows
	callAll(c.members, request{Op: "stopProbe"})
	for _, r := range waitAll(probes...) {
		stall = max(stall, percentile(r.Times, 1))
	}
	c.verify()
	c.expect(c.members[0].do("resolve"), 1, "conflict")
	c.settle()
	return writing, healing, stall
}

// recordVitals records what must not grow with the database.
func (c *cluster) recordVitals(column string) {
	c.record(c.workload+".start", column, median([]time.Duration{c.restart(false), c.restart(false), c.restart(false)}))
	c.settle()
	member := c.members[0]
	c.writeAlone(member, c.size(100))
	c.record(c.workload+".write", column, median(c.writeAlone(member, c.size(500))))
	c.settle()
	c.record(c.workload+".status", column, 1000*median(member.do("status").Times)/statusBatch)
	resident, _ := member.memory()
	c.record(c.workload+".memory", column, resident)
}

func measureEvents(t *trial, _ []string) {
	c := t.newCluster(ours).found(t.tableRows())
	few, many := t.size(10_000), t.size(100_000)
	c.writeAlone(c.members[0], few)
	c.recordVitals(reference)
	c.writeAlone(c.members[0], many-few)
	c.recordVitals(measured)
	var slowest float64
	for _, offset := range []int{0, many / 2, many - 1} {
		page := c.members[0].call(request{Op: "events", First: offset})
		if page.Number == 0 {
			t.fail(fmt.Errorf("the page of events at %d is empty", offset))
		}
		slowest = max(slowest, median(page.Times))
	}
	t.record("events.page", measured, slowest)
	joined := c.admit()
	t.record("events.readable", measured, milliseconds(joined.Times[0]))
	t.record("events.join", measured, milliseconds(joined.took()))
	_, peak := c.members[1].memory()
	t.record("events.joiner", measured, peak)
	c.settle()
	for _, call := range freshnessCalls {
		t.record("events."+call, measured, median(c.members[0].call(request{Op: "freshness", Text: call}).Times))
	}
}

func measureRows(t *trial, _ []string) {
	c := t.newCluster(ours).found(t.tableRows())
	c.recordVitals(reference)
	c.growTo(10 * t.tableRows())
	c.recordVitals(measured)
}

func measureConflicts(t *trial, _ []string) {
	c, count := t.newCluster(ours).found(t.tableRows()), t.size(1000)
	c.members[0].exec(counterTable("contested", count)...)
	c.admit()
	c.link()
	c.recordVitals(reference)

	c.members[1].do("disconnect")
	for side, member := range c.members {
		updates := make([]string, count)
		for id := range updates {
			updates[id] = fmt.Sprintf("UPDATE contested SET n = %d WHERE id = %d", side+1, id)
		}
		member.exec(updates...)
	}
	c.members[1].do("connect")
	c.settle()
	c.recordVitals(measured)
	t.record("conflicts.list", measured, milliseconds(t.expect(c.members[0].do("conflicts"), count, "conflicts").took()))
	t.record("conflicts.resolve", measured, milliseconds(t.expect(c.members[0].do("resolve"), count, "resolutions").took()))
	c.settle()
	t.expect(c.members[1].do("conflicts"), 0, "conflicts")
}

func measureLargeJoin(t *trial, _ []string) {
	const batch = 200
	c, blobs := t.newCluster(ours).found(t.tableRows()), t.size(1e9/blobBytes)
	c.members[0].exec("CREATE TABLE blobs (id INT PRIMARY KEY, data LONGBLOB NOT NULL)")
	for first := 0; first < blobs; first += batch {
		c.members[0].call(request{Op: "fill", First: first, Count: min(batch, blobs-first)})
	}
	t.sleep(t.span(collectorLook))
	c.members[0].awaitRest()
	c.restart(false)
	t.record("largejoin.speed", measured, float64(blobs)*blobBytes/1e6/c.admit().took().Seconds())
	for i, name := range []string{"largejoin.source", "largejoin.memory"} {
		_, peak := c.members[i].memory()
		t.record(name, measured, peak)
	}
	c.members[1].do("check") // with equal roots, this shows that every blob is there
}

func measureMembers(t *trial, _ []string) {
	c, samples := t.newCluster(ours).found(t.tableRows()), t.size(100)
	// totals adds up what all members have received, and then the bytes that they have sent.
	totals := func() (sum [countKinds + 1]float64) {
		for _, r := range callAll(c.members, request{Op: "received"}) {
			for kind, count := range r.Counts {
				sum[kind] += float64(count)
			}
		}
		for _, r := range callAll(c.members, request{Op: "sent"}) {
			sum[countKinds] += float64(r.Number)
		}
		return sum
	}
	var pair map[string]float64
	for _, members := range memberCounts {
		for len(c.members) < members {
			c.admit()
		}
		c.settle()
		t.sleep(t.span(2 * time.Second))
		before, began := totals(), now()
		times := c.sampleLatency(samples, c.members[0], c.members[1:]...)
		c.settle()
		after, seconds := totals(), (now() - began).Seconds()
		grown := func(kind int) float64 { return after[kind] - before[kind] }
		writes, others := float64(samples+t.size(warmUp)), float64(members-1)
		found := map[string]float64{
			"members.latency.":    median(times),
			"members.messages.":   (grown(countPushes) + grown(countStreams)) / writes,
			"members.events.":     grown(countPushBytes) / 1000 / writes / others,
			"members.heartbeats.": grown(countHeartbeats) / others / float64(members) / seconds,
			"members.bytes.":      grown(countKinds) / 1000 / writes / others,
		}
		if pair == nil {
			pair = found
			continue
		}
		for name, value := range found {
			t.record(fmt.Sprint(name, members), measured, value)
			t.record(fmt.Sprint(name, members), reference, pair[name])
		}
	}
}

// writeItems makes a CSV file of the usual table, and returns its path.
func (t *trial) writeItems(rows int) string {
	path, file := filepath.Join(t.root, "items.csv"), bytes.NewBufferString("id,name,qty,note\n")
	for id := 1; id <= rows; id++ {
		name, qty, note := item(id)
		fmt.Fprintf(file, "%d,%s,%d,%s\n", id, name, qty, note)
	}
	t.ok(os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

func measureImport(t *trial, systems []string) {
	rows := 10 * t.tableRows()
	path := t.writeItems(rows)
	for _, system := range systems {
		c := t.newCluster(system)
		member := c.start("m1")
		c.members = []*process{member}
		member.call(request{Op: "create", Plain: true})
		load := request{Op: "import", Text: path}
		if system == dolt {
			member.exec(createItems)
			load = request{Op: "exec", SQL: []string{"LOAD DATA INFILE " + sqlserver.QuoteText(path) + " INTO TABLE items FIELDS TERMINATED BY ',' IGNORE 1 LINES"}}
		}
		t.record("import.time", system, member.call(load).took().Seconds())
		_, peak := member.memory()
		t.record("import.memory", system, peak)
		c.expectRows(rows)
		c.close()
	}
}
