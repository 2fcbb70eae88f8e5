package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app/control"
)

var loopback = []string{"--no-mdns", "--listen", "/ip4/127.0.0.1/tcp/0"}

// folder runs ddolt on one data folder.
type folder struct {
	t   *testing.T
	dir string
}

type outcome struct {
	out, err string
	status   int
}

func newFolder(t *testing.T) folder { return folder{t, t.TempDir()} }

func (f folder) run(ctx context.Context, input io.Reader, args ...string) outcome {
	var out, errs strings.Builder
	status := Run(ctx, append([]string{"--dir", f.dir}, args...), control.Stdio{In: input, Out: &out, Err: &errs})
	return outcome{out.String(), errs.String(), status}
}

func (f folder) ok(args ...string) string {
	f.t.Helper()
	result := f.run(f.t.Context(), nil, args...)
	require.Zero(f.t, result.status, result.err)
	return result.out
}

func (f folder) fails(reason string, args ...string) {
	f.t.Helper()
	result := f.run(f.t.Context(), nil, args...)
	require.Equal(f.t, statusFailed, result.status, result.out)
	require.Contains(f.t, result.err, reason)
	require.Empty(f.t, result.out)
}

func (f folder) csv(query string) string {
	f.t.Helper()
	return f.ok("sql", "db", "-r", "csv", "-q", query)
}

func (f folder) invite(flags ...string) string {
	f.t.Helper()
	return strings.TrimSuffix(f.ok(append([]string{"invite", "db"}, flags...)...), "\n")
}

type status struct {
	Root, Commit      string
	Tentative, Parked int
	Members           []struct{ Name string }
}

func (f folder) status() (s status) {
	f.t.Helper()
	require.NoError(f.t, json.Unmarshal([]byte(f.ok("status", "db", "--json")), &s))
	return s
}

func (f folder) serve(name string) (stop func()) {
	f.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	reader, writer := io.Pipe()
	exit := make(chan int, 1)
	go func() {
		exit <- Run(ctx, append([]string{"--dir", f.dir, "serve", "--name", name}, loopback...), control.Stdio{Out: writer, Err: f.t.Output()})
		_ = writer.Close()
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.Zero(f.t, <-exit)
	})
	f.t.Cleanup(stop)
	line, err := bufio.NewReader(reader).ReadString('\n')
	require.NoError(f.t, err)
	require.True(f.t, strings.HasPrefix(line, "ready"), line)
	return stop
}

// bothWays runs a test with a new database, once opening the folder for each command and once through a running node.
func bothWays(t *testing.T, test func(*testing.T, folder)) {
	for _, way := range []string{"direct", "served"} {
		t.Run(way, func(t *testing.T) {
			f := newFolder(t)
			if way == "served" {
				f.serve("Office")
			}
			f.ok("create", "db")
			test(t, f)
		})
	}
}

func TestResultFormats(t *testing.T) {
	bothWays(t, func(t *testing.T, f folder) {
		const query = `SELECT CAST(100 AS DECIMAL(12,2)) AS money, 1 = 2 AS no, NULL AS absent, '' AS blank, '=1,"é"\n' AS text, 9007199254740993 AS big`
		require.Equal(t, "money,no,absent,blank,text,big\n100.00,0,,\"\",\"=1,\"\"é\"\"\n\",9007199254740993\n", f.csv(query))
		require.Equal(t, `{"rows":[{"money":100.00,"no":0,"absent":null,"blank":"","text":"=1,\"é\"\n","big":9007199254740993}]}`+"\n",
			f.ok("sql", "db", "-r", "json", "-q", query))
		require.Equal(t, "+-------+---------+\n| count | 名      |\n+-------+---------+\n|     7 | \\x1b[2J |\n+-------+---------+\n",
			f.ok("sql", "db", "-q", "SELECT 7 AS count, '\x1b[2J' AS `名`"))
		f.fails("use table, csv or json", "sql", "db", "-r", "xml", "-q", query)
	})
}

