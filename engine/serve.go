package engine

import (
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
	pages := pager{stream: stream}
	heads, err := n.sendEvents(&pages, held, v.saved())
	if err != nil {
		return err
	}
	commits, err := core.MissingCommits(v.tip.ID, request.Commits, n.log.NewestFirst())
	if err != nil {
		return err
	}
	for _, commit := range commits {
		pages.page.Commits = append(pages.page.Commits, commit)
		if err := pages.grew(128 * (1 + len(commit.Outcomes))); err != nil {
			return err
		}
	}
	pages.page.Heads = heads
	return sendFrame(stream, pages.page)
}

// sendEvents sends, parents first, the events of saved that are not in held, and returns saved's heads.
func (n *Node) sendEvents(pages *pager, held, saved core.Vector) (heads []protocol.Head, err error) {
	after := saved.Count()
	for chain, length := range saved {
		if length == 0 {
			continue
		}
		// The chain's first missing event bounds the search, and its last is a head.
		for _, seq := range slices.Compact([]uint64{min(held.At(chain)+1, length), length}) {
			entry, err := n.log.At(core.Dot{Chain: chain, Seq: seq})
			if err != nil {
				return nil, err
			}
			if !held.Has(entry.Dot) {
				after = min(after, entry.Arrival-1)
			}
			if seq == length {
				heads = append(heads, protocol.Head{Event: entry.ID, Author: entry.Author})
			}
		}
	}
	for ; after < saved.Count(); after += pageEvents {
		entries, err := n.log.Arrivals(after, min(after+pageEvents, saved.Count()))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if held.Has(entry.Dot) {
				continue
			}
			pages.page.Events = append(pages.page.Events, entry.Sealed)
			if err := pages.grew(len(entry.Sealed.Body)); err != nil {
				return nil, err
			}
		}
	}
	return heads, nil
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
