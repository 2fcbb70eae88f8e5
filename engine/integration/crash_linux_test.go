package integration

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var killRounds = flag.Int("kills", 6, "how many times TestKillAtRandomMoments kills a member")

// doltJournal is the file, within a database's folder, to which Dolt appends all chunks.
var doltJournal = "data/.dolt/noms/" + strings.Repeat("v", 32)

// activity is something that a member may be doing when it dies. It hands the
// work to crash, which runs it, kills the victim during it and starts that again.
type activity func(f *fleet, victim, other *process, crash func(work func() error))

func duringWrites(f *fleet, victim, _ *process, crash func(func() error)) {
	defer f.keepWriting(0, victim, victim)()
	crash(func() error { return f.try(victim, 10) })
}

func duringSync(f *fleet, victim, other *process, crash func(func() error)) {
	victim.Pause()
	require.NoError(f.t, f.try(other, 30))
	crash(victim.catchUp)
	victim.Resume()
}

func duringHeal(f *fleet, victim, other *process, crash func(func() error)) {
	victim.Pause()
	f.clash(victim, other)
	require.NoError(f.t, f.try(victim, 15))
	require.NoError(f.t, f.try(other, 15))
	crash(victim.catchUp)
	victim.Resume()
}

func duringResolution(f *fleet, victim, other *process, crash func(func() error)) {
	victim.Pause()
	f.clash(victim, other)
	victim.Resume()
	agree(f.t, victim, other)
	require.NotZero(f.t, victim.Status().Parked)
	var settled bool
	crash(func() error {
		_, err := victim.send("resolve", victim.database, "--all", "--take")
		settled = err == nil
		return err
	})
	if settled {
		require.Zero(f.t, victim.Status().Parked)
	}
}

func duringImport(f *fleet, victim, _ *process, crash func(func() error)) {
	const rows = 5000
	table := fmt.Sprint("import", f.lastID.Add(1))
	file := writeSheet(f.t, table, rows, 40)
	var imported bool
	crash(func() error {
		_, err := victim.send("import", victim.database, file)
		imported = err == nil
		return err
	})
	if imported || victim.rows("SHOW TABLES LIKE '%s'", table) != "" {
		require.Equal(f.t, fmt.Sprint(rows), victim.rows("SELECT COUNT(*) FROM %s", table))
	}
}

func duringJoin(f *fleet, victim, other *process, crash func(func() error)) {
	agree(f.t, victim, other)
	victim.do("delete", victim.database, "--force")
	code := other.do("invite", other.database)
	crash(func() error {
		_, err := victim.send("join", code)
		return err
	})
	if victim.do("list") == "" {
		victim.do("join", code)
	}
}

// try makes count writes, and stops at the first that fails.
func (f *fleet) try(p *process, count int) error {
	for range count {
		if _, err := f.attempt(p, "", false); err != nil {
			return err
		}
	}
	return nil
}

func (p *process) catchUp() error {
	_, err := p.send("resume")
	if err == nil {
		_, err = p.send("sync", p.database)
	}
	return err
}

// writeSheet makes a CSV file with a key and a column of noise.
func writeSheet(t *testing.T, table string, rows, width int) string {
	var sheet strings.Builder
	sheet.WriteString("id,noise\n")
	for row := range rows {
		fmt.Fprintf(&sheet, "%d,%s\n", row+1, noise(uint64(row), width))
	}
	file := filepath.Join(t.TempDir(), table+".csv")
	require.NoError(t, os.WriteFile(file, []byte(sheet.String()), 0o600))
	return file
}

// ordeal is an activity with how long it takes on this machine, so that most crashes land within it.
type ordeal struct {
	name   string
	run    activity
	window time.Duration
}

// rehearseOrdeals times each activity by doing it once in peace.
func (f *fleet) rehearseOrdeals() []ordeal {
	ordeals := []ordeal{
		{"writes", duringWrites, 0}, {"a sync", duringSync, 0}, {"a heal", duringHeal, 0},
		{"a resolution", duringResolution, 0}, {"an import", duringImport, 0}, {"a join", duringJoin, 0},
	}
	for i := range ordeals {
		ordeals[i].run(f, f.members[1], f.members[0], func(work func() error) {
			began := time.Now()
			require.NoError(f.t, work(), ordeals[i].name)
			ordeals[i].window = time.Since(began)
		})
	}
	return ordeals
}

// crashDuring kills the victim at a random moment of an ordeal, and starts it again.
func (f *fleet) crashDuring(doing ordeal, victim, other *process) {
	doing.run(f, victim, other, func(work func() error) {
		result := make(chan error, 1)
		go func() { result <- work() }()
		delay := time.Duration(f.random.Float64() * 1.1 * float64(doing.window))
		time.Sleep(delay)
		victim.kill()
		f.t.Logf("killed %s %v into %s; cut short: %t", victim.name, delay.Round(time.Millisecond), doing.name, <-result != nil)
		victim.start()
	})
	f.requireNothingLost()
}

func TestKillAtRandomMoments(t *testing.T) {
	t.Parallel()
	f := newFleet(t, nil, 2)
	ordeals := f.rehearseOrdeals()
	for round := range *killRounds {
		first := f.random.IntN(2)
		f.crashDuring(ordeals[round%len(ordeals)], f.members[first], f.members[1-first])
	}
}

func TestKillDuringGarbageCollection(t *testing.T) {
	t.Parallel()
	f := newFleet(t, nil, 1)
	a := f.members[0]
	const rows, width = 2000, 10_000
	a.do("import", a.database, writeSheet(t, "bulk", rows, width))
	require.NoError(t, f.try(a, 10))
	awaitStatus(t, a, "the writes to be saved", finalized)
	a.stop()
	a.start().Status()

	// A large journal that has long been idle is collected at the next look.
	require.NoError(t, os.Chtimes(a.file(doltJournal), time.Time{}, time.Now().Add(-time.Hour)))
	eventually(t, func() error {
		if made, err := filepath.Glob(a.file("data/.dolt/temptf/*")); err != nil || len(made) == 0 {
			return fmt.Errorf("no collection began: %w", err)
		}
		return nil
	})
	stop := f.keepWriting(0, a)
	time.Sleep(time.Duration(f.random.Int64N(int64(200 * time.Millisecond))))
	a.kill()
	stop()

	a.start()
	f.write(a)
	f.add(newProcess(t, "b", nil).start())
	f.requireNothingLost()
	require.Equal(t, fmt.Sprint(rows, ",", rows*width), f.members[1].rows("SELECT COUNT(*), CAST(SUM(LENGTH(noise)) AS SIGNED) FROM bulk"))
}