func TestScriptStopsAtTheFirstErrorAndRollsBack(t *testing.T) {
	bothWays(t, func(t *testing.T, f folder) {
		script := "CREATE TABLE t (id INT PRIMARY KEY);\nSET @id = 1;\nINSERT INTO t VALUES (@id);\nBEGIN;\nINSERT INTO t VALUES (2);\nINSERT INTO t VALUES (1);\nCOMMIT;"
		result := f.run(t.Context(), strings.NewReader(script), "sql", "db")
		require.Equal(t, statusFailed, result.status)
		require.Contains(t, result.err, "line 6")
		require.Contains(t, result.err, "rolled back")

		result = f.run(t.Context(), nil, "sql", "db", "-q", "BEGIN; INSERT INTO t VALUES (3)")
		require.Contains(t, result.err, "rolled back")
		require.Equal(t, "id,@id\n1,\n", f.csv("SELECT id, @id FROM t"))
	})
}

func TestScriptFailsIfItEndsWithABrokenKey(t *testing.T) {
	bothWays(t, func(t *testing.T, f folder) {
		const children = "SET foreign_key_checks = 0; DROP TABLE IF EXISTS c; CREATE TABLE c (p INT, CONSTRAINT up FOREIGN KEY (p) REFERENCES p(id)); INSERT INTO c VALUES (1);"
		f.fails("foreign key up", "sql", "db", "-q", children)
		f.ok("sql", "db", "-q", children+"CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (1)")
		require.Equal(t, "p\n1\n", f.csv("SELECT p FROM c"))
	})
}

func TestInterruptCancelsTheWork(t *testing.T) {
	bothWays(t, func(t *testing.T, f folder) {
		for _, last := range []string{"SELECT SLEEP(600);\n", ""} {
			ctx, interrupt := context.WithCancel(t.Context())
			input, typed := io.Pipe()
			output, printed := io.Pipe()
			exit := make(chan int)
			go func() {
				exit <- Run(ctx, []string{"--dir", f.dir, "sql", "db"}, control.Stdio{In: input, Out: printed, Err: io.Discard})
			}()
			_, err := io.WriteString(typed, "SELECT 1;\n"+last)
			require.NoError(t, err)
			_, err = output.Read(make([]byte, 1000))
			require.NoError(t, err)
			interrupt()
			require.Equal(t, statusInterrupted, <-exit)
			require.NoError(t, typed.Close())
		}
	})
}

func TestFilesInAndOutByRelativePath(t *testing.T) {
	bothWays(t, func(t *testing.T, f folder) {
		t.Chdir(t.TempDir())
		require.NoError(t, os.WriteFile("days.csv", []byte("id,day\n1,01/02/2024\n"), 0o600))
		f.fails("--date-order", "import", "db", "days.csv")
		f.ok("import", "db", "days.csv", "--date-order", "dmy")
		f.ok("export", "db", "days", "-o", "out.tsv")
		f.ok("import", "db", "out.tsv", "--table", "again")
		require.Equal(t, "id,day\n1,2024-02-01\n", f.csv("SELECT * FROM again"))

		f.ok("backup", "db", "copy")
		f.fails("--force", "delete", "db")
		f.ok("delete", "db", "--force")
		f.ok("restore", "copy")
		f.ok("check", "db")
		require.Equal(t, "id\n1\n", f.csv("SELECT id FROM days"))
	})
}

func TestBadInputChangesNothing(t *testing.T) {
	f := newFolder(t)
	f.serve("Office")
	f.ok("create", "db")
	notSQLite := filepath.Join(t.TempDir(), "notes.sqlite")
	require.NoError(t, os.WriteFile(notSQLite, []byte("just some notes, not a database"), 0o600))
	before := f.status().Root

	f.fails("syntax", "sql", "db", "-q", "SELEKT 1")
	f.fails("SQLite", "import", "db", notSQLite)
	f.fails("SQLite", "create", "other", "--from", notSQLite)
	f.fails("already has", "create", "db")
	f.fails("which has: db", "status", "dbb")
	f.fails("argument is missing", "import", "db")
	f.fails("already open", append([]string{"serve"}, loopback...)...)
	f.fails("role", "invite", "db", "--role", "king")
	f.fails("not both", "resolve", "db", "abcdef", "--all", "--keep")
	require.Equal(t, before, f.status().Root)
	require.Equal(t, "db\n", f.ok("list"))

	code, late := f.invite(), newFolder(t)
	join := func(code string) []string { return append([]string{"join", code}, loopback...) }
	late.fails("mistyped", join(code[:40]+code[41:])...)
	late.fails("expired", join(f.invite("--ttl", "1us"))...)
	newFolder(t).ok(join(code)...)
	late.fails("already been used", join(code)...)
	require.Empty(t, late.ok("list"))
	leftovers, err := os.ReadDir(filepath.Join(late.dir, "scratch"))
	require.NoError(t, err)
	require.Empty(t, leftovers)
}

