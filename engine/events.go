package engine

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/eventlog"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

const (
	defaultPage = 100
	// diffRows is how many rows of a change are shown. TableDiff.More tells of the rest.
	diffRows = 200
)

// EventState is where an event stands on this device.
type EventState string

// An applied event is tentative until its place in history is final. A parked
// one is resolved once a person has settled it.
const (
	EventTentative EventState = "tentative"
	EventFinalized EventState = "finalized"
	EventParked    EventState = "parked"
	EventResolved  EventState = "resolved"
)

// EventInfo describes an event for people.
type EventInfo struct {
	ID         EventCID `json:"id"`
	Author     DeviceID `json:"author"`
	AuthorName string   `json:"authorName"`
	// At is by the author's clock. HLC orders the events, and is what SyncHint takes.
	At  time.Time `json:"at"`
	HLC HLC       `json:"hlc"`
	// Parents includes the author's previous event, if that was parked.
	Parents  []EventCID `json:"parents"`
	Message  string     `json:"message"`
	Tables   []string   `json:"tables"`
	State    EventState `json:"state"`
	Resolves []EventCID `json:"resolves,omitempty"`
	// Join is set by Events on the newest event of a join, and lists the last event of each side.
	Join []EventCID `json:"join,omitempty"`
}

// EventQuery picks a page of events. Zero fields pick all, and Limit defaults to 100.
type EventQuery struct {
	Offset int      `json:"offset,omitempty"`
	Limit  int      `json:"limit,omitempty"`
	Author DeviceID `json:"author,omitzero"`
	Table  string   `json:"table,omitempty"`
	// Row narrows Table to the row with this primary key.
	Row   []string  `json:"row,omitempty"`
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// EventPage holds some of the events that a query picks, newest first.
type EventPage struct {
	Total  int         `json:"total"`
	Events []EventInfo `json:"events"`
}

// EventDetail is an event with its SQL and its rows.
type EventDetail struct {
	EventInfo  `tstype:",extends"`
	Statements []string    `json:"statements"`
	Diff       []TableDiff `json:"diff"`
}

func tableNames(tables []protocol.TableChange) []string {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = table.Name
	}
	return names
}

func (v *view) eventInfo(entry *core.Entry) EventInfo {
	info := EventInfo{
		ID: entry.ID, Author: entry.Author, AuthorName: v.state.Members.Name(entry.Author),
		At: time.UnixMicro(entry.At), HLC: entry.HLC, Parents: slices.Clone(entry.Parents),
		Message: entry.Message, Tables: tableNames(entry.Tables), State: EventTentative,
	}
	if v.state.Held(entry.Prev).Entry != nil && !slices.Contains(info.Parents, entry.Prev) {
		info.Parents = append(info.Parents, entry.Prev)
	}
	for _, target := range entry.Resolves {
		info.Resolves = append(info.Resolves, target.Event)
	}
	switch held := v.state.Held(entry.ID); {
	case held.Parked():
		info.State = EventParked
	case held.SettledBy != nil:
		info.State = EventResolved
	case v.tip.Covered.Has(entry.Dot):
		info.State = EventFinalized
	}
	return info
}

// savedView returns a view all of whose events are in the log, unless saving is failing.
func (n *Node) savedView() (*view, error) {
	if len(n.view.Load().unsaved) > 0 {
		_ = n.flush() // shown in Status; reading goes on with what is saved
	}
	if n.ctx.Err() != nil {
		return nil, ErrClosed
	}
	return n.view.Load(), nil
}

// Events returns a page of the event graph.
func (n *Node) Events(ctx context.Context, query EventQuery) (page EventPage, err error) {
	v, err := n.savedView()
	if err != nil {
		return page, err
	}
	var filter eventlog.Filter
	if query.Table != "" {
		if filter, err = n.historyOf(ctx, v, Row(query.Table, query.Row...)); err != nil {
			return page, err
		}
	}
	if !query.Author.IsZero() {
		filter.Chains = v.chainsBy(query.Author)
	}
	if !query.Since.IsZero() {
		filter.Since = query.Since.UnixMicro()
	}
	if !query.Until.IsZero() {
		filter.Until = query.Until.UnixMicro()
	}
	if page.Total, err = n.log.Count(filter); err != nil {
		return EventPage{}, err
	}
	entries, err := n.log.Page(filter, max(0, query.Offset), cmp.Or(max(0, query.Limit), defaultPage))
	if err != nil {
		return EventPage{}, err
	}
	v = n.view.Load() // the log may have moved on
	joins, err := n.joinsByNewestEvent(v)
	page.Events = make([]EventInfo, len(entries))
	for i, entry := range entries {
		page.Events[i] = v.eventInfo(entry)
		page.Events[i].Join = joins[entry.ID]
	}
	return page, err
}

func (n *Node) joinsByNewestEvent(v *view) (map[EventCID][]EventCID, error) {
	joins, err := n.log.Joins(v.tip.ID)
	if err != nil {
		return nil, err
	}
	byNewest := map[EventCID][]EventCID{}
	for _, sides := range joins {
		newest := slices.MaxFunc(sides, func(a, b *core.Entry) int { return a.Compare(b.Event) })
		for _, last := range sides {
			if !slices.Contains(byNewest[newest.ID], last.ID) {
				byNewest[newest.ID] = append(byNewest[newest.ID], last.ID)
			}
		}
	}
	return byNewest, nil
}

// Event returns one event with the rows that it changed.
func (n *Node) Event(ctx context.Context, id EventCID) (EventDetail, error) {
	v := n.view.Load()
	entry, err := n.mustEntry(v, id)
	if err != nil {
		return EventDetail{}, err
	}
	diff, err := n.store.Compare(ctx, Hash{}, &entry.Change, diffRows)
	return EventDetail{EventInfo: v.eventInfo(entry), Statements: entry.Statements, Diff: diff}, err
}

func (n *Node) mustEntry(v *view, id EventCID) (*core.Entry, error) {
	entry, err := n.entry(v, id)
	if entry == nil && err == nil {
		err = fmt.Errorf("%w: there is no event %s", ErrNotFound, id.Short())
	}
	return entry, err
}

// FindEvent returns the one event whose id starts with the given text, of six digits or more.
func (n *Node) FindEvent(prefix string) (EventCID, error) {
	prefix = strings.ToLower(prefix)
	raw, err := hex.DecodeString(prefix[:len(prefix)&^1])
	if err != nil || len(prefix) < shortestPrefix {
		return EventCID{}, fmt.Errorf("%w: %q is not an event id: give at least its first %d digits", ErrNotFound, prefix, shortestPrefix)
	}
	if _, err := n.savedView(); err != nil {
		return EventCID{}, err
	}
	entries, err := n.log.WithPrefix(raw, defaultPage)
	entries = slices.DeleteFunc(entries, func(entry *core.Entry) bool { return !strings.HasPrefix(entry.ID.String(), prefix) })
	switch {
	case err != nil:
		return EventCID{}, err
	case len(entries) == 0:
		return EventCID{}, fmt.Errorf("%w: no event's id starts with %s", ErrNotFound, prefix)
	case len(entries) > 1:
		return EventCID{}, fmt.Errorf("%d events' ids start with %s: give more digits", len(entries), prefix)
	}
	return entries[0].ID, nil
}
