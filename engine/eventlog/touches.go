package eventlog

import (
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Span picks one chain's events on one table, with After < HLC <= Through.
type Span struct {
	Table          string
	Chain          int
	After, Through protocol.HLC
}

const inSpan = "t.name = ?1 AND t.chain = ?2 AND (t.wall, t.logical) > (?3, ?4) AND (t.wall, t.logical) <= (?5, ?6)"

func (s Span) args() []any {
	return []any{strings.ToLower(s.Table), s.Chain, s.After.Wall, s.After.Logical, s.Through.Wall, s.Through.Logical}
}

// CountTouches counts a span's events, in a time that does not depend on their number.
func (l *Log) CountTouches(span Span) (int, error) {
	return first(collect(l.db, scanValue[int], `SELECT COALESCE(1 +
		(SELECT ordinal FROM touches t WHERE `+inSpan+` ORDER BY wall DESC, logical DESC LIMIT 1) -
		(SELECT ordinal FROM touches t WHERE `+inSpan+` ORDER BY wall, logical LIMIT 1), 0)`, span.args()...))
}

// Touches returns up to limit of a span's events, oldest first.
func (l *Log) Touches(span Span, limit int) ([]*core.Entry, error) {
	return collect(l.db, scanEntry, selectEntries+"JOIN touches t USING (arrival) WHERE "+inSpan+" ORDER BY t.wall, t.logical LIMIT ?7",
		append(span.args(), limit)...)
}
