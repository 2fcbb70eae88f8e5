package sqlserver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUpdateOfCaseAloneIsStored(t *testing.T) {
	a := newHost(t).connect()
	a.do("CREATE TABLE t (code VARCHAR(9) PRIMARY KEY, name VARCHAR(9) UNIQUE, note TEXT) COLLATE utf8mb4_0900_ai_ci; INSERT INTO t VALUES ('k','ann','e')")
	result, err := a.ExecContext(t.Context(), "UPDATE t SET name = 'Ann' WHERE name = 'ANN'")
	require.NoError(t, err)
	changed, err := result.RowsAffected()
	require.NoError(t, err)
	require.EqualValues(t, 1, changed)
	a.sees("SELECT name FROM t WHERE name = 'ann'", "Ann")
	a.do("UPDATE t SET note = 'é'; UPDATE t SET code = 'K'")
	a.sees("SELECT * FROM t", "K,Ann,é")
}

func TestTwoMinusSignsAreNoComment(t *testing.T) {
	a := newHost(t).connect()
	a.do(counters + ";\n  --a comment\nUPDATE t SET n = n--1 WHERE id = 1 -- another")
	a.sees("SELECT n FROM t ORDER BY id", "11|20")
}

func TestProcedureVariables(t *testing.T) {
	a := newHost(t).connect()
	a.do(counters + `; CREATE PROCEDURE raise(n INT, which INT) UPDATE t SET t.n = n WHERE id = which;
		CREATE PROCEDURE twice() UPDATE t SET n = n * 2;
		CREATE PROCEDURE total(upto INT) BEGIN DECLARE i, x, so_far INT DEFAULT 0;
			WHILE i < upto DO SET i = i + 1; SELECT n INTO x FROM t WHERE id = i; SET so_far = so_far + x; END WHILE; SELECT so_far; END`)
	a.sees("CALL raise(5, 1); CALL twice(); CALL total(2)", "50")
	_, err := a.query("CALL total(3)")
	require.Error(t, err)
}

func TestHandlerThatCannotRunFailsTheCall(t *testing.T) {
	a := newHost(t).connect()
	a.do(counters + `; CREATE PROCEDURE p() BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN ROLLBACK; SET @failed = 1; END;
		START TRANSACTION; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (1,1); COMMIT; END`)
	require.ErrorContains(t, a.failure("CALL p()", 1644), "handler")
	a.sees("COMMIT; SELECT COUNT(*) FROM t", "2")
}

func TestFunctionsTakeLongValues(t *testing.T) {
	a := newHost(t).connect()
	text := `["` + strings.Repeat("ab", 200_000) + `"]`
	a.do("CREATE TABLE t (s LONGTEXT, b LONGBLOB, size INT AS (CHAR_LENGTH(s)) STORED, CHECK (JSON_VALID(s))); INSERT INTO t (s, b) VALUES (?, ?)", text, text)
	for _, form := range []string{"MD5(%s)", "CRC32(%s)", "TO_BASE64(%s)", "JSON_VALID(%s)", "INSTR('ab', %s)", "CONVERT(%s USING utf8mb4)", "REGEXP_REPLACE(%s, 'a', 'cc')"} {
		a.sees("SELECT MD5("+fmt.Sprintf(form, "s")+") FROM t", a.get("SELECT MD5("+fmt.Sprintf(form, "?")+")", text))
	}
	a.sees("SELECT MD5(b) = MD5(s) FROM t", "1")
	require.Contains(t, a.get("SHOW CREATE TABLE t"), "char_length(`s`)")
}

