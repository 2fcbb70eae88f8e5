package engine

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/eventlog"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// The log is searched in pages that start small, as most searches stop at their first hit.
const firstTouches, mostTouches = 4, 1024

func names(event *protocol.Event, table string) bool {
	return slices.ContainsFunc(event.Tables, func(changed protocol.TableChange) bool { return strings.EqualFold(changed.Name, table) })
}

// splitTouches finds the view's events on a table that come after each chain's
// given reading: the unsaved ones themselves, and the saved ones as spans of the log.
func (v *view) splitTouches(table string, after []HLC) (unsaved []*core.Entry, spans []eventlog.Span) {
	through := make([]HLC, len(v.chains))
	for chain, head := range v.chains {
		through[chain] = head.HLC
	}
	for _, entry := range slices.Backward(v.unsaved) {
		through[entry.Dot.Chain] = entry.HLC.Previous()
		if after[entry.Dot.Chain].Before(entry.HLC) && names(entry.Event, table) {
			unsaved = append(unsaved, entry)
		}
	}
	for chain := range v.chains {
		if after[chain].Before(through[chain]) {
			spans = append(spans, eventlog.Span{Table: table, Chain: chain, After: after[chain], Through: through[chain]})
		}
	}
	return unsaved, spans
}

// touching yields the events that splitTouches finds, in no set order.
func (n *Node) touching(v *view, table string, after []HLC) iter.Seq2[*core.Entry, error] {
	unsaved, spans := v.splitTouches(table, after)
	return func(yield func(*core.Entry, error) bool) {
		for _, entry := range unsaved {
			if !yield(entry, nil) {
				return
			}
		}
		for _, span := range spans {
			for size := firstTouches; ; size = min(4*size, mostTouches) {
				page, err := n.log.Touches(span, size)
				if err != nil {
					yield(nil, err)
					return
				}
				for _, entry := range page {
					if span.After = entry.HLC; !yield(entry, nil) {
						return
					}
				}
				if len(page) < size {
					break
				}
			}
		}
	}
}

// countTouching counts the events that change an object, up to limit for a row.
func (n *Node) countTouching(ctx context.Context, v *view, object Object, after []HLC, limit int) (int, error) {
	if len(object.Key) == 0 {
		unsaved, spans := v.splitTouches(object.Table, after)
		count := len(unsaved)
		for _, span := range spans {
			saved, err := n.log.CountTouches(span)
			if err != nil {
				return 0, err
			}
			count += saved
		}
		return count, nil
	}
	count := 0
	for entry, err := range n.touching(v, object.Table, after) {
		if err != nil {
			return 0, err
		}
		differs, err := n.store.Differs(ctx, entry.Base, entry.Root, object)
		if err != nil {
			return 0, err
		}
		if differs {
			if count++; count == limit {
				break
			}
		}
	}
	return count, nil
}
