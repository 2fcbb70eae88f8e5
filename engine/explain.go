package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// maxRivals bounds the search for whom a parked event clashed with, per table.
const maxRivals = 20_000

// explain says what happened, for someone who knows spreadsheets and not SQL.
func explain(c Conflict) string {
	author, other := c.Event.AuthorName, "Someone else"
	if c.Other != nil {
		other = c.Other.AuthorName
	}
	row, otherRow := rowName(c.Clash.Table, c.Clash.Key), rowName(c.Clash.OtherTable, c.Clash.OtherKey)
	switch kind := c.Clash.Kind; {
	case kind == protocol.ClashFollower:
		return fmt.Sprintf("%s made this change on top of an earlier one by %s, which was not applied.", author, other)
	case kind == protocol.ClashSettled:
		return fmt.Sprintf("%s and %s settled the same conflict in different ways.", other, author)
	case kind == protocol.ClashMembership:
		return fmt.Sprintf("This change by %s was not applied: %s.", author, c.Clash.Detail)
	case len(c.Clash.Key) == 0 || other == author:
	case kind == protocol.ClashCell && c.Clash.Column != "":
		return fmt.Sprintf("%s and %s both changed %s in %s.", other, author, c.Clash.Column, row)
	case kind == protocol.ClashRowDeleted:
		return fmt.Sprintf("%s deleted %s while %s changed it.", other, row, author)
	case kind == protocol.ClashRowEdited:
		return fmt.Sprintf("%s changed %s while %s deleted it.", other, row, author)
	case kind == protocol.ClashRowExists:
		return fmt.Sprintf("%s and %s both added %s.", other, author, row)
	case kind == protocol.ClashNoParent && len(c.Clash.OtherKey) > 0:
		return fmt.Sprintf("%s deleted %s while %s linked %s to it.", other, otherRow, author, row)
	case kind == protocol.ClashHasChild && len(c.Clash.OtherKey) > 0:
		return fmt.Sprintf("%s deleted %s while %s linked %s to it.", author, row, other, otherRow)
	}
	detail := cmp.Or(c.Clash.Detail, "the two cannot be merged")
	if c.Other == nil || other == author {
		return fmt.Sprintf("This change by %s does not fit the current data: %s.", author, detail)
	}
	return fmt.Sprintf("This change by %s clashes with one by %s: %s.", author, other, detail)
}

func rowName(table string, key []string) string {
	return fmt.Sprintf("row %s of %s", strings.Join(key, ", "), table)
}

// rivalFinder looks for the change that a parked event clashed with. It reads
// each table's recent events once, however many conflicts it is asked about.
type rivalFinder struct {
	n *Node
	v *view
	// since is how far back each table has been read.
	since  map[string]core.Vector
	recent map[string][]*core.Entry
}

func newRivalFinder(n *Node, v *view) *rivalFinder {
	return &rivalFinder{n: n, v: v, since: map[string]core.Vector{}, recent: map[string][]*core.Entry{}}
}

func (f *rivalFinder) find(ctx context.Context, held core.Held) (*core.Entry, error) {
	switch held.Clash.Kind {
	case protocol.ClashFollower:
		return f.v.state.Held(held.Behind).Entry, nil
	case protocol.ClashSettled:
		for _, target := range held.Entry.Resolves {
			if settler := f.v.state.Held(target.Event).SettledBy; settler != nil {
				return settler, nil
			}
		}
		return nil, nil
	case protocol.ClashMembership:
		return nil, nil
	}
	// A rule that spans two rows was broken by the row that the parked event did not write.
	for _, object := range []Object{Row(held.Clash.OtherTable, held.Clash.OtherKey...), Row(held.Clash.Table, held.Clash.Key...)} {
		if object.Table == "" {
			continue
		}
		candidates, err := f.concurrent(object.Table, held)
		if err != nil {
			return nil, err
		}
		if rival, err := f.pick(ctx, candidates, held, object); rival != nil || err != nil {
			return rival, err
		}
	}
	return nil, nil
}

// pick prefers the newest candidate that wrote the same cells, then the newest
// that touched the object, then the newest that changed the table's design.
func (f *rivalFinder) pick(ctx context.Context, candidates []*core.Entry, held core.Held, object Object) (*core.Entry, error) {
	touches := func(entry *core.Entry) (bool, error) { return f.n.store.Differs(ctx, entry.Base, entry.Root, object) }
	sameCells := func(entry *core.Entry) (bool, error) {
		if overlaps, err := f.n.store.Follows(ctx, &entry.Change, &held.Entry.Change); !overlaps {
			return false, err
		}
		return touches(entry)
	}
	redesigns := func(entry *core.Entry) (bool, error) {
		return slices.ContainsFunc(entry.Tables, func(table protocol.TableChange) bool {
			return table.Schema && strings.EqualFold(table.Name, object.Table)
		}), nil
	}
	tests := []func(*core.Entry) (bool, error){sameCells, touches, redesigns}
	if held.Clash.Kind == protocol.ClashSchema {
		slices.Reverse(tests)
	}
	for _, test := range tests {
		for _, entry := range candidates {
			if found, err := test(entry); found || err != nil {
				return entry, err
			}
		}
	}
	return nil, nil
}

// concurrent returns, newest first, the applied events on a table that a parked event's author had not seen.
func (f *rivalFinder) concurrent(table string, held core.Held) ([]*core.Entry, error) {
	past := held.Entry.Past
	if since, read := f.since[table]; !read || !past.Covers(since) {
		if !read {
			since = past
		}
		since = since.Intersection(past)
		entries, err := f.touchesSince(table, since)
		if err != nil {
			return nil, err
		}
		f.since[table], f.recent[table] = since, entries
	}
	return slices.DeleteFunc(slices.Clone(f.recent[table]), func(entry *core.Entry) bool {
		afterSettling := held.SettledBy != nil && entry.Past.Has(held.SettledBy.Dot)
		return past.Has(entry.Dot) || entry.Author == held.Entry.Author && entry.Past.Has(held.Entry.Dot) ||
			afterSettling || f.v.state.Held(entry.ID).Entry != nil
	}), nil
}

func (f *rivalFinder) touchesSince(table string, since core.Vector) ([]*core.Entry, error) {
	after := make([]HLC, len(f.v.chains))
	for chain := range after {
		if seq := since.At(chain); seq > 0 {
			entry, err := f.n.entryAt(f.v, core.Dot{Chain: chain, Seq: seq})
			if err != nil {
				return nil, err
			}
			after[chain] = entry.HLC
		}
	}
	var entries []*core.Entry
	for entry, err := range f.n.touching(f.v, table, after) {
		if err != nil {
			return nil, err
		}
		if entries = append(entries, entry); len(entries) == maxRivals {
			break
		}
	}
	slices.SortFunc(entries, func(a, b *core.Entry) int { return b.Compare(a.Event) })
	return entries, nil
}
