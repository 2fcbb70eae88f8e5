package sqlserver

import (
	"context"
	"database/sql"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const everyType = "CREATE TABLE kinds (i INT PRIMARY KEY, u BIGINT UNSIGNED, ok BOOL, f FLOAT, g DOUBLE, m DECIMAL(12,2), s TEXT, b BLOB, " +
	"d DATE, dt DATETIME(3), tm TIME, y YEAR, j JSON, e ENUM('a','b') DEFAULT 'b', st SET('a','b') DEFAULT 'b', bits BIT(9))"

func TestValuesAndTypes(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	moment := time.Date(2020, 2, 3, 4, 5, 6, 7e6, time.UTC)
	a.do(everyType)
	a.do("INSERT INTO kinds VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
		-1, uint64(math.MaxUint64), true, float32(0.1), 0.1, "100", "é", []byte{0xff, 0}, "1962/2/18", moment, "-12:00:01", 1999, []byte(`{"a":[1]}`), "b", "a,b", 257)
	rows, err := a.QueryContext(t.Context(), "SELECT *, i < 0 FROM kinds")
	require.NoError(t, err)
	columns, err := rows.ColumnTypes()
	require.NoError(t, err)
	values, targets, names := make([]any, len(columns)), make([]any, len(columns)), ""
	for i, column := range columns {
		targets[i], names = &values[i], names+column.DatabaseTypeName()+" "
	}
	require.True(t, rows.Next())
	require.NoError(t, rows.Scan(targets...))
	require.NoError(t, rows.Close())
	assert.Equal(t, []any{
		int64(-1), uint64(math.MaxUint64), int64(1), float32(0.1), 0.1, "100.00", "é", []byte{0xff, 0},
		time.Date(1962, 2, 18, 0, 0, 0, 0, time.UTC), moment, "-12:00:01", int64(1999), `{"a": [1]}`, "b", "a,b", uint64(257), int64(1),
	}, values)
	assert.Equal(t, "INT UNSIGNED BIGINT TINYINT FLOAT DOUBLE DECIMAL TEXT BLOB DATE DATETIME TIME YEAR JSON ENUM SET BIT TINYINT ", names)
	a.sees("SELECT d, dt, f, 1e29, @@autocommit, @@sql_select_limit, N'x', 'n''n' n FROM kinds", "1962-02-18,2020-02-03 04:05:06.007,0.1,1e29,1,2147483647,x,n'n")
	a.sees("SELECT CAST('0000-00-00' AS DATE), CAST(? AS DATE)", "0000-00-00,0001-01-01", time.Time{})
	a.sees("SELECT LENGTH(?), ? IS NULL", "100000,1", string(make([]byte, 100000)), []byte(nil))
	a.sees("UPDATE kinds SET s = REPEAT('x', 60000); SELECT s = REPEAT('x', 60000), LENGTH(s) FROM kinds", "1,60000")
	require.Len(t, a.get("SELECT s FROM kinds"), 60000)
}

func TestTotalsAreExact(t *testing.T) {
	a := newHost(t).connect()
	a.do(`CREATE TABLE t (id INT PRIMARY KEY, price DECIMAL(20,2), big BIGINT, f DOUBLE);
		INSERT INTO t WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) SELECT i, 0.10, 9007199254740993, 0.5 FROM n;
		CREATE VIEW total AS SELECT SUM(price) amount FROM t; CREATE PROCEDURE p() SELECT SUM(price) + 0.01 FROM t`)
	for query, want := range map[string]string{
		"SELECT SUM(price), AVG(price), SUM(DISTINCT price), SUM(price) = 100, SUM(f), AVG(f) FROM t": "100.00,0.100000,0.10,1,500,0.5",
		"SELECT SUM(big), SUM(big) + 1, AVG(big), SUM(big * 2) FROM t":                                "9007199254740993000,9007199254740993001,9007199254740993.0000,18014398509481986000",
		"SELECT SUM(price + big), SUM(price * 1.175), SUM(IF(id = 1, 0, price)), SUM(id > 10) FROM t": "9007199254740993100.00,117.50000,99.90,990",
		"SELECT ROUND(SUM(price) / 3, 2), COALESCE(SUM(price), 0), SUM(id) / COUNT(*) FROM t":         "33.33,100.00,500.5000",
		"SELECT SUM(price), AVG(big), SUM(price) IS NULL, IFNULL(SUM(id), 0) FROM t WHERE id < 0":     "NULL,NULL,1,0",
		"SELECT id % 2 k, SUM(price) FROM t WHERE id < 6 GROUP BY k HAVING SUM(price) = 0.3":          "1,0.30",
		"SELECT id % 2 k FROM t WHERE id < 6 GROUP BY k ORDER BY SUM(price) DESC":                     "1|0",
		"SELECT SUM(price) OVER (ORDER BY id), AVG(id) OVER () FROM t WHERE id < 4 ORDER BY id":       "0.10,2.0000|0.20,2.0000|0.30,2.0000",
		"SELECT SUM(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM t WHERE id < 4 ORDER BY id":          "1|3|5",
		"WITH s AS (SELECT SUM(big) n FROM t) SELECT n + 1 FROM s UNION ALL SELECT n FROM s":          "9007199254740993001|9007199254740993000",
		"SELECT amount + 0.01, (SELECT SUM(price) FROM t) FROM total":                                 "100.01,100.00",
		"CALL p()": "100.01",
	} {
		got, err := a.query(query)
		assert.NoError(t, err, query)
		assert.Equal(t, want, got, query)
	}
	rows, err := a.QueryContext(t.Context(), "SELECT sum(price), (SELECT AVG(id) FROM t) FROM t")
	require.NoError(t, err)
	names, err := rows.Columns()
	require.NoError(t, err)
	require.Equal(t, []string{"sum(price)", "(SELECT AVG(id) FROM t)"}, names)
	require.NoError(t, rows.Close())
	require.NotContains(t, a.get("SHOW CREATE VIEW total"), "swarm")
}

func TestErrorsInRowsAreReported(t *testing.T) {
	a := newHost(t).connect()
	a.do("CREATE TABLE t (id INT PRIMARY KEY, j VARCHAR(9)); INSERT INTO t VALUES (1,'{}'),(2,'{bad')")
	for _, text := range []string{"INSERT INTO t VALUES (1,'')", "SELECT JSON_EXTRACT(j,'$.a') FROM t WHERE id = 2", "SELECT JSON_EXTRACT(j,'$.a') FROM t ORDER BY id"} {
		_, err := a.query(text)
		require.ErrorAs(t, err, new(*Error), text)
		_, err = a.ExecContext(t.Context(), text)
		require.ErrorAs(t, err, new(*Error), text)
	}
	a.fails("SELEC 1", 1064)
	a.fails("SELECT ?", 1210)
	a.fails("INSERT INTO t VALUES (3, 'far too long')", 1406)
	a.sees("SELECT 1 / 0; SHOW WARNINGS", "Warning,1365,Division by 0")
	a.sees("-- nothing", "")
}

func TestCancellationStopsAStatement(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(`CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) SELECT i FROM n;
		CREATE PROCEDURE spin() BEGIN DECLARE CONTINUE HANDLER FOR SQLEXCEPTION BEGIN END; WHILE 1 DO SET @n = 1; END WHILE; END; BEGIN; DELETE FROM t WHERE id = 1`)
	for _, endless := range []string{
		"SELECT SLEEP(1000)", "SELECT COUNT(*) FROM t a, t b, t c, t d", "SELECT MAX(a.id + b.id + c.id + d.id) FROM t a JOIN t b ON a.id <> b.id JOIN t c ON c.id > b.id, t d",
		"SELECT COUNT(*) FROM swarm_events", "UPDATE t SET id = id + 5000 + SLEEP(id > 10)", "CALL spin()",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err := a.ExecContext(ctx, endless)
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded, endless)
		a.sees("SELECT COUNT(*), MAX(id) FROM t", "999,1000")
	}
}

