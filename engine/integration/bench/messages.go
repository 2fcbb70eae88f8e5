package main

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"time"
)

// request is one line of JSON from the benchmark to a peer. Each Op reads only the fields that it needs.
type request struct {
	Call int    `json:"call"`
	Op   string `json:"op"`
	// Text is an address, a path or a name.
	Text string `json:"text,omitempty"`
	// First and Count name a range of rows.
	First int `json:"first,omitempty"`
	Count int `json:"count,omitempty"`
	// Cells are values to write or to wait for.
	Cells []cell `json:"cells,omitempty"`
	// Writers run side by side, for at most Limit.
	Writers []writer      `json:"writers,omitempty"`
	Limit   time.Duration `json:"limit,omitempty"`
	// Timed asks for the time of each write, in reply.Times.
	Timed bool `json:"timed,omitempty"`
	// Plain asks stock Dolt for autocommit alone, with no Dolt commit.
	Plain bool     `json:"plain,omitempty"`
	SQL   []string `json:"sql,omitempty"`
}

// reply answers the request with the same Call.
type reply struct {
	Call  int    `json:"call"`
	Error string `json:"error,omitempty"`
	// Began and Ended are on the machine's monotonic clock, which all processes share.
	Began  time.Duration   `json:"began"`
	Ended  time.Duration   `json:"ended"`
	Text   string          `json:"text,omitempty"`
	Number int64           `json:"number,omitempty"`
	Counts []int           `json:"counts,omitempty"`
	Times  []time.Duration `json:"times,omitempty"`
}

func (r reply) took() time.Duration { return r.Ended - r.Began }

// cell is the qty of one row. No two writes use the same value, so a value shows that its write has arrived.
type cell struct {
	Row int `json:"row"`
	Qty int `json:"qty"`
}

// writer is a series of at most Count single-row transactions within Span rows.
type writer struct {
	First  int `json:"first"`
	Span   int `json:"span"`
	Stride int `json:"stride"`
	// Skip is the number of strides before the first write.
	Skip  int `json:"skip"`
	Qty   int `json:"qty"`
	Count int `json:"count"`
	// Constrained also sets the columns that have a unique key and a foreign key.
	Constrained bool `json:"constrained,omitempty"`
}

// scatter is a stride that spreads writes and reads over the whole table.
const scatter = 7919

func (w writer) cell(n int) cell {
	return cell{Row: w.First + (w.Skip+n)*w.Stride%w.Span, Qty: w.Qty + n}
}

// item returns a row as it is first inserted. pouchdb/peer.mjs computes the same.
func item(id int) (name string, qty int, note string) {
	sum := sha512.Sum512(fmt.Appendf(nil, "item %d", id))
	text := base64.RawURLEncoding.EncodeToString(sum[:])
	return text[:20], id % 1000, text[20:80]
}

// digestLine is the format in which each row goes into the digest of a table.
const digestLine = "%d %s %d %s\n"
