package transfer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

const awkwardTable = `CREATE TABLE t (id BIGINT PRIMARY KEY, big BIGINT UNSIGNED, exact DECIMAL(30,10), money DECIMAL(18,3), ratio DOUBLE,
	day DATE, moment DATETIME(6), clock TIME, data VARBINARY(20), doc JSON, ok BOOLEAN, kind ENUM('x','=y'), bits BIT(9), ` + "`=note`" + ` TEXT)`

const awkwardRows = `INSERT INTO t VALUES
	(-9223372036854775808, 18446744073709551615, 12345678901234567890.0123456789, 1.234, 0.1e0 + 0.2e0, '1815-12-10', '2024-02-29 23:59:59.000001', '-838:59:59', X'00FF0A', '{"a": [1, "é"]}', 1, '=y', 257, '=1+1'),
	(0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 0, -0.5, -2, 1e300, '2024-01-02', '2024-01-02 03:04:05', '09:30:00', '', '12', 0, 'x', 0, ''),
	(9007199254740993, 1, 0, 0, -1e-20, '9999-12-31', '1970-01-01 00:00:00', '00:00:00', 'abc', '"s"', 0, 'x', 1, ' a,"b"\r\n\\ <b>&amp; _x0041_ 😀 ');
	INSERT INTO t (id, ` + "`=note`" + `) VALUES (2, '007'), (3, '''=1'), (4, '''x'), (5, '-5'), (6, '\t'), (7, 'NULL'), (8, '\\x41'), (9, '@a;b')`

func TestExportReadsBackEqual(t *testing.T) {
	from := newDatabase(t)
	from.run(awkwardTable + ";" + awkwardRows)
	const all = "SELECT *, `=note` IS NULL FROM t"
	for _, name := range []string{"t.csv", "t.tsv", "t.xlsx", "t.sqlite", "t.sql"} {
		t.Run(name, func(t *testing.T) {
			path := from.export(name, ExportOptions{})
			same, fresh := newDatabase(t), newDatabase(t)
			if name != "t.sql" {
				same.run(awkwardTable)
			}
			same.load(path, Options{})
			assert.Equal(t, from.query(all), same.query(all))

			fresh.load(path, Options{})
			const values = "SELECT id, big, exact, money, ratio, day, moment, clock, HEX(data), JSON_PRETTY(doc), ok, kind, `=note`, `=note` IS NULL FROM t"
			assert.Equal(t, from.query(values), fresh.query(values))
		})
	}
}

func TestFormulasStayText(t *testing.T) {
	d := newDatabase(t)
	query := ExportOptions{Query: "SELECT '=1+1' AS a, -5 AS a, '-5' AS c, '' AS d, NULL AS e, 1.50 AS f"}
	content, err := os.ReadFile(d.export("q.csv", query))
	require.NoError(t, err)
	assert.Equal(t, "\uFEFFa,a_2,c,d,e,f\r\n'=1+1,-5,'-5,\"\",,1.50\r\n", string(content))

	book, err := excelize.OpenFile(d.export("q.xlsx", query))
	require.NoError(t, err)
	defer func() { require.NoError(t, book.Close()) }()
	rows, err := book.GetRows("q")
	require.NoError(t, err)
	assert.Equal(t, []string{"=1+1", "-5", "-5", "", "", "1.50"}, rows[1])
	formula, err := book.GetCellFormula("q", "A2")
	require.NoError(t, err)
	assert.Empty(t, formula)

	for _, name := range []string{"q.sql", "q.sqlite"} {
		into := newDatabase(t)
		into.load(d.export(name, query), Options{})
		assert.Equal(t, "=1+1|-5|-5||NULL|1.50", into.query("SELECT a, a_2, c, d, e, f FROM q"))
	}
}

