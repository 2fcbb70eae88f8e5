package api

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/app/console"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/transfer"
)

// page is a window that keeps what it is told.
type page struct {
	*Backend
	t *testing.T

	mutex sync.Mutex
	heard []any
}

type notification string

func (p *page) Emit(_ string, data any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.heard = append(p.heard, data)
}

func (p *page) Notify(title, _ string) { p.Emit("", notification(title)) }

func heard[T any](p *page, matches func(T) bool) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.ContainsFunc(p.heard, func(data any) bool {
		event, ok := data.(T)
		return ok && matches(event)
	})
}

func openPage(t *testing.T) *page {
	t.Helper()
	device, err := app.Open(t.TempDir(), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, device.Close()) })
	p := &page{t: t}
	p.Backend = New(t.Context(), device, nil, p)
	require.NoError(t, device.Serve(app.ServeOptions{Network: app.Network{Listen: []string{"/ip4/127.0.0.1/tcp/0"}, NoMDNS: true}, Observer: Observer(p)}))
	return p
}

func (p *page) sql(script string) console.Run {
	p.t.Helper()
	run, err := p.RunSQL("", "db", script)
	require.NoError(p.t, err)
	return run
}

func (p *page) inTransaction() bool {
	p.t.Helper()
	open, err := p.InTransaction("db")
	require.NoError(p.t, err)
	return open
}

func (p *page) status() *engine.Status { return p.Databases()[0].Status }

func (p *page) create() *page {
	p.t.Helper()
	_, err := p.CreateDatabase("db")
	require.NoError(p.t, err)
	require.Empty(p.t, p.sql("CREATE TABLE t (id INT PRIMARY KEY, note TEXT); INSERT INTO t VALUES (1, 'base')").Error)
	return p
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 10*time.Millisecond)
}

func TestChangesArePushedAndOnlyTheAuthorIsNotified(t *testing.T) {
	office, van := openPage(t).create(), openPage(t)
	invite, err := office.Invite("db", engine.Editor)
	require.NoError(t, err)
	_, err = van.Join("joining", invite.Code)
	require.NoError(t, err)
	require.True(t, heard(van, func(p Progress) bool { return p.Job == "joining" }))

	office.sql("INSERT INTO t VALUES (2, 'new')")
	eventually(t, func() bool {
		return heard(van, func(c DatabaseChange) bool { return c.History && slices.Equal(c.Tables, []string{"t"}) })
	})

	require.NoError(t, van.Pause())
	office.sql("UPDATE t SET note = 'office' WHERE id = 1")
	van.sql("UPDATE t SET note = 'van' WHERE id = 1")
	// Until both are final, which side is parked may still change.
	eventually(t, func() bool { return office.status().Tentative+van.status().Tentative == 0 })
	require.NoError(t, van.Resume())
	for _, p := range []*page{office, van} {
		eventually(t, func() bool { return heard(p, func(c DatabaseChange) bool { return c.Status.Conflicts == 1 }) })
	}
	notified := func(p *page) bool { return heard(p, func(n notification) bool { return n == "Review needed in db" }) }
	eventually(t, func() bool { return notified(office) || notified(van) })
	conflicts, err := van.Conflicts("db")
	require.NoError(t, err)
	require.Equal(t, conflicts[0].Event.Author == van.Device().ID, notified(van))
	require.NotEqual(t, notified(office), notified(van))
}

func TestConsoleKeepsItsConnectionAndPages(t *testing.T) {
	p := openPage(t).create()
	run := p.sql("BEGIN;\nUPDATE t SET note = 'mine';\nSELECT nothing FROM t;\nCOMMIT")
	require.Equal(t, 3, run.ErrorLine)
	require.True(t, p.inTransaction())
	require.EqualValues(t, 1, run.Results[1].Affected)
	require.Equal(t, [][]cells.Cell{{new("mine")}}, p.sql("SELECT note FROM t").Results[0].Rows)
	p.sql("ROLLBACK")
	require.False(t, p.inTransaction())
	require.Equal(t, [][]cells.Cell{{new("base")}}, p.sql("SELECT note FROM t").Results[0].Rows)

	result := p.sql("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) SELECT i, X'FF' AS b FROM n").Results[0]
	require.Equal(t, []console.Column{{Name: "i", Kind: cells.Integer}, {Name: "b", Kind: cells.Binary}}, result.Columns)
	require.Equal(t, [2]int{200, 500}, [2]int{len(result.Rows), result.Total})
	rows, err := p.ResultRows("db", 0, 499, 200)
	require.NoError(t, err)
	require.Equal(t, [][]cells.Cell{{new("500"), new("0xFF")}}, rows)
}

func TestCancelStopsACallEvenIfItComesFirst(t *testing.T) {
	p := openPage(t).create()
	p.Cancel("early")
	_, err := p.RunSQL("early", "db", "DROP TABLE t")
	require.EqualError(t, err, "cancelled")

	before := p.status().Events
	go func() {
		for t.Context().Err() == nil {
			if p.status().Events > before {
				p.Cancel("slow")
				return
			}
			time.Sleep(5 * time.Millisecond)
		}
	}()
	_, err = p.RunSQL("slow", "db", "SET @kept = 7; DELETE FROM t; SELECT SLEEP(600)")
	require.EqualError(t, err, "cancelled")
	require.Equal(t, [][]cells.Cell{{new("7"), new("0")}}, p.sql("SELECT @kept, COUNT(*) FROM t").Results[0].Rows)
}

func TestPanicBecomesAnError(t *testing.T) {
	err := newJobs(context.Background(), nil).do("", func(job) error { panic("broken") })
	require.EqualError(t, err, "internal error: broken")
}

func TestSampleIsExportedPreviewedAndOpened(t *testing.T) {
	p := openPage(t)
	name, err := p.CreateSample("")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "copy.xlsx")
	exported, err := p.Export("", name, path, transfer.ExportOptions{})
	require.NoError(t, err)
	preview, err := p.InspectFile("", path, transfer.Options{})
	require.NoError(t, err)
	require.Len(t, preview.Tables, len(exported.Tables))
	copied, err := p.CreateFromFile("", "", path, transfer.Options{})
	require.NoError(t, err)
	require.Equal(t, "copy", copied)

	backup, err := p.Backup("", copied, t.TempDir())
	require.NoError(t, err)
	entries, err := os.ReadDir(backup)
	require.NoError(t, err)
	require.NotEmpty(t, entries)
}
