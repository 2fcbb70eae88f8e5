package sqlserver

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var directSeeds = flag.Int("seeds", 1, "how many random workloads to run both ways")

var twinTables = []struct{ name, key, rest string }{
	{"plain", "id INT PRIMARY KEY", ""},
	{"Counted", "id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY", ", KEY (s)"},
	{"named", "id VARCHAR(4) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY", ", UNIQUE (n)"},
	{"fixed", "id BINARY(2) PRIMARY KEY", ", twice INT AS (n * 2) STORED, KEY (twice)"},
	{"paired", "id TINYINT, part CHAR(2) DEFAULT 'a'", ", PRIMARY KEY (part, id), CHECK (d < 5), CHECK (n <> 3) NOT ENFORCED"},
	{"parent", "id INT PRIMARY KEY", ", KEY (s)"},
	{"child", "id INT PRIMARY KEY", ", FOREIGN KEY (n) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE"},
	{"grandchild", "id INT AUTO_INCREMENT PRIMARY KEY", ", FOREIGN KEY (n) REFERENCES child (id) ON DELETE SET NULL"},
	{"keyless", "id INT", ""},
}

const twinColumns = "n INT, s VARCHAR(5) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT 'x', d DECIMAL(4,1) DEFAULT (1 + 1), body TEXT, doc JSON, e ENUM('a','b') NOT NULL DEFAULT 'b', day DATE"

// workload draws statements, many of them faulty.
type workload struct {
	*rand.Rand
	args []any
}

func (w *workload) constant(value any) string {
	if w.IntN(3) > 0 {
		w.args = append(w.args, value)
		return "?"
	}
	argument, _ := argumentOf(value)
	return literalOf(argument)
}

func (w *workload) value(table, column string) string {
	if w.IntN(12) == 0 {
		return w.constant(pick[any](w.Rand, nil, true, int64(-1), int64(0), int64(1)<<40, uint64(1)<<63, 2.5, "", "2", "2x", "A ", "too long", []byte{0xff, 1}))
	}
	switch {
	case column == "id" && (table == "named" || table == "fixed"):
		return w.constant(pick(w.Rand, "aa", "AA", "ab", "b", "cc", "dd"))
	case column == "id", column == "n":
		return w.constant(w.Int64N(7))
	case column == "d":
		return pick(w.Rand, "1.25", "4.96", "7", "0.0")
	case column == "body":
		return w.constant(strings.Repeat(pick(w.Rand, "a", "b"), pick(w.Rand, 1, 2, 5000)))
	case column == "doc":
		return w.constant(pick(w.Rand, `{"a": 1}`, `[2]`, `null`))
	case column == "day":
		return w.constant(pick(w.Rand, "2020-01-02", "2021-03-04 05:06:07"))
	default:
		return w.constant(pick(w.Rand, "a", "A", "b"))
	}
}

func (w *workload) column() string {
	return pick(w.Rand, "n", "n", "n", "N", "s", "s", "d", "body", "doc", "e", "day", "id")
}

func (w *workload) expression(table, column string) string {
	if w.IntN(3) > 0 {
		return w.value(table, column)
	}
	text := pick(w.Rand, column+" + #", column+" - #", "n * #", "# / n", "DEFAULT", "NULL", "UPPER("+column+")", "CONCAT(s, #)", "@v", "(1, 2)", "MAX(n)",
		"IF(n IN (1, #), 1, 2)", "(SELECT 2)", "(SELECT MAX(id) FROM parent)", "LAST_INSERT_ID()", "LENGTH(DOLT_HASHOF_TABLE('plain'))", "missing")
	return strings.Replace(text, "#", w.value(table, "n"), 1)
}

func (w *workload) where(table string) string {
	text := fmt.Sprintf(pick(w.Rand, "id = %s", "id = %s", "%s = ID", "(`"+table+"`.id = %s)"), w.value(table, "id"))
	if table == "paired" && w.IntN(8) > 0 {
		text += " AND part = " + w.value(table, "part")
	}
	if w.IntN(5) == 0 {
		column := w.column()
		text += pick(w.Rand, " AND ", " AND ", " OR ") + column + pick(w.Rand, " = ", " < ", " <> ") + w.value(table, column)
	}
	return " WHERE " + text
}

