package app

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/app/grid"
	"github.com/doltswarm/doltswarm/engine"
)

var shop = []string{
	"CREATE TABLE supplier (id INT PRIMARY KEY, code TEXT, name TEXT)",
	"INSERT INTO supplier VALUES (1, 'z', 'Zinc Ltd'), (2, 'a', 'acme'), (3, 'm', 'Acme Two')",
	"CREATE TABLE item (id BIGINT PRIMARY KEY AUTO_INCREMENT, name VARCHAR(50), quantity INT, supplier INT, FOREIGN KEY (supplier) REFERENCES supplier (id))",
	"INSERT INTO item VALUES (1, 'bolt', 10, 1), (2, 'Nut 5%', NULL, 2), (3, '', 3, NULL), (4, 'O''ring', 10, 2)",
}

func page(t testing.TB, db *Database, query grid.RowQuery) grid.RowPage {
	t.Helper()
	page, err := db.Rows(t.Context(), query)
	require.NoError(t, err)
	return page
}

func keys(page grid.RowPage) string {
	var all [][]cells.Cell
	for _, row := range page.Rows {
		all = append(all, row.Key)
	}
	return spell(all...)
}

func TestRowsAreFilteredSortedAndLabelled(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	filter := func(column, op, value string) grid.RowQuery {
		return grid.RowQuery{Filters: []grid.Filter{{Column: column, Op: op, Value: value}}}
	}
	for _, test := range []struct {
		query grid.RowQuery
		want  string
	}{
		{grid.RowQuery{Sort: []grid.Sort{{Column: "name"}}}, "3;1;2;4"},
		{grid.RowQuery{Sort: []grid.Sort{{Column: "supplier", Descending: true}}}, "1;4;2;3"},
		{grid.RowQuery{Search: "ACME"}, "2;4"},
		{grid.RowQuery{Search: "%"}, "2"},
		{grid.RowQuery{Search: "10"}, "1;4"},
		{grid.RowQuery{Search: "' OR 1=1 -- "}, ""},
		{filter("quantity", "!=", "10"), "2;3"},
		{filter("quantity", ">", "9"), "1;4"},
		{filter("name", "empty", ""), "3"},
		{filter("quantity", "filled", ""), "1;3;4"},
		{filter("name", "starts", "o'"), "4"},
		{filter("supplier", "contains", "zinc"), "1"},
	} {
		test.query.Table, test.query.Limit = "item", 10
		got := page(t, db, test.query)
		require.Equal(t, test.want, keys(got), "%+v", test.query)
		require.Len(t, got.Rows, got.Total)
	}
	bad := filter("quantity", "=", "1 OR 1=1")
	bad.Table = "item"
	_, err := db.Rows(t.Context(), bad)
	require.ErrorContains(t, err, "not a whole number")

	require.Equal(t, map[string]string{"supplier": "Zinc Ltd"}, page(t, db, grid.RowQuery{Table: "item", Limit: 1}).Rows[0].Labels)
	choices, err := db.Choices(t.Context(), "item", "supplier", "ACME")
	require.NoError(t, err)
	require.Equal(t, []grid.Choice{{Value: "2", Label: "acme"}, {Value: "3", Label: "Acme Two"}}, choices)
	choices, err = db.Choices(t.Context(), "item", "supplier", "1")
	require.NoError(t, err)
	require.Equal(t, []grid.Choice{{Value: "1", Label: "Zinc Ltd"}}, choices)
}

// fill inserts rows in batches, with the values that row gives for each number.
func fill(t testing.TB, db *Database, table string, count int, row func(n int) string) {
	const batch = 20_000
	for start := 0; start < count; start += batch {
		var values []string
		for n := start; n < min(start+batch, count); n++ {
			values = append(values, "("+row(n)+")")
		}
		exec(t, db, "INSERT INTO "+table+" VALUES "+strings.Join(values, ","))
	}
}

