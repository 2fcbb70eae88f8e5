package sqlserver

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/kvexec"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/statspro"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/writer"
	"github.com/dolthub/dolt/go/libraries/utils/config"
	gms "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/rowexec"
	"github.com/stretchr/testify/require"
)

const (
	benchRows  = 100_000
	benchTable = "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT, s VARCHAR(40))"
)

func insertRows(u user, count int) {
	for done := 0; done < count; done += 1000 {
		u.do("INSERT INTO t (n, s) VALUES " + strings.Repeat("(1,'a line of ordinary text'),", 999) + "(1,'')")
	}
}

// plainDolt runs statements on the same store in a stock engine, which commits them itself.
func plainDolt(b *testing.B, h *testHost) func(string) {
	h.publish("data")
	dolt := h.engine.provider.DoltDatabaseProvider
	engine := gms.New(analyzer.NewDefault(dolt), nil)
	engine.Analyzer.Catalog.StatsProvider = statspro.StatsNoop{}
	engine.Analyzer.ExecBuilder = rowexec.NewBuilder(kvexec.Builder{}, sql.EngineOverrides{})
	session, err := dsess.NewDoltSession(sql.NewBaseSession(), dolt, config.NewEmptyMapConfig(), h.engine.branches, statspro.StatsNoop{}, writer.NewWriteSession, nil, nil)
	require.NoError(b, err)
	session.SetCurrentDatabase("shop")
	return func(text string) {
		ctx := sql.NewContext(b.Context(), sql.WithSession(session))
		_, iter, _, err := engine.Query(ctx, text)
		if err == nil {
			_, err = sql.RowIterToRows(ctx, iter)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

// The test host keeps commits in memory, so the updates here leave out the
// node's one disk sync, while plain Dolt's include its own.
func BenchmarkStatements(b *testing.B) {
	h := newHost(b)
	a := h.connect()
	a.do(benchTable)
	insertRows(a, benchRows)
	swarm := func(text string) {
		if _, err := h.db.Exec(text); err != nil {
			b.Fatal(err)
		}
	}
	dolt := plainDolt(b, h)
	for _, format := range []string{"SELECT n, s FROM t WHERE id = %d", "UPDATE t SET n = n + 1 WHERE id = %d"} {
		measure := func(name string, run func(string)) {
			b.Run(strings.Fields(format)[0]+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					run(fmt.Sprintf(format, 1+i*7919%benchRows))
				}
			})
		}
		measure("dolt", dolt)
		measure("swarm", swarm)
	}
}

func BenchmarkConstrainedInserts(b *testing.B) {
	for _, rows := range []int{1, 1000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			a := newHost(b).connect()
			a.do(benchTable + "; CREATE TABLE c (id INT AUTO_INCREMENT PRIMARY KEY, t INT NOT NULL CHECK (t > 0), FOREIGN KEY (t) REFERENCES t(id))")
			insertRows(a, 1000)
			for b.Loop() {
				a.do("INSERT INTO c (t) SELECT id FROM t WHERE id <= ?", rows)
			}
		})
	}
}

func BenchmarkMillionRowsInADraft(b *testing.B) {
	h := newHost(b)
	var peak uint64
	for b.Loop() {
		draft, err := h.engine.NewDraft(b.Context(), h.Snapshot())
		require.NoError(b, err)
		inside := user{b, draft.Conn()}
		inside.do(benchTable)
		for range 100 {
			insertRows(inside, 10_000)
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			peak = max(peak, memory.HeapInuse)
		}
		require.NoError(b, draft.Close())
	}
	b.ReportMetric(float64(peak>>20), "peak-heap-MB")
}
