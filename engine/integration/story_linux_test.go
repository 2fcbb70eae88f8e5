package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app/sample"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/internal/chinook"
	"github.com/doltswarm/doltswarm/internal/netlab"
)

// story is the main job, on the tables of one file.
type story struct {
	file         string
	tables, rows int
	// total is a query for figures that must survive the import and the join, and want is its result.
	total, want string
	// The edits go to two text columns of the rows of table whose key is 1 to 5.
	table, key, first, second string
}

func TestStoryOnChinook(t *testing.T) {
	story{
		file: chinook.Path(t, "Chinook_Sqlite.sqlite"), tables: 11, rows: 15607,
		total: "SELECT COUNT(*), SUM(Total) FROM Invoice", want: "412,2328.60",
		table: "Customer", key: "CustomerId", first: "City", second: "Phone",
	}.play(t)
}

func TestStoryOnTheSample(t *testing.T) {
	file := filepath.Join(t.TempDir(), "stockroom.sql")
	require.NoError(t, os.WriteFile(file, []byte(sample.Stockroom), 0o600))
	story{
		file: file, tables: 4, rows: strings.Count(sample.Stockroom, "\n  ("),
		total: "SELECT COUNT(*), SUM(unit_cost) FROM items WHERE id <= 10", want: "10,46.02",
		table: "suppliers", key: "id", first: "name", second: "town",
	}.play(t)
}

func (s story) play(t *testing.T) {
	inLab(t, func(lab *netlab.Lab) {
		a, b := newProcess(t, "Office", lab.NewHost()).start(), newProcess(t, "Van", lab.NewHost()).start()
		a.typed("create", a.database, "--from", s.file)
		s.requireWhole(a)
		require.Equal(t, "Joined shop", b.typed("join", a.typed("invite", a.database)))
		s.requireWhole(b)

		// With both at new addresses, only mDNS can bring them together.
		a.stop()
		b.stop()
		a.host.SetAddress(101)
		b.host.SetAddress(102)
		a.start()
		b.start()
		awaitStatus(t, b, "the other member", inState(engine.StateSynced))
		s.edit(a, 1, s.first, "Seen at once")
		b.awaitRows("Seen at once", s.cell(1, s.first))

		s.settle(a, b, s.workApart(a, b))

		a.stop()
		c := newProcess(t, "Stockroom", lab.NewHost()).start()
		c.typed("join", b.typed("invite", b.database))
		s.requireWhole(c)
		require.Equal(t, "Van's", c.rows(s.cell(5, s.first)))
		s.edit(c, 1, s.second, "From the newcomer")
		b.stop()
		a.start() // it has never heard of c, and nobody else is there to tell it
		a.awaitRows("From the newcomer", s.cell(1, s.second))
		b.start()
		agree(t, a, b, c)
		for _, p := range []*process{a, b, c} {
			require.Len(t, p.Status().Members, 3)
			p.do("check", p.database)
		}
	})
}

func (s story) cell(row int, column string) string {
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s = %d", column, s.table, s.key, row)
}

func (s story) edit(p *process, row int, column, value string) {
	p.typed("sql", p.database, "-q", fmt.Sprintf("UPDATE %s SET %s = %q WHERE %s = %d", s.table, column, value, s.key, row))
}

func (s story) requireWhole(p *process) {
	tables, rows := strings.Split(p.rows("SHOW TABLES"), " | "), 0
	for _, table := range tables {
		count, err := strconv.Atoi(p.rows("SELECT COUNT(*) FROM `%s`", table))
		require.NoError(p.t, err)
		rows += count
	}
	require.Len(p.t, tables, s.tables)
	require.Equal(p.t, s.rows, rows)
	require.Equal(p.t, s.want, p.rows(s.total))
}

// workApart cuts the link, edits on both sides and mends it. It returns the one conflict.
func (s story) workApart(a, b *process) engine.Conflict {
	t, base := a.t, a.rows(s.cell(5, s.first))
	awaitStatus(t, a, "word that the edit arrived", func(s engine.Status) bool { return s.Unshared == 0 })
	b.host.Cut()
	cut := time.Now()
	for p, other := range map[*process]*process{a: b, b: a} {
		awaitStatus(t, p, "the cut to show", inState(engine.StateOffline))
		require.Contains(t, p.typed("status", p.database), "Offline. "+other.name+" last seen")
		require.WithinRange(t, p.Status().LastSync, cut.Add(-patience), cut)
	}
	for i, p := range []*process{a, b} {
		s.edit(p, 2+i, s.first, p.name+"'s row")
		s.edit(p, 4, []string{s.first, s.second}[i], p.name+"'s cell")
		s.edit(p, 5, s.first, p.name+"'s")
		require.Equal(t, 3, p.Status().Unshared)
	}
	awaitStatus(t, a, "a history of its own", finalized)
	awaitStatus(t, b, "a history of its own", finalized)

	b.host.Restore()
	restored := time.Now()
	agree(t, a, b)
	t.Logf("they agreed %v after the link returned", time.Since(restored).Round(time.Millisecond))
	for _, p := range []*process{a, b} {
		require.Equal(t, "Office's row", p.rows(s.cell(2, s.first)))
		require.Equal(t, "Van's row", p.rows(s.cell(3, s.first)))
		require.Equal(t, "Office's cell,Van's cell", p.rows(s.cell(4, s.first+", "+s.second)))
		require.Equal(t, "Office's", p.rows(s.cell(5, s.first)))

		require.Len(t, p.conflicts(), 1)
		conflict := p.conflicts()[0]
		require.Empty(t, conflict.Followers)
		require.Equal(t, []string{"Office", "Van"}, []string{conflict.Other.AuthorName, conflict.Event.AuthorName})
		require.WithinRange(t, conflict.Other.At, cut, conflict.Event.At)
		require.WithinRange(t, conflict.Event.At, cut, restored)
		row, column := conflict.Diff[0].Rows[0], slices.Index(conflict.Diff[0].Columns, s.first)
		require.Equal(t, []string{base, "Office's", "Van's"}, []string{*row.Base[column], *row.Current[column], *row.Changed[column]})

		newest := report[[]engine.EventInfo](p, "log")[0]
		require.Equal(t, engine.EventParked, newest.State)
		require.Len(t, newest.Join, 2)
	}
	return b.conflicts()[0]
}

func (s story) settle(a, b *process, conflict engine.Conflict) {
	b.typed("resolve", b.database, conflict.ID.Short(), "--take")
	agree(a.t, a, b)
	for _, p := range []*process{a, b} {
		require.Empty(p.t, p.conflicts())
		require.Equal(p.t, "Van's", p.rows(s.cell(5, s.first)))
		require.Equal(p.t, a.Status().Commit.String(), p.rows("SELECT DOLT_HASHOF('main')"))
	}
}
