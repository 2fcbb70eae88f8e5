package engine

import (
	"math"
	"slices"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

const (
	// maxPullRequest is room for over ten thousand chains.
	maxPullRequest = 1 << 20
	// A page is sent once it has this many bytes. The log is read this many events at a time.
	pageBytes  = 128 << 10
	pageEvents = 512
	// commitBytes is about what a commit, or an outcome in it, adds to a page.
	commitBytes = 128
	// lotCommits is how much of a long history one answer holds, which bounds the asker's memory.
	lotCommits = 1024
	// smallAnswer is the number of events below which an answer carries its chunks.
	smallAnswer = 128
)

// servePull sends the saved events and commits that the asker lacks.
func (n *Node) servePull(stream transport.Stream) error {
	var request protocol.PullRequest
	if err := receiveFrame(stream, maxPullRequest, &request); err != nil {
		return err
	}
	if len(n.view.Load().unsaved) > 0 {
		if err := n.flush(); err != nil {
			return err
		}
	}
	v := n.view.Load()
	var held core.Vector
	if err := n.inspect(func(replica *core.Replica) (err error) {
		held, err = replica.Clock().HeldBy(request)
		return err
	}); err != nil {
		return err
	}
	end := &protocol.PullEnd{Root: v.tip.Root, Events: v.tip.Covered.Count()}
	upTo, events, history := v.tip, v.saved(), n.log.NewestFirst()
	if lot, err := n.log.LotAfter(request.Steps, lotCommits); err != nil {
		return err
	} else if lot != nil && lot.ID != v.tip.ID && events.Covers(lot.Covered) {
		upTo, events, history, end.More = lot, lot.Covered, n.log.BackFrom(lot.ID), true
	}
	pages := pager{stream: stream}
	few, err := n.sendEvents(&pages, held, events, end)
	if err != nil {
		return err
	}
	commits, err := core.MissingCommits(upTo.ID, slices.Concat(request.Commits, request.Steps), history)
	if err != nil {
		return err
	}
	for _, commit := range commits {
		pages.page.Commits = append(pages.page.Commits, commit)
		if err := pages.grew(commitBytes * (1 + len(commit.Outcomes))); err != nil {
			return err
		}
	}
	if len(few) < smallAnswer && len(commits) < smallAnswer {
		if end.Chunks, err = n.packAnswer(few, commits); err != nil {
			return err
		}
	}
	pages.page.End = end
	return sendFrame(stream, pages.page)
}

// sendEvents sends, parents first, the events of set that are not in held, and
// notes the heads of set in end. It returns the first smallAnswer of them.
func (n *Node) sendEvents(pages *pager, held, set core.Vector, end *protocol.PullEnd) (few []*core.Entry, err error) {
	after, through := uint64(math.MaxUint64), uint64(0)
	for chain, length := range set {
		if length == 0 {
			continue
		}
		// The chain's first missing event and its head bound the search.
		for _, seq := range slices.Compact([]uint64{min(held.At(chain)+1, length), length}) {
			entry, err := n.log.At(core.Dot{Chain: chain, Seq: seq})
			if err != nil {
				return nil, err
			}
			if !held.Has(entry.Dot) {
				after, through = min(after, entry.Arrival-1), max(through, entry.Arrival)
			}
			if seq == length {
				end.Heads = append(end.Heads, protocol.Head{Event: entry.ID, Author: entry.Author})
			}
		}
	}
	for ; after < through; after += pageEvents {
		entries, err := n.log.Arrivals(after, min(after+pageEvents, through))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if held.Has(entry.Dot) || !set.Has(entry.Dot) {
				continue
			}
			if len(few) < smallAnswer {
				few = append(few, entry)
			}
			pages.page.Events = append(pages.page.Events, entry.Sealed)
			if err := pages.grew(len(entry.Sealed.Body)); err != nil {
				return nil, err
			}
		}
	}
	return few, nil
}

// pager cuts an answer into frames.
type pager struct {
	stream transport.Stream
	page   protocol.PullPage
	bytes  int
}

func (p *pager) grew(bytes int) error {
	if p.bytes += bytes; p.bytes < pageBytes {
		return nil
	}
	full := p.page
	p.page, p.bytes = protocol.PullPage{}, 0
	return sendFrame(p.stream, full)
}
