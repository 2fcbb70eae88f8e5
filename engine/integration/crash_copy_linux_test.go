package integration

import (
	"archive/zip"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/eventlog"
)

var makeFixture = flag.Bool("make-fixture", false, "add a data folder of this build's format to testdata/folders")

func TestBackupWhileWritingAndRestore(t *testing.T) {
	t.Parallel()
	f := newFleet(t, nil, 2)
	a, b := f.members[0], f.members[1]
	backup := filepath.Join(t.TempDir(), "backup")
	stop := f.keepWriting(0, a)
	f.awaitWrites(20)
	before := f.written()
	a.typed("backup", a.database, backup)
	f.awaitWrites(20)
	stop()
	f.requireNothingLost()

	// Back in time on the same device, which writes before it reconnects.
	a.Pause()
	a.do("delete", a.database, "--force")
	a.typed("restore", backup)
	requireHolds(a, before)
	f.write(a)
	a.Resume()
	f.requireNothingLost()

	// The laptop is lost, and a new one takes its place.
	a.kill()
	replacement := newProcess(t, "replacement", nil)
	replacement.flags = append(replacement.flags, "--peer", b.address())
	replacement.start().typed("restore", backup)
	requireHolds(replacement, before)
	f.write(replacement)
	f.write(b)
	f.members[0] = replacement
	f.requireNothingLost()
}

// A program that copies the folder reaches its three parts at different times, in any order.
func TestFolderCopiedWhileWriting(t *testing.T) {
	t.Parallel()
	f := newFleet(t, nil, 2)
	a := f.members[0]
	f.write(a)
	before := f.written()
	var moments []string
	for range 3 {
		stop := f.keepWriting(0, a)
		f.awaitWrites(40)
		moment := t.TempDir()
		a.signal(syscall.SIGSTOP)
		require.NoError(t, os.CopyFS(moment, os.DirFS(a.file(""))))
		a.signal(syscall.SIGCONT)
		stop()
		moments = append(moments, moment)
	}
	f.requireNothingLost()
	for _, order := range [][]string{
		{"data", "events", "journal"}, {"data", "journal", "events"}, {"events", "data", "journal"},
		{"events", "journal", "data"}, {"journal", "data", "events"}, {"journal", "events", "data"},
	} {
		t.Log("copied in the order", order)
		a.Pause()
		a.stop()
		require.NoError(t, os.RemoveAll(a.file("")))
		require.NoError(t, os.Mkdir(a.file(""), 0o700))
		for i, part := range order {
			files, err := filepath.Glob(filepath.Join(moments[i], part+"*"))
			require.NoError(t, err)
			require.NoError(t, childCommand(t, "cp", slices.Concat([]string{"-a"}, files, []string{a.file("")})...).Run())
		}
		a.start()
		requireHolds(a, before)
		a.do("check", a.database)
		if order[0] == "data" {
			require.Contains(t, fmt.Sprint(a.Status().Problems), a.file("set-aside"))
			listed, err := os.ReadFile(a.file("set-aside/changes.txt"))
			require.NoError(t, err)
			require.Contains(t, string(listed), "INSERT INTO entry")
		}
		f.write(a)
		a.Resume()
		f.requireNothingLost()
	}
}

// Each fixture is a data folder as a past build left it when it was killed: with a
// healed history, an open conflict and a write that it had not shared. Its key is used for nothing else.
func TestFoldersOfEarlierBuildsOpen(t *testing.T) {
	t.Parallel()
	current := fmt.Sprintf("testdata/folders/format-%d.zip", eventlog.FormatVersion)
	if *makeFixture {
		writeFixture(t, current)
	}
	fixtures, err := filepath.Glob("testdata/folders/*.zip")
	require.NoError(t, err)
	require.Contains(t, fixtures, current, "the format has changed: run this test with -make-fixture")
	for _, fixture := range fixtures {
		archive, err := zip.OpenReader(fixture)
		require.NoError(t, err)
		old := newProcess(t, "Van", nil)
		require.NoError(t, errors.Join(os.CopyFS(old.dir, archive), archive.Close()))
		old.start()
		require.Equal(t, archive.Comment, old.Status().Root.String())
		require.Equal(t, "1,Office's,1.50 | 2,née,NULL | 3,unshared,0.10", old.rows("SELECT * FROM item ORDER BY id"))
		require.Len(t, old.conflicts(), 1)
		require.Equal(t, "Van", old.conflicts()[0].Event.AuthorName)
		old.do("check", old.database)

		old.Resume()
		old.resolveAll("take")
		newcomer := newProcess(t, "New", nil).start()
		newcomer.joinThrough(old)
		require.Equal(t, "Van's", newcomer.rows("SELECT name FROM item WHERE id = 1"))
		agree(t, old, newcomer)
	}
}

func writeFixture(t *testing.T, path string) {
	a, b := newProcess(t, "Office", nil).start(), newProcess(t, "Van", nil).start()
	a.do("create", a.database)
	a.exec("CREATE TABLE item (id INT PRIMARY KEY, name VARCHAR(20) UNIQUE, price DECIMAL(6,2)); INSERT INTO item VALUES (1, 'old', 1.5), (2, 'née', NULL)")
	b.joinThrough(a)
	b.Pause()
	a.exec(`UPDATE item SET name = "Office's" WHERE id = 1`)
	b.exec(`UPDATE item SET name = "Van's" WHERE id = 1`)
	b.Resume()
	agree(t, a, b)
	b.Pause()
	b.stop()
	b.start().exec("INSERT INTO item VALUES (3, 'unshared', 0.1)")
	root := b.Status().Root
	b.kill()
	require.NoError(t, errors.Join(os.RemoveAll(filepath.Join(b.dir, "control")), os.Remove(b.file("reserve"))))

	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	require.NoError(t, err, "a fixture is never replaced")
	archive := zip.NewWriter(file)
	require.NoError(t, errors.Join(archive.AddFS(os.DirFS(b.dir)), archive.SetComment(root.String()), archive.Close(), file.Close()))
}
