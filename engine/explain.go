package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/eventlog"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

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

// rivalOf returns the change that a parked event clashed with, or nil if there is none to name.
func (n *Node) rivalOf(ctx context.Context, v *view, held core.Held) (*core.Entry, error) {
	switch held.Clash.Kind {
	case protocol.ClashFollower:
		return v.state.Held(held.Behind).Entry, nil
	case protocol.ClashSettled:
		for _, target := range held.Entry.Resolves {
			if settler := v.state.Held(target.Event).SettledBy; settler != nil {
				return settler, nil
			}
		}
		return nil, nil
	}
	seen, err := n.clocksAt(v, held.Entry.Past)
	if err != nil {
		return nil, err
	}
	concurrent := func(entry *core.Entry) bool {
		afterSettling := held.SettledBy != nil && entry.Past.Has(held.SettledBy.Dot)
		ownLaterWork := entry.Author == held.Entry.Author && entry.Past.Has(held.Entry.Dot)
		return !afterSettling && !ownLaterWork && v.state.Held(entry.ID).Entry == nil
	}
	// A rule that spans two rows was broken by the row that the parked event did not write.
	rows := []Object{Row(held.Clash.OtherTable, held.Clash.OtherKey...), Row(held.Clash.Table, held.Clash.Key...)}
	for _, row := range rows {
		if len(row.Key) == 0 || held.Clash.Kind == protocol.ClashSchema {
			continue
		}
		// A key that no longer fits the table's design names nobody, and the search goes on below.
		candidates, _ := n.eventsOn(ctx, v, row, seen, concurrent)
		for _, entry := range candidates {
			if sameCells, err := n.store.Follows(ctx, &entry.Change, &held.Entry.Change); sameCells || err != nil {
				return entry, err
			}
		}
		if len(candidates) > 0 {
			return candidates[0], nil
		}
	}
	return n.redesigner(v, held.Clash.Table, seen, concurrent)
}

// redesigner returns an event that changed a table's design, or else any that changed the table.
func (n *Node) redesigner(v *view, table string, after []HLC, accept func(*core.Entry) bool) (*core.Entry, error) {
	redesigns := func(changed protocol.TableChange) bool {
		return changed.Schema && strings.EqualFold(changed.Name, table)
	}
	for _, topic := range []eventlog.Topic{eventlog.UnlistedTopic(table), eventlog.TableTopic(table)} {
		for entry, err := range n.touching(v, topic, after) {
			if err != nil || (accept(entry) && (topic == eventlog.TableTopic(table) || slices.ContainsFunc(entry.Tables, redesigns))) {
				return entry, err
			}
		}
	}
	return nil, nil
}
