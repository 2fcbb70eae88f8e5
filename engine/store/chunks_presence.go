package store

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
)

// presenceCache remembers chunks that are here. A tree node refers to some 200
// others, and asking Dolt about each would cost more than the rest of a write.
// One part of an address picks a slot, which holds another 64 bits of it.
type presenceCache struct {
	slots [1 << 17]atomic.Uint64
}

func (c *presenceCache) slot(address hash.Hash) (slot *atomic.Uint64, mark uint64) {
	return &c.slots[address.Prefix()%uint64(len(c.slots))], binary.LittleEndian.Uint64(address[8:])
}

func (c *presenceCache) has(address hash.Hash) bool {
	slot, mark := c.slot(address)
	return slot.Load() == mark && mark != 0
}

func (c *presenceCache) add(address hash.Hash) {
	slot, mark := c.slot(address)
	slot.Store(mark)
}

// unknownRefs returns what a chunk refers to, less what is known to be here.
func (c *presenceCache) unknownRefs(chunk chunks.Chunk) (unknown []hash.Hash, err error) {
	err = eachRef(chunk, func(ref hash.Hash) {
		if !c.has(ref) {
			unknown = append(unknown, ref)
		}
	})
	return unknown, err
}

// reset needs the gate held alone.
func (c *presenceCache) reset() { clear(c.slots[:]) }
