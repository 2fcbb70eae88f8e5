package sqlserver

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// spellHints writes =column for literal, +column for additive, and the two flags by name.
func spellHints(hints []protocol.Hint) string {
	var words []string
	for _, hint := range hints {
		words = append(words, hint.Table)
		// A claim on a single cell shows as the column and a star.
		for _, list := range [][]string{hint.Literal, hint.Additive} {
			for i, claim := range list {
				if column, _, single := strings.Cut(claim, "\x00"); single {
					list[i] = column + "*"
				}
			}
		}
		for _, column := range hint.Literal {
			words = append(words, "="+column)
		}
		for _, column := range hint.Additive {
			words = append(words, "+"+column)
		}
		if hint.LiteralInserts {
			words = append(words, "inserts")
		}
		if hint.PlainDeletes {
			words = append(words, "deletes")
		}
	}
	return strings.Join(words, " ")
}

func TestHints(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(`CREATE TABLE T (id INT AUTO_INCREMENT PRIMARY KEY, Qty INT, s VARCHAR(9)); INSERT INTO t VALUES (1,10,'a'),(2,20,'b');
		CREATE TABLE p (id INT PRIMARY KEY, code INT UNIQUE); INSERT INTO p VALUES (1,1),(2,2);
		CREATE TABLE c (id INT PRIMARY KEY, code INT, FOREIGN KEY (code) REFERENCES p(code) ON UPDATE CASCADE ON DELETE CASCADE); INSERT INTO c VALUES (1,1),(2,2);
		CREATE TABLE watched (id INT PRIMARY KEY, n INT); INSERT INTO watched VALUES (1,1);
		CREATE TRIGGER g AFTER UPDATE ON watched FOR EACH ROW UPDATE t SET qty = qty * 2;
		CREATE TABLE keyless (n INT); INSERT INTO keyless VALUES (1);
		CREATE VIEW v AS SELECT * FROM t; CREATE PROCEDURE take() UPDATE t SET qty = qty - 1`)
	start := h.root.Load()
	for script, want := range map[string]string{
		"UPDATE t SET qty = qty - 2 WHERE id = 1":                        "t +qty",
		"UPDATE shop.t x SET x.qty = 2 + QTY, s = 'z' WHERE id IN (1,2)": "t =s +qty",
		"UPDATE t SET qty = (qty - ?) + -1 WHERE id BETWEEN 1 AND 2":     "t +qty",
		"UPDATE t SET qty = ? WHERE s = 'a'":                             "t =qty",
		"UPDATE t SET qty = qty - 2, s = NULL WHERE qty > 2":             "t =s",
		"UPDATE t SET qty = qty - 2 ORDER BY s LIMIT 1":                  "",
		"UPDATE t SET qty = 2 - qty":                                     "",
		"UPDATE t SET qty = qty * 2":                                     "",
		"UPDATE t SET qty = qty + id":                                    "",
		"UPDATE t SET qty = qty + 1 + RAND()":                            "",
		"UPDATE t SET qty = 1; UPDATE t SET qty = qty + 1":               "",
		"UPDATE t SET id = id + 5, s = 'z'":                              "",
		"UPDATE t SET s = 'z' WHERE id IN (SELECT id FROM p)":            "",
		"UPDATE t JOIN p USING (id) SET s = 'z'":                         "",
		"UPDATE keyless SET n = n + 1":                                   "",

		"SELECT * FROM p; UPDATE t SET qty = qty - 1":                                                         "",
		"UPDATE t SET qty = qty - 1; SELECT * FROM v":                                                         "",
		"SELECT 1; SHOW COLUMNS FROM t; UPDATE t SET qty = qty - 1":                                           "t +qty",
		"SET @k = 2; UPDATE t SET qty = qty - @k":                                                             "t +qty",
		"SET @k = (SELECT MAX(qty) FROM t); COMMIT; BEGIN; UPDATE t SET qty = @k":                             "",
		"SELECT 1 INTO @k FROM p LIMIT 1; COMMIT; SET @j = @k; UPDATE t SET s = @j":                           "",
		"PREPARE s FROM 'UPDATE t SET qty = qty - ?'; SET @k = 1; EXECUTE s USING @k":                         "t +qty",
		"SET @k = (SELECT 1 FROM p LIMIT 1); COMMIT; PREPARE s FROM 'UPDATE t SET s = ?'; EXECUTE s USING @k": "",
		"SAVEPOINT x; UPDATE t SET qty = qty * 2; ROLLBACK TO x; UPDATE t SET qty = qty + 1":                  "t +qty",

		"INSERT INTO t VALUES (5,?,DEFAULT)":                                   "t inserts",
		"INSERT INTO t SET id = 5":                                             "t inserts",
		"INSERT INTO t (qty) VALUES (1)":                                       "",
		"INSERT INTO t VALUES (0,1,'x')":                                       "",
		"INSERT INTO t SELECT 9, qty, s FROM t LIMIT 1":                        "",
		"INSERT INTO t VALUES (1,1,'x') ON DUPLICATE KEY UPDATE qty = qty + 1": "",
		"REPLACE INTO t VALUES (1,1,'x')":                                      "",
		"DELETE FROM t WHERE s = 'a'":                                          "t deletes",
		"DELETE FROM t":                                                        "t deletes",
		"DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (1,0,''); UPDATE t SET qty = qty + 1": "t +qty* deletes",
		"UPDATE t SET qty = 0 WHERE id = 1; UPDATE t SET qty = qty + 1 WHERE id = 2":            "t =qty* +qty*",

		"DELETE FROM p WHERE id = 1":                                        "c deletes p deletes",
		"UPDATE c SET code = 2 WHERE id = 1; UPDATE p SET code = code + 10": "p +code",
		"UPDATE t SET qty = qty - 1; UPDATE watched SET n = 5":              "",
		"CALL take()": "",
	} {
		h.root.Store(start)
		var args []any
		if strings.Contains(script, "?") && !strings.Contains(script, "PREPARE") {
			args = append(args, 3)
		}
		before := len(h.commits)
		a.do("BEGIN; "+script+"; COMMIT", args...)
		require.Len(t, h.commits, before+1, script)
		assert.Equal(t, want, spellHints(h.last().Hints), script)
	}
}