func TestDeepPagesMatchPlainOffsets(t *testing.T) {
	db := create(t, open(t, t.TempDir()), "CREATE TABLE t (a VARCHAR(9), b BIGINT, n INT, PRIMARY KEY (b, a))")
	fill(t, db, "t", 6000, func(n int) string { return fmt.Sprintf("'k%d', %d, %d", n%7, 1<<60+n/7, n*7919%100) })
	for clauses, asked := range map[string]grid.RowQuery{
		"ORDER BY b, a":                   {},
		"ORDER BY n DESC, b DESC, a DESC": {Sort: []grid.Sort{{Column: "n", Descending: true}}},
		"WHERE n >= 10 ORDER BY b, a":     {Filters: []grid.Filter{{Column: "n", Op: ">=", Value: "10"}}},
	} {
		for _, offset := range []int{0, 1900, 3001, 5350, 5990} {
			asked.Table, asked.Offset, asked.Limit = "t", offset, 120
			want := query(t, db, fmt.Sprintf("SELECT b, a FROM t %s LIMIT 120 OFFSET %d", clauses, offset))
			require.Equal(t, want, keys(page(t, db, asked)), "%s at %d", clauses, offset)
		}
	}
}

func TestRowsAsOfAnEventAndOfAView(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	newest, err := db.Events(t.Context(), engine.EventQuery{Limit: 1})
	require.NoError(t, err)
	exec(t, db, "DELETE FROM item WHERE id > 1", "CREATE VIEW names AS SELECT name FROM item")
	require.Equal(t, "1;2;3;4", keys(page(t, db, grid.RowQuery{Table: "item", Limit: 9, AsOf: newest.Events[0].ID})))
	require.Equal(t, "bolt", keys(page(t, db, grid.RowQuery{Table: "names", Limit: 9})))
}

func TestLongCellsAreClipped(t *testing.T) {
	db := create(t, open(t, t.TempDir()), "CREATE TABLE t (id INT PRIMARY KEY, note TEXT)", "INSERT INTO t VALUES (1, REPEAT('€', 3000))")
	row := page(t, db, grid.RowQuery{Table: "t", Limit: 1}).Rows[0]
	require.Equal(t, []string{"note"}, row.Clipped)
	require.Equal(t, strings.Repeat("€", 666), *row.Cells[1])
	whole, err := db.Row(t.Context(), "t", row.Key)
	require.NoError(t, err)
	require.Equal(t, strings.Repeat("€", 3000), *whole.Cells[1])
}

// BenchmarkMillionRows reads pages of 200 rows, as the window does.
func BenchmarkMillionRows(b *testing.B) {
	const rows = 1_000_000
	db := create(b, open(b, b.TempDir()), "CREATE TABLE t (id BIGINT PRIMARY KEY, name VARCHAR(40), quantity INT, price DECIMAL(10,2))")
	fill(b, db, "t", rows, func(n int) string { return fmt.Sprintf("%d, 'item %d', %d, %d.25", n, n, n*7919%1000, n%500) })
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			db.grid = grid.New()
			require.Equal(b, rows, page(b, db, grid.RowQuery{Table: "t", Limit: 200}).Total)
		}
	})
	jumps := func(sort ...grid.Sort) func(*testing.B) {
		return func(b *testing.B) {
			asked := grid.RowQuery{Table: "t", Offset: rows / 2, Limit: 200, Sort: sort}
			page(b, db, asked)
			for b.Loop() {
				asked.Offset = 10_000 + (asked.Offset+377_123)%(rows-20_000)
				require.Len(b, page(b, db, asked).Rows, 200)
			}
		}
	}
	b.Run("jump", jumps())
	b.Run("jump-sorted", jumps(grid.Sort{Column: "quantity"}))
	for name, asked := range map[string]grid.RowQuery{"sort": {Sort: []grid.Sort{{Column: "quantity"}}}, "search": {Search: "item 9999"}} {
		b.Run(name, func(b *testing.B) {
			asked.Table, asked.Limit = "t", 200
			for b.Loop() {
				db.grid = grid.New()
				page(b, db, asked)
			}
		})
	}
	b.Run("search-cancelled-after-50ms", func(b *testing.B) {
		for b.Loop() {
			ctx, cancel := context.WithTimeout(b.Context(), 50*time.Millisecond)
			_, err := db.Rows(ctx, grid.RowQuery{Table: "t", Limit: 200, Search: "nowhere"})
			cancel()
			require.Error(b, err)
		}
	})
	b.Run("first-jump-sorted", func(b *testing.B) {
		for b.Loop() {
			db.grid = grid.New()
			page(b, db, grid.RowQuery{Table: "t", Offset: rows / 2, Limit: 200, Sort: []grid.Sort{{Column: "quantity"}}})
		}
	})
}
