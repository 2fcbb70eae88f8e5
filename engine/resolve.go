package engine

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

// How is a way to settle a conflict.
type How string

// The ways to settle a conflict.
const (
	// Keep discards the parked change and its followers.
	Keep How = "keep"
	// Take applies the parked change over whatever it clashes with, and then each follower that no longer clashes.
	Take How = "take"
	// ByCell is Take with some cells kept or typed in, as Resolution.Cells says.
	ByCell How = "cells"
	// Rerun runs the parked statements again on today's data.
	Rerun How = "rerun"
	// BySQL runs Resolution.SQL in place of the parked change.
	BySQL How = "sql"
)

// Resolution settles one conflict.
type Resolution struct {
	// ID names any event of the conflict.
	ID    EventCID     `json:"id"`
	How   How          `json:"how"`
	SQL   string       `json:"sql,omitempty"`
	Cells []CellChoice `json:"cells,omitempty"`
	// Seen, from the Conflict, makes the resolution fail with ErrChanged if the rows have changed since.
	Seen string `json:"seen,omitempty"`
}

// Resolve settles a conflict with an ordinary event, so it works offline. One
// that would break a constraint fails with ErrRefused and the reason.
func (n *Node) Resolve(ctx context.Context, resolution Resolution) error {
	_, err := retryClashes(ctx, func() (EventCID, error) {
		event, err := n.planResolution(ctx, n.moment(), resolution)
		if err != nil {
			return EventCID{}, err
		}
		return n.commit(ctx, event)
	})
	return err
}

// ResolveAll settles every open conflict in the same way, oldest first, and
// returns how many. It ignores ID and Seen. SQL runs once, for all of them. A
// conflict that is refused is tried again after the others, which may have made
// room for it. If it is still refused it stays open, and the error says why.
func (n *Node) ResolveAll(ctx context.Context, resolution Resolution) (settled int, err error) {
	// Followers that Take leaves behind become conflicts of their own. Those that arrive meanwhile nobody has seen.
	parked := n.view.Load().state.Select(core.Held.Parked)
	for {
		var firstRefusal error
		before := settled
		for _, held := range parked {
			if !n.view.Load().state.Held(held.Entry.ID).Parked() {
				continue
			}
			resolution.ID, resolution.Seen = held.Entry.ID, ""
			if err := n.Resolve(ctx, resolution); err != nil {
				err = fmt.Errorf("conflict %s: %w", held.Entry.ID.Short(), err)
				if !errors.Is(err, ErrRefused) || resolution.How == BySQL {
					return settled, err
				}
				firstRefusal = cmp.Or(firstRefusal, err)
			} else if settled++; resolution.How == BySQL {
				resolution.How = Keep
			}
		}
		if firstRefusal == nil || settled == before {
			return settled, firstRefusal
		}
	}
}

// PreviewResolution shows what Resolve would do: Base is today's data and Changed the result.
func (n *Node) PreviewResolution(ctx context.Context, resolution Resolution) ([]TableDiff, error) {
	event, err := n.planResolution(ctx, n.moment(), resolution)
	if err != nil {
		return nil, err
	}
	return n.diffRoots(ctx, Hash{}, event.Base, event.Root)
}

func (n *Node) planResolution(ctx context.Context, at *moment, resolution Resolution) (event *protocol.Event, err error) {
	chain, err := at.openChain(resolution.ID)
	if err != nil {
		return nil, err
	}
	if err := n.checkSeen(ctx, at.view, chain, resolution.Seen); err != nil {
		return nil, err
	}
	var verb string
	switch resolution.How {
	case Keep:
		event, verb = &protocol.Event{Change: protocol.Change{Base: at.Root(), Root: at.Root()}}, "Discarded"
	case Take:
		event, err = n.planTake(ctx, at.view, chain, nil)
		verb = "Took"
	case ByCell:
		event, err = n.planTake(ctx, at.view, chain, resolution.Cells)
		verb = "Took part of"
	case Rerun:
		event, err = n.planRerun(ctx, at, chain)
		verb = "Redid"
	case BySQL:
		event, err = n.planSQL(ctx, at, resolution.SQL)
		verb = "Replaced"
	default:
		err = fmt.Errorf("%q is not a way to settle a conflict: use keep, take, cells, rerun or sql", resolution.How)
	}
	if err != nil {
		return nil, err
	}
	if event.Resolves == nil {
		for _, held := range chain {
			event.Resolves = append(event.Resolves, protocol.Settlement{Event: held.Entry.ID})
		}
	}
	lead := chain[0].Entry
	event.Message = fmt.Sprintf("%s the parked change by %s: %s", verb, at.state.Members.Name(lead.Author), lead.Message)
	return event, nil
}

func (n *Node) planRerun(ctx context.Context, at *moment, chain []core.Held) (*protocol.Event, error) {
	if slices.ContainsFunc(chain, func(held core.Held) bool { return held.Entry.Truncated || len(held.Entry.Statements) == 0 }) {
		return nil, fmt.Errorf("%w: this change has no SQL that can be run again: take it or keep the current data", ErrRefused)
	}
	var statements []string
	for _, held := range chain {
		statements = append(statements, held.Entry.Statements...)
	}
	return n.runStatements(ctx, at, statements)
}

func (n *Node) planSQL(ctx context.Context, at *moment, script string) (*protocol.Event, error) {
	var statements []string
	for statement, err := range sqlserver.Split(strings.NewReader(script)) {
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrRefused, err)
		}
		statements = append(statements, statement.Text)
	}
	if len(statements) == 0 {
		return nil, fmt.Errorf("%w: give the SQL to run, or keep the current data", ErrRefused)
	}
	return n.runStatements(ctx, at, statements)
}

func (n *Node) runStatements(ctx context.Context, at *moment, statements []string) (*protocol.Event, error) {
	return n.draft(ctx, at, func(conn *sql.Conn) error {
		if err := sqlserver.Rerun(ctx, conn, statements); err != nil {
			return fmt.Errorf("%w: %w", ErrRefused, err)
		}
		// SQL that opens a transaction and leaves it open must not settle the conflict with nothing.
		_, err := conn.ExecContext(ctx, "COMMIT")
		return err
	})
}