func TestRegexpReplace(t *testing.T) {
	a := newHost(t).connect()
	for call, want := range map[string]string{
		`'a b c', 'b', 'X'`: "a X c", `'abc def ghi', '[a-z]+', 'X', 1, 3`: "abc def X", `'éaéa', 'a', '', 3`: "éaé",
		`'ab', '(a)(b)', '$2x$1\\$'`: "bxa$", `'aA', 'a', '-'`: "-A", `'aA', 'a', '-', 1, 0, 'i'`: "--",
		`'aA' COLLATE utf8mb4_0900_ai_ci, 'a', '-'`: "--", `NULL, 'a', 'b'`: "NULL", `'', 'a', 'b'`: "",
	} {
		a.sees("SELECT REGEXP_REPLACE("+call+")", want)
	}
	a.fails("SELECT REGEXP_REPLACE('a', 'a(?=b)', '')", 1105)
}

func TestJoinedUpdateOfCaseAloneIsStored(t *testing.T) {
	a := newHost(t).connect()
	a.do(`CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(3)) COLLATE utf8mb4_0900_ai_ci; CREATE TABLE fix LIKE t;
		INSERT INTO t VALUES (1,'ann'),(2,'bob'); INSERT INTO fix VALUES (1,'Ann'),(3,'Cy')`)
	a.sees("UPDATE t JOIN fix f ON f.name = t.name SET t.name = f.name; SELECT name FROM t ORDER BY id", "Ann|bob")
	a.do("CREATE TRIGGER noted BEFORE UPDATE ON fix FOR EACH ROW SET @seen = 1")
	a.sees("UPDATE fix LEFT JOIN t x ON x.id = fix.id SET x.name = UPPER(x.name); SELECT name FROM t ORDER BY id", "ANN|bob")
	a.fails("UPDATE t JOIN fix USING (id) SET t.name = 'long'", 1105)
	a.sees("UPDATE IGNORE t JOIN fix USING (id) SET t.name = 'anna'; SELECT name FROM t ORDER BY id", "ann|bob")
	a.do("CREATE TABLE u (id INT); CREATE TRIGGER copies AFTER INSERT ON u FOR EACH ROW UPDATE t JOIN fix ON fix.id = t.id SET t.name = fix.name WHERE t.id = NEW.id")
	a.sees("INSERT INTO u VALUES (1); SELECT name FROM t ORDER BY id", "Ann|bob")
}

func TestLongValuesMatch(t *testing.T) {
	a := newHost(t).connect()
	long := strings.Repeat("ab", 50_000)
	a.do("CREATE TABLE t (id INT PRIMARY KEY, s LONGTEXT, b LONGBLOB); INSERT INTO t VALUES (1,?,?),(2,'x','x'),(3,?,?)", long, long, long+"c", long+"c")
	for _, column := range []string{"s", "b"} {
		for query, want := range map[string]string{
			"SELECT id FROM t WHERE # IN (?, 'y')": "1", "SELECT id FROM t WHERE # NOT IN (?, 'x')": "3", "SELECT id FROM t WHERE (id, #) IN ((1, ?), (2, 'y'))": "1",
			"SELECT id FROM t WHERE # IN (SELECT b FROM t WHERE s = ?)": "1", "SELECT id FROM t WHERE CASE # WHEN ? THEN 1 END": "1",
			"SELECT /*+ HASH_JOIN(t,u) */ t.id FROM t JOIN t u ON t.# = u.b WHERE u.s = ?": "1",
			"SELECT /*+ HASH_JOIN(t,u) */ t.id FROM t JOIN t u ON t.# = u.s WHERE u.s = ?": "1",
			"SELECT COUNT(*) FROM (SELECT # FROM t UNION SELECT ?) x":                      "3",
		} {
			query = strings.ReplaceAll(query, "#", column)
			got, err := a.query(query, long)
			assert.NoError(t, err, query)
			assert.Equal(t, want, got, query)
		}
	}
}

func TestOrderByCorrelatedSubqueryWithLimit(t *testing.T) {
	a := newHost(t).connect()
	a.do(counters + ",(3,5)")
	const query = "SELECT id FROM t ORDER BY (SELECT COUNT(*) FROM t u WHERE u.n < t.n) LIMIT "
	a.sees(query+"2", "3|1")
	a.sees(query+"2 OFFSET 1", "1|2")
}

