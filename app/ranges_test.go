package app

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/app/grid"
)

const awkwardDesign = " (id BIGINT UNSIGNED PRIMARY KEY, big BIGINT, huge BIGINT UNSIGNED, exact DECIMAL(40,20), day DATE, at DATETIME(6), done BOOLEAN, word TEXT, loose VARCHAR(9) COLLATE utf8mb4_0900_ai_ci DEFAULT 'a')"

// awkward has, by column, values that rounding or a careless order would get wrong.
var awkward = map[string][]string{
	"big":   {"-9223372036854775808", "9007199254740993", "0100", "-7", "-10", "9", "0"},
	"huge":  {"18446744073709551615", "9007199254740993", "200", "3", "0"},
	"exact": {"12345678901234567890.12345678901234567891", "-0.00000000000000000001", "-10", "-9.5", ".5", "7.", "0"},
	"day":   {"2024-02-29", "1962-02-18", "0900-01-01"},
	"at":    {"2024-02-29 23:59:59.999999", "2024-02-29"},
	"done":  {"yes", "0"},
	"loose": {"A", "a", "á", "b"},
	"word":  {"", "NULL", `a\'; --`, "007", "Émile", "émile", "Zed", "apple", "a ", "a"},
}

// pasteAwkward gives each row its turn of the values, and of NULL.
func pasteAwkward(rows int) (byRow [][]grid.Edit) {
	for n := range rows {
		var row []grid.Edit
		for _, column := range []string{"big", "huge", "exact", "day", "at", "done", "word", "loose"} {
			var value cells.Cell
			if values := awkward[column]; n%(len(values)+1) > 0 {
				value = &values[n%(len(values)+1)-1]
			}
			seen := map[string]cells.Cell{"loose": new("a")}[column]
			row = append(row, grid.Edit{Kind: grid.Set, Key: grid.Key{new(fmt.Sprint(n + 120))}, Column: column, Expected: seen, Value: value})
		}
		byRow = append(byRow, row)
	}
	return byRow
}

func TestARangeIsSavedAsItsRowsWouldBeAndSortedAsSQLWould(t *testing.T) {
	const rows = 24
	db := create(t, open(t, t.TempDir()), "CREATE TABLE whole"+awkwardDesign, "CREATE TABLE singly"+awkwardDesign)
	for _, table := range []string{"whole", "singly"} {
		fill(t, db, table+" (id)", rows+1, func(n int) string { return fmt.Sprint(n + 120) })
	}
	byColumn := map[string][]grid.Edit{}
	for _, row := range pasteAwkward(rows) {
		edit(t, db, "singly", row...)
		for _, cell := range row {
			byColumn[cell.Column] = append(byColumn[cell.Column], cell)
		}
	}
	for _, edits := range byColumn {
		edit(t, db, "whole", edits...)
	}
	require.Equal(t, query(t, db, "SELECT * FROM singly"), query(t, db, "SELECT * FROM whole"))
	require.Equal(t, "9007199254740993,-0.00000000000000000001", query(t, db, "SELECT big, exact FROM whole WHERE id = 122"))
	require.Equal(t, "NULL;A;a;á", query(t, db, "SELECT loose FROM whole WHERE id < 124"))

	for column, bad := range map[string]string{"big": "9223372036854775808", "huge": "-1", "done": "300", "exact": "123456789012345678901", "day": "2023-02-30"} {
		request := grid.EditRequest{Table: "whole", Force: true, Edits: []grid.Edit{set("120", column, "", awkward[column][0]), set("121", column, "", bad)}}
		_, err := db.Edit(t.Context(), request)
		assert.Error(t, err, column)
	}

	for column := range awkward {
		term := column
		if column == "word" || column == "loose" {
			term = "LOWER(" + column + ")"
		}
		for direction, descending := range map[string]bool{"ASC": false, "DESC": true} {
			want := query(t, db, fmt.Sprintf("SELECT id FROM whole ORDER BY %s %s, id %[2]s", term, direction))
			got := page(t, db, grid.RowQuery{Table: "whole", Limit: 99, Sort: []grid.Sort{{Column: column, Descending: descending}}})
			require.Equal(t, want, keys(got), "%s %s", column, direction)
		}
	}
	require.Equal(t, "125;126;136;137", keys(page(t, db, grid.RowQuery{Table: "whole", Limit: 99, Search: "ÉMI"})))
}

func TestACancelledPasteSavesNothing(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := grid.EditRequest{Table: "item"}
	for n := range 250 {
		request.Edits = append(request.Edits, grid.Edit{Kind: grid.Insert, Values: map[string]cells.Cell{"quantity": new(fmt.Sprint(n))}})
	}
	var told []string
	request.Progress = func(done, total int64) {
		told = append(told, fmt.Sprint(done, " of ", total))
		cancel()
	}
	_, err := db.Edit(ctx, request)
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, []string{"50 of 250"}, told)
	require.Equal(t, "4", query(t, db, "SELECT COUNT(*) FROM item"))

	edit(t, db, "item", request.Edits...)
	require.Equal(t, "250,250", query(t, db, "SELECT COUNT(*), COUNT(DISTINCT quantity) FROM item WHERE id > 4"))
}

func TestEqualPastesMadeApartAgree(t *testing.T) {
	first := create(t, serve(t, t.TempDir()), shop...)
	second := join(t, first)
	require.NoError(t, second.device.SetPaused(true))
	for _, db := range []*Database{first, second} {
		edit(t, db, "item", set("1", "quantity", "10", "1"), set("4", "quantity", "10", "2"))
	}
	require.NoError(t, second.device.SetPaused(false))
	eventually(t, func() bool {
		a, b := first.Status(), second.Status()
		return a.Commit == b.Commit && a.Tentative+b.Tentative == 0
	})
	require.Zero(t, first.Status().Parked)
}
