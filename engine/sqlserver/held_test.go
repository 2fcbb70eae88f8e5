package sqlserver

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const family = `CREATE TABLE p (id INT PRIMARY KEY);
	CREATE TABLE c (id INT PRIMARY KEY, p INT, CONSTRAINT up FOREIGN KEY (p) REFERENCES p(id));
	CREATE TABLE loose (p INT); INSERT INTO p VALUES (1),(2); INSERT INTO c VALUES (1,1); INSERT INTO loose VALUES (9)`

func TestBrokenKeysAreNeverPublished(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(family + "; CREATE PROCEDURE sneak() BEGIN INSERT INTO c VALUES (2,9); COMMIT; END")
	commits := len(h.commits)
	for _, text := range []string{
		"INSERT INTO c VALUES (2,9)", "UPDATE c SET p = 9", "DELETE FROM p", "UPDATE p SET id = id + 10", "TRUNCATE p", "DROP TABLE p",
		"DROP TABLE p; CREATE TABLE p (id INT PRIMARY KEY)", "ALTER TABLE loose ADD FOREIGN KEY (p) REFERENCES p(id)", "CALL sneak()",
		"INSERT INTO c VALUES (2,9); SET foreign_key_checks = 1; SELECT 1",
		"BEGIN; INSERT INTO c VALUES (2,9); SET foreign_key_checks = 1; COMMIT", "INSERT INTO c VALUES (2,9); BEGIN",
	} {
		_, err := h.db.ExecContext(t.Context(), "SET foreign_key_checks = 0; "+text)
		assert.ErrorContains(t, err, "breaks the foreign key", text)
	}
	a.do("SET foreign_key_checks = 0")
	require.ErrorContains(t, a.failure("INSERT INTO c VALUES (2,9)", 1452), "row 2 of c breaks the foreign key up")
	require.ErrorContains(t, a.failure("INSERT INTO c VALUES (2,9); nonsense", 1064), "foreign key up")
	require.Len(t, h.commits, commits)
	a.do("INSERT INTO c VALUES (2,9); INSERT INTO p VALUES (9)")
	require.Len(t, h.commits, commits+1)

	draft, err := h.engine.NewDraft(t.Context(), h.Snapshot())
	require.NoError(t, err)
	user{t, draft.Conn()}.fails("SET foreign_key_checks = 0; DELETE FROM p", 1452)
	tx, err := draft.Conn().BeginTx(t.Context(), nil)
	require.NoError(t, err)
	user{t, tx}.do("DROP TABLE p")
	require.ErrorContains(t, tx.Commit(), "foreign key up")
	script := []string{"SET foreign_key_checks = 0", "INSERT INTO c VALUES (3,7)", "DELETE FROM c WHERE id = 3"}
	require.ErrorContains(t, Rerun(t.Context(), draft.Conn(), script[:2]), "foreign key up")
	require.NoError(t, Rerun(t.Context(), draft.Conn(), script))
	work, err := draft.Transaction()
	require.NoError(t, err)
	require.Equal(t, work.Base, work.Root)
	require.NoError(t, draft.Close())
}

func TestWorkWaitsForItsParents(t *testing.T) {
	p := newPort(t)
	a, reader := p.connect("shop"), p.shop.connect()
	a.do(family + "; SET foreign_key_checks = 0; INSERT INTO c VALUES (2,8),(3,9)")
	require.Contains(t, a.get("SHOW WARNINGS"), "nothing is saved yet: row 2 of c")
	a.do("COMMIT; LOCK TABLES p WRITE; INSERT INTO p VALUES (8); UNLOCK TABLES; CREATE TABLE later (id INT); BEGIN; DELETE FROM loose; ROLLBACK")
	a.failsOnWire("INSERT INTO p VALUES (8)", 1062)
	a.failsOnWire("USE spare", 1227)
	reader.do("INSERT INTO p VALUES (5)")
	reader.sees("SELECT id FROM c", "1")
	a.do("INSERT INTO p VALUES (9)")
	reader.sees("SELECT (SELECT SUM(id) FROM p), (SELECT SUM(id) FROM c), (SELECT p FROM loose), (SELECT COUNT(*) FROM later)", "25,6,9,0")

	a.do("DELETE FROM p WHERE id = 9")
	a.failsOnWire("SET foreign_key_checks = 1", 1452)
	a.sees("SELECT SUM(id) FROM p", "25")
	a.do("SET foreign_key_checks = 0; DROP TABLE p; ROLLBACK; SET foreign_key_checks = 1")

	// The parent that held work relies on is deleted meanwhile.
	a.do("SET foreign_key_checks = 0; INSERT INTO c VALUES (4,5),(5,7)")
	reader.do("DELETE FROM p WHERE id = 5")
	a.failsOnWire("INSERT INTO p VALUES (7)", 1213)
	a.sees("SELECT SUM(id) FROM c", "6")
}

