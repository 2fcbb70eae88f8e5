package sqlserver

import (
	"database/sql"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const counters = "CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1,10),(2,20)"

func TestDoltNeverCommits(t *testing.T) {
	h := newHost(t)
	refs, err := h.store.DB().NomsRoot(t.Context())
	require.NoError(t, err)
	a, b := h.connect(), h.connect()
	a.do(counters)
	a.do("CREATE PROCEDURE p() BEGIN START TRANSACTION; UPDATE t SET n = n + 1; COMMIT; CREATE TABLE made (id INT); UPDATE t SET n = 0; ROLLBACK; END")
	for _, step := range []struct {
		script  string
		commits int
		n       string
	}{
		{"UPDATE t SET n = 1", 1, "1"},
		{"UPDATE t SET n = 1; SELECT * FROM t", 0, "1"},
		{"BEGIN; UPDATE t SET n = 2; UPDATE t SET n = 3", 0, "1"},
		{"BEGIN", 1, "3"},
		{"UPDATE t SET n = 4; ROLLBACK", 0, "3"},
		{"SET autocommit = 0; UPDATE t SET n = 5", 0, "3"},
		{"COMMIT; UPDATE t SET n = 6", 1, "5"},
		{"SET autocommit = 1", 1, "6"},
		{"BEGIN; UPDATE t SET n = 7; CREATE TABLE o (id INT); ROLLBACK", 2, "7"},
		{"BEGIN; UPDATE t SET n = 8; CREATE TEMPORARY TABLE scratch (id INT); INSERT INTO scratch VALUES (1); ROLLBACK", 0, "7"},
		{"BEGIN; UPDATE t SET n = 9; LOCK TABLES t WRITE; UPDATE t SET n = 10; UNLOCK TABLES", 2, "10"},
		{"PREPARE s FROM 'UPDATE t SET n = ?'; SET @n = 11; EXECUTE s USING @n; DEALLOCATE PREPARE s", 1, "11"},
		{"PREPARE c FROM 'COMMIT'; BEGIN; UPDATE t SET n = 12; EXECUTE c", 1, "12"},
		{"BEGIN; UPDATE t SET n = 13; SAVEPOINT x; UPDATE t SET n = 14; ROLLBACK TO x; RELEASE SAVEPOINT x; COMMIT", 1, "13"},
		{"CALL p()", 2, "14"},
	} {
		before := len(h.commits)
		a.do(step.script)
		require.Len(t, h.commits, before+step.commits, step.script)
		b.sees("SELECT n FROM t WHERE id = 1", step.n)
	}
	after, err := h.store.DB().NomsRoot(t.Context())
	require.NoError(t, err)
	require.Equal(t, refs, after)
}

func TestFailedStatementChangesNothing(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(counters + `; CREATE TABLE audit (what INT PRIMARY KEY); CREATE TABLE child (id INT PRIMARY KEY, t INT, FOREIGN KEY (t) REFERENCES t(id) ON DELETE CASCADE);
		CREATE TABLE hold (t INT, FOREIGN KEY (t) REFERENCES t(id)); INSERT INTO child VALUES (1,1); INSERT INTO hold VALUES (2);
		CREATE TRIGGER note AFTER INSERT ON t FOR EACH ROW INSERT INTO audit VALUES (NEW.n);
		CREATE PROCEDURE half() BEGIN INSERT INTO t VALUES (8,8); INSERT INTO t VALUES (1,0); END;
		CREATE PROCEDURE careful() BEGIN DECLARE failed INT; DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SET failed = 1; INSERT INTO t VALUES (9,9),(1,0); INSERT INTO t VALUES (7,7); END`)
	a.do("BEGIN; INSERT INTO t VALUES (3,3)")
	a.fails("INSERT INTO t VALUES (4,4),(1,1)", 1062)
	a.fails("INSERT INTO t VALUES (5,5),(6,5)", 1062)
	a.fails("DELETE FROM t", 1451)
	a.fails("CALL half()", 1062)
	a.fails("SELECT nothing FROM t", 1054)
	a.fails("ROLLBACK TO nowhere", 1305)
	a.do("CALL careful(); COMMIT")
	b := h.connect()
	b.sees("SELECT id FROM t ORDER BY id", "1|2|3|7")
	b.sees("SELECT what FROM audit ORDER BY what", "3|7")
	b.sees("SELECT COUNT(*) FROM child", "1")
	b.fails("ALTER TABLE t ADD COLUMN extra INT, ADD COLUMN n INT", 1060)
	b.sees("SELECT * FROM t WHERE id = 1", "1,10")
}

func TestSnapshotIsolation(t *testing.T) {
	h := newHost(t)
	a, b := h.connect(), h.connect()
	a.do(counters)
	a.do("BEGIN; SELECT n FROM t; UPDATE t SET n = 9 WHERE id = 1")
	b.do("BEGIN; SELECT n FROM t; UPDATE t SET n = 9 WHERE id = 1; UPDATE t SET n = 0 WHERE id = 2; COMMIT")
	a.sees("SELECT n FROM t WHERE id = 2", "20")
	require.ErrorAs(t, a.failure("COMMIT", 1213), new(*ClashError))
	a.sees("SELECT n FROM t ORDER BY id", "9|0")

	a.do("LOCK TABLES t WRITE; SELECT n FROM t")
	b.do("UPDATE t SET n = 5")
	a.sees("SELECT n FROM t WHERE id = 1", "9")
	a.fails("UPDATE t SET n = n - 1", 1213)
	a.do("UNLOCK TABLES; SET autocommit = 0; SET @x = 1")
	b.do("UPDATE t SET n = 6")
	a.sees("SELECT n FROM t WHERE id = 1", "6")
}

func TestContendedStatementsAllSucceed(t *testing.T) {
	h := newHost(t)
	h.connect().do(counters)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 25 {
				// The second is derived, so it clashes and has to run again.
				_, err := h.db.Exec("UPDATE t SET n = n + 1 WHERE id = 1; UPDATE t SET n = n * 1 + 1 WHERE id = 2")
				assert.NoError(t, err)
			}
		})
	}
	writers.Wait()
	h.connect().sees("SELECT n FROM t ORDER BY id", "210|220")
}

