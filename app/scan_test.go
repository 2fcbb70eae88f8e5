package app

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app/grid"
)

// A filter that every row passes sends a search through SQL, and a second level does the same to a sort.
func TestScansEqualSQL(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop[0], shop[1], `CREATE TABLE t (a VARCHAR(9), b BIGINT, name VARCHAR(20), note TEXT, n INT, small TINYINT, big BIGINT UNSIGNED,
		price DECIMAL(8,2), weight FLOAT, size DOUBLE, ok BOOLEAN, day DATE, moment DATETIME, exact DATETIME(3), clock TIME, born YEAR, kind ENUM('Red','é1'), tags SET('x','Y1'),
		doc JSON, supplier INT, PRIMARY KEY (b, a), FOREIGN KEY (supplier) REFERENCES supplier (id))`)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...string) string { return append(values, "NULL")[random.IntN(len(values)+1)] }
	fill(t, db, "t", 300, func(n int) string {
		words := []string{"'Éclair'", "'éa'", "'BOLT 12'", "'bolt'", "''", "'İ'"}
		return fmt.Sprintf("'k%d', %d, ", n%7, n/7-20) + pick(words...) + ", " + pick(words...) + ", " + pick("-2147483648", "-9", "0", "1234") + ", " +
			pick("-5", "77") + ", " + pick("18446744073709551615", "3") + ", " + pick("-0.5", "12.3", "999.99") + ", " + pick("0.1", "-2.5") + ", " + pick("0.25", "12345678.5") + ", " +
			pick("0", "1") + ", " + pick("'2024-02-29'", "'1999-12-31'") + ", " + pick("'2021-03-04 05:06:07'", "'2021-03-04'") + ", " + pick("'2022-01-01 10:00:00.250'") + ", " +
			pick("'09:30:00'", "'-01:00:00'") + ", " + pick("1987") + ", " + pick("'Red'", "'é1'") + ", " + pick("'x,Y1'", "''") + ", " + pick(`'{"Key": [1, "two"]}'`) + ", " + pick("1", "2", "3")
	})
	everyRow := []grid.Filter{{Column: "a", Op: "filled"}}
	for _, search := range []string{
		"bolt", "É", "i", "12", "-9", "-0.50", "12.30", "0.1", "5678.5", "551615", "02-29", "03-04 00:00", ".250", "9:30:00", "-01:00", "1987", "red", "x,y", `"key": [1, "t`, "acme t", "K3", "nowhere",
	} {
		plain := page(t, db, grid.RowQuery{Table: "t", Limit: 300, Search: search, Filters: everyRow})
		require.Equal(t, plain, page(t, db, grid.RowQuery{Table: "t", Limit: 300, Search: search}), search)
		require.Equal(t, search == "nowhere", plain.Total == 0, search)
	}
	for i, column := range []string{"a", "b", "name", "note", "n", "small", "big", "price", "ok", "day", "moment", "exact", "born"} {
		sort, search := grid.Sort{Column: column, Descending: i%2 == 0}, []string{"", "", "o"}[i%3]
		plain := page(t, db, grid.RowQuery{Table: "t", Limit: 300, Search: search, Sort: []grid.Sort{sort, sort}})
		require.Equal(t, plain, page(t, db, grid.RowQuery{Table: "t", Limit: 300, Search: search, Sort: []grid.Sort{sort}}), column)
		require.Equal(t, plain, page(t, db, grid.RowQuery{Table: "t", Limit: 300, Search: search, Sort: []grid.Sort{sort}, Filters: everyRow}), column)
	}
	for column, value := range map[string]string{"weight": "0.1", "doc": `{"Key": [1, "two"]}`} {
		require.Positive(t, page(t, db, grid.RowQuery{Table: "t", Filters: []grid.Filter{{Column: column, Op: "=", Value: value}}}).Total, column)
	}
}

func TestTheSchemaIsReadAgainOnlyAfterAChangeOfDesign(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	schema := func() grid.Schema {
		schema, err := db.Schema(t.Context(), now)
		require.NoError(t, err)
		return schema
	}
	before := schema()
	exec(t, db, "INSERT INTO item (name) VALUES ('pin')")
	require.Same(t, before[0], schema()[0])
	for _, change := range []string{
		"ALTER TABLE item ALTER quantity SET DEFAULT 3", "ALTER TABLE item ADD UNIQUE (name)", "ALTER TABLE item DROP FOREIGN KEY item_ibfk_1", "RENAME TABLE item TO part",
		"CREATE VIEW v AS SELECT 1 AS one", "CREATE OR REPLACE VIEW v AS SELECT 1 AS two",
	} {
		exec(t, db, change)
		require.NotEqual(t, before, schema(), change)
		before = schema()
	}
}

func TestARememberedSearchFollowsItsTableAndLinks(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	for _, step := range [][2]string{
		{"CREATE TABLE other (n INT)", "2;4"},
		{"UPDATE supplier SET name = 'Acme Zinc' WHERE id = 1", "1;2;4"},
		{"DELETE FROM item WHERE id = 1", "2;4"},
		{"ALTER TABLE item DROP FOREIGN KEY item_ibfk_1", ""},
	} {
		exec(t, db, step[0])
		require.Equal(t, step[1], keys(page(t, db, grid.RowQuery{Table: "item", Limit: 9, Search: "acme"})), step[0])
	}
}

func TestOnlyTheStartOfABlobIsOnAPage(t *testing.T) {
	db := create(t, open(t, t.TempDir()), "CREATE TABLE t (id VARBINARY(2) PRIMARY KEY, data BLOB)", "INSERT INTO t VALUES (0x00FF, REPEAT('z', 3000))")
	row := page(t, db, grid.RowQuery{Table: "t", Limit: 1}).Rows[0]
	require.Equal(t, []string{"data"}, row.Clipped)
	require.Equal(t, "0x00FF", *row.Key[0])
	require.Regexp(t, "^0x(7A){999}$", *row.Cells[1])
}
