//go:build unix

package sqlserver

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// loop runs a benchmark and reports the processor's time too, which other programs disturb less.
func loop(b *testing.B, run func(i int)) {
	used := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	b.ReportAllocs()
	began := used()
	for i := 0; b.Loop(); i++ {
		run(i)
	}
	b.ReportMetric(float64((used()-began).Microseconds())/float64(b.N), "cpu-µs/op")
}

func anyRow(i int) int { return 1 + i*7919%(benchRows-1000) }

func itemsHost(b *testing.B) (*testHost, user) {
	h := newHost(b)
	a := h.connect()
	a.do("CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, qty INT NOT NULL, note VARCHAR(60) NOT NULL)")
	for first := 1; first <= benchRows; first += 1000 {
		a.do(itemRows(first, 1000))
	}
	return h, a
}

func itemRows(first, count int) string {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d,'item %[1]d',0,'a line of ordinary text about item %[1]d')", first+i)
	}
	return "INSERT INTO items (id, name, qty, note) VALUES " + strings.Join(rows, ",")
}

func (u user) scan(text string, args ...any) {
	rows, err := u.QueryContext(u.t.Context(), text, args...)
	require.NoError(u.t, err)
	var id, qty int
	var name, note string
	for err == nil && rows.Next() {
		err = rows.Scan(&id, &name, &qty, &note)
	}
	require.NoError(u.t, err)
	require.NoError(u.t, rows.Err())
	require.NoError(u.t, rows.Close())
}

func BenchmarkSmall(b *testing.B) {
	h, a := itemsHost(b)
	pool, next := user{b, h.db}, benchRows
	for _, work := range []struct {
		name string
		run  func(i int)
	}{
		{"update", func(i int) { a.do("UPDATE items SET qty = ? WHERE id = ?", i+1, anyRow(i)) }},
		{"update-text", func(i int) { a.do(fmt.Sprint("UPDATE items SET qty = qty + 1 WHERE id = ", anyRow(i))) }},
		{"insert", func(int) { next++; a.do("INSERT INTO items VALUES (?, 'new', 0, ?)", next, "a note") }},
		{"insert-1000", func(int) { a.do(itemRows(next+1, 1000)); next += 1000 }},
		{"read", func(i int) { pool.scan("SELECT id, name, qty, note FROM items WHERE id = ?", anyRow(i)) }},
		{"read-1000", func(i int) {
			pool.scan("SELECT id, name, qty, note FROM items WHERE id >= ? AND id < ?", anyRow(i), anyRow(i)+1000)
		}},
		{"delete", func(i int) { a.do("DELETE FROM items WHERE id = ?", anyRow(i)) }},
	} {
		b.Run(work.name, func(b *testing.B) { loop(b, work.run) })
	}
}

func BenchmarkManyTables(b *testing.B) {
	for _, tables := range []int{6, 200} {
		a := newHost(b).connect()
		a.do("CREATE TABLE t0 (id INT PRIMARY KEY, n INT); INSERT INTO t0 VALUES (1, 0)")
		for i := 1; i < tables; i++ {
			a.do(fmt.Sprintf(`CREATE TABLE t%d (id INT PRIMARY KEY, n INT, up INT, FOREIGN KEY (up) REFERENCES t%d (id));
				INSERT INTO t%[1]d VALUES (1, 0, 1); CREATE VIEW v%[1]d AS SELECT * FROM t%[1]d;
				CREATE TRIGGER g%[1]d BEFORE DELETE ON t%[2]d FOR EACH ROW SET @gone = OLD.id`, i, (i-1)/4))
		}
		last := fmt.Sprint("t", tables-1)
		for name, text := range map[string]string{
			"by-key":      "UPDATE # SET n = ? WHERE id = 1",
			"scan":        "UPDATE # SET n = ? WHERE id < 2",
			"child":       "INSERT INTO # VALUES (? + 2, 0, 1)",
			"write-query": "UPDATE t0 SET n = ? WHERE id = 1; SELECT n FROM # WHERE id < 2",
			"ancestor":    "UPDATE t0 SET n = ? WHERE id < 2",
		} {
			text = strings.ReplaceAll(text, "#", last)
			b.Run(fmt.Sprint(name, "/", tables), func(b *testing.B) { loop(b, func(i int) { a.do(text, i) }) })
		}
	}
}

func BenchmarkLarge(b *testing.B) {
	_, a := itemsHost(b)
	var columns []string
	for i := range 200 {
		columns = append(columns, fmt.Sprintf("c%d %s", i, []string{"INT DEFAULT 0", "VARCHAR(20) DEFAULT 'none'"}[i%2]))
	}
	a.do("CREATE TABLE wide (id INT PRIMARY KEY, " + strings.Join(columns, ", ") + "); INSERT INTO wide (id) SELECT id FROM items WHERE id <= 1000")
	blob := make([]byte, 10<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(blob) // it never fails
	a.do("CREATE TABLE files (id INT PRIMARY KEY, n INT, data LONGBLOB); INSERT INTO files VALUES (0, 0, ?)", blob)
	for _, work := range []struct {
		name string
		run  func(i int)
	}{
		{"wide-update", func(i int) { a.do("UPDATE wide SET c0 = c0 + 1 WHERE id = ?", 1+i%1000) }},
		{"wide-insert", func(i int) { a.do("INSERT INTO wide (id, c1) VALUES (?, 'x')", 2000+i) }},
		{"wide-read", func(i int) { a.do("SELECT * FROM wide WHERE id = ?", 1+i%1000) }},
		{"blob-insert", func(i int) { a.do("INSERT INTO files VALUES (?, 0, ?)", 1+i, blob[i+1:]) }},
		{"beside-blob", func(int) { a.do("UPDATE files SET n = n + 1 WHERE id = 0") }},
		{"update-all", func(int) { a.do("UPDATE items SET qty = qty + 1") }},
		{"add-column", func(int) { a.do("ALTER TABLE items ADD extra INT DEFAULT 1; ALTER TABLE items DROP extra") }},
		{"add-index", func(int) { a.do("CREATE INDEX by_name ON items (name); DROP INDEX by_name ON items") }},
	} {
		b.Run(work.name, func(b *testing.B) { loop(b, work.run) })
	}
}

func BenchmarkPort(b *testing.B) {
	h, _ := itemsHost(b)
	listener, err := Listen("127.0.0.1:0", "me", "secret")
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, listener.Close()) })
	listener.Add("shop", h.engine)
	db, err := sql.Open("mysql", fmt.Sprintf("me:secret@tcp(%s)/shop", listener.Addr()))
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	a := user{b, db}
	b.Run("read", func(b *testing.B) {
		loop(b, func(i int) { a.scan("SELECT id, name, qty, note FROM items WHERE id = ?", anyRow(i)) })
	})
	b.Run("read-1000", func(b *testing.B) {
		loop(b, func(i int) {
			a.scan("SELECT id, name, qty, note FROM items WHERE id >= ? AND id < ?", anyRow(i), anyRow(i)+1000)
		})
	})
	b.Run("update", func(b *testing.B) {
		loop(b, func(i int) { a.do("UPDATE items SET qty = ? WHERE id = ?", i+1, anyRow(i)) })
	})
}
