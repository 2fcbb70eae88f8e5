package core

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// recentEntries is enough for the events that new ones usually name.
const recentEntries = 1024

// ErrNotReady marks an event that names events which are not here yet.
var ErrNotReady = errors.New("the event's parents have not arrived")

// Entry is an event with its place in the graph.
type Entry struct {
	*protocol.Event
	Dot Dot
	// Past holds the event and its ancestors.
	Past Vector
	// Arrival counts from 1 in the order that events were added here.
	Arrival uint64
}

// Indexed reports whether Stored.Indexed must include the entry.
func (e *Entry) Indexed() bool {
	return e.Member != nil || len(e.Unapplied) > 0 || len(e.Reapplied) > 0
}

func byTotalOrder(a, b *Entry) int { return a.Compare(b.Event) }

// MerkleClock is the grow-only graph of a database's events.
type MerkleClock struct {
	archive Archive
	// chains holds the newest entry of each chain.
	chains     []*Entry
	count      uint64
	unsaved    []*Entry
	unsavedIDs map[protocol.EventCID]*Entry
	recent     *simplelru.LRU[protocol.EventCID, *Entry]
	admissions map[protocol.DeviceID][]Dot
	marks      marks
	// marked lists the ancestor of each mark, in order of arrival.
	marked []protocol.EventCID
	// counts and headsDigest are kept, because each heartbeat of each peer is compared with them.
	counts      map[protocol.DeviceTag]uint64
	headsDigest protocol.Digest
}

// NewMerkleClock returns an empty graph that is held in memory.
func NewMerkleClock() *MerkleClock { return restoreClock(NewMemoryArchive(), Stored{}) }

func restoreClock(archive Archive, stored Stored) *MerkleClock {
	recent, _ := simplelru.NewLRU[protocol.EventCID, *Entry](recentEntries, nil) // fails only for a size below 1
	clock := &MerkleClock{
		archive:    archive,
		chains:     slices.Clone(stored.Chains),
		unsavedIDs: map[protocol.EventCID]*Entry{},
		recent:     recent,
		admissions: map[protocol.DeviceID][]Dot{},
		marks:      marks{},
		counts:     map[protocol.DeviceTag]uint64{},
	}
	for _, head := range clock.chains {
		clock.count += head.Dot.Seq
		clock.counts[head.Author.Tag()] += head.Dot.Seq
	}
	for _, entry := range stored.Indexed {
		clock.index(entry)
	}
	return clock
}

// AddEvent adds an event whose signature has been checked. It returns nil for
// an event that is already here, ErrNotReady for one that must wait, and
// protocol.ErrMalformed for one that can never be valid.
func (c *MerkleClock) AddEvent(event *protocol.Event) (*Entry, error) {
	// An event that continues a chain is new, which spares a look in the archive.
	continues := slices.IndexFunc(c.chains, func(head *Entry) bool { return head.ID == event.Prev })
	if continues < 0 {
		if known, err := c.GetEvent(event.ID); known != nil || err != nil {
			return nil, err
		}
	}
	past, err := c.pastOf(event)
	if err != nil {
		return nil, err
	}
	if !c.admits(event, past) {
		return nil, fmt.Errorf("%w: event %s: its ancestors do not admit its author", protocol.ErrMalformed, event.ID.Short())
	}

	dot := Dot{Chain: len(c.chains), Seq: 1}
	if continues >= 0 {
		dot = Dot{Chain: continues, Seq: c.chains[continues].Dot.Seq + 1}
	} else {
		c.chains = append(c.chains, nil)
	}
	c.count++
	c.counts[event.Author.Tag()]++
	c.headsDigest = protocol.Digest{}
	entry := &Entry{Event: event, Dot: dot, Past: past.with(dot), Arrival: c.count}
	c.chains[dot.Chain] = entry
	c.unsaved = append(c.unsaved, entry)
	c.unsavedIDs[event.ID] = entry
	c.index(entry)
	return entry, nil
}

// pastOf returns an event's ancestors, and checks that it may follow them.
func (c *MerkleClock) pastOf(event *protocol.Event) (Vector, error) {
	var past Vector
	for _, id := range event.Needs() {
		parent, err := c.GetEvent(id)
		switch {
		case err != nil:
			return nil, err
		case parent == nil:
			return nil, ErrNotReady
		case !parent.HLC.Before(event.HLC),
			id == event.Prev && parent.Author != event.Author,
			event.Database != cmp.Or(parent.Database, parent.ID):
			return nil, fmt.Errorf("%w: event %s cannot follow %s", protocol.ErrMalformed, event.ID.Short(), id.Short())
		}
		past = past.Union(parent.Past)
	}
	return past, nil
}

func (c *MerkleClock) admits(event *protocol.Event, past Vector) bool {
	if event.Genesis != nil {
		return c.count == 0
	}
	return slices.ContainsFunc(c.admissions[event.Author], past.Has)
}

