package app

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/app/grid"
)

func edit(t *testing.T, db *Database, table string, edits ...grid.Edit) grid.EditResult {
	t.Helper()
	result, err := db.Edit(t.Context(), grid.EditRequest{Table: table, Edits: edits})
	require.NoError(t, err)
	return result
}

func set(id, column, expected, value string) grid.Edit {
	return grid.Edit{Kind: grid.Set, Key: grid.Key{&id}, Column: column, Expected: &expected, Value: &value}
}

func add(id, column, amount string) grid.Edit {
	return grid.Edit{Kind: grid.Add, Key: grid.Key{&id}, Column: column, Value: &amount}
}

func TestPasteIsOneEventThatCanBeUndone(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	before, events := query(t, db, "SELECT * FROM item"), db.Status().Events
	result := edit(t, db, "item",
		set("1", "id", "1", "0100"), set("1", "quantity", "10.0", ""), add("2", "quantity", "-2"),
		grid.Edit{Kind: grid.Delete, Key: grid.Key{new("3")}},
		grid.Edit{Kind: grid.Insert, Values: map[string]cells.Cell{"id": new("200"), "name": new(`a\'; --`)}},
		grid.Edit{Kind: grid.Insert})
	require.Equal(t, `2,Nut 5%,-2,2;4,O'ring,10,2;100,bolt,NULL,1;200,a\'; --,NULL,NULL;201,NULL,NULL,NULL`, query(t, db, "SELECT * FROM item"))
	require.Equal(t, events+1, db.Status().Events)

	_, err := db.Revert(t.Context(), result.Event)
	require.NoError(t, err)
	require.Equal(t, before, query(t, db, "SELECT * FROM item"))
}

func TestHistoryWordsAChangeToOneCell(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	for want, change := range map[string]grid.Edit{
		"Added 5 to quantity of bolt":           add("1", "quantity", "5"),
		"Took 2 from quantity of row 3 of item": add("3", "quantity", "-2"),
		"Set supplier of Nut 5% to Zinc Ltd":    set("2", "supplier", "2", "1"),
		"Cleared quantity of O'ring":            set("4", "quantity", "10", ""),
	} {
		event, err := db.Event(t.Context(), edit(t, db, "item", change).Event)
		require.NoError(t, err)
		require.Equal(t, want, event.Message)
	}
}

func TestStaleOrBadEditSavesNothing(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	request := grid.EditRequest{Table: "item", Edits: []grid.Edit{set("4", "quantity", "10", "11"), set("1", "quantity", "9", "5")}}
	result := edit(t, db, "item", request.Edits...)
	require.Equal(t, []grid.StaleCell{{Key: grid.Key{new("1")}, Column: "quantity", Expected: new("9"), Current: new("10")}}, result.Stale)
	require.True(t, edit(t, db, "item", add("99", "quantity", "1")).Stale[0].Deleted)
	for reason, bad := range map[string]grid.Edit{
		"not a whole number":      set("1", "quantity", "10", "1; DROP TABLE item"),
		"does not exist":          set("1", "supplier", "1", "99"),
		"another row already has": set("1", "id", "1", "2"),
		"only a number":           add("1", "name", "1"),
	} {
		_, err := db.Edit(t.Context(), grid.EditRequest{Table: "item", Edits: []grid.Edit{request.Edits[0], bad}})
		require.ErrorContains(t, err, reason)
	}
	for reason, bad := range map[string]grid.Edit{"other rows link": {Kind: grid.Delete, Key: grid.Key{new("1")}}, "id needs a value": {Kind: grid.Insert}} {
		_, err := db.Edit(t.Context(), grid.EditRequest{Table: "supplier", Edits: []grid.Edit{bad}})
		require.ErrorContains(t, err, reason)
	}
	require.Equal(t, "10;NULL;3;10", query(t, db, "SELECT quantity FROM item ORDER BY id"))

	request.Force = true
	_, err := db.Edit(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, "5;NULL;3;11", query(t, db, "SELECT quantity FROM item ORDER BY id"))
}

