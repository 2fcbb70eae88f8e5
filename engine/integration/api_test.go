package integration

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
)

const counterTable = "CREATE TABLE c (id INT PRIMARY KEY, n INT); INSERT INTO c VALUES (1,0),(2,0)"

func pair(t *testing.T, setup string) (*cluster, *member, *member) {
	t.Parallel()
	c := newCluster(t, "a", "b")
	c.members[0].exec(setup)
	c.agree()
	return c, c.members[0], c.members[1]
}

func TestStagedWorkIsPrivateAndBecomesOneEvent(t *testing.T) {
	c, a, b := pair(t, counterTable)
	before := a.Status().Events
	require.NoError(t, a.Stage(statement("CREATE TABLE note (id INT PRIMARY KEY)")))
	require.NoError(t, a.Stage(statement("INSERT INTO note VALUES (1)")))
	require.Error(t, a.Stage(func(tx *sql.Tx) error {
		require.NoError(t, statement("INSERT INTO note VALUES (2)")(tx))
		return errors.New("changed my mind")
	}))
	require.Error(t, a.try("SELECT * FROM note"))

	b.exec("UPDATE c SET n = 5 WHERE id = 2")
	c.agree()
	require.NoError(t, a.Commit("Add notes"))
	require.NoError(t, a.Commit("nothing is staged"))
	c.agree()
	assert.Equal(t, before+2, b.Status().Events)
	assert.Equal(t, "1,5", b.rows("SELECT note.id, n FROM note, c WHERE c.id = 2"))
	assert.Equal(t, "a,Add notes", b.rows("SELECT committer, SUBSTRING_INDEX(message, '\n', 1) FROM dolt_log LIMIT 1"))
}

func TestAStagedDraftThatClashesWritesNothing(t *testing.T) {
	_, a, _ := pair(t, counterTable)
	require.NoError(t, a.Stage(statement("UPDATE c SET n = 1")))
	a.exec("UPDATE c SET n = 2 WHERE id = 1")
	require.ErrorAs(t, a.Commit(""), new(*engine.ClashError))
	assert.Equal(t, "2 | 0", a.rows("SELECT n FROM c ORDER BY id"))
}

func TestEightClientsCountToEightHundred(t *testing.T) {
	c, a, b := pair(t, counterTable)
	var clients sync.WaitGroup
	for client := range 8 {
		clients.Go(func() {
			for range 100 {
				_, err := c.members[client%2].DB().Exec("UPDATE c SET n = n + 1 WHERE id = 1")
				assert.NoError(t, err)
			}
		})
	}
	clients.Wait()
	c.agree()
	assert.Equal(t, "800", a.rows("SELECT n FROM c WHERE id = 1"))
	assert.Zero(t, b.Status().Parked)
	assert.Zero(t, a.Status().Counters.Joins+b.Status().Counters.Joins, "members that stay connected have one linear history")
}

func TestTwoReadThenWritesNeverBothCommit(t *testing.T) {
	c, a, b := pair(t, counterTable)
	var txs []*sql.Tx
	for range 2 {
		tx, err := a.DB().Begin()
		require.NoError(t, err)
		var n int
		require.NoError(t, tx.QueryRow("SELECT n FROM c WHERE id = 1").Scan(&n))
		require.NoError(t, statement("UPDATE c SET n = ? WHERE id = 1", n+1)(tx))
		txs = append(txs, tx)
	}
	// The open transactions hold up neither writers nor sync.
	a.exec("UPDATE c SET n = 7 WHERE id = 2")
	b.exec("INSERT INTO c VALUES (3,3)")
	c.agree()

	require.NoError(t, txs[0].Commit())
	var refused *engine.SQLError
	require.ErrorAs(t, txs[1].Commit(), &refused)
	assert.EqualValues(t, 1213, refused.Number)
	assert.Equal(t, "1 | 7 | 3", a.rows("SELECT n FROM c ORDER BY id"))
}

func TestExecAndCommitRetriesAClash(t *testing.T) {
	_, a, _ := pair(t, counterTable)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 10 {
				assert.NoError(t, a.ExecAndCommit(func(tx *sql.Tx) error {
					var n int
					if err := tx.QueryRow("SELECT n FROM c WHERE id = 1").Scan(&n); err != nil {
						return err
					}
					return statement("UPDATE c SET n = ? WHERE id = 1", n+1)(tx)
				}, ""))
			}
		})
	}
	writers.Wait()
	assert.Equal(t, "40", a.rows("SELECT n FROM c WHERE id = 1"))
}