func (w *workload) assignments(table string) string {
	var all []string
	for range pick(w.Rand, 1, 1, 2, 3) {
		column := w.column()
		all = append(all, column+" = "+w.expression(table, column))
	}
	return strings.Join(all, ", ")
}

func (w *workload) insert(table string) string {
	columns := pick(w.Rand, []string{"id", "n"}, []string{"id", "n"}, []string{"s", "id", "d", "body"}, []string{"n"}, []string{"id", "doc", "e", "day"})
	var rows []string
	for range pick(w.Rand, 1, 1, 1, 3) {
		var values []string
		for _, column := range columns {
			values = append(values, pick(w.Rand, w.value, w.value, w.value, w.expression)(table, column))
		}
		rows = append(rows, "("+strings.Join(values, ", ")+")")
	}
	text := " INTO " + table + " (" + strings.Join(columns, ", ") + ") VALUES " + strings.Join(rows, ", ")
	switch w.IntN(8) {
	case 0:
		return "REPLACE" + text
	case 2:
		return "INSERT IGNORE" + text
	case 1:
		return "INSERT" + text + " ON DUPLICATE KEY UPDATE n = VALUES(n), " + w.assignments(table)
	default:
		return "INSERT" + text
	}
}

func (w *workload) statement() string {
	w.args = nil
	table := pick(w.Rand, twinTables...).name
	switch draw := w.IntN(100); {
	case draw < 28:
		return w.insert(table)
	case draw < 62:
		return "UPDATE " + pick(w.Rand, table, table, "shop."+table, strings.ToUpper(table)) + " SET " + w.assignments(table) + w.where(table)
	case draw < 68:
		return "DELETE FROM " + table + w.where(table)
	case draw < 76:
		bounds := pick(w.Rand, "id >= # AND id < #", "id <= # AND id > #", "id BETWEEN # AND #", "id > #", "id < # AND id < #", "id NOT BETWEEN # AND #")
		for strings.Contains(bounds, "#") {
			bounds = strings.Replace(bounds, "#", w.value(table, "id"), 1)
		}
		return "SELECT " + pick(w.Rand, "*", "n, id") + " FROM " + table + " WHERE " + bounds
	case draw < 90:
		return "SELECT " + pick(w.Rand, "*", "*", "*", "body, N AS m, id", "n + 1") + " FROM " + table + w.where(table)
	case draw < 98:
		return pick(w.Rand, "BEGIN", "COMMIT", "COMMIT", "COMMIT", "ROLLBACK", "SAVEPOINT p", "ROLLBACK TO p", "SET @v = 2", "SELECT COUNT(*) INTO @v FROM plain",
			"SET autocommit = 0", "SET autocommit = 1", "SET autocommit = 1", "SET foreign_key_checks = 0", "SET foreign_key_checks = 1", "SET insert_id = 4",
			"SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'", "SET sql_mode = DEFAULT", "SET sql_select_limit = 0", "SET sql_select_limit = DEFAULT")
	default:
		return "ALTER TABLE " + table + pick(w.Rand, " ADD extra INT DEFAULT 3 FIRST", " DROP extra", " ADD INDEX by_day (day)", " DROP INDEX by_day", " MODIFY n BIGINT", " ADD CHECK (n < 6)",
			" ADD CONSTRAINT loose FOREIGN KEY (n) REFERENCES plain (id)", " DROP FOREIGN KEY loose", " ALTER day SET DEFAULT '2000-01-01'", " ALTER n SET DEFAULT 2")
	}
}

// outcome spells all that a client can see of a statement.
func (u user) outcome(text string, args []any) string {
	var seen string
	var err error
	if strings.HasPrefix(text, "SELECT") {
		if rows, failed := u.QueryContext(u.t.Context(), text, args...); failed == nil {
			columns, _ := rows.ColumnTypes()
			for _, column := range columns {
				nullable, _ := column.Nullable()
				seen += fmt.Sprint(column.Name(), column.DatabaseTypeName(), nullable)
			}
			require.NoError(u.t, errors.Join(rows.Err(), rows.Close()))
		}
		var cells string
		cells, err = u.query(text, args...)
		seen += cells
	} else if result, failed := u.ExecContext(u.t.Context(), text, args...); failed == nil {
		seen = fmt.Sprint(result.LastInsertId()) + fmt.Sprint(result.RowsAffected())
	} else {
		err = failed
	}
	if typed, ok := errors.AsType[*Error](err); ok {
		seen = fmt.Sprint(typed.Number, typed.Message)
	}
	require.NoError(u.t, withSession(u.querier.(*sql.Conn), func(s *session) {
		info := s.client.GetLastQueryInfo()
		seen += fmt.Sprint(" ", info.RowCount.Load(), info.FoundRows.Load(), info.LastInsertId.Load(), s.idle())
		for _, warning := range s.client.Warnings() {
			seen += fmt.Sprint(*warning)
		}
	}))
	return seen
}