func TestStatementsRerunElsewhere(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(`CREATE TABLE shop (id INT AUTO_INCREMENT PRIMARY KEY, s TEXT, b BLOB, f DOUBLE, d DATETIME(6), m DECIMAL(9,2));
		CREATE TABLE photo (name VARCHAR(9) PRIMARY KEY, shop INT, FOREIGN KEY (shop) REFERENCES shop(id));
		CREATE PROCEDURE put(IN x VARCHAR(9), OUT y INT) BEGIN INSERT INTO photo VALUES (CONCAT(x, @suffix), NULL); SET y = 1; END;
		INSERT INTO shop (s) VALUES ('first'); SET @suffix = 'x', @price = 1.50`)
	peer := h.device(t, "renamed", 3)
	for _, work := range []struct {
		script string
		args   []any
	}{
		{"INSERT INTO photo VALUES ('old', LAST_INSERT_ID())", nil},
		{"INSERT INTO `shop`.shop (s, b, f, d) VALUES (?, ?, 1-?, ?) -- why?", []any{"it's a \\ ?\n", []byte{0xff, 0}, -0.1, time.Unix(1e9, 5000)}},
		{"INSERT INTO shop (s) VALUES (N'né'),(NULL); INSERT INTO shop.photo VALUES ('new', LAST_INSERT_ID())", nil},
		{"UPDATE shop.shop JOIN photo ON photo.shop = shop.id SET shop.m = @price, shop.shop.s = 'shop.shop'", nil},
		{"SELECT MAX(id) INTO @top FROM shop; UPDATE shop SET f = @top", nil},
		{"CALL shop.put(?, @out)", []any{"p"}},
		{`SET sql_mode = 'ANSI_QUOTES', foreign_key_checks = 0; INSERT INTO "photo" VALUES ('loose', 999); INSERT INTO shop (id) VALUES (999)`, nil},
	} {
		a.do("BEGIN")
		a.do(work.script, work.args...)
		a.do("COMMIT")
		original := h.last()
		require.False(t, original.Truncated, work.script)

		draft, err := peer.engine.NewDraft(t.Context(), testSnapshot{peer, original.Base})
		require.NoError(t, err)
		again := user{t, draft.Conn()}
		require.NoError(t, Rerun(t.Context(), draft.Conn(), original.Statements))
		for _, check := range []string{"SELECT * FROM shop ORDER BY id", "SELECT * FROM photo ORDER BY name"} {
			require.Equal(t, a.get(check), again.get(check), "%q", original.Statements)
		}
		require.NoError(t, draft.Close())
	}
}

func TestInsertsRerunAfterAChangeOfDesign(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do("CREATE TABLE shop (id INT PRIMARY KEY DEFAULT 9, a INT, b INT, twice INT AS (a * 2) STORED)")
	a.do("BEGIN; INSERT shop.shop VALUES (1,?,3,DEFAULT); REPLACE INTO `SHOP` VALUE(2,2,3,DEFAULT); INSERT INTO shop VALUES (); INSERT INTO shop () VALUES () ON DUPLICATE KEY UPDATE b = 1; COMMIT", 2)
	statements := h.last().Statements
	for id := range 2 {
		a.do("INSERT INTO shop VALUES (?,0,0,DEFAULT)", 5+id)
		require.Contains(t, h.last().Statements[0], "(`id`, `a`, `b`, `twice`)")
	}
	a.do("DELETE FROM shop; ALTER TABLE shop ADD z INT; ALTER TABLE shop MODIFY b INT AFTER id")
	a.do(strings.Join(statements, ";"))
	a.sees("SELECT id, a, b, twice FROM shop ORDER BY id", "1,2,3,4|2,2,3,4|9,NULL,1,NULL")
}

func TestStatementsThatCannotBeRerunAreMarked(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do("CREATE TABLE t (s LONGTEXT); CREATE TEMPORARY TABLE scratch (s TEXT); INSERT INTO scratch VALUES ('x')")
	a.do("INSERT INTO t SELECT * FROM scratch")
	require.True(t, h.last().Truncated)
	a.do("BEGIN; DELETE FROM t; INSERT INTO t VALUES (?); COMMIT", strings.Repeat("x", protocol.MaxStatementBytes))
	require.True(t, h.last().Truncated)
	require.Equal(t, []string{"DELETE FROM t"}, h.last().Statements)
}
