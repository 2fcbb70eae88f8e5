package transfer

import (
	"bufio"
	"cmp"
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	_ "github.com/dolthub/driver" // stock Dolt
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

var (
	benchRows     = flag.Int("import-rows", 1_000_000, "rows in the file that BenchmarkImportCSV imports")
	benchShuffled = flag.Bool("import-shuffled", false, "put that file's keys out of order")
)

// BenchmarkImportCSV imports a file, up to and including the disk sync, and then has stock Dolt
// LOAD DATA the same one. Memory is that of the first import, as Dolt's caches outlive a store.
func BenchmarkImportCSV(b *testing.B) {
	stride := 1
	if *benchShuffled {
		stride = 618_031 // a prime, so every key comes once
	}
	path := stockList(b, *benchRows, stride)
	var own, stock time.Duration
	var peak uint64
	for b.Loop() {
		d := newDatabase(b)
		stop := watchMemory()
		start := time.Now()
		require.EqualValues(b, *benchRows, d.load(path, Options{}).Rows)
		require.NoError(b, d.store.Keep(b.Context(), []protocol.Hash{d.root()}))
		own += time.Since(start)
		peak = cmp.Or(peak, stop())
		stock += loadData(b, path)
	}
	b.ReportMetric(float64(own.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(stock.Seconds()/float64(b.N), "load-data-s")
	b.ReportMetric(own.Seconds()/stock.Seconds(), "x-load-data")
	b.ReportMetric(float64(peak>>20), "peak-MB")
}

func stockList(b *testing.B, rows, stride int) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "stock.csv"))
	require.NoError(b, err)
	out := bufio.NewWriter(file)
	_, _ = out.WriteString("id,name,place,quantity,price,received\n")
	for i := range rows {
		n := i*stride%rows + 1
		_, _ = fmt.Fprintf(out, "%d,Hex bolt size %d,Aisle %d,%d,%d.%02d,2024-%02d-%02d\n", n, n*7, n%40, n%1000, n%500, n%100, n%12+1, n%28+1)
	}
	require.NoError(b, out.Flush())
	require.NoError(b, file.Close())
	return file.Name()
}

func loadData(b *testing.B, path string) time.Duration {
	db, err := sql.Open("dolt", "file://"+b.TempDir()+"?commitname=Bench&commitemail=bench@localhost")
	require.NoError(b, err)
	defer func() { _ = db.Close() }() // the driver reports its own shutdown as an error
	db.SetMaxOpenConns(1)
	var start time.Time
	for _, statement := range []string{
		"CREATE DATABASE stock", "USE stock",
		"CREATE TABLE stock (id BIGINT PRIMARY KEY, name VARCHAR(255), place VARCHAR(255), quantity BIGINT, price DECIMAL(18,2), received DATE)",
		"LOAD DATA INFILE " + sqlserver.QuoteText(path) + " INTO TABLE stock FIELDS TERMINATED BY ',' IGNORE 1 LINES",
	} {
		start = time.Now()
		_, err := db.Exec(statement)
		require.NoError(b, err)
	}
	took := time.Since(start)
	var rows int
	require.NoError(b, db.QueryRow("SELECT COUNT(*) FROM stock").Scan(&rows))
	require.Equal(b, *benchRows, rows)
	return took
}

// watchMemory measures the most that Go holds from the system, until stop is called.
func watchMemory() (stop func() uint64) {
	var peak uint64
	debug.FreeOSMemory()
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for tick := time.Tick(10 * time.Millisecond); ; {
			metrics.Read(samples)
			peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case <-quit:
				return
			case <-tick:
			}
		}
	}()
	return func() uint64 {
		close(quit)
		<-done
		return peak
	}
}
