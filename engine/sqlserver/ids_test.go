package sqlserver

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func (u user) draws(table, want string) {
	u.t.Helper()
	u.sees("INSERT INTO "+table+" (s) VALUES ('x'); SELECT LAST_INSERT_ID()", want)
}

func TestCreatorCountsAsMySQLDoes(t *testing.T) {
	h := newHost(t)
	a, b := h.connect(), h.device(t, "shop", 2).connect()
	a.do("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, s VARCHAR(9))")
	a.draws("t", "1")
	b.draws("t", "1105000001")
	a.draws("t", "2")
	a.do("INSERT INTO t VALUES (50,'x'),(NULL,'x'),(-4,'x'); DELETE FROM t WHERE id = 51")
	a.draws("t", "52")
	a.do("ALTER TABLE t AUTO_INCREMENT = 1000")
	a.do("ALTER TABLE t ADD COLUMN z INT NOT NULL DEFAULT 1 FIRST, MODIFY s VARCHAR(5)")
	require.Contains(t, b.get("SHOW CREATE TABLE t"), "AUTO_INCREMENT=1000 ")
	a.draws("t", "1000")
	b.draws("t", "1105000002")
	a.do("DELETE FROM t WHERE id = 1000; ALTER TABLE t AUTO_INCREMENT = 1")
	a.draws("t", "53")
	a.do("DELETE FROM t")
	a.draws("t", "54")
	a.do("TRUNCATE t")
	a.draws("t", "1")
	a.do("DROP TABLE t; CREATE TABLE t (s VARCHAR(9), id BIGINT AUTO_INCREMENT, UNIQUE (id)) AUTO_INCREMENT = 7")
	b.draws("t", "100010000000001")
	a.draws("t", "7")
}

func TestRangesFitEveryType(t *testing.T) {
	h := newHost(t)
	a, far := h.connect(), h.device(t, "shop", 100).connect()
	for i, want := range [][2]string{
		{"TINYINT", "2"}, {"SMALLINT", "2"}, {"MEDIUMINT", "7960001"}, {"INT", "1595000001"},
		{"INT UNSIGNED", "1595000001"}, {"BIGINT UNSIGNED", "100990000000001"},
	} {
		table := fmt.Sprint("t", i)
		a.do("CREATE TABLE " + table + " (id " + want[0] + " AUTO_INCREMENT PRIMARY KEY, s TEXT)")
		a.draws(table, "1")
		far.draws(table, want[1])
	}
	a.draws("t0", "3")
	a.draws("t3", "2")
	a.do("INSERT INTO t0 VALUES (127,'last')")
	a.fails("INSERT INTO t0 (s) VALUES ('over')", 1264)
	far.do("INSERT INTO t3 VALUES (1600000000,'end of the range')")
	far.draws("t3", "1600000001")
}

func TestIDsAreNotDrawnTwice(t *testing.T) {
	h := newHost(t)
	h.connect().do("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, s TEXT)")
	device := h.device(t, "shop", 1)
	a, b := device.connect(), device.connect()
	a.do("BEGIN")
	a.draws("t", "1100000001")
	b.draws("t", "1100000002")
	a.do("COMMIT")

	afterCrash := h.device(t, "shop", 1)
	afterCrash.connect().draws("t", "1100000003")
	a.do("DELETE FROM t")
	require.NoError(t, afterCrash.engine.Close())
	h.device(t, "shop", 1).connect().draws("t", "1100000004")
}

func TestRerunKeepsAnIDThatIsFree(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, s TEXT); SET insert_id = 1100000007")
	a.draws("t", "1100000007")
	a.do("SET insert_id = 1100000007")
	a.draws("t", "1")
}

func TestAddedIDColumnIsNumberedAlikeEverywhere(t *testing.T) {
	h := newHost(t)
	b := h.device(t, "shop", 5).connect()
	b.do("CREATE TABLE t (s VARCHAR(9) PRIMARY KEY); INSERT INTO t VALUES ('a'),('b'); ALTER TABLE t ADD COLUMN id INT AUTO_INCREMENT UNIQUE")
	b.sees("SELECT id FROM t ORDER BY s", "1|2")
	h.connect().draws("t", "3")
}

func TestRerunRefusesToSpellAnyIDThatHasMoved(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, s TEXT); BEGIN; INSERT INTO t (s) VALUES ('a'), ('b'); UPDATE t SET s = 'c' WHERE id = 2; COMMIT")
	statements := h.last().Statements
	a.do("DELETE FROM t WHERE id = 1; UPDATE t SET s = 'theirs'")
	draft, err := h.engine.NewDraft(t.Context(), h.Snapshot())
	require.NoError(t, err)
	require.ErrorContains(t, Rerun(t.Context(), draft.Conn(), statements), "id 2 is taken")
	require.NoError(t, draft.Close())
}
