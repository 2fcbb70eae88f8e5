package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConfirmEndsTheWarningAboutARestoredFolder(t *testing.T) {
	office, van, restored := newFolder(t), newFolder(t), newFolder(t)
	office.serve("Office")
	office.ok("create", "db")
	office.csv("CREATE TABLE t (id INT PRIMARY KEY)")
	van.ok(append([]string{"join", office.invite(), "--name", "Van"}, loopback...)...)
	van.ok("backup", "db", restored.dir)
	van.csv("INSERT INTO t VALUES (1)")
	van.ok("sync", "db")
	restored.csv("INSERT INTO t VALUES (2)")
	restored.ok(append([]string{"sync", "db"}, loopback...)...)
	require.Equal(t, "id\n1\n2\n", office.csv("SELECT * FROM t"))

	require.Contains(t, office.ok("status", "db"), "copied or restored")
	office.ok("confirm", "db", "van")
	require.NotContains(t, office.ok("status", "db"), "copied or restored")
}
