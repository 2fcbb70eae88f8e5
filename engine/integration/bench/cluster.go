package main

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"time"
)

// cluster is one database of one system, with the contents that its members must reach.
type cluster struct {
	*trial
	system  string
	dir     string
	members []*process
	// traced puts each new process under strace.
	traced bool
	// constrained gives the table a unique key, a foreign key and a check, which every writer exercises.
	constrained bool

	// qty holds the expected qty of row n at n-1.
	qty     []int
	nextQty int
}

func (t *trial) newCluster(system string) *cluster {
	c := &cluster{trial: t, system: system, dir: filepath.Join(t.root, fmt.Sprint(system, len(t.clusters))), nextQty: 1000}
	t.clusters = append(t.clusters, c)
	return c
}

// found makes the first member and its table. It then restarts it, so that loading leaves no trace in memory.
func (c *cluster) found(rows int) *cluster {
	c.members = []*process{c.start("m1")}
	founder := c.members[0]
	founder.do("create")
	if c.system != pouchdb {
		schema := []string{createItems}
		if c.constrained {
			schema = constrainedSchema()
		}
		founder.exec(schema...)
	}
	c.growTo(rows)
	c.restart(false)
	return c
}

func (c *cluster) growTo(rows int) {
	batch := 100_000
	if c.system == pouchdb {
		batch = 1000
	}
	for len(c.qty) < rows {
		c.insert(c.members[0], min(batch, rows-len(c.qty)))
	}
}

func (c *cluster) start(name string) *process {
	dir := filepath.Join(c.dir, name)
	if c.traced {
		return c.launch(c.system, dir, traceSyncs(dir)...)
	}
	return c.launch(c.system, dir)
}

// restart gives the first member a new process, and returns how long it took from opening to the first read.
func (c *cluster) restart(plain bool) time.Duration {
	c.members[0].stop()
	c.members[0] = c.start("m1")
	return c.members[0].call(request{Op: "open", Plain: plain, Cells: c.lastRow()}).took()
}

// admit adds a member, and returns how long it took from an empty folder to the first read.
func (c *cluster) admit() reply {
	address := c.members[0].do("share").Text
	joiner := c.start(fmt.Sprint("m", len(c.members)+1))
	c.members = append(c.members, joiner)
	return joiner.call(request{Op: "join", Text: address, Cells: c.lastRow()})
}

// link starts live sync between two members, and waits until a write has passed each way.
func (c *cluster) link() {
	c.members[1].do("connect")
	for _, way := range [][2]*process{{c.members[0], c.members[1]}, {c.members[1], c.members[0]}} {
		cells := []cell{c.nextCell()}
		way[0].call(request{Op: "write", Cells: cells})
		c.carry(way[0], way[1])
		way[1].call(request{Op: "await", Cells: cells})
	}
}

// close verifies the members and ends them, so that they take no processor time from what follows.
func (c *cluster) close() {
	c.verify()
	for _, member := range c.members {
		member.stopProfile()
		member.end()
	}
	c.members = nil
}

// carry has stock Dolt push and then pull, with no wait between, and returns the time of both. The others sync by themselves.
func (c *cluster) carry(from, to *process) time.Duration {
	if c.system != dolt {
		return 0
	}
	return from.do("push").took() + to.do("pull").took()
}

func (c *cluster) lastRow() []cell { return []cell{{Row: len(c.qty), Qty: c.qty[len(c.qty)-1]}} }

func (c *cluster) insert(on *process, count int) reply {
	first := len(c.qty) + 1
	c.expectRows(count)
	return on.call(request{Op: "insert", First: first, Count: count})
}

func (c *cluster) expectRows(count int) {
	for range count {
		_, qty, _ := item(len(c.qty) + 1)
		c.qty = append(c.qty, qty)
	}
}

// nextCell picks a single write, and counts it as made.
func (c *cluster) nextCell() cell {
	return c.wrote(c.scattered(1), 1)
}