func TestCloseStopsRunningStatements(t *testing.T) {
	h := newHost(t)
	failure := make(chan error)
	go func() {
		_, err := h.db.Exec("SELECT COUNT(*) FROM swarm_events")
		failure <- err
	}()
	require.Eventually(t, func() bool { return h.events.Load() > 0 }, time.Minute, time.Millisecond)
	require.NoError(t, h.engine.Close())
	require.ErrorIs(t, <-failure, ErrClosed)
}

func TestWritingWhileRowsAreOpen(t *testing.T) {
	h := newHost(t)
	h.connect().do(counters + ",(3,30)")
	tx, err := h.db.Begin()
	require.NoError(t, err)
	update, err := tx.Prepare("UPDATE t SET n = n + ? WHERE id >= ?")
	require.NoError(t, err)
	rows, err := tx.Query("SELECT n, id FROM t ORDER BY id")
	require.NoError(t, err)
	for rows.Next() {
		var n, id int
		require.NoError(t, rows.Scan(&n, &id))
		result, err := update.Exec(n, id)
		require.NoError(t, err)
		changed, err := result.RowsAffected()
		require.NoError(t, err)
		require.EqualValues(t, 4-id, changed)
	}
	require.NoError(t, rows.Err())
	require.NoError(t, tx.Commit())
	h.connect().sees("SELECT n FROM t ORDER BY id", "20|50|90")
}

func TestConnState(t *testing.T) {
	a := newHost(t).connect()
	for _, step := range []struct {
		script string
		want   State
	}{
		{counters, State{RowsAffected: 2}},
		{"SET autocommit = 0; SELECT * FROM t", State{}},
		{"DELETE FROM t WHERE id = 1", State{InTransaction: true, RowsAffected: 1}},
		{"COMMIT", State{}},
		{"BEGIN", State{InTransaction: true}},
	} {
		a.get(step.script)
		state, err := ConnState(a.querier.(*sql.Conn))
		require.NoError(t, err)
		require.Equal(t, step.want, state, step.script)
	}
}

func TestATableNamedEventDoesNotJoinStatements(t *testing.T) {
	a := newHost(t).connect()
	a.sees("CREATE TABLE event (n INT); INSERT INTO event VALUES (?); INSERT INTO event VALUES (?); SELECT SUM(n) FROM event", "3", 1, 2)
}

func TestTemporaryTablesKeepNoPinOnceGone(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do("CREATE TEMPORARY TABLE scratch (n INT); DROP TABLE scratch")
	require.NoError(t, withSession(a.querier.(*sql.Conn), func(s *session) { require.Nil(t, s.temporaryPin.release) }))
	user{t, h.db}.do("CREATE TEMPORARY TABLE scratch (n INT)")
	require.Zero(t, h.db.Stats().Idle)
}