func TestDirectStatementsEqualPlainOnes(t *testing.T) {
	for seed := range *directSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			// Another device defines triggers and views, whose times of creation must agree.
			other := newHost(t)
			for _, table := range twinTables {
				other.connect().do(fmt.Sprintf("CREATE TABLE %s (%s, %s%s)", table.name, table.key, twinColumns, table.rest))
			}
			short, long := (&testData{store: other.store}).device(t, "shop", 0), (&testData{store: other.store}).device(t, "shop", 0)
			long.engine.plain = true
			turns := 0
			short.beforeTurn = func() { turns++ }
			a, b, definer := short.connect(), long.connect(), other.connect()
			w := &workload{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			for step := range 1500 {
				if step%250 == 0 {
					definer.do(pick(w.Rand, "DROP TRIGGER IF EXISTS bump", "CREATE OR REPLACE VIEW seen AS SELECT 1",
						"DROP TRIGGER IF EXISTS bump; CREATE TRIGGER bump BEFORE UPDATE ON plain FOR EACH ROW UPDATE parent SET n = NEW.id WHERE id = 1",
						"DROP TRIGGER IF EXISTS bump; CREATE TRIGGER bump AFTER INSERT ON parent FOR EACH ROW INSERT INTO Counted (n) VALUES (NEW.id)"))
					short.root.Store(other.root.Load())
					long.root.Store(other.root.Load())
				}
				text := w.statement()
				story := fmt.Sprintf("step %d: %s %.40v", step, text, w.args)
				require.Equal(t, b.outcome(text, w.args), a.outcome(text, w.args), story)
				require.Equal(t, long.commits, short.commits, story)
				other.root.Store(short.root.Load())
				long.commits, short.commits = nil, nil
			}
			require.Greater(t, turns, 50, "too few writes went the short way")
		})
	}
}

func TestADirectWriteRunsOnTheLatestData(t *testing.T) {
	for meanwhile, want := range map[string]string{
		"UPDATE t SET n = 5":                                             "1,10",
		"ALTER TABLE t ADD m INT DEFAULT 7 FIRST":                        "7,1,2",
		"CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW SET NEW.n = 9": "1,9",
		"CREATE TABLE c (n INT, FOREIGN KEY (n) REFERENCES t (n) ON UPDATE CASCADE); INSERT INTO c VALUES (1)": "1,2",
	} {
		h := newHost(t)
		a, b := h.connect(), h.connect()
		a.do("CREATE TABLE t (id INT PRIMARY KEY, n INT, KEY (n)); INSERT INTO t VALUES (1, 1)")
		h.beforeTurn = func() {
			h.beforeTurn = nil
			b.do(meanwhile)
		}
		a.do("UPDATE t SET n = n * 2 WHERE id = 1")
		a.sees("SELECT * FROM t", want)
		if strings.Contains(meanwhile, "FOREIGN") {
			a.sees("SELECT * FROM c", "2")
		}
	}
}

func TestDirectRangesSpanTheTree(t *testing.T) {
	a := newHost(t).connect()
	a.do("CREATE TABLE t (s VARCHAR(200), id INT PRIMARY KEY)")
	a.do("INSERT INTO t WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 300) SELECT REPEAT('x', 200), 2 * n FROM r")
	for low := -1; low < 604; low++ {
		for _, bounds := range []string{"id > ? AND id <= ?", "id >= ? AND id < ?"} {
			spelled := fmt.Sprintf(strings.ReplaceAll(bounds, "?", "%d"), low, low+40)
			a.sees("SELECT id FROM t WHERE "+bounds, a.get("SELECT id FROM t WHERE "+spelled), low, low+40)
		}
	}
}