func TestLateErrorReachesTheClient(t *testing.T) {
	a := newPort(t).connect("shop")
	a.do(counters)
	_, err := a.query("SELECT REPEAT('x', 300000), JSON_EXTRACT(IF(id = 1, '1', '{'), '$') FROM t; DELETE FROM t")
	require.ErrorContains(t, err, "JSON")
	_, err = a.query("SELECT REPEAT('x', ?), JSON_EXTRACT(IF(id = 1, '1', '{'), '$') FROM t", 300_000)
	require.ErrorContains(t, err, "JSON")
	a.sees("SELECT COUNT(*) FROM t", "2")
}

func TestAssignmentsOutOfRangeFail(t *testing.T) {
	a := newHost(t).connect()
	a.do(`CREATE TABLE t (id INT PRIMARY KEY, tiny TINYINT, qty INT UNSIGNED, huge BIGINT UNSIGNED, big BIGINT, f FLOAT, twice TINYINT AS (tiny * 2));
		INSERT INTO t (id, tiny, qty, huge, big, f) VALUES (1,0,0,0,9223372036854775807,0);
		CREATE TABLE u (n TINYINT); CREATE TRIGGER g BEFORE INSERT ON u FOR EACH ROW SET NEW.n = 300`)
	before := a.get("SELECT * FROM t")
	for _, text := range []string{
		"UPDATE t SET tiny = -300", "UPDATE t SET qty = qty - 1", "UPDATE t SET qty = -1", "UPDATE t SET huge = '-1'", "UPDATE t SET f = 1e300",
		"UPDATE t SET big = 9223372036854775808", "UPDATE t SET tiny = 100", "UPDATE IGNORE t SET qty = -1", "UPDATE t JOIN (SELECT 1) x SET t.qty = -1",
		"INSERT INTO t (id) VALUES (1) ON DUPLICATE KEY UPDATE qty = -1", "INSERT INTO u VALUES (1)",
	} {
		_, err := a.ExecContext(t.Context(), text)
		assert.ErrorContains(t, err, "out of range", text)
	}
	a.sees("SELECT * FROM t", before)
	a.sees("UPDATE t SET tiny = -64, huge = '18446744073709551615', qty = NULL; SELECT twice, huge, qty FROM t", "-128,18446744073709551615,NULL")
}

func (u user) answers(cases map[string]string) {
	for query, want := range cases {
		got, err := u.query(query)
		assert.NoError(u.t, err, query)
		assert.Equal(u.t, want, got, query)
	}
}

