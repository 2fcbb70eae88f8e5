package store

import (
	"sync/atomic"

	"github.com/dolthub/dolt/go/store/prolly/tree"
)

// purgeAfter is how many bytes of new chunks may pile up in Dolt's cache of tree nodes.
const purgeAfter = 16 << 20

// sincePurge counts for all stores, since the process has one such cache.
var sincePurge atomic.Int64

// limitCache empties that cache now and then. Every write leaves the nodes that it
// replaced there, so a day's work would otherwise fill its fixed 256 MB with dead ones.
func (g *guardedChunks) limitCache(added int) {
	if sincePurge.Add(int64(added)) > purgeAfter {
		sincePurge.Store(0)
		tree.NewNodeStore(g).PurgeCaches()
	}
}
