package eventlog

import (
	"encoding/json"
	"iter"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
)

// Filter picks events for people to browse. Zero fields pick all.
type Filter struct {
	// Chains picks by author when it is not nil.
	Chains []int
	// Topic picks the events on it, and those whose arrivals are in Also.
	Topic Topic
	Also  []uint64
	// Since and Until bound the author's wall clock, in microseconds.
	Since, Until int64
	// below continues a scan.
	below *core.Entry
}

const newestFirst = " ORDER BY wall DESC, logical DESC, chain DESC"

// from spells the FROM and WHERE clauses. A topic is read from its own index, so the rest of the log costs nothing.
func (f Filter) from() (string, []any) {
	source, at, args := "events", "at", []any{}
	if f.Topic != "" {
		const place = "SELECT arrival, wall, logical, chain FROM "
		source, args = place+"touches WHERE name = ?", append(args, []byte(f.Topic))
		if len(f.Also) > 0 {
			also, _ := json.Marshal(f.Also) // numbers always can be
			source, args = source+" UNION "+place+"events WHERE arrival IN (SELECT value FROM json_each(?))", append(args, string(also))
		}
		source, at = "("+source+") picked", "(SELECT at FROM events WHERE arrival = picked.arrival)"
	}
	clause := "FROM " + source + " WHERE TRUE"
	if f.Chains != nil {
		clause += " AND chain IN (NULL" + strings.Repeat(", ?", len(f.Chains)) + ")"
		for _, chain := range f.Chains {
			args = append(args, chain)
		}
	}
	if f.Since != 0 {
		clause, args = clause+" AND "+at+" >= ?", append(args, f.Since)
	}
	if f.Until != 0 {
		clause, args = clause+" AND "+at+" <= ?", append(args, f.Until)
	}
	if f.below != nil {
		clause, args = clause+" AND (wall, logical, chain) < (?, ?, ?)", append(args, f.below.HLC.Wall, f.below.HLC.Logical, f.below.Dot.Chain)
	}
	return clause, args
}

// Count counts the events that a filter picks.
func (l *Log) Count(filter Filter) (int, error) {
	from, args := filter.from()
	return first(collect(l.db, scanValue[int], "SELECT COUNT(*) "+from, args...))
}

// Page returns some of the events that a filter picks, newest first.
func (l *Log) Page(filter Filter, offset, limit int) ([]*core.Entry, error) {
	from, args := filter.from()
	return collect(l.db, scanEntry,
		selectEntries+"WHERE arrival IN (SELECT arrival "+from+newestFirst+" LIMIT ? OFFSET ?)"+newestFirst,
		append(args, limit, offset)...)
}

// Scan yields all the events that a filter picks, newest first.
func (l *Log) Scan(filter Filter) iter.Seq2[*core.Entry, error] {
	return inPages(func(last *core.Entry, size int) ([]*core.Entry, error) {
		filter.below = last
		return l.Page(filter, 0, size)
	})
}

// inPages yields the events that read gives, each time those after the last so far, which at first is nil.
// Pages start small, as most searches stop at their first hit.
func inPages(read func(last *core.Entry, size int) ([]*core.Entry, error)) iter.Seq2[*core.Entry, error] {
	return func(yield func(*core.Entry, error) bool) {
		var last *core.Entry
		for size := firstPage; ; size = min(4*size, largestPage) {
			page, err := read(last, size)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, last = range page {
				if !yield(last, nil) {
					return
				}
			}
			if len(page) < size {
				return
			}
		}
	}
}
