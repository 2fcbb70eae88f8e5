package grid

import (
	"context"
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/doltswarm/doltswarm/app/cells"
)

// Describe words a change to one cell for the history, such as "Added 5 to
// quantity of Hex nut". For any other request, or one that Edit will refuse, it is empty.
func (g *Grid) Describe(ctx context.Context, at Snapshot, request EditRequest) string {
	table, err := g.table(ctx, at, request.Table)
	if err != nil || len(request.Edits) != 1 || len(table.Key) == 0 {
		return ""
	}
	edit := request.Edits[0]
	column, err := table.column(edit.Column)
	if err != nil {
		return ""
	}
	cell, value := column.Name+" of "+table.rowName(ctx, at, edit.Key), brief(cells.Value(edit.Value))
	taken, negative := strings.CutPrefix(value, "-")
	switch {
	case edit.Kind == Add && negative:
		return fmt.Sprintf("Took %s from %s", taken, cell)
	case edit.Kind == Add:
		return fmt.Sprintf("Added %s to %s", strings.TrimPrefix(value, "+"), cell)
	case edit.Kind != Set:
		return ""
	case value == "":
		return "Cleared " + cell
	case column.link != nil && len(column.link.table.Key) == 1 && column.link.table.Key[0] == column.link.column.Name:
		value = column.link.table.rowName(ctx, at, Key{edit.Value})
	case column.Kind == cells.Boolean && value == "0":
		value = "no"
	case column.Kind == cells.Boolean && value == "1":
		value = "yes"
	}
	return fmt.Sprintf("Set %s to %s", cell, value)
}

// rowName is what a link would show for the row, or else its key and table.
func (t *Table) rowName(ctx context.Context, at Snapshot, key Key) string {
	if condition, err := t.match(key); err == nil {
		self := link{table: t, column: t.keyColumns()[0]}
		if found, _ := self.choices(ctx, at, condition); len(found) == 1 && found[0].Label != found[0].Value { // the key will do otherwise
			return brief(found[0].Label)
		}
	}
	parts := make([]string, len(key))
	for i, cell := range key {
		parts[i] = cells.Value(cell)
	}
	return "row " + brief(strings.Join(parts, ", ")) + " of " + t.Name
}

func brief(text string) string {
	const maxBytes, maxWidth = 400, 40 // some characters have no width
	text = strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
	return runewidth.Truncate(strings.Join(strings.Fields(text), " "), maxWidth, "…")
}