// newWriter sets aside values for a writer that no other will use.
func (c *cluster) newWriter(first, span, stride, count int) writer {
	c.nextQty += count
	return writer{First: first, Span: span, Stride: stride, Qty: c.nextQty - count, Count: count, Constrained: c.constrained}
}

// scattered returns a writer whose rows lie all over the table, going on from where the last one ended.
func (c *cluster) scattered(count int) writer {
	w := c.newWriter(1, len(c.qty), scatter, count)
	w.Skip = w.Qty
	return w
}

// wrote notes a writer's first transactions, and returns the last of them.
func (c *cluster) wrote(w writer, count int) (last cell) {
	for n := range count {
		last = w.cell(n)
		c.qty[last.Row-1] = last.Qty
	}
	return last
}

// writeAlone makes scattered writes on one member, one after another, and returns the time of each.
func (c *cluster) writeAlone(on *process, count int) (times []time.Duration) {
	// In parts, so that no call outlasts its limit.
	for left := count; left > 0; left -= 10_000 {
		w := c.scattered(min(left, 10_000))
		r := on.call(request{Op: "burst", Writers: []writer{w}, Limit: patience, Timed: true})
		c.wrote(w, w.Count)
		times = append(times, r.Times...)
	}
	return times
}

// burst is what two members wrote at the same time.
type burst struct {
	began        time.Duration
	transactions int
	// last holds, for each member, the last write of each of its writers.
	last [2][]cell
}

// writeOnBoth gives each writer of two members rows of its own, which it updates in order, one per transaction.
func (c *cluster) writeOnBoth(writersEach, count int, limit time.Duration) (b burst) {
	span := len(c.qty) / (2 * writersEach)
	var writers [2][]writer
	var waits []func() reply
	for side := range writers {
		for i := range writersEach {
			writers[side] = append(writers[side], c.newWriter(1+(side*writersEach+i)*span, span, 1, count))
		}
		waits = append(waits, c.members[side].begin(request{Op: "burst", Writers: writers[side], Limit: limit}))
	}
	replies := waitAll(waits...)
	for side, r := range replies {
		for i, made := range r.Counts {
			if b.transactions += made; made > 0 {
				b.last[side] = append(b.last[side], c.wrote(writers[side][i], made))
			}
		}
	}
	b.began = min(replies[0].Began, replies[1].Began)
	return b
}

// drain returns the time at which each member had read back the other's last writes. All three
// systems deliver a member's writes in order, so the rest are there too, as verify confirms.
func (c *cluster) drain(b burst) time.Duration {
	one, other := c.members[0], c.members[1]
	c.carry(one, other)
	c.carry(other, one)
	seen := waitAll(one.begin(request{Op: "await", Cells: b.last[1]}), other.begin(request{Op: "await", Cells: b.last[0]}))
	return max(seen[0].Ended, seen[1].Ended)
}

// verify compares every member's whole table with what was written. It does not wait for data that is late.
func (c *cluster) verify() {
	if c.failed() || len(c.members) == 0 {
		return
	}
	found, want := callAll(c.members, request{Op: "digest"}), c.digest()
	for i, r := range found {
		if r.Text != want {
			c.fail(fmt.Errorf("%s peer %s does not hold what was written", c.system, c.members[i].name))
		}
	}
	c.settle()
}

func (c *cluster) digest() string {
	hash := sha256.New()
	for i, qty := range c.qty {
		name, _, note := item(i + 1)
		_, _ = fmt.Fprintf(hash, digestLine, i+1, name, qty, note)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// settle waits until our members all see each other, and have finalized the same history and data.
func (c *cluster) settle() {
	if c.system != ours {
		return
	}
	var states []reply
	if err := poll(func() (bool, error) {
		states = callAll(c.members, request{Op: "history"})
		return !slices.ContainsFunc(states, func(r reply) bool { return r.Number > 0 || r.Text != states[0].Text }), nil
	}); err != nil {
		c.fail(fmt.Errorf("the members do not agree: %w: %+v", err, states))
	}
}