func TestIntegerArithmeticIsExactOrFails(t *testing.T) {
	a := newHost(t).connect()
	a.do(`CREATE TABLE t (id INT PRIMARY KEY, big BIGINT, huge BIGINT UNSIGNED, small TINYINT UNSIGNED);
		INSERT INTO t VALUES (1, 9223372036854775807, 18446744073709551615, 200);
		CREATE TABLE g (n BIGINT, twice BIGINT AS (n * 2)); CREATE VIEW v AS SELECT 200 - 250 AS d, big + 1 AS beyond FROM t;
		CREATE PROCEDURE less(x INT, y INT) SELECT x - y`)
	for _, text := range []string{
		"SELECT big + 1 FROM t", "SELECT -big - 2 FROM t", "SELECT big * big AS x FROM t ORDER BY x", "SELECT huge + small FROM t", "SELECT small - huge FROM t",
		"SELECT huge - 1 FROM t", "SELECT id FROM t WHERE big + 1 < 0", "SELECT MAX(big + id) FROM t", "SELECT (SELECT big + 1)  FROM t", "SELECT beyond FROM v",
		"SELECT t.id FROM t JOIN t u ON t.big + u.id < 0", "SELECT MAX(big + 1) OVER () FROM t", "UPDATE t SET big = big + 1 WHERE id = 1", "UPDATE t SET big = big + 1",
		"INSERT INTO g (n) VALUES (9223372036854775807 + 1)", "INSERT INTO g (n) SELECT big FROM t", "SET @x = 9223372036854775807 * 2",
		"INSERT INTO t (id) VALUES (1) ON DUPLICATE KEY UPDATE big = big + 1",
	} {
		_, err := a.ExecContext(t.Context(), text)
		assert.ErrorContains(t, err, "out of range", text)
	}
	a.answers(map[string]string{
		"SELECT big - 1, huge - small, small * small, id + NULL FROM t": "9223372036854775806,18446744073709551415,40000,NULL",
		"SELECT 200 - 250, (200 + 200) - 40000, -(200), - 3000000000":   "-50,-39600,-200,-3000000000",
		"SELECT -small, small - 250 FROM t":                             "-200,-50", "SELECT (id + 1) / 3, 1 / 3 + id * 2 FROM t": "0.6667,2.3333",
		"CALL less(200, 250)": "-50", "SET @a = 200, @b = 250; SELECT @a - @b": "-50", "SELECT '2020-01-02' - INTERVAL 200 DAY = '2019-06-16'": "1",
	})
	a.sees("SELECT ? - ?, -?", "-50,-200", 200, 250, 200)
}

func TestTextColumnsCountAsNumbers(t *testing.T) {
	a := newHost(t).connect()
	a.do("CREATE TABLE t (id INT PRIMARY KEY, s TEXT, v VARCHAR(9)); INSERT INTO t VALUES (1, '12', '12')")
	for _, form := range []string{"# + 1", "2 * #", "# / 5", "# DIV 5", "# % 5", "# | 1", "-#", "CAST(# AS SIGNED)", "CAST(# AS DECIMAL(5,1))", "# = 12", "# > 5", "# BETWEEN 5 AND 20", "NOT #", "# AND 1", "# IS TRUE", "SUM(#)", "STD(#)"} {
		a.answers(map[string]string{"SELECT " + strings.ReplaceAll(form, "#", "s") + " FROM t": a.get("SELECT " + strings.ReplaceAll(form, "#", "v") + " FROM t")})
	}
	a.sees("UPDATE t SET s = s + 1 WHERE id = 1; SELECT s FROM t", "13")
}

func TestCountDistinct(t *testing.T) {
	a := newHost(t).connect()
	long := strings.Repeat("ab", 50_000)
	a.do(`CREATE TABLE t (s LONGTEXT, b LONGBLOB, j JSON, loose VARCHAR(3) COLLATE utf8mb4_0900_ai_ci, x VARCHAR(3), y VARCHAR(3));
		INSERT INTO t VALUES (?, 0xff, JSON_ARRAY(?), 'a', 'a,', 'b'), (?, ?, '[1]', 'A', 'a', ',b'), (?, 0xfe, '[ 1]', NULL, 'a', ',b'), (NULL, NULL, NULL, NULL, NULL, NULL)`, long, long, long, long, long+"c")
	a.sees("SELECT COUNT(DISTINCT s), COUNT(DISTINCT b), COUNT(DISTINCT j), COUNT(DISTINCT loose), COUNT(DISTINCT x, y) FROM t", "2,3,2,1,2")
}

func TestTimeCountsAsText(t *testing.T) {
	a := newHost(t).connect()
	a.do("CREATE TABLE t (c TIME, s VARCHAR(9)); INSERT INTO t (c) VALUES ('09:30:00'); UPDATE t SET s = c")
	a.sees("SELECT s, CAST(c AS CHAR), CONCAT(c, '!'), LOCATE('9', c), LEFT(c, 5), c LIKE '09%', HOUR(c) FROM t", "09:30:00,09:30:00,09:30:00!,2,09:30,1,9")
}
