package transfer

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/internal/chinook"
)

func TestChinook(t *testing.T) {
	for _, name := range []string{"Chinook_Sqlite.sqlite", "Chinook_MySql_AutoIncrementPKs.sql"} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t)
			report := d.load(chinook.Path(t, name), Options{})
			assert.Len(t, report.Tables, 11)
			assert.EqualValues(t, 15607, report.Rows)
			assert.Empty(t, report.Notes)
			assert.Equal(t, "412|2328.60|2021-01-01 00:00:00", d.query("SELECT COUNT(*), SUM(Total), MIN(InvoiceDate) FROM Invoice"))
			assert.Equal(t, "1962-02-18 00:00:00", d.query("SELECT BirthDate FROM Employee WHERE EmployeeId = 1"))
			assert.Equal(t, "11", d.query("SELECT COUNT(*) FROM information_schema.referential_constraints"))
			assert.Equal(t, "11", d.query("SELECT COUNT(*) FROM information_schema.statistics WHERE index_name LIKE 'IFK%'"))
			assert.Error(t, d.exec("DELETE FROM Artist WHERE ArtistId = 1"))
			d.run("INSERT INTO Artist (Name) VALUES ('New')")
			assert.Equal(t, "276", d.query("SELECT MAX(ArtistId) FROM Artist"))
		})
	}
}

func TestNewTableFromCSV(t *testing.T) {
	d := newDatabase(t)
	var shares []int64
	report := d.load(textFile(t, "my `stock.csv", "name,qty\nBolt,007\nNut,\n"), Options{Progress: func(done, _ int64) { shares = append(shares, done) }})
	assert.Equal(t, []TableReport{{Name: "my `stock", Rows: 2, Created: true}}, report.Tables)
	assert.IsNonDecreasing(t, shares)
	assert.Contains(t, shares, int64(1000))
	d.run("INSERT INTO `my ``stock` (name) VALUES ('Pin')")
	assert.Equal(t, "1|Bolt|007\n2|Nut|NULL\n3|Pin|NULL", d.query("SELECT * FROM `my ``stock`"))

	d.load(textFile(t, "ids.csv", "id,n\n5,a\n0,b\n-1,c\n"), Options{})
	d.run("INSERT INTO ids (n) VALUES ('d')")
	assert.Equal(t, "-1|c\n0|b\n5|a\n6|d", d.query("SELECT * FROM ids"))

	d.refuse(textFile(t, "days.csv", "day\n01/02/2024\n"), Options{}, `days.csv: line 2, column day: "01/02/2024" can mean`)
	keyed := Options{Tables: []TableOptions{{Source: "twice", Key: []string{"k"}}}}
	d.refuse(textFile(t, "twice.csv", "k,v\nb,1\na,2\nb,3\n"), keyed, "line 4, column k: an earlier row has the same key")
	d.refuse(textFile(t, "twice.csv", "k,v\nb,1\n,2\n"), keyed, "line 3, column k: the cell is empty")

	wide := "c" + strings.Repeat(",c", 999) + "\nx" + strings.Repeat(",x", 999)
	assert.EqualValues(t, 1, d.load(textFile(t, "wide.csv", wide), Options{}).Rows)
}

func TestBulkFillEqualsPlainInserts(t *testing.T) {
	var file, values []string
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(3000) {
		file, values = append(file, fmt.Sprintf("%d,part %d,%d.5", n+1, n, n)), append(values, fmt.Sprintf("(%d,'part %d',%d.5)", n+1, n, n))
	}
	filled, inserted := newDatabase(t), newDatabase(t)
	filled.load(textFile(t, "t.csv", "id,name,cost\n"+strings.Join(file, "\n")), Options{})
	inserted.run("CREATE TABLE t (id BIGINT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(255), cost DECIMAL(18,2)); INSERT INTO t VALUES " + strings.Join(values, ","))
	assert.Equal(t, inserted.root(), filled.root())
}

