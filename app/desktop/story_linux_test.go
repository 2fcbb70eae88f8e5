package desktop_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/internal/chinook"
	"github.com/doltswarm/doltswarm/internal/netlab"
)

const db = "music"

// customersFile makes a SQLite file with a table of customers: Chinook if it is at hand, or else a small one.
func customersFile(t *testing.T, d *desk) string {
	path := filepath.Join(d.home, db+".sqlite")
	t.Run("Chinook", func(t *testing.T) {
		require.NoError(t, os.Symlink(chinook.Path(t, "Chinook_Sqlite.sqlite"), path))
	})
	if _, err := os.Stat(path); err != nil {
		dir := "--dir=" + t.TempDir()
		d.ddolt(dir, "create", db)
		d.ddolt(dir, "sql", db, "-q", `CREATE TABLE Album (AlbumId INT PRIMARY KEY);
			CREATE TABLE Customer (CustomerId INT PRIMARY KEY, FirstName TEXT, LastName TEXT);
			INSERT INTO Customer VALUES (1, 'Inês', 'Reis'), (2, 'Bo', 'Ek'), (3, 'Cy', 'Ng'), (4, 'Di', 'Wu'), (5, 'Ed', 'Oz')`)
		d.ddolt(dir, "export", db, "-o", path)
	}
	return path
}

func (d *desk) customer(id int, column string) string {
	d.t.Helper()
	return d.value(db, fmt.Sprintf("SELECT %s FROM Customer WHERE CustomerId = %d", column, id))
}

// change selects a customer's cell and gives some input there, until the database holds the value.
func (d *desk) change(id int, column, value string, input func() bool) {
	d.t.Helper()
	old := regexp.QuoteMeta(d.customer(id, column))
	d.repeat("save "+value, func() bool { return d.click(cell, old) && input() }, func() bool { return d.customer(id, column) == value })
}

func (d *desk) edit(id int, column, value string) {
	d.t.Helper()
	d.change(id, column, value, func() bool { return d.enter(value) })
}

// show goes to a screen by the native menu's shortcut.
func (d *desk) show(screen, shortcut string, shown func() bool) {
	d.t.Helper()
	d.repeat("show "+screen, func() bool { return d.keys(shortcut) }, shown)
	d.shoot(screen)
}

// TestTwoWindowsShareADatabaseAndSettleAConflict uses the built program as two people would, on a LAN of their own.
func TestTwoWindowsShareADatabaseAndSettleAConflict(t *testing.T) {
	netlab.Run(t, func(lab *netlab.Lab) {
		a, b := newDesk(lab, "Desk"), newDesk(lab, "Van")
		both := []*desk{a, b}
		for _, d := range both {
			d.await("the first screen", func() bool { return d.shows(button, "Open a file.*")() && d.focus("DoltSwarm") })
		}
		a.shoot("start")

		file := customersFile(t, a)
		a.press("Open a file.*", func() bool { return a.focus("Open a file") })
		a.repeat("type the path", func() bool {
			return a.focus("Open a file") && a.keys("ctrl+l", "ctrl+a") && a.xdotool("type", file) && a.keys("ctrl+a")
		}, func() bool { return a.try("xclip", "-selection", "primary", "-out") == file })
		a.repeat("choose the file", func() bool { return a.focus("Open a file") && a.keys("Return") }, a.shows(button, "Import"))
		a.await("the preview", func() bool {
			_, _, enabled := a.locate(button, "Import")
			return enabled && a.focus("DoltSwarm")
		})
		a.shoot("import")
		a.press("Import", a.shows(button, "Customer"))

		a.press("Invite", a.shows(button, "Make an invite"))
		a.press("Make an invite", a.shows(button, "Copy code"))
		a.press("Copy code", func() bool { return a.clipboard() != "" })
		a.shoot("invite")
		code := a.clipboard()
		b.copyElsewhere(code)
		b.press("Join.*", b.shows(button, "Cancel"))
		b.repeat("paste the invite", func() bool { return b.keys("ctrl+a", "ctrl+v") }, b.shows(field, regexp.QuoteMeta(code)))
		b.shoot("join")
		b.press("Join", b.shows(button, "Customer"))
		a.press("Done", func() bool { return !a.shows(button, "Done")() })
		for _, d := range both {
			// Going by way of another table draws the grid anew. WebKit may not tell a screen reader of rows that were under a dialog.
			d.repeat("open the table", func() bool { return d.click(button, "Album") && d.click(button, "Customer") },
				d.shows(cell, regexp.QuoteMeta(d.customer(4, "FirstName"))))
			d.await("up to date", d.shows(button, ".*Up to date with everyone.*"))
		}

		a.edit(1, "FirstName", "Live")
		b.await("the edit of the other", b.shows(cell, "Live"))
		copied := "Live\t" + b.customer(1, "LastName")
		b.repeat("copy a range", func() bool { return b.click(cell, "Live") && b.keys("shift+Right", "ctrl+c") },
			func() bool { return b.clipboard() == copied })
		b.shoot("tables")

		b.Cut()
		for _, d := range both {
			d.await("offline", d.shows(button, ".*last seen.*"))
		}
		// A makes more changes, so it is B's side that is replayed.
		a.copyElsewhere("Only A\tÅngström\r\n")
		a.change(2, "FirstName", "Only A", func() bool { return a.keys("ctrl+v") })
		a.edit(1, "LastName", "Also A")
		a.edit(3, "FirstName", "Cell of A")
		a.edit(4, "FirstName", "Said A")
		base := b.customer(4, "FirstName")
		b.edit(5, "FirstName", "Only B")
		b.edit(3, "LastName", "Cell of B")
		b.edit(4, "FirstName", "Said B")
		for _, d := range both {
			d.await("finalize alone", func() bool { return d.status(db).Tentative == 0 })
		}
		b.shoot("offline")

		// With both at new addresses, only mDNS can bring them together.
		a.SetAddress(11)
		b.SetAddress(12)
		b.Restore()
		for _, d := range both {
			d.await("the merge", d.shows(cell, "Only A", "Ångström", "Only B", "Cell of A", "Cell of B", "Said A"))
		}
		b.await("a notification", func() bool { return b.notice.Load() == "Review needed in "+db })
		b.shoot("parked")
		a.show("history", "ctrl+3", a.shows(heading, "History"))
		a.show("sql", "ctrl+2", a.shows(button, "Run.*"))
		a.show("members", "ctrl+5", a.shows(heading, "Members.*"))
		for _, d := range both {
			d.show("conflicts", "ctrl+4", func() bool {
				return strings.Contains(strings.Join(d.labels(cell), "|"), base+"|Said A|Said B")
			})
		}
		b.repeat("take the parked change", func() bool { return b.keys("t") }, b.shows(heading, "Result"))
		b.shoot("take")
		b.repeat("settle", func() bool { return b.keys("ctrl+Return") }, func() bool { return b.status(db).Parked == 0 })
		for _, d := range both {
			d.await("no conflict", d.shows(button, "Conflicts"))
			d.show("settled", "ctrl+1", d.shows(cell, "Said B", "Only A"))
		}
		a.await("equal roots and commits", func() bool {
			here := a.status(db)
			return here == b.status(db) && here.Tentative == 0 && here.Parked == 0 && here.Commit != ""
		})
		require.Nil(t, a.notice.Load(), "only the author of a parked change is told")
		for _, d := range both {
			d.quit()
			require.NoFileExists(t, filepath.Join(d.home, ".local", "share", "doltswarm", "control", "socket"))
		}
	})
}
