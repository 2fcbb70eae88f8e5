package integration

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/transfer"
)

func spoilLog(t *testing.T, dir, statement string, args ...any) {
	log, err := sql.Open("sqlite3", filepath.Join(dir, "events.sqlite")+"?_busy_timeout=60000")
	require.NoError(t, err)
	_, err = log.Exec(statement, args...)
	require.NoError(t, errors.Join(err, log.Close()))
}

// exported returns a table as a CSV file holds it.
func (m *member) exported(table string) string {
	path := filepath.Join(m.t.TempDir(), table+".csv")
	_, err := m.Export(bounded(m.t), path, transfer.ExportOptions{Tables: []string{table}})
	require.NoError(m.t, err)
	text, err := os.ReadFile(path)
	require.NoError(m.t, err)
	return string(text)
}

func TestDataOutlivesItsLog(t *testing.T) {
	t.Parallel()
	overwrite := func(file string) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, file), randomBytes(1, 5000), 0o600))
		}
	}
	for name, spoil := range map[string]func(*testing.T, string){
		"no commits":          func(t *testing.T, dir string) { spoilLog(t, dir, "DELETE FROM commits") },
		"unreadable events":   func(t *testing.T, dir string) { spoilLog(t, dir, "UPDATE events SET sealed = x'00'") },
		"no log":              func(t *testing.T, dir string) { require.NoError(t, os.Remove(filepath.Join(dir, "events.sqlite"))) },
		"overwritten log":     overwrite("events.sqlite"),
		"overwritten journal": overwrite("journal.sqlite"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newCluster(t, "a").members[0]
			a.exec(counterTable + "; UPDATE c SET n = 7 WHERE id = 2")
			require.NoError(t, a.Close())
			compact(t, a.config.Dir)
			spoil(t, a.config.Dir)

			for _, open := range []func(engine.NodeConfig) (*engine.Node, error){engine.OpenExisting, engine.OpenNode} {
				node, err := open(a.config)
				require.NoError(t, err)
				a.Node = node
				assert.Contains(t, a.exported("c"), "2,7")
				status := a.Status()
				assert.Equal(t, engine.StateFaulty, status.State)
				require.Len(t, status.Problems, 1)
				assert.Contains(t, status.Problems[0].Message, "its history is damaged")

				require.ErrorContains(t, a.try("DELETE FROM c"), "can only be read")
				_, checkErr := a.Check(bounded(t))
				_, inviteErr := a.Invite(engine.InviteOptions{})
				for _, err := range []error{checkErr, inviteErr, a.Sync(bounded(t)), a.Backup(bounded(t), t.TempDir())} {
					require.ErrorIs(t, err, engine.ErrReadOnly)
				}
				_, err = open(a.config)
				require.ErrorIs(t, err, engine.ErrLocked)
				assert.False(t, a.CanReopen())
				require.NoError(t, a.Close())
			}
		})
	}
}
