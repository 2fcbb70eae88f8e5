package integration

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/store"
)

// spoilBytes flips a bit wherever the data folder holds the given bytes.
func spoilBytes(t *testing.T, dir string, needle []byte) {
	spoiled := false
	require.NoError(t, filepath.WalkDir(filepath.Join(dir, "data"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if at := bytes.Index(content, needle); at >= 0 {
			content[at]++
			spoiled, err = true, os.WriteFile(path, content, 0o600)
		}
		return err
	}))
	require.True(t, spoiled)
}

func spoilEvent(t *testing.T, dir string, id engine.EventCID) {
	spoilLog(t, dir, "UPDATE events SET sealed = CAST(REPLACE(sealed, 'shared', 'SHARED') AS BLOB) WHERE id = ?", id[:])
}

func TestRepairFetchesTheDamageAndKeepsOwnWrites(t *testing.T) {
	t.Parallel()
	blob := randomBytes(1, 3000)
	for name, spoil := range map[string]func(*testing.T, string, engine.EventCID){
		"chunk": func(t *testing.T, dir string, _ engine.EventCID) { spoilBytes(t, dir, blob[1000:1020]) },
		"event": spoilEvent,
	} {
		t.Run(name, func(t *testing.T) {
			c, a, b := pair(t, counterTable+"; CREATE TABLE photo (id INT PRIMARY KEY, body BLOB)")
			shared, err := a.ExecAndCommitContext(bounded(t), statement("INSERT INTO photo VALUES (1, ?)", blob), "shared")
			require.NoError(t, err)
			c.agree()
			b.Pause()
			b.exec("UPDATE c SET n = 1 WHERE id = 1; UPDATE c SET n = 2 WHERE id = 2")
			awaitStatus(t, b, "steps", finalized)
			tip := b.Status().Commit
			require.NoError(t, b.Close())
			// Once the chunk has left Dolt's journal, damage to it is not mistaken for a torn write.
			compact(t, b.config.Dir)
			spoil(t, b.config.Dir, shared)

			if damaged, err := engine.OpenNode(b.config); err == nil {
				_, err = damaged.Check(bounded(t))
				require.Error(t, err)
				require.NoError(t, damaged.Close())
			}
			aside := filepath.Join(t.TempDir(), "damaged")
			report, err := engine.Repair(bounded(t), b.config, aside)
			require.NoError(t, err)
			assert.Equal(t, engine.RepairReport{Rescued: 2}, report)
			assert.FileExists(t, filepath.Join(aside, "events.sqlite"))

			b.reopen()
			assert.Equal(t, tip, b.Status().Commit, "its own steps stay in history")
			b.run()
			c.agree()
			assert.Equal(t, "1 | 2", a.rows("SELECT n FROM c"))
			var body []byte
			require.NoError(t, b.DB().QueryRow("SELECT body FROM photo").Scan(&body))
			assert.Equal(t, blob, body)
		})
	}
}

// A program that embeds the engine must not found a new database in the gap that a crash has left.
func TestOpeningFinishesARepair(t *testing.T) {
	t.Parallel()
	a := newCluster(t, "a").members[0]
	a.exec(counterTable)
	require.NoError(t, a.Close())
	require.NoError(t, os.Rename(a.config.Dir, a.config.Dir+".repaired"))
	a.reopen()
	assert.Equal(t, "0 | 0", a.rows("SELECT n FROM c"))
}

func TestARestoredCopyLosesNeitherChain(t *testing.T) {
	c, a, b := pair(t, counterTable)
	backup := filepath.Join(t.TempDir(), "backup")
	require.NoError(t, b.Backup(bounded(t), backup))
	b.exec("INSERT INTO c VALUES (3,3); INSERT INTO c VALUES (4,4)")
	c.agree()

	b.config.Dir = backup
	b.reopen()
	b.exec("INSERT INTO c VALUES (5,5)")
	b.run()
	c.agree()
	assert.Equal(t, "3 | 4 | 5", a.rows("SELECT n FROM c WHERE id > 2"))
	awaitStatus(t, b, "the copy to be named", hasProblem("copied"))
	b.exec("INSERT INTO c VALUES (6,6)")
	c.agree()
	require.NoError(t, b.Close())
}

func compact(t *testing.T, dir string) {
	data, err := store.Open(t.Context(), filepath.Join(dir, "data"))
	require.NoError(t, err)
	require.NoError(t, errors.Join(data.GC(t.Context(), nil), data.Close()))
}