func TestReadOnlyTransactions(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(counters + "; CREATE PROCEDURE wipe() DELETE FROM t; START TRANSACTION READ ONLY")
	for _, write := range []string{"DELETE FROM t", "DROP TABLE t", "CALL wipe()"} {
		a.fails(write, 1792)
	}
	a.do("COMMIT; SET TRANSACTION READ ONLY; BEGIN")
	a.fails("DELETE FROM t", 1792)
	a.do("COMMIT; DELETE FROM t")
	_, err := h.db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable})
	require.ErrorContains(t, err, "snapshot isolation")
}

func TestSessionsFollowAChangedRoot(t *testing.T) {
	h := newHost(t)
	a, peer := h.connect(), h.device(t, "other_name", 1).connect()
	a.do(counters + "; CREATE VIEW v AS SELECT n FROM shop.t WHERE id = 1; CREATE PROCEDURE p() SELECT 1; PREPARE s FROM 'SELECT * FROM t WHERE id = 1'")
	a.sees("SELECT * FROM v", "10")
	peer.sees("SELECT * FROM v", "10")
	a.sees("CALL p()", "1")
	a.sees("SELECT * FROM t WHERE id = ?", "1,10", 1)
	peer.do(`ALTER TABLE t ADD COLUMN z INT DEFAULT 7, ADD UNIQUE (n); CREATE OR REPLACE VIEW v AS SELECT z FROM t WHERE id = 1;
		DROP PROCEDURE p; CREATE PROCEDURE p() SELECT 2; CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.z = 99`)
	a.sees("SELECT * FROM v", "7")
	a.sees("CALL p()", "2")
	a.sees("EXECUTE s", "1,10,7")
	a.sees("SELECT * FROM t WHERE id = ?", "1,10,7", 1)
	a.fails("INSERT INTO t (id, n) VALUES (3,10)", 1062)
	a.sees("INSERT INTO t (id, n) VALUES (3,30); SELECT z FROM t WHERE id = 3", "99")
}

func TestPoolRollsBackAnAbandonedTransaction(t *testing.T) {
	h := newHost(t)
	h.db.SetMaxOpenConns(1)
	pool := user{t, h.db}
	pool.do(counters)
	pool.fails("BEGIN; DELETE FROM t; INSERT INTO missing VALUES (1); COMMIT", 1146)
	pool.do("SET autocommit = 0")
	pool.do("INSERT INTO t VALUES (3,30)")
	require.Equal(t, []string{"INSERT INTO t (`id`, `n`) VALUES (3,30)"}, h.last().Statements)
	pool.sees("SELECT COUNT(*) FROM t", "3")
}

func TestDraft(t *testing.T) {
	h := newHost(t)
	h.slot = 4
	outside := h.connect()
	outside.do(counters)
	at := h.Snapshot()
	draft, err := h.engine.NewDraft(t.Context(), at)
	require.NoError(t, err)
	outside.do("UPDATE t SET n = 0 WHERE id = 2")

	inside := user{t, draft.Conn()}
	inside.do("SET @left = 1; UPDATE t SET n = n - 1 WHERE id = 1")
	tx, err := draft.Conn().BeginTx(t.Context(), nil)
	require.NoError(t, err)
	user{t, tx}.do("DELETE FROM t; CREATE TABLE undone (id INT); DROP TABLE t")
	require.NoError(t, tx.Rollback())
	inside.do("CREATE TABLE made (id INT AUTO_INCREMENT PRIMARY KEY); INSERT INTO made VALUES (NULL),(NULL)")
	work, err := draft.Transaction()
	require.NoError(t, err)
	require.NoError(t, draft.Close())
	outside.sees("SHOW TABLES", "t")

	require.Equal(t, at.Root(), work.Base)
	require.Equal(t, "t +n", spellHints(work.Hints))
	require.Len(t, work.Statements, 4)
	require.NoError(t, h.Commit(t.Context(), work))
	outside.sees("SELECT n FROM t UNION ALL SELECT id FROM made", "9|0|1|2")

	reader, err := h.engine.NewReader(t.Context(), at)
	require.NoError(t, err)
	past := user{t, reader.Conn()}
	past.sees("SELECT n, @left FROM t ORDER BY id", "10,NULL|20,NULL")
	past.fails("DELETE FROM t", 1792)
	past.fails("CREATE TABLE o (id INT)", 1792)
	require.NoError(t, reader.Close())
}
