package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/engine"
)

func (in *invocation) log() *cobra.Command {
	var (
		asJSON bool
		query  engine.EventQuery
	)
	command := &cobra.Command{
		Use:     "log DB [ID]",
		Short:   "Show the event graph, or one event's rows",
		Example: "  ddolt log stock -n 20\n  ddolt log stock --table items\n  ddolt log stock 3fa85f64",
		Args:    takes(1, 2),
		RunE: in.onDatabase(func(ctx context.Context, db *app.Database, args []string) error {
			if len(args) == 1 {
				return in.showEvent(ctx, db, args[0], asJSON)
			}
			if query.Limit <= 0 {
				query.Limit = db.Status().Events
			}
			page, err := db.Events(ctx, query)
			if err != nil {
				return err
			}
			if asJSON {
				return in.printJSON(page.Events)
			}
			var graph lanes
			for _, event := range page.Events {
				if query.Table != "" {
					event.Parents = nil // most are not listed
				}
				if err := in.print("%s %s", graph.draw(event), eventLine(event)); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	bindJSON(command, &asJSON)
	command.Flags().IntVarP(&query.Limit, "number", "n", 0, "show only the newest `N` events")
	command.Flags().StringVar(&query.Table, "table", "", "show only the events that change table `T`")
	return command
}

func eventLine(event engine.EventInfo) string {
	return fmt.Sprintf("%s %s %-9s %s: %s", event.ID.Short(), when(event.At), event.State, event.AuthorName, harmless(event.Message, ""))
}

// lanes draws a graph from the newest event down. Each holds the event that its line leads to.
type lanes []engine.EventCID

// draw marks the event with * or, if it is parked, with x. A / ends a line at it, and a \ starts one from it.
func (l *lanes) draw(event engine.EventInfo) string {
	var marks []string
	place := func(id engine.EventCID, mark string) int {
		lane := slices.IndexFunc(marks, func(mark string) bool { return mark == " " })
		if lane < 0 {
			lane, *l, marks = len(marks), append(*l, id), append(marks, mark)
		}
		(*l)[lane], marks[lane] = id, mark
		return lane
	}
	own := slices.Index(*l, event.ID)
	for lane, next := range *l {
		switch {
		case next.IsZero():
			marks = append(marks, " ")
		case next == event.ID:
			marks, (*l)[lane] = append(marks, "/"), engine.EventCID{}
		default:
			marks = append(marks, "|")
		}
	}
	if own < 0 {
		own = place(engine.EventCID{}, "*")
	}
	if marks[own] = "*"; event.State == engine.EventParked || event.State == engine.EventResolved {
		marks[own] = "x"
	}
	for i, parent := range event.Parents {
		if i == 0 {
			(*l)[own] = parent
		} else {
			place(parent, `\`)
		}
	}
	return strings.TrimRight(strings.Join(marks, " "), " ")
}

func (in *invocation) showEvent(ctx context.Context, db *app.Database, prefix string, asJSON bool) error {
	id, err := db.FindEvent(prefix)
	if err != nil {
		return err
	}
	event, err := db.Event(ctx, id)
	if err != nil {
		return err
	}
	if asJSON {
		return in.printJSON(event)
	}
	if err := in.print("%s", strings.Join(append([]string{eventLine(event.EventInfo)}, event.Statements...), "\n  ")); err != nil {
		return err
	}
	return in.printDiff(event.Diff, before, after)
}

func (in *invocation) revert() *cobra.Command {
	return &cobra.Command{
		Use:     "revert DB ID",
		Short:   "Undo an event by a new one",
		Example: "  ddolt revert stock 3fa85f64",
		Args:    takes(2, 2),
		RunE: in.onDatabase(func(ctx context.Context, db *app.Database, args []string) error {
			id, err := db.FindEvent(args[0])
			if err != nil {
				return err
			}
			if _, err := db.Revert(ctx, id); err != nil {
				return err
			}
			return in.print("Reverted %s", id.Short())
		}),
	}
}
