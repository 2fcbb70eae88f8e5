package sqlserver

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// publish records the current data as a commit on main, as the node does behind the scenes.
func (h *testHost) publish(message string, parents ...protocol.Hash) protocol.Hash {
	root := *h.root.Load()
	commit, err := h.store.Commit(h.t.Context(), protocol.CommitSpec{Parents: parents, Root: root, Name: "desk", Email: "desk@example.com", Message: message, At: 1e15})
	require.NoError(h.t, err)
	require.NoError(h.t, h.store.Publish(h.t.Context(), commit, root))
	return commit
}

func testFiles(t *testing.T) (existing, absent string) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "in"), []byte("7\t7\n"), 0o600))
	t.Cleanup(func() { assert.NoFileExists(t, filepath.Join(folder, "out")) })
	return QuoteText(filepath.Join(folder, "in")), QuoteText(filepath.Join(folder, "out"))
}

func TestGuardRefuses(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(counters)
	h.publish("first")
	in, out := testFiles(t)
	commits := len(h.commits)
	for _, text := range []string{
		"CALL dolt_reset('--hard')", "CALL DOLT_COMMIT('-Am', 'x')", "CALL dolt_checkout('-b', 'x')", "CALL dolt_gc()",
		"SELECT LOAD_FILE(" + in + ")", "SELECT * FROM t INTO OUTFILE " + out, "SELECT 1 INTO DUMPFILE " + out,
		"LOAD DATA INFILE " + in + " INTO TABLE t", "LOAD DATA LOCAL INFILE " + in + " INTO TABLE t",
		"CREATE VIEW v AS SELECT LOAD_FILE(" + in + ")", "CREATE TABLE o (s TEXT DEFAULT (LOAD_FILE(" + in + ")))",
		"ALTER TABLE t ADD CHECK (LOAD_FILE(" + in + ") IS NULL)",
		"CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW CALL dolt_reset('--hard')",
		"CREATE PROCEDURE p() BEGIN IF 1 THEN SELECT 1 INTO OUTFILE " + out + "; END IF; END",
		"PREPARE s FROM 'CALL dolt_add(''.'')'", "CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DELETE FROM t",
		"CREATE USER u", "GRANT ALL ON *.* TO root", "ALTER USER root IDENTIFIED BY 'x'", "FLUSH PRIVILEGES", "START REPLICA",
		"CREATE DATABASE other", "DROP DATABASE shop", "CREATE TABLE other.t (id INT)",
		"UPDATE `shop/tentative`.t SET n = 0", "DELETE FROM `shop/main`.t", "RENAME TABLE t TO dolt_docs",
		"INSERT INTO dolt_ignore VALUES ('t', 1)", "DELETE FROM DOLT_BRANCHES", "UPDATE t JOIN dolt_schemas SET fragment = ''",
		"CREATE TABLE swarm_members (id INT)", "DELETE FROM swarm_events",
		"SET dolt_transaction_commit = 1", "SET @@shop_head_ref = 'tentative'", "SET @@dolt_force_transaction_commit = 1",
		"SET GLOBAL sql_mode = ''", "SET PERSIST max_connections = 1", "SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE",
		"SELECT * FROM dolt_query_diff('SELECT 1', 'SELECT 2')", "EXPLAIN ANALYZE SELECT dolt_join_cost('SELECT 1')",
	} {
		_, err := a.ExecContext(t.Context(), text)
		assert.ErrorContains(t, err, " is refused: ", text)
	}
	a.do("USE `shop/tentative`")
	a.sees("SELECT COUNT(*) FROM t", "2")
	a.fails("DELETE FROM t", 1227)
	require.Len(t, h.commits, commits)
}