func TestOneShotCommandsWaitForEachOther(t *testing.T) {
	f := newFolder(t)
	f.ok("create", "db")
	f.csv("CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 0)")
	var commands sync.WaitGroup
	for range 4 {
		commands.Go(func() {
			assert.Equal(t, outcome{}, f.run(t.Context(), nil, "sql", "db", "-q", "UPDATE t SET n = n + 1 WHERE id = 1"))
		})
	}
	commands.Wait()
	require.Equal(t, "n\n4\n", f.csv("SELECT n FROM t"))
}

func TestTwoDevicesWorkApartAndSettleAConflict(t *testing.T) {
	office, van := newFolder(t), newFolder(t)
	office.serve("Office")() // only to save the loopback settings
	office.ok("create", "db")
	office.csv("CREATE TABLE t (id INT PRIMARY KEY, note TEXT); INSERT INTO t VALUES (1, 'base')")
	code := office.invite() // made while nothing is listening
	office.serve("Office")
	van.ok(append([]string{"join", code, "--name", "Van"}, loopback...)...)
	office.csv("INSERT INTO t VALUES (2, 'later')")
	require.Equal(t, "Synced with Office\n", van.ok("sync", "db"))
	require.Equal(t, "note\nbase\nlater\n", van.csv("SELECT note FROM t"))

	van.ok("pause")
	van.ok("pause")
	van.fails("paused", "sync", "db")
	van.serve("Van")
	office.csv("UPDATE t SET note = 'office' WHERE id = 1")
	van.csv("UPDATE t SET note = 'van' WHERE id = 1")
	// Until both are final, which side is parked may still change.
	require.Eventually(t, func() bool { return office.status().Tentative+van.status().Tentative == 0 }, time.Minute, 20*time.Millisecond)
	van.ok("resume")
	agree := func(parked int) {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			state := office.status()
			assert.Equal(c, state, van.status())
			assert.Equal(c, [2]int{parked, 0}, [2]int{state.Parked, state.Tentative})
		}, time.Minute, 20*time.Millisecond)
	}
	agree(1)
	require.Regexp(t, `(?s)\| note +\| base +\| (office|van) +\| (office|van) +\|`, van.ok("conflicts", "db"))
	require.Contains(t, van.ok("log", "db"), "parked")

	kept := van.csv("SELECT note FROM t WHERE id = 1")
	van.ok("resolve", "db", strings.Fields(van.ok("conflicts", "db"))[1], "--take")
	agree(0)
	require.NotEqual(t, kept, office.csv("SELECT note FROM t WHERE id = 1"))
	office.ok("resolve", "db", "--all", "--keep")
	require.Equal(t, "[]\n", office.ok("conflicts", "db", "--json"))
	require.Regexp(t, `^mysql://\w+:\w+@127\.0\.0\.1:\d+/db\n$`, office.ok("mysql-url", "db"))

	office.ok("remove", "db", "van")
	require.NotContains(t, office.ok("members", "db"), "Van")
}

func TestRepairFetchesALostCopyOfTheData(t *testing.T) {
	office, van := newFolder(t), newFolder(t)
	office.serve("Office")
	office.ok("create", "db")
	office.csv("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (7)")
	van.ok(append([]string{"join", office.invite()}, loopback...)...)
	require.Contains(t, van.ok("check", "db", "--repair"), "ok")
	require.NoError(t, os.RemoveAll(filepath.Join(van.dir, "databases", "db", "data")))

	van.serve("Van")
	van.fails("--repair", "check", "db")
	require.Contains(t, van.ok("check", "db", "--repair"), "Repaired")
	van.csv("INSERT INTO t VALUES (8)")
	van.ok("sync", "db")
	require.Equal(t, "id\n7\n8\n", office.csv("SELECT * FROM t"))
}

func TestEveryCommandHasAnExampleAndIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command-line.md")
	require.NoError(t, err)
	for _, command := range (&invocation{}).rootCommand().Commands() {
		assert.Contains(t, command.Example, "ddolt "+command.Name())
		assert.Regexp(t, "`(ddolt )?"+command.Name(), string(manual))
	}
	f := newFolder(t)
	f.ok("create", "stock")
	require.Contains(t, f.ok("__complete", "sql", ""), "stock\n")
}