func TestSyncWorksWithoutRun(t *testing.T) {
	_, a, b := pair(t, counterTable)
	b.reopen()
	a.exec("UPDATE c SET n = 1 WHERE id = 1")
	b.exec("UPDATE c SET n = 2 WHERE id = 2")
	assert.Equal(t, 1, b.Status().Unshared)

	require.NoError(t, b.Sync(bounded(t)))
	assert.Equal(t, "1 | 2", a.rows("SELECT n FROM c ORDER BY id"))
	assert.Equal(t, a.Status().Commit, b.Status().Commit)
	assert.Equal(t, a.Status().Root, b.Status().Root)
	assert.Zero(t, b.Status().Unshared)

	id, err := a.ExecAndCommitContext(bounded(t), statement("UPDATE c SET n = 9 WHERE id = 1"), "")
	require.NoError(t, err)
	written, err := a.Event(bounded(t), id)
	require.NoError(t, err)
	require.NoError(t, b.SyncHint(bounded(t), written.HLC))
	assert.Equal(t, "9", b.rows("SELECT n FROM c WHERE id = 1"))

	b.Pause()
	require.ErrorIs(t, b.Sync(bounded(t)), engine.ErrPaused)
}

func TestWatchPushesPeersChangesAndParking(t *testing.T) {
	c, a, b := pair(t, counterTable)
	ctx, cancel := context.WithCancel(bounded(t))
	updates := b.Watch(ctx)
	next := func(wanted func(engine.Update) bool) engine.Update {
		for update := range updates {
			if wanted(update) {
				return update
			}
		}
		t.Fatal("the update never came")
		return engine.Update{}
	}
	a.exec("UPDATE c SET n = 1 WHERE id = 1")
	update := next(func(u engine.Update) bool { return len(u.Events) > 0 })
	assert.Equal(t, []string{"c"}, update.Tables)
	assert.Equal(t, "a", update.Events[0].AuthorName)

	c.agree()
	c.pause()
	a.exec("UPDATE c SET n = 2")
	b.exec("UPDATE c SET n = 3")
	c.heal()
	assert.Equal(t, "b", next(func(u engine.Update) bool { return len(u.Parked) > 0 }).Parked[0].AuthorName)
	cancel()
	for range updates {
		t.Log("an update was on its way")
	}
}

func TestEventsShowTheForkTheParkedEventAndTheJoin(t *testing.T) {
	c, a, b := pair(t, counterTable)
	c.pause()
	a.exec("UPDATE c SET n = 1 WHERE id = 1")
	awaitStatus(t, a, "a step", finalized)
	b.exec("UPDATE c SET n = 2 WHERE id = 1")
	awaitStatus(t, b, "a step", finalized)
	c.heal()

	page, err := a.Events(bounded(t), engine.EventQuery{Limit: 3})
	require.NoError(t, err)
	assert.Equal(t, 6, page.Total)
	parked, first, fork := page.Events[0], page.Events[1], page.Events[2]
	assert.Equal(t, engine.EventParked, parked.State)
	assert.Equal(t, engine.EventFinalized, first.State)
	assert.Equal(t, []engine.EventCID{fork.ID}, parked.Parents)
	assert.Equal(t, []engine.EventCID{fork.ID}, first.Parents)
	assert.ElementsMatch(t, []engine.EventCID{parked.ID, first.ID}, parked.Join)

	for want, query := range map[int]engine.EventQuery{
		1: {Author: b.Device()},
		4: {Table: "C"},
		3: {Table: "c", Row: []string{"1"}},
		2: {Since: first.At},
	} {
		page, err := b.Events(bounded(t), query)
		require.NoError(t, err)
		assert.Equal(t, want, page.Total, "%+v", query)
		assert.Len(t, page.Events, want)
	}
	found, err := a.FindEvent(parked.ID.String()[:7])
	require.NoError(t, err)
	assert.Equal(t, parked.ID, found)
	assert.Equal(t, "b,parked", a.rows("SELECT author, state FROM swarm_events LIMIT 1"))
}

