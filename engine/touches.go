package engine

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/eventlog"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

func touchesTable(event *protocol.Event, table string) bool {
	return slices.ContainsFunc(event.Tables, func(changed protocol.TableChange) bool { return strings.EqualFold(changed.Name, table) })
}

// splitTouches finds the view's events on a topic that come after each chain's
// given reading: the unsaved ones themselves, and the saved ones as spans of the log.
func (v *view) splitTouches(topic eventlog.Topic, after []HLC) (unsaved []*core.Entry, spans []eventlog.Span) {
	if topic == "" {
		return nil, nil
	}
	through := make([]HLC, len(v.chains))
	for chain, head := range v.chains {
		through[chain] = head.HLC
	}
	for _, entry := range slices.Backward(v.unsaved) {
		through[entry.Dot.Chain] = entry.HLC.Previous()
		if after[entry.Dot.Chain].Before(entry.HLC) && slices.Contains(eventlog.Topics(entry.Event), topic) {
			unsaved = append(unsaved, entry)
		}
	}
	for chain := range v.chains {
		if after[chain].Before(through[chain]) {
			spans = append(spans, eventlog.Span{Topic: topic, Chain: chain, After: after[chain], Through: through[chain]})
		}
	}
	return unsaved, spans
}

// touching yields the events that splitTouches finds, in no set order.
func (n *Node) touching(v *view, topic eventlog.Topic, after []HLC) iter.Seq2[*core.Entry, error] {
	unsaved, spans := v.splitTouches(topic, after)
	return func(yield func(*core.Entry, error) bool) {
		for _, entry := range unsaved {
			if !yield(entry, nil) {
				return
			}
		}
		for _, span := range spans {
			for entry, err := range n.log.Touches(span) {
				if !yield(entry, err) || err != nil {
					return
				}
			}
		}
	}
}

// topicsOf says where an object's events are found. All those on certain change
// it. Those on possible have to be compared with it. Either may be empty.
func (n *Node) topicsOf(ctx context.Context, v *view, object Object) (certain, possible eventlog.Topic, err error) {
	if len(object.Key) == 0 {
		return eventlog.TableTopic(object.Table), "", nil
	}
	digest, listed, err := n.store.RowPrint(ctx, v.state.Root, object)
	if !listed {
		return "", eventlog.TableTopic(object.Table), err
	}
	return eventlog.RowTopic(object.Table, digest), eventlog.UnlistedTopic(object.Table), nil
}

// changing yields those events of a topic that do change the object.
func (n *Node) changing(ctx context.Context, v *view, object Object, topic eventlog.Topic, after []HLC) iter.Seq2[*core.Entry, error] {
	return func(yield func(*core.Entry, error) bool) {
		for entry, err := range n.touching(v, topic, after) {
			differs := false
			if err == nil {
				differs, err = n.store.Differs(ctx, entry.Base, entry.Root, object)
			}
			if (differs || err != nil) && !yield(entry, err) {
				return
			}
		}
	}
}

// countTouching counts the events that change an object. It may stop once it has reached enough.
func (n *Node) countTouching(ctx context.Context, v *view, object Object, after []HLC, enough int) (int, error) {
	certain, possible, err := n.topicsOf(ctx, v, object)
	if err != nil {
		return 0, err
	}
	unsaved, spans := v.splitTouches(certain, after)
	count := len(unsaved)
	for _, span := range spans {
		saved, err := n.log.CountTouches(span)
		if err != nil {
			return 0, err
		}
		count += saved
	}
	for _, err := range n.changing(ctx, v, object, possible, after) {
		if count++; err != nil || count >= enough {
			return count, err
		}
	}
	return count, nil
}

// eventsOn returns, newest first, the events that change an object and that keep accepts.
func (n *Node) eventsOn(ctx context.Context, v *view, object Object, after []HLC, keep func(*core.Entry) bool) ([]*core.Entry, error) {
	certain, possible, err := n.topicsOf(ctx, v, object)
	if err != nil {
		return nil, err
	}
	var entries []*core.Entry
	for _, source := range []iter.Seq2[*core.Entry, error]{n.touching(v, certain, after), n.changing(ctx, v, object, possible, after)} {
		for entry, err := range source {
			if err != nil {
				return nil, err
			}
			if keep(entry) {
				entries = append(entries, entry)
			}
		}
	}
	slices.SortFunc(entries, func(a, b *core.Entry) int { return b.Compare(a.Event) })
	return entries, nil
}

// historyOf returns a filter that picks the saved events that change an object.
func (n *Node) historyOf(ctx context.Context, v *view, object Object) (filter eventlog.Filter, err error) {
	certain, possible, err := n.topicsOf(ctx, v, object)
	if err != nil {
		return filter, err
	}
	filter.Topic = cmp.Or(certain, eventlog.NoTopic)
	for entry, err := range n.changing(ctx, v, object, possible, make([]HLC, len(v.chains))) {
		if err != nil {
			return filter, err
		}
		filter.Also = append(filter.Also, entry.Arrival)
	}
	return filter, nil
}

// clocksAt returns the reading of each chain's last event in a set.
func (n *Node) clocksAt(v *view, set core.Vector) ([]HLC, error) {
	clocks := make([]HLC, len(v.chains))
	for chain := range clocks {
		if seq := set.At(chain); seq > 0 {
			entry, err := n.entryAt(v, core.Dot{Chain: chain, Seq: seq})
			if err != nil {
				return nil, err
			}
			clocks[chain] = entry.HLC
		}
	}
	return clocks, nil
}