func TestValuesSurviveExactlyEvenWithoutAKey(t *testing.T) {
	db := create(t, open(t, t.TempDir()), "CREATE TABLE t (big BIGINT, huge BIGINT UNSIGNED, money DECIMAL(30,4), f FLOAT, d DOUBLE, day DATE, "+
		"at DATETIME(6), span TIME, bytes BLOB, blank TEXT, absent TEXT, doc JSON, size ENUM('s','it''s'), ok BOOLEAN, "+
		"word VARCHAR(9) COLLATE utf8mb4_0900_ai_ci, n INT)")
	values := map[string]cells.Cell{
		"big": new("9007199254740993"), "huge": new("18446744073709551615"), "money": new("12345678901234567890.1000"),
		"f": new("1.1"), "d": new("1e300"), "day": new("2024-02-29"), "at": new("2024-02-29 23:59:59.000001"), "span": new("-12:00:01"),
		"bytes": new("0x00FF27"), "blank": new(""), "absent": nil, "doc": new(`{"a": 1}`), "size": new("it's"), "ok": new("1"),
		"word": new("É"), "n": new("0"),
	}
	insert := grid.Edit{Kind: grid.Insert, Values: values}
	edit(t, db, "t", insert, insert)
	got := page(t, db, grid.RowQuery{Table: "t", Limit: 9})
	for i, name := range got.Columns {
		require.Equal(t, values[name], got.Rows[0].Cells[i], name)
	}

	key := got.Rows[0].Key
	require.Empty(t, edit(t, db, "t", grid.Edit{Kind: grid.Set, Key: key, Column: "word", Expected: new("É"), Value: new("e")}).Stale)
	edit(t, db, "t", grid.Edit{Kind: grid.Set, Key: key, Column: "n", Expected: new("0"), Value: new("1")})
	require.Equal(t, "e,0;É,1", query(t, db, "SELECT word, n FROM t ORDER BY n"))
}

func TestEditsMadeApartMergeOrAreMarked(t *testing.T) {
	first := create(t, serve(t, t.TempDir()), shop...)
	second := join(t, first)
	require.NoError(t, second.device.SetPaused(true))
	for db, name := range map[*Database]string{first: "first", second: "second"} {
		edit(t, db, "item", add("1", "quantity", "5"))
		edit(t, db, "item", set("3", "name", "", "same"))
		edit(t, db, "item", grid.Edit{Kind: grid.Insert})
		edit(t, db, "item", set("4", "name", "O'ring", name))
	}
	require.NoError(t, second.device.SetPaused(false))
	eventually(t, func() bool {
		a, b := first.Status(), second.Status()
		return a.Root == b.Root && a.Parked == 1 && b.Parked == 1
	})
	require.Equal(t, "20,6", query(t, first, "SELECT quantity, (SELECT COUNT(*) FROM item) FROM item WHERE id = 1"))
	for _, row := range page(t, first, grid.RowQuery{Table: "item", Limit: 9}).Rows {
		require.Equal(t, *row.Key[0] == "4", !row.Conflict.IsZero(), *row.Key[0])
	}
}

func BenchmarkPaste(b *testing.B) {
	db := create(b, open(b, b.TempDir()), shop...)
	fill(b, db, "item", 4000, func(n int) string { return fmt.Sprintf("%d, 'a', 0, 1", n+10) })
	for _, rows := range []int{500, 4000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for round := 0; b.Loop(); round++ {
				request := grid.EditRequest{Table: "item", Force: true}
				for n := range rows {
					request.Edits = append(request.Edits, set(fmt.Sprint(n+10), "quantity", "0", fmt.Sprint(rows+round+n)))
				}
				_, err := db.Edit(b.Context(), request)
				require.NoError(b, err)
			}
		})
	}
}
