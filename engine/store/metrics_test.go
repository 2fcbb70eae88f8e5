package store_test

import (
	"database/sql"
	"sync/atomic"
	"testing"
	_ "unsafe" // for go:linkname

	embedded "github.com/dolthub/driver"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/store"
)

// The driver's first report comes after a day, so the test reads the switch itself.
//
//go:linkname driverMetricsDisabled github.com/dolthub/driver.metricsDisabled
var driverMetricsDisabled *atomic.Bool

func TestUsageReportingIsOff(t *testing.T) {
	if inOwnProcess(t) {
		require.True(t, driverMetricsDisabled.Load())
	}
}

func TestStockDoltReadsTheFolder(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	require.True(t, driverMetricsDisabled.Load())
	parent := t.TempDir()
	s := openShelf(t, parent+"/shop")
	hashes := s.history(s.fill(100), 100, 3)
	require.NoError(t, s.GC(t.Context(), nil))
	current := s.edit(hashes[4], shelfRows(100, 105)...)
	require.NoError(t, s.Save(t.Context(), []store.Hash{current}, hashes[5], current))
	require.NoError(t, s.Close())

	connector, err := embedded.NewConnector(embedded.Config{Directory: parent, Database: "shop", CommitName: "Ana", CommitEmail: "ana@example.com"})
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	defer func() { _ = db.Close() }() // The driver reports the end of its own background work as an error.
	for query, want := range map[string]int{
		"SELECT COUNT(*) FROM items":                                                     105,
		"SELECT COUNT(*) FROM items AS OF 'HEAD'":                                        100,
		"SELECT COUNT(*) FROM items AS OF 'tentative'":                                   105,
		"SELECT COUNT(*) FROM `shop/tentative`.items":                                    105,
		"SELECT COUNT(*) FROM dolt_log":                                                  4,
		"SELECT COUNT(*) FROM dolt_branches":                                             2,
		"SELECT COUNT(*) FROM dolt_commits":                                              5,
		"SELECT COUNT(*) FROM dolt_status":                                               1,
		"SELECT COUNT(*) FROM dolt_log WHERE commit_hash = '" + hashes[1].String() + "'": 1,
	} {
		var got int
		require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&got), query)
		require.Equal(t, want, got, query)
	}
}
