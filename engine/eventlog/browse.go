package eventlog

import (
	"iter"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
)

// Filter picks events for people to browse. Zero fields pick all.
type Filter struct {
	// Chains picks by author when it is not nil.
	Chains []int
	Table  string
	// Since and Until bound the author's wall clock, in microseconds.
	Since, Until int64
	// below continues a scan.
	below *core.Entry
}

const newestFirst = " ORDER BY wall DESC, logical DESC, chain DESC"

// Picks reports whether an event of the filter's table passes its other tests.
func (f Filter) Picks(entry *core.Entry) bool {
	return (f.Chains == nil || slices.Contains(f.Chains, entry.Dot.Chain)) &&
		(f.Since == 0 || entry.At >= f.Since) && (f.Until == 0 || entry.At <= f.Until)
}

func (f Filter) where() (string, []any) {
	clause, args := "WHERE TRUE", []any{}
	if f.Chains != nil {
		clause += " AND chain IN (NULL" + strings.Repeat(", ?", len(f.Chains)) + ")"
		for _, chain := range f.Chains {
			args = append(args, chain)
		}
	}
	if f.Table != "" {
		clause, args = clause+" AND EXISTS (SELECT 1 FROM touches t WHERE name = ? AND t.chain = events.chain AND t.wall = events.wall AND t.logical = events.logical)", append(args, []byte(TableTopic(f.Table)))
	}
	if f.Since != 0 {
		clause, args = clause+" AND at >= ?", append(args, f.Since)
	}
	if f.Until != 0 {
		clause, args = clause+" AND at <= ?", append(args, f.Until)
	}
	if f.below != nil {
		clause, args = clause+" AND (wall, logical, chain) < (?, ?, ?)", append(args, f.below.HLC.Wall, f.below.HLC.Logical, f.below.Dot.Chain)
	}
	return clause, args
}

// Count counts the events that a filter picks.
func (l *Log) Count(filter Filter) (int, error) {
	where, args := filter.where()
	return first(collect(l.db, scanValue[int], "SELECT COUNT(*) FROM events "+where, args...))
}

// Page returns some of the events that a filter picks, newest first.
func (l *Log) Page(filter Filter, offset, limit int) ([]*core.Entry, error) {
	where, args := filter.where()
	return collect(l.db, scanEntry,
		selectEntries+"WHERE arrival IN (SELECT arrival FROM events "+where+newestFirst+" LIMIT ? OFFSET ?)"+newestFirst,
		append(args, limit, offset)...)
}

// Scan yields all the events that a filter picks, newest first.
func (l *Log) Scan(filter Filter) iter.Seq2[*core.Entry, error] {
	return func(yield func(*core.Entry, error) bool) {
		for size := firstPage; ; size = min(4*size, largestPage) {
			page, err := l.Page(filter, 0, size)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, entry := range page {
				if filter.below = entry; !yield(entry, nil) {
					return
				}
			}
			if len(page) < size {
				return
			}
		}
	}
}
