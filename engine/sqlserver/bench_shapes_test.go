//go:build unix

package sqlserver

import (
	"fmt"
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