func TestScriptLearnsOfUnsavedWork(t *testing.T) {
	a := newHost(t).connect()
	pooled := a.querier.(*sql.Conn)
	require.NoError(t, RunsScripts(pooled))
	a.do("SET foreign_key_checks = 0; CREATE TABLE c (p INT, FOREIGN KEY (p) REFERENCES p(id)); INSERT INTO c VALUES (1),(2)")
	state, err := ConnState(pooled)
	require.NoError(t, err)
	require.True(t, state.InTransaction)
	require.ErrorContains(t, state.Unsaved, "the row (")
	a.do("CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (1); INSERT INTO p VALUES (2)")
	state, err = ConnState(pooled)
	require.NoError(t, err)
	require.Equal(t, State{RowsAffected: 1}, state)
	a.do("SET foreign_key_checks = 1; RENAME TABLE p TO q")
	a.do("ALTER TABLE q RENAME COLUMN id TO code")
	a.do("ALTER TABLE q ADD first INT FIRST; INSERT INTO c VALUES (1)")
	a.fails("INSERT INTO c VALUES (3)", 1452)
}

func TestNoSettingLetsABadRowIn(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(`CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (1);
		CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL CHECK (n > 0), s VARCHAR(2) UNIQUE CHECK (s <> 'no'), p INT CHECK (p < 5),
			FOREIGN KEY (p) REFERENCES p(id) ON UPDATE CASCADE);
		INSERT INTO t VALUES (1,1,'a',1),(2,2,'A',NULL); SET unique_checks = 0, sql_mode = ''; ALTER TABLE t DISABLE KEYS`)
	for _, text := range []string{
		"INSERT INTO t VALUES (3,1,'a',1)", "INSERT INTO t VALUES (3,NULL,'b',1)", "INSERT INTO t VALUES (3,0.4,'b',1)", "INSERT INTO t VALUES (3,1,'not',1)",
		"INSERT IGNORE INTO t VALUES (3,NULL,'b',1)", "INSERT IGNORE INTO t VALUES (3,1,'not',1)", "INSERT IGNORE INTO t VALUES (3,1,'b',4)",
		"UPDATE IGNORE t SET n = NULL", "UPDATE IGNORE t SET s = 'a'", "UPDATE p SET id = 7",
		"INSERT INTO t VALUES (1,1,'a',1) ON DUPLICATE KEY UPDATE n = NULL", "INSERT INTO t VALUES (1,1,'a',1) ON DUPLICATE KEY UPDATE p = 4",
		"UPDATE p JOIN t SET t.n = 0", "UPDATE p LEFT JOIN t ON t.p = p.id SET t.n = NULL", "UPDATE p JOIN t SET t.p = 4", "DELETE p FROM p JOIN t",
		"ALTER TABLE t MODIFY s VARCHAR(2) COLLATE utf8mb4_0900_ai_ci", "ALTER TABLE t ADD z INT DEFAULT 0 CHECK (z > 0)",
	} {
		before := *h.root.Load()
		_, err := a.ExecContext(t.Context(), text) // IGNORE may skip the row without an error
		if !assert.Equal(t, before, *h.root.Load(), "%s: %v", text, err) {
			h.root.Store(&before)
		}
	}
	a.do("ALTER TABLE t ADD CONSTRAINT wish CHECK (n < 3) NOT ENFORCED; INSERT INTO t VALUES (3,3,'c',1)")
}