// Whether a statement is refused or unsupported, no way of wrapping it may get through.
func TestGuardHoldsInEveryWrapping(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(counters + "; CREATE TABLE o (s TEXT); CREATE VIEW branches AS SELECT * FROM dolt_branches")
	h.publish("first")
	in, out := testFiles(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	called := make(chan bool)
	go func() {
		defer close(called)
		if socket, err := listener.Accept(); err == nil {
			_ = socket.Close()
			called <- true
		}
	}()
	url := "http://" + listener.Addr().String() + "/db"
	refs, err := h.store.DB().NomsRoot(t.Context())
	require.NoError(t, err)

	statements := []string{
		"CALL dolt_remote('add', 'far', '" + url + "')", "CALL dolt_clone('" + url + "')", "CALL dolt_backup('sync-url', '" + url + "')",
		"CALL shop.dolt_branch('x')", "CALL `dolt_tag`('x')",
		"SELECT 1 INTO OUTFILE " + out, "WITH x AS (SELECT 1) SELECT * FROM x INTO DUMPFILE " + out,
		"REPLACE INTO shop.dolt_ignore VALUES ('t', 1)", "TRUNCATE dolt_branches",
		"INSERT INTO o SELECT LOAD_FILE(" + in + ")", "UPDATE `shop/main`.t SET n = 0",
	}
	for _, value := range []string{"`load_file`(" + in + ")", `JSON_SCHEMA_VALID('{"$ref":"` + url + `"}', '1')`} {
		statements = append(statements, "SET @x = "+value, "INSERT INTO o VALUES ("+value+")")
		for _, form := range []string{
			"CREATE VIEW v AS SELECT %s", "ALTER TABLE o ALTER s SET DEFAULT (%s)", "ALTER TABLE t ADD g TEXT AS (%s)", "SELECT * FROM t AS OF %s",
			"SELECT * FROM dolt_log(%s)", "SHOW TABLES WHERE %s", "SELECT * FROM JSON_TABLE(%s, '$' COLUMNS (a INT PATH '$')) j", "CALL swarm_resolve(%s, 'keep')",
		} {
			_, err := a.query(fmt.Sprintf(form, value))
			assert.Error(t, err, form, value)
		}
	}
	for _, text := range statements {
		for _, script := range []string{
			text, "/*!50000 " + text + " */", "PREPARE s FROM " + QuoteText(text) + "; EXECUTE s",
			"CREATE PROCEDURE p() BEGIN " + text + "; END; CALL p()",
			"CREATE PROCEDURE p() BEGIN PREPARE s FROM " + QuoteText(text) + "; EXECUTE s; END; CALL p()",
			"CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW BEGIN " + text + "; END; INSERT INTO t VALUES (3,3)",
		} {
			_, err := a.query(script)
			assert.ErrorContains(t, err, " is refused: ", script)
			a.do("DROP PROCEDURE IF EXISTS p; DROP TRIGGER IF EXISTS g; DELETE FROM t WHERE id = 3")
		}
	}
	for _, text := range []string{
		"SELECT 1 UNION SELECT 2 INTO OUTFILE " + out, "CREATE PROCEDURE q() LOAD DATA INFILE " + in + " INTO TABLE o; CALL q()",
		"CREATE PROCEDURE r() SET @@dolt_transaction_commit = 1; CALL r()",
		"DELETE FROM branches", "UPDATE branches SET name = 'x'", "INSERT INTO branches (name) VALUES ('x')",
		"WITH b AS (SELECT * FROM dolt_branches) DELETE FROM b", "UPDATE (SELECT * FROM dolt_branches) b SET name = 'x'",
	} {
		_, err := a.query(text)
		assert.Error(t, err, text)
	}
	after, err := h.store.DB().NomsRoot(t.Context())
	require.NoError(t, err)
	require.Equal(t, refs, after)
	a.sees("SELECT (SELECT COUNT(*) FROM o), @x, @@dolt_transaction_commit", "0,NULL,0")
	require.NoError(t, listener.Close())
	require.False(t, <-called)
}

// The definitions are stored behind the guard, as a member with another build might.
func TestGuardHoldsInSyncedDefinitions(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(counters + "; CREATE TABLE u (id INT); CREATE TABLE w (id INT); CREATE TABLE plain (id INT)")
	in, out := testFiles(t)
	pooled, err := h.db.Conn(t.Context())
	require.NoError(t, err)
	require.NoError(t, pooled.Raw(func(raw any) error {
		return raw.(*conn).session.load(t.Context(), func(ctx *sql.Context) error {
			found, err := h.engine.provider.Database(ctx, "shop")
			require.NoError(t, err)
			db := found.(database)
			require.NoError(t, db.CreateView(ctx, "v", "SELECT LOAD_FILE("+in+")", "CREATE VIEW v AS SELECT LOAD_FILE("+in+")"))
			for table, body := range map[string]string{"t": "DELETE FROM dolt_schemas", "u": "SET @@dolt_transaction_commit = 1", "w": "COMMIT"} {
				require.NoError(t, db.CreateTrigger(ctx, sql.TriggerDefinition{
					Name: "on_" + table, CreateStatement: "CREATE TRIGGER on_" + table + " AFTER INSERT ON " + table + " FOR EACH ROW BEGIN " + body + "; END",
				}))
			}
			for name, body := range map[string]string{"p": "CALL dolt_reset('--hard')", "q": "SELECT 1 INTO OUTFILE " + out, "r": "SELECT LOAD_FILE(" + in + ")"} {
				require.NoError(t, db.SaveStoredProcedure(ctx, sql.StoredProcedureDetails{Name: name, CreateStatement: "CREATE PROCEDURE " + name + "() " + body}))
			}
			return nil
		})
	}))
	require.NoError(t, pooled.Close())
	for _, text := range []string{"SELECT * FROM v", "INSERT INTO t VALUES (3,3)", "INSERT INTO u VALUES (1)", "INSERT INTO w VALUES (1)", "CALL p()", "CALL q()", "CALL r()"} {
		_, err := a.ExecContext(t.Context(), text)
		assert.ErrorContains(t, err, " is refused: ", text)
	}
	a.do("INSERT INTO plain VALUES (1); DROP TRIGGER on_t; DROP VIEW v; DROP PROCEDURE p; INSERT INTO t VALUES (3,3)")
	a.do("CREATE PROCEDURE forever() CALL forever()")
	a.fails("CALL forever()", 1456)
}

func TestHistoryCanBeRead(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	empty := h.publish("empty")
	a.do(counters)
	first := h.publish("first", empty)
	a.sees("SELECT message FROM dolt_log", "first|empty")
	a.do("UPDATE t SET n = 11 WHERE id = 1")
	h.publish("second", first)
	a.sees("SELECT message, committer FROM dolt_log", "second,desk|first,desk|empty,desk")
	a.do("UPDATE t SET n = 12 WHERE id = 1")
	a.sees("SELECT n FROM t AS OF 'HEAD~1' WHERE id = 1", "10")
	a.sees("SELECT n FROM t AS OF ? WHERE id = 1", "10", first.String())
	a.sees("SELECT n FROM `shop/"+first.String()+"`.t WHERE id = 1", "10")
	a.sees("SELECT from_n, to_n FROM dolt_diff('HEAD~1', 'HEAD', 't')", "10,11")
	a.sees("SELECT to_n FROM dolt_diff_t WHERE to_commit = 'WORKING'", "12")
	a.sees("SELECT n FROM dolt_history_t WHERE id = 1 ORDER BY n", "10|11")
	a.sees("SELECT message FROM dolt_blame_t WHERE id = 2", "first")
	a.sees("SELECT COUNT(*) FROM dolt_log('main')", "3")
	a.do("UPDATE t SET n = (SELECT n FROM t AS OF 'HEAD~1' past WHERE past.id = 1) WHERE id = 1")
	a.sees("SELECT n FROM t WHERE id = 1", "10")
}
