package replay

import (
	"context"
	"hash/fnv"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// footprint is a digest of the keys that a small change to rows touched. Healing
// asks of every change whether it follows each parked one, and most do not meet at all.
type footprint struct {
	// broad is set for a change that is too large to list, or that touched a design.
	broad bool
	// needs holds the rows that were touched and the values referred to; gives
	// holds the same rows and the values offered for reference. Both are sorted.
	needs, gives []uint64
}

const maxFootprintRows = 256

var footprints = must(lru.New[[2]protocol.Hash, *footprint](32 << 10))

func footprintOf(ctx context.Context, roots Roots, source *protocol.Change) (*footprint, error) {
	key := [2]protocol.Hash{source.Base, source.Root}
	if f, ok := footprints.Get(key); ok {
		return f, nil
	}
	f := &footprint{}
	var err error
	if f.broad, err = judge(ctx, roots, true, func(j *job) bool { return !f.trace(j.openChange(source)) }); err != nil {
		return nil, err
	}
	footprints.Add(key, f)
	return f, nil
}

// trace fills the footprint in, and reports whether it is complete.
func (f *footprint) trace(c *change) bool {
	if c.base.keysAddress != c.root.keysAddress {
		return false
	}
	references, rows := c.root.references(), 0
	for _, p := range c.pairs {
		if p.redesigned() || holdsDefinitions(p.name()) {
			return false
		}
		for before, after := range p.rows() {
			if rows++; rows > maxFootprintRows {
				return false
			}
			// Keyless rows all share one digest, since a new column changes what names them.
			key := end{p.after, p.after.key}.digest(either(after, before))
			if !p.after.keyless() || after.copies() < before.copies() {
				f.needs = append(f.needs, key)
			}
			f.gives = append(f.gives, key)
			for _, r := range references {
				if r.isChild(p.after) && r.bind().child.gained(before, after) {
					f.needs = append(f.needs, r.child.digest(after))
				}
				if r.isParent(p.after) && r.bind().parent.gained(before, after) {
					f.gives = append(f.gives, r.parent.digest(after))
				}
			}
		}
	}
	slices.Sort(f.needs)
	slices.Sort(f.gives)
	return true
}

// digest is equal for values that a key takes as equal. It leaves out names and
// types, which may have changed between the two changes that are compared.
func (e end) digest(r *row) uint64 {
	sum := fnv.New64a()
	for _, position := range e.positions {
		c := e.columns[position]
		if spelled := e.text(c, r.cells[position]); spelled != nil {
			collation := sql.Collation_utf8mb4_0900_bin
			if text, ok := c.kind.(sql.StringType); ok && !isBinary(c) {
				collation = text.Collation()
			}
			accept(collation.WriteWeightString(sum, *spelled))
		}
	}
	return sum.Sum64()
}

// mayFollow is false only if the change cannot build on leader.
func (f *footprint) mayFollow(leader *footprint) bool {
	return f.broad || leader.broad || slices.ContainsFunc(f.needs, func(key uint64) bool {
		_, found := slices.BinarySearch(leader.gives, key)
		return found
	})
}
