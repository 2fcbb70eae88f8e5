package eventlog

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Topic is something that events are indexed by.
type Topic string

// NoTopic covers no event, since no table is without a name.
const NoTopic Topic = "\x00"

// TableTopic covers every event on a table.
func TableTopic(table string) Topic { return Topic(strings.ToLower(table)) }

// RowTopic covers the events that list one row of a table.
func RowTopic(table string, digest uint64) Topic {
	return Topic(binary.BigEndian.AppendUint64([]byte(UnlistedTopic(table)), digest))
}

// UnlistedTopic covers the events on a table that do not list their rows.
func UnlistedTopic(table string) Topic { return TableTopic(table) + "\x00" }

// Topics returns all that an event is indexed by.
func Topics(event *protocol.Event) []Topic {
	var topics []Topic
	for _, table := range event.Tables {
		topics = append(topics, TableTopic(table.Name))
		if len(table.Rows) == 0 {
			topics = append(topics, UnlistedTopic(table.Name))
		}
		for _, digest := range table.Rows {
			topics = append(topics, RowTopic(table.Name, digest))
		}
	}
	return topics
}

// Span picks one chain's events on one topic, with After < HLC <= Through.
type Span struct {
	Topic          Topic
	Chain          int
	After, Through protocol.HLC
}

const inSpan = "t.name = ?1 AND t.chain = ?2 AND (t.wall, t.logical) > (?3, ?4) AND (t.wall, t.logical) <= (?5, ?6)"

func (s Span) args() []any {
	return []any{[]byte(s.Topic), s.Chain, s.After.Wall, s.After.Logical, s.Through.Wall, s.Through.Logical}
}

// CountTouches counts a span's events, in a time that does not depend on their number.
func (l *Log) CountTouches(span Span) (int, error) {
	return first(collect(l.db, scanValue[int], `SELECT COALESCE(1 +
		(SELECT ordinal FROM touches t WHERE `+inSpan+` ORDER BY wall DESC, logical DESC LIMIT 1) -
		(SELECT ordinal FROM touches t WHERE `+inSpan+` ORDER BY wall, logical LIMIT 1), 0)`, span.args()...))
}

// Touches yields a span's events, oldest first.
func (l *Log) Touches(span Span) iter.Seq2[*core.Entry, error] {
	return inPages(func(last *core.Entry, size int) ([]*core.Entry, error) {
		rest := span
		if last != nil {
			rest.After = last.HLC
		}
		return collect(l.db, scanEntry, selectEntries+"JOIN touches t USING (arrival) WHERE "+inSpan+" ORDER BY t.wall, t.logical LIMIT ?7",
			append(rest.args(), size)...)
	})
}
