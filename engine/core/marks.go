package core

import (
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// marks rebuilds each event's full set of unapplied ancestors from the changes
// that events carry. It is keyed by the ancestor, since few events ever are one.
type marks map[protocol.EventCID][]mark

// mark says that from one event on, its author's bases lacked the ancestor, or held it again.
type mark struct {
	author    protocol.DeviceID
	dot       Dot
	hlc       protocol.HLC
	unapplied bool
}

func (m marks) add(entry *Entry) {
	for _, id := range entry.Unapplied {
		m[id] = append(m[id], mark{entry.Author, entry.Dot, entry.HLC, true})
	}
	for _, id := range entry.Reapplied {
		m[id] = append(m[id], mark{entry.Author, entry.Dot, entry.HLC, false})
	}
}

// unappliedIn reports whether an ancestor was left out of the base of author's
// newest event in past. On equal clocks "unapplied" wins, whatever came first.
func (m marks) unappliedIn(ancestor protocol.EventCID, author protocol.DeviceID, past Vector) bool {
	var latest mark
	for _, candidate := range m[ancestor] {
		if candidate.author != author || !past.Has(candidate.dot) {
			continue
		}
		if order := latest.hlc.Compare(candidate.hlc); order < 0 || (order == 0 && candidate.unapplied) {
			latest = candidate
		}
	}
	return latest.unapplied
}

// allIn reports whether past holds all of an author's marks on an ancestor.
func (m marks) allIn(ancestor protocol.EventCID, author protocol.DeviceID, past Vector) bool {
	return !slices.ContainsFunc(m[ancestor], func(mark mark) bool { return mark.author == author && !past.Has(mark.dot) })
}

// writtenOn reports whether leader is an ancestor that was applied in follower's base.
func (m marks) writtenOn(follower, leader *Entry) bool {
	return follower.Past.Has(leader.Dot) && !m.unappliedIn(leader.ID, follower.Author, follower.Past)
}
