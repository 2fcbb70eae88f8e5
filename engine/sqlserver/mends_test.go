package sqlserver

import (
	"fmt"
	"strings"
	"testing"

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
	require.ErrorContains(t, a.fails("CALL p()", 1644), "handler")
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