func TestExistingTable(t *testing.T) {
	d := newDatabase(t)
	d.run(`CREATE TABLE stock (id INT AUTO_INCREMENT PRIMARY KEY, sku VARCHAR(5) NOT NULL UNIQUE, unit_price DECIMAL(6,2) CHECK (unit_price >= 0),
		kind ENUM('a','b') NOT NULL DEFAULT 'a', part_of INT, FOREIGN KEY (part_of) REFERENCES stock (id))`)
	file := func(content string) string { return textFile(t, "Stock.csv", content) }
	d.load(file(" Unit Price ,SKU,part of\n1.5,12,2\n2,007,\n"), Options{})
	assert.Equal(t, "1|12|1.50|a|2\n2|007|2.00|a|NULL", d.query("SELECT * FROM stock"))

	d.refuse(file("sku,unit price\nx,1\ny,cheap\n"), Options{}, `line 3, column unit price: "cheap" is not a number`)
	d.refuse(file("sku,unit price\nx,1\ny,0.125\n"), Options{}, "line 3, column unit price")
	d.refuse(file("sku,unit price\nx,1\ny,-1\nz,1\n"), Options{}, "line 3: Check constraint")
	d.refuse(file("sku,kind\nx,c\n"), Options{}, `line 2, column kind: "c" is not a value of enum`)
	d.refuse(file("sku\nx\n007\ny\n"), Options{}, "line 3: duplicate unique key")
	d.refuse(file("sku,part_of\nx,1\ny,99\n"), Options{}, `line 3, column part_of: stock has "99"`)
	d.refuse(file("sku,colour\nx,red\n"), Options{}, "column colour is not in the table")
	d.refuse(file("kind\nb\n"), Options{Mode: Update}, "lacks the key")
	d.refuse(file("sku,kind\n12,b\n12,a\n"), Options{Mode: Update}, "line 3, column sku: the key '12' is also at line 2")
	d.refuse(file("id,sku,unit_price,kind,part_of\n50,007,9,b,\n"), Options{Mode: Update}, "line 2: duplicate unique key")

	d.load(file("sku,kind\n007,b\nnew,b\n"), Options{Mode: Update})
	assert.Equal(t, "12|1.50|a\n007|2.00|b\nnew|NULL|b", d.query("SELECT sku, unit_price, kind FROM stock ORDER BY id"))
}

func TestUpdateByKey(t *testing.T) {
	d := newDatabase(t)
	d.load(textFile(t, "a.csv", "sku,qty\nx,1\ny,2\n"), Options{})
	d.load(textFile(t, "a.csv", "qty,sku\n5,y\n6,z\n"), Options{Mode: Update})
	assert.Equal(t, "x|1\ny|5\nz|6", d.query("SELECT * FROM a"))

	d.load(textFile(t, "b.csv", "name,qty\nx,1\ny,2\n"), Options{})
	d.load(textFile(t, "b.csv", "name,qty\ny,5\nz,6\n"), Options{Mode: Update, Tables: []TableOptions{{Source: "b", Key: []string{"name"}}}})
	assert.Equal(t, "1|x|1\n2|y|5\n3|z|6", d.query("SELECT * FROM b"))
	assert.NotContains(t, d.query("SHOW CREATE TABLE b"), "import_match")
}

func TestTriggersRun(t *testing.T) {
	d := newDatabase(t)
	d.run("CREATE TABLE t (id INT PRIMARY KEY, name TEXT); CREATE TRIGGER loud BEFORE INSERT ON t FOR EACH ROW SET NEW.name = UPPER(NEW.name)")
	d.load(textFile(t, "t.csv", "id,name\n1,bolt\n2,nut\n"), Options{})
	assert.Equal(t, "1|BOLT\n2|NUT", d.query("SELECT * FROM t"))
}