func TestWholeDatabaseKeepsItsDesign(t *testing.T) {
	from := newDatabase(t)
	from.load("../../app/sample/stockroom.sql", Options{})
	from.run(`CREATE VIEW low AS SELECT * FROM items WHERE quantity < reorder_at; CREATE VIEW a_count AS SELECT COUNT(*) FROM low;
		CREATE TRIGGER tidy BEFORE INSERT ON items FOR EACH ROW BEGIN SET NEW.sku = UPPER(NEW.sku); END`)
	for _, name := range []string{"all.sql", "all.sqlite", "all.xlsx"} {
		into := newDatabase(t)
		into.load(from.export(name, ExportOptions{}), Options{})
		for _, table := range []string{"suppliers", "locations", "items", "movements"} {
			assert.Equal(t, from.query("SELECT * FROM "+table), into.query("SELECT * FROM "+table), name)
		}
		if name == "all.xlsx" {
			continue
		}
		for _, broken := range []string{"quantity = -1", "supplier_id = 99", "sku = 'FIX-102'", "name = NULL"} {
			assert.Error(t, into.exec("UPDATE items SET "+broken+" WHERE id = 1"), name+broken)
		}
		into.run("INSERT INTO items (sku, name) VALUES ('new', 'New')")
		assert.Equal(t, "0|each", into.query("SELECT quantity, unit FROM items WHERE id = 61"))
		if name == "all.sql" {
			assert.Equal(t, "NEW", into.query("SELECT sku FROM items WHERE id = 61"))
			assert.Equal(t, from.query("SELECT * FROM a_count"), into.query("SELECT * FROM a_count"))
		}
	}
}

func TestGeneratedColumnsAndDefaults(t *testing.T) {
	from := newDatabase(t)
	from.run(`CREATE TABLE t (id INT, k INT, n INT, twice INT AS (n * 2) VIRTUAL, note TEXT, kind ENUM('a','it''s') DEFAULT 'it''s',
		tags SET('a','b') DEFAULT 'a,b', day DATE DEFAULT '2024-01-31', PRIMARY KEY (k, id), UNIQUE KEY once (n, note(5)), CONSTRAINT above CHECK (n > 0));
		INSERT INTO t (id, k, n, note) VALUES (1, 2, 3, 'x')`)
	for _, name := range []string{"t.sql", "t.sqlite"} {
		into := newDatabase(t)
		into.load(from.export(name, ExportOptions{}), Options{})
		assert.Equal(t, from.query("SELECT * FROM t"), into.query("SELECT * FROM t"), name)
		assert.Equal(t, "(`n` > 0)", into.query("SELECT check_clause FROM information_schema.check_constraints"), name)
		assert.Error(t, into.exec("INSERT INTO t (id, k, n, note) VALUES (5, 5, 3, 'x')"), name)
		into.run("INSERT INTO t (id, k) VALUES (9, 1)")
		assert.Equal(t, "9|it's|a,b|2024-01-31", into.query("SELECT id, kind, tags, day FROM t LIMIT 1"), name)
	}
	path := from.export("t.csv", ExportOptions{})
	from.run("UPDATE t SET n = 7")
	from.load(path, Options{Mode: Update})
	assert.Equal(t, "3|6", from.query("SELECT n, twice FROM t"))
}

func TestFailedExportKeepsTheOldFile(t *testing.T) {
	d := newDatabase(t)
	d.run("CREATE TABLE a (n TEXT); CREATE TABLE b (n INT); INSERT INTO a VALUES ('" + strings.Repeat("x", 40_000) + "')")
	for _, c := range []struct {
		name, message string
		opts          ExportOptions
	}{
		{"out.xlsx", "row 1, column n: a cell holds at most", ExportOptions{}},
		{"out.csv", "holds one table", ExportOptions{}},
		{"out.sql", "no table named c", ExportOptions{Tables: []string{"c"}}},
		{"out.sqlite", "not found", ExportOptions{Query: "SELECT * FROM c"}},
	} {
		path := textFile(t, c.name, "old")
		_, err := Export(t.Context(), d.draft.Conn(), path, c.opts)
		require.ErrorContains(t, err, c.message)
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, "old", string(content))
		beside, err := os.ReadDir(filepath.Dir(path))
		require.NoError(t, err)
		assert.Len(t, beside, 1)
	}
}
