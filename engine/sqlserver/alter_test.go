package sqlserver

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomClause returns a clause of ALTER TABLE, and applies it to the row's expected values.
func randomClause(random *rand.Rand, row map[string]string, fresh string) string {
	columns := slices.Sorted(maps.Keys(row))
	old, place := pick(random, columns...), pick(random, "", " FIRST", " AFTER "+pick(random, columns...))
	if place == " AFTER "+old {
		place = " FIRST"
	}
	kind, key := pick(random, " INT", " BIGINT", " VARCHAR(9)"), pick(random, "", "", " UNIQUE", " PRIMARY KEY")
	numbered := fresh + " INT AUTO_INCREMENT" + place + ", ADD PRIMARY KEY (" + fresh + ")"
	switch choice := random.IntN(9); {
	case choice == 0:
		row[fresh] = "NULL"
		return "ADD " + fresh + kind + pick(random, "", " UNIQUE") + place
	case choice == 1:
		row[fresh] = "9" + fresh[1:]
		return "ADD " + fresh + kind + " DEFAULT " + row[fresh] + key + place
	case choice == 2:
		row[fresh] = "1"
		return "ADD " + numbered
	case choice == 3 && len(row) > 2:
		delete(row, old)
		return "DROP " + old
	case choice == 4 && row[old] != "NULL":
		row[fresh] = row[old]
		delete(row, old)
		return pick(random, "CHANGE "+old+" "+fresh+kind+key+place, "CHANGE "+old+" "+numbered, "RENAME COLUMN "+old+" TO "+fresh)
	case choice < 7:
		return "MODIFY " + old + kind + place
	default:
		return pick(random, "ADD INDEX "+fresh+" ("+old+")", "DROP PRIMARY KEY", "ADD PRIMARY KEY ("+old+")")
	}
}

func TestRandomAltersKeepValuesInTheirColumns(t *testing.T) {
	a := newHost(t).connect()
	accepted := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		key := pick(random, "KEY (b)", "UNIQUE (d)", "PRIMARY KEY (b)", "PRIMARY KEY (c, a), KEY (d)")
		script := "DROP TABLE IF EXISTS t; CREATE TABLE t (a INT, b INT, c INT, d INT, " + key + "); INSERT INTO t VALUES (5,2,3,4)"
		a.do(script)
		row := map[string]string{"a": "5", "b": "2", "c": "3", "d": "4"}
		for round := range 3 {
			next := maps.Clone(row)
			var clauses []string
			for i := range 1 + random.IntN(3) {
				clauses = append(clauses, randomClause(random, next, fmt.Sprint("n", round*3+i)))
			}
			alter := "ALTER TABLE t " + strings.Join(clauses, ", ")
			script += "; " + alter
			// Many are invalid, such as a second primary key. Those must change nothing.
			if _, err := a.query(alter); err == nil {
				row, accepted = next, accepted+1
			}
			for column, want := range row {
				got, err := a.query("SELECT " + column + " FROM t")
				require.NoError(t, err, script)
				require.Equal(t, want, got, "column %s after %s", column, script)
			}
		}
	}
	require.Greater(t, accepted, 200)
}

func TestAlterWithSeveralClausesKeepsValuesInTheirColumns(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do("CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9), c VARCHAR(9)); INSERT INTO t VALUES (1,'a','b','c')")
	a.do("ALTER TABLE t MODIFY c VARCHAR(3) AFTER id, MODIFY a VARCHAR(2)")
	a.sees("SELECT a, b, c FROM t", "a,b,c")
	a.do("ALTER TABLE t ADD z INT NOT NULL DEFAULT 7 FIRST, DROP a, MODIFY b VARCHAR(1), ADD INDEX (z)")
	a.sees("SELECT * FROM t WHERE z = 7", "7,1,c,b")
	a.do("ALTER TABLE t DROP PRIMARY KEY, ADD k INT AUTO_INCREMENT, ADD PRIMARY KEY (k)")
	a.sees("SELECT k, id FROM t", "1,1")
	require.Len(t, h.commits, 5)
}

func TestColumnAddedAmongOthers(t *testing.T) {
	a := newHost(t).connect()
	for _, key := range []string{"KEY (b)", "PRIMARY KEY (b)", "PRIMARY KEY (c, a)"} {
		a.do("DROP TABLE IF EXISTS t; CREATE TABLE t (a INT, b INT, c INT, d INT, " + key + "); INSERT INTO t VALUES (1,2,3,4)")
		a.do("ALTER TABLE t ADD x INT AFTER a; ALTER TABLE t ADD y TEXT FIRST; ALTER TABLE t ADD z INT AFTER c; UPDATE t SET d = 5 WHERE b = 2")
		a.sees("SELECT * FROM t", "NULL,1,NULL,2,3,NULL,5")
	}
}

func TestGeneratedColumnsKeepChecksAndRows(t *testing.T) {
	a := newHost(t).connect()
	a.do("CREATE TABLE t (n INT UNIQUE, twice INT AS (n * 2) VIRTUAL, z INT, CHECK (n > 0)); INSERT INTO t (n, z) VALUES (1, 7)")
	a.do("ALTER TABLE t ADD lead_in INT FIRST, ADD more INT AS (n + 1), RENAME COLUMN z TO y, ADD CHECK (y > 0)")
	a.fails("INSERT INTO t (n) VALUES (0)", 3819)
	a.fails("ALTER TABLE t MODIFY twice INT AS (n * 3)", 1227)
	a.sees("SELECT * FROM t", "NULL,1,2,7,2")
	a.sees("UPDATE t SET n = 2; SELECT twice, more FROM t", "4,3")
	a.sees("INSERT INTO t (n) VALUES (2) ON DUPLICATE KEY UPDATE n = 5; SELECT twice, more FROM t", "10,6")
}