func TestCancelChangesNothing(t *testing.T) {
	d := newDatabase(t)
	before := d.root()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Import(ctx, d.draft.Conn(), textFile(t, "t.csv", "name\n"+strings.Repeat("a long enough name\n", 50_000)), Options{Progress: func(done, _ int64) {
		if done > 400 {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, before, d.root())
	assert.Empty(t, d.query("SHOW TABLES"))
}

func TestLooseSQLite(t *testing.T) {
	path := sqliteFile(t, `PRAGMA journal_mode = WAL;
		CREATE TABLE team (code TEXT PRIMARY KEY, lead REFERENCES "staff list", made DATETIME DEFAULT CURRENT_TIMESTAMP) WITHOUT ROWID;
		CREATE TABLE "staff list" (id INTEGER PRIMARY KEY, team TEXT REFERENCES team ON DELETE SET NULL, boss INT REFERENCES "staff list"(id),
			hours NUMERIC DEFAULT 7.5 CHECK ("hours" >= 0), note TEXT DEFAULT 'it''s' CHECK (note GLOB '*'), UNIQUE (team, boss));
		CREATE TABLE odd (n INTEGER, day DATE, short VARCHAR(2), data BLOB, anything, ok BOOLEAN DEFAULT TRUE);
		CREATE TABLE pair (a INT, b TEXT, PRIMARY KEY (b, a));
		CREATE INDEX some ON odd (n) WHERE n > 0;
		CREATE VIEW everyone AS SELECT * FROM "staff list";
		CREATE TRIGGER quiet AFTER DELETE ON odd BEGIN SELECT 1; END;
		INSERT INTO team VALUES ('a', 1, '2024-01-31T10:00:00'), ('A', NULL, NULL);
		INSERT INTO "staff list" VALUES (0, 'a', 1, 1, ''), (1, 'a', NULL, 2.25, NULL);
		INSERT INTO odd VALUES (1, 'soon', 'long', x'41', 1.5, 'true'), ('n/a', '2024-01-31', '', x'', 2, 0);
		INSERT INTO pair VALUES (NULL, 'x'), (1, 'x');`)
	original, err := os.ReadFile(path)
	require.NoError(t, err)
	d := newDatabase(t)
	notes := strings.Join(d.load(path, Options{}).Notes, "\n")

	assert.Equal(t, "A|NULL|NULL\na|1|2024-01-31 10:00:00", d.query("SELECT * FROM team"))
	assert.Equal(t, "1|1|soon|long|A|1.50|1\n2|n/a|2024-01-31|||2.00|0", d.query("SELECT * FROM odd"))
	assert.Equal(t, "1|NULL|x\n2|1|x", d.query("SELECT * FROM pair"))
	d.run("INSERT INTO `staff list` (team) VALUES ('A')")
	assert.Equal(t, "0|a|1|1.00|\n1|a|NULL|2.25|NULL\n2|A|NULL|7.50|it's", d.query("SELECT * FROM `staff list`"))
	for _, broken := range []string{"SET hours = -1", "SET boss = 9", "SET team = 'z'", "SET boss = 1"} {
		assert.Error(t, d.exec("UPDATE `staff list` "+broken), broken)
	}
	for _, mention := range []string{"view everyone", "trigger quiet", "index some", "GLOB", `row 2 holds "n/a"`, "primary key of pair"} {
		assert.Contains(t, notes, mention)
	}
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, original, after)
	beside, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, beside, 1)

	d.refuse(sqliteFile(t, `CREATE TABLE p (id INTEGER PRIMARY KEY); CREATE TABLE c (p INT REFERENCES p);
		INSERT INTO p VALUES (1); INSERT INTO c VALUES (1), (NULL), (7)`), Options{}, `table c, row 3, column p: c has "7" in p, and no row of p has that`)
}

func TestMariaDBDump(t *testing.T) {
	d := newDatabase(t)
	for range 2 { // the second run replaces the tables
		assert.EqualValues(t, 5, d.load("testdata/mariadb-dump.sql", Options{}).Rows)
	}
	assert.Equal(t, "1|Zürich 😀|2020|1\n2|O'Brien\\; depot.x|NULL|0", d.query("SELECT id, name, opened, active + 0 FROM sites"))
	assert.Equal(t, "00FF275C0A80|3.00|0000-00-00\n|0.00|2024-02-29", d.query("SELECT HEX(photo), twice, due FROM parts"))
	assert.Equal(t, "café", d.query("SELECT CONVERT(note USING utf8mb4) FROM old"))
	assert.Equal(t, "line\nbreak|Zürich 😀", d.query("SELECT * FROM dear"))
	d.run("INSERT INTO parts (name) VALUES (' x ')")
	assert.Equal(t, "x", d.query("SELECT name FROM parts WHERE id = 3"))
	assert.Equal(t, "3", d.query("CALL count_parts()"))

	preview, err := Inspect(t.Context(), "testdata/mariadb-dump.sql", Options{})
	require.NoError(t, err)
	assert.Len(t, preview.Tables, 3)
	assert.Contains(t, preview.Notes[0], "deletes these tables")
}

func TestAScriptSaysAllThatItDeletes(t *testing.T) {
	d := newDatabase(t)
	d.run("CREATE TABLE a (n INT); CREATE TABLE b (n INT); CREATE TABLE c (n INT); CREATE TABLE kept (n INT)")
	path := textFile(t, "s.sql", "DROP TABLE IF EXISTS a, `b`; TRUNCATE c;")
	preview, err := Inspect(t.Context(), path, Options{})
	require.NoError(t, err)
	assert.Contains(t, preview.Notes[0], ": a, b, c.")
	assert.Len(t, d.load(path, Options{}).Notes, 3)
}

func TestANamePicksOneOfSeveralTables(t *testing.T) {
	d, path := newDatabase(t), sqliteFile(t, "CREATE TABLE notes (n INT); CREATE TABLE Stock (n INT)")
	d.refuse(path, Options{Table: "other"}, "or give that of one")
	assert.Contains(t, d.load(path, Options{Table: "stock"}).Notes, "notes is left out, since only stock was asked for.")
	assert.Equal(t, "stock", d.query("SHOW TABLES"))
}

func TestAKeyMayHaveABacktickInItsName(t *testing.T) {
	d := newDatabase(t)
	d.run("CREATE TABLE t (`a``b` INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 1)")
	path := d.export("t.sqlite", ExportOptions{})
	d.run("UPDATE t SET n = 2")
	d.load(path, Options{Mode: Update})
	assert.Equal(t, "1|1", d.query("SELECT * FROM t"))
}

func TestAFileThatIsNotUTF8SaysWhere(t *testing.T) {
	report := newDatabase(t).load(textFile(t, "t.csv", "name\ncafé\ncaf\xe9 noir\n"), Options{})
	require.Len(t, report.Notes, 1)
	assert.Contains(t, report.Notes[0], "Line 3 is not valid UTF-8")
}

func TestBadScripts(t *testing.T) {
	d := newDatabase(t)
	const start = "CREATE TABLE t (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES t (id));\nINSERT INTO t VALUES (1, NULL); COMMIT;\n"
	for rest, message := range map[string]string{
		"INSERT INTO t VALUES (1, NULL);":                          "line 3: duplicate primary key",
		"SET foreign_key_checks = 0; INSERT INTO t VALUES (2, 9);": `t has "9" in up`,
		"USE a;\nUSE b;":          "line 4: the script holds two databases",
		"ROLLBACK;":               "line 3: an import is one transaction",
		"INSERT INTO t VALUES ('": "line 3: a quote",
		"SET sql_notes = 0, autocommit = 0; SET @a = 1, autocommit = 1; CREATE PROCEDURE p() COMMIT; CALL p(); nonsense": "line 3",
	} {
		d.refuse(textFile(t, "s.sql", start+rest), Options{}, message)
	}
	d.refuse(textFile(t, "s.sql", "SQLite format 3\x00"), Options{}, "its real extension")
}