func TestRevertIsANewEvent(t *testing.T) {
	c, a, b := pair(t, counterTable)
	added, err := a.ExecAndCommitContext(bounded(t), statement("UPDATE c SET n = n + 5 WHERE id = 1"), "")
	require.NoError(t, err)
	set, err := a.ExecAndCommitContext(bounded(t), statement("UPDATE c SET n = 1 WHERE id = 2"), "")
	require.NoError(t, err)
	a.exec("UPDATE c SET n = n + 2")
	c.agree()

	_, err = b.Revert(bounded(t), added)
	require.NoError(t, err)
	_, err = b.Revert(bounded(t), set)
	require.ErrorIs(t, err, engine.ErrRefused)
	c.agree()
	assert.Equal(t, "2 | 3", a.rows("SELECT n FROM c ORDER BY id"))

	then, err := b.SnapshotAt(bounded(t), added)
	require.NoError(t, err)
	defer func() { require.NoError(t, then.Close()) }()
	assert.Equal(t, "5 | 0", rowsOf(t, then, "SELECT n FROM c ORDER BY id"))
	stale, err := then.KnownStale(engine.Table("c"))
	require.NoError(t, err)
	assert.Equal(t, []bool{true}, stale)
}

func TestHistoryNamesTheRealAuthors(t *testing.T) {
	c, a, b := pair(t, counterTable)
	before := a.Status().Commit
	began := time.Now().Add(-time.Second)
	b.exec("UPDATE c SET n = 4 WHERE id = 2")
	c.agree()
	assert.Equal(t, "1,a | 2,b", a.rows("SELECT id, committer FROM dolt_blame_c ORDER BY id"))
	assert.Equal(t, "b,c", a.rows("SELECT committer, table_name FROM dolt_diff LIMIT 1"))
	assert.Equal(t, "0", a.rows(fmt.Sprintf("SELECT n FROM c AS OF '%s' WHERE id = 2", before)))
	var date time.Time
	require.NoError(t, a.DB().QueryRow("SELECT date FROM dolt_log LIMIT 1").Scan(&date))
	assert.WithinRange(t, date, began, time.Now())
}

func TestALargeChangeIsFetched(t *testing.T) {
	c, a, b := pair(t, "CREATE TABLE big (id INT PRIMARY KEY, body LONGBLOB)")
	require.NoError(t, a.ExecAndCommit(func(tx *sql.Tx) error {
		for id := range 12 {
			if err := statement("INSERT INTO big VALUES (?, ?)", id, randomBytes(uint64(id), 1<<19))(tx); err != nil {
				return err
			}
		}
		return nil
	}, ""))
	c.agree()
	var body []byte
	require.NoError(t, b.DB().QueryRow("SELECT body FROM big WHERE id = 7").Scan(&body))
	assert.Equal(t, randomBytes(7, 1<<19), body)
	b.reopen()
	_, err := b.Check(bounded(t))
	require.NoError(t, err)
}

func TestOpeningAFolderWrongly(t *testing.T) {
	t.Parallel()
	a := newCluster(t, "a").members[0]
	_, err := engine.OpenNode(a.config)
	require.ErrorIs(t, err, engine.ErrLocked)

	require.NoError(t, a.Close())
	require.ErrorIs(t, a.ExecAndCommit(statement("SELECT 1"), ""), engine.ErrClosed)
	other := a.config
	other.Repo.RepoName = "other"
	_, err = engine.OpenNode(other)
	require.ErrorIs(t, err, engine.ErrWrongDatabase)

	log, err := sql.Open("sqlite3", filepath.Join(a.config.Dir, "events.sqlite"))
	require.NoError(t, err)
	_, err = log.Exec("PRAGMA user_version = 99")
	require.NoError(t, errors.Join(err, log.Close()))
	_, err = engine.OpenNode(a.config)
	require.ErrorIs(t, err, engine.ErrNewerFormat)
}

func TestFilesAreTheOwnersAlone(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "node")
	node, err := engine.OpenNode(engine.NodeConfig{Dir: dir, Repo: repo})
	require.NoError(t, err)
	defer func() { require.NoError(t, node.Close()) }()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.NotEmpty(t, entries)
	for _, entry := range entries {
		info, err := entry.Info()
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, entry.Name())
	}
}
