package app

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTwoCopiesOnlineAtOnceTakeTurns(t *testing.T) {
	// The lower key offers the link, so each order takes another path.
	for _, officeIsLower := range []bool{true, false} {
		t.Run(fmt.Sprint("the office has the lower key: ", officeIsLower), func(t *testing.T) {
			t.Parallel()
			first := create(t, serve(t, t.TempDir()), "CREATE TABLE t (id INT PRIMARY KEY)")
			office, other := first, join(t, first)
			if (office.Device().Compare(other.Device()) < 0) != officeIsLower {
				office, other = other, office
			}
			dirs := []string{other.device.Dir(), filepath.Join(t.TempDir(), "twin")}
			require.NoError(t, other.device.Close())
			require.NoError(t, copyFolder(t.Context(), dirs[0], dirs[1]))
			for i, dir := range dirs {
				device := open(t, dir)
				exec(t, database(t, device, "stock"), fmt.Sprintf("INSERT INTO t VALUES (%d)", i))
				require.NoError(t, device.Close())
			}
			van, twin := database(t, serve(t, dirs[0]), "stock"), database(t, serve(t, dirs[1]), "stock")
			for _, db := range []*Database{office, van, twin} {
				eventually(t, func() bool { return query(t, db, "SELECT * FROM t") == "0;1" })
			}
			require.True(t, van.MustMove())
			require.False(t, twin.MustMove())
		})
	}
}
