package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// The toy database's cells. Zero stands for NULL, or for a row that is absent.
const (
	// The first cells have no constraint.
	plainCells = 4
	// stock may not go below zero.
	stock = 4
	// left and right are unique: they may not hold the same value.
	left, right = 5, 6
	// child refers to parent.
	parent, child = 7, 8
	// total moves by the amount of each receipt, so it shows a transaction applied twice or in part.
	total     = 9
	cellCount = 10
)

// table is the whole toy database.
type table struct {
	cells [cellCount]int32
	// receipts has a row for each transaction, inserted by that transaction.
	receipts set
}

func (t *table) valid() bool {
	return t.cells[stock] >= 0 &&
		(t.cells[left] == 0 || t.cells[left] != t.cells[right]) &&
		(t.cells[child] == 0 || t.cells[parent] != 0)
}

func amount(receipt int) int32 { return int32(receipt) + 1 }

func column(cell int) string { return "abcdefghij"[cell : cell+1] }

// toyData is a core.Data shared by every member, so no chunk is ever missing.
type toyData struct {
	tables []table
	roots  map[table]protocol.Hash
}

// root gives equal tables equal hashes.
func (d *toyData) root(t table) protocol.Hash {
	root, known := d.roots[t]
	if !known {
		d.tables = append(d.tables, t)
		binary.BigEndian.PutUint32(root[:], uint32(len(d.tables)))
		d.roots[t] = root
	}
	return root
}

func (d *toyData) table(root protocol.Hash) table {
	return d.tables[binary.BigEndian.Uint32(root[:])-1]
}

// Replay is a three-way merge under the rules for literal, additive and derived changes.
func (d *toyData) Replay(state protocol.Hash, change *protocol.Change) (protocol.Hash, *protocol.Clash, error) {
	merged, base, root := d.table(state), d.table(change.Base), d.table(change.Root)
	for cell, current := range merged.cells {
		switch {
		case base.cells[cell] == root.cells[cell]:
		case current == base.cells[cell] || slices.Contains(change.Hints[0].Additive, column(cell)):
			merged.cells[cell] += root.cells[cell] - base.cells[cell]
		case current != root.cells[cell] || !slices.Contains(change.Hints[0].Literal, column(cell)):
			return state, &protocol.Clash{Kind: protocol.ClashCell}, nil
		}
	}
	inserted := root.receipts.without(base.receipts)
	if !merged.receipts.and(inserted).empty() {
		return state, &protocol.Clash{Kind: protocol.ClashRowExists}, nil
	}
	merged.receipts = merged.receipts.or(inserted)
	if !merged.valid() {
		return state, &protocol.Clash{Kind: protocol.ClashCheck}, nil
	}
	return d.root(merged), nil, nil
}

// NewRun has no faster way than one replay after another.
func (d *toyData) NewRun(state protocol.Hash) core.Run { return &core.Stepwise{Data: d, State: state} }

func (d *toyData) changes(change *protocol.Change, cell int) bool {
	return d.table(change.Base).cells[cell] != d.table(change.Root).cells[cell]
}

// Follows leaves out total, or every transaction would follow every other.
func (d *toyData) Follows(follower, leader *protocol.Change) (bool, error) {
	for cell := range total {
		if d.changes(follower, cell) && d.changes(leader, cell) {
			return true, nil
		}
	}
	return d.changes(follower, child) && d.changes(leader, parent) && d.table(leader.Base).cells[parent] == 0, nil
}

// Agrees leaves out total too.
func (d *toyData) Agrees(state, want protocol.Hash, scope []*protocol.Change) (bool, error) {
	a, b := d.table(state), d.table(want)
	for _, change := range scope {
		for cell := range total {
			if d.changes(change, cell) && a.cells[cell] != b.cells[cell] {
				return false, nil
			}
		}
		if inserted := d.inserted(change); a.receipts.and(inserted) != b.receipts.and(inserted) {
			return false, nil
		}
	}
	return true, nil
}

func (d *toyData) inserted(change *protocol.Change) set {
	return d.table(change.Root).receipts.without(d.table(change.Base).receipts)
}

// Commit hashes all of the spec, as Dolt does.
func (d *toyData) Commit(spec protocol.CommitSpec) (protocol.Hash, error) {
	text := binary.BigEndian.AppendUint64(append(make([]byte, 0, 256), spec.Root[:]...), uint64(spec.At))
	for _, id := range spec.Parents {
		text = append(text, id[:]...)
	}
	text = append(append(append(text, spec.Name...), spec.Email...), spec.Message...)
	sum := sha256.Sum256(text)
	return protocol.Hash(sum[:len(protocol.Hash{})]), nil
}