func (c *MerkleClock) index(entry *Entry) {
	if entry.Member != nil && entry.Member.Admits() {
		c.admissions[entry.Member.Device] = append(c.admissions[entry.Member.Device], entry.Dot)
	}
	c.marks.add(entry)
	c.marked = append(append(c.marked, entry.Unapplied...), entry.Reapplied...)
}

// GetEvent returns an event, or nil if it is not here.
func (c *MerkleClock) GetEvent(id protocol.EventCID) (*Entry, error) {
	if entry := c.unsavedIDs[id]; entry != nil {
		return entry, nil
	}
	if entry, ok := c.recent.Get(id); ok {
		return entry, nil
	}
	entry, err := c.archive.Entry(id)
	if entry != nil {
		c.recent.Add(id, entry)
	}
	return entry, err
}

func (c *MerkleClock) mustGet(id protocol.EventCID) (*Entry, error) {
	entry, err := c.GetEvent(id)
	if entry == nil && err == nil {
		return nil, fmt.Errorf("%w: event %s is named but missing", protocol.ErrMalformed, id.Short())
	}
	return entry, err
}

// Heads returns the events that no other event descends from.
func (c *MerkleClock) Heads() []protocol.EventCID { return idsOf(newest(c.chains)) }

// newest drops the entries that another of them descends from.
func newest(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry *Entry) bool {
		return slices.ContainsFunc(entries, func(other *Entry) bool { return other.Dot != entry.Dot && other.Past.Has(entry.Dot) })
	})
}

func idsOf(entries []*Entry) []protocol.EventCID {
	ids := make([]protocol.EventCID, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	slices.SortFunc(ids, protocol.EventCID.Compare)
	return slices.Compact(ids)
}

// Chains returns the newest event of each chain. An author has more than one
// chain only if its data folder was copied or restored.
func (c *MerkleClock) Chains() []*Entry { return slices.Clone(c.chains) }

// Known returns the set of all events here.
func (c *MerkleClock) Known() Vector {
	known := make(Vector, len(c.chains))
	for chain, head := range c.chains {
		known[chain] = head.Dot.Seq
	}
	return known
}

// All yields every event, chain by chain, reading a page at a time.
func (c *MerkleClock) All() iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		for chain, length := range c.Known() {
			for after := uint64(0); after < length; after += recentEntries {
				page, err := c.span(chain, after, min(length, after+recentEntries))
				if err != nil {
					yield(nil, err)
					return
				}
				for _, entry := range page {
					if !yield(entry, nil) {
						return
					}
				}
			}
		}
	}
}

// span returns a chain's events with after < Seq <= through, saved or not.
func (c *MerkleClock) span(chain int, after, through uint64) ([]*Entry, error) {
	var unsaved []*Entry
	for _, entry := range c.unsaved {
		if entry.Dot.Chain == chain && after < entry.Dot.Seq && entry.Dot.Seq <= through {
			unsaved = append(unsaved, entry)
		}
	}
	through -= uint64(len(unsaved))
	if after >= through {
		return unsaved, nil
	}
	saved, err := c.archive.Chain(chain, after, through)
	if err == nil && uint64(len(saved)) != through-after {
		err = fmt.Errorf("the event log has a gap in chain %d between %d and %d", chain, after, through)
	}
	return slices.Concat(saved, unsaved), err
}

// between returns the events of set that are not in without, in total order.
func (c *MerkleClock) between(without, set Vector) ([]*Entry, error) {
	var entries []*Entry
	for chain, through := range set {
		if after := without.At(chain); after < through {
			span, err := c.span(chain, after, through)
			if err != nil {
				return nil, err
			}
			entries = append(entries, span...)
		}
	}
	slices.SortFunc(entries, byTotalOrder)
	return entries, nil
}

// latestBy returns an author's newest event, or nil.
func (c *MerkleClock) latestBy(author protocol.DeviceID) *Entry {
	var latest *Entry
	for _, head := range c.chains {
		if head.Author == author && (latest == nil || byTotalOrder(latest, head) < 0) {
			latest = head
		}
	}
	return latest
}

func (c *MerkleClock) countBy(author protocol.DeviceTag) uint64 { return c.counts[author] }

func (c *MerkleClock) digest() protocol.Digest {
	if c.headsDigest == (protocol.Digest{}) {
		hash := sha256.New()
		for _, id := range idsOf(c.chains) {
			hash.Write(id[:])
		}
		copy(c.headsDigest[:], hash.Sum(nil))
	}
	return c.headsDigest
}

func (c *MerkleClock) markSaved(count int) {
	for _, entry := range c.unsaved[:count] {
		delete(c.unsavedIDs, entry.ID)
		c.recent.Add(entry.ID, entry)
	}
	c.unsaved = slices.Clone(c.unsaved[count:])
}
