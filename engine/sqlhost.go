package engine

import (
	"context"
	"strings"

	"github.com/doltswarm/doltswarm/engine/eventlog"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

// sqlHost is the node as the SQL layer sees it.
type sqlHost struct{ n *Node }

func (h sqlHost) Snapshot() sqlserver.Snapshot { return h.n.moment() }

func (h sqlHost) Commit(ctx context.Context, tx sqlserver.Transaction) error {
	_, err := h.n.commit(ctx, eventOf(tx))
	return err
}

func (h sqlHost) CommitOnLatest(ctx context.Context, run func(Hash) (sqlserver.Transaction, error)) error {
	_, err := h.n.commitBuilt(ctx, func(root Hash) (*protocol.Event, error) {
		tx, err := run(root)
		if err != nil || tx.Root == tx.Base {
			return nil, err
		}
		return eventOf(tx), nil
	})
	return err
}

func (h sqlHost) IDSlot(table string) int {
	ledger := h.n.view.Load().state.Ledger
	if h.n.creators.of(table, ledger) == h.n.self {
		return 0
	}
	self, _ := ledger.Members.Find(h.n.self)
	return self.Slot
}

func (h sqlHost) Members(context.Context) (rows []sqlserver.MemberRow, _ error) {
	for _, member := range h.n.Status().Members {
		rows = append(rows, sqlserver.MemberRow{
			Device: member.Device, Name: member.Name, Role: string(member.Role), Self: member.Self, Online: member.Online,
			LastSeen: member.LastSeen, LastSync: member.LastSync, Outstanding: member.Outstanding,
		})
	}
	return rows, nil
}

func (h sqlHost) Events(ctx context.Context, yield func(sqlserver.EventRow) bool) error {
	v, err := h.n.savedView()
	if err != nil {
		return err
	}
	for entry, err := range h.n.log.Scan(eventlog.Filter{}) {
		if err != nil {
			return err
		}
		info := v.eventInfo(entry)
		row := sqlserver.EventRow{
			ID: info.ID, Author: info.Author, AuthorName: info.AuthorName, At: info.At, State: string(info.State),
			Message: info.Message, Tables: info.Tables, Parents: info.Parents, Statements: entry.Statements,
		}
		if step, err := h.n.log.StepOf(entry); err != nil {
			return err
		} else if step != nil {
			row.Commit = step.ID
		}
		if ctx.Err() != nil || !yield(row) {
			break
		}
	}
	return ctx.Err()
}

func (h sqlHost) Conflicts(ctx context.Context) ([]sqlserver.ConflictRow, error) {
	v := h.n.view.Load()
	conflicts, err := h.n.outlineConflicts(ctx, v, v.state.Conflicts())
	rows := make([]sqlserver.ConflictRow, len(conflicts))
	for i, conflict := range conflicts {
		rows[i] = sqlserver.ConflictRow{
			ID: conflict.ID, Author: conflict.Event.Author, AuthorName: conflict.Event.AuthorName, At: conflict.Event.At,
			Clash: conflict.Clash, Reason: conflict.Summary, Events: 1 + len(conflict.Followers), Statements: conflict.Statements,
		}
	}
	return rows, err
}

func (h sqlHost) Resolve(ctx context.Context, id, how, sql string) (err error) {
	resolution := Resolution{How: How(strings.ToLower(how)), SQL: sql}
	if strings.EqualFold(id, "all") {
		_, err = h.n.ResolveAll(ctx, resolution)
		return err
	}
	if resolution.ID, err = h.n.FindEvent(id); err != nil {
		return err
	}
	return h.n.Resolve(ctx, resolution)
}
