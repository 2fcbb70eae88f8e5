// Package patch changes one row of a tree at the least cost.
//
// Dolt ends a tree's nodes by their keys and sizes alone. So a value that keeps
// its size moves no boundary, and the nodes on its path can be copied and
// overwritten instead of being cut and encoded anew. The bytes come out the same.
package patch

import (
	"bytes"
	"context"
	"sort"

	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/types"
	"github.com/dolthub/dolt/go/store/val"
)

// Replace returns a table's rows with key set to value, or removed if value is
// nil. The top node may not be stored by itself, since the table embeds it.
func Replace(ctx context.Context, rows prolly.Map, key, value val.Tuple) (prolly.Map, error) {
	top, err := overwrite(ctx, rows, rows.Node(), key, value)
	if err != nil {
		return prolly.Map{}, err
	}
	if top == nil {
		return prolly.MutateMapWithTupleIter(ctx, rows, &oneEdit{key, value})
	}
	return prolly.NewMap(top, rows.NodeStore(), rows.KeyDesc(), rows.ValDesc()), nil
}

// overwrite returns a copy of node with the value in it, or nil if that takes more than overwriting.
func overwrite(ctx context.Context, rows prolly.Map, node *tree.Node, key, value val.Tuple) (*tree.Node, error) {
	at := sort.Search(node.Count(), func(i int) bool { return rows.KeyDesc().Compare(ctx, key, val.Tuple(node.GetKey(i))) <= 0 })
	if at == node.Count() {
		return nil, nil
	}
	item := []byte(value)
	if !node.IsLeaf() {
		child, err := rows.NodeStore().Read(ctx, hash.New(node.GetValue(at)))
		if err == nil {
			child, err = overwrite(ctx, rows, child, key, value)
		}
		if child == nil || err != nil {
			return nil, err
		}
		address, err := rows.NodeStore().Write(ctx, child)
		if err != nil {
			return nil, err
		}
		item = address[:]
	} else if !bytes.Equal(key, node.GetKey(at)) || !fits(rows.ValDesc(), val.Tuple(node.GetValue(at)), value) {
		return nil, nil
	}
	copied, _, err := tree.NodeFromBytes(bytes.Clone(tree.ValueFromNode(node).(types.SerialMessage)))
	if err == nil {
		copy(copied.GetValue(at), item)
	}
	return copied, err
}

// fits reports whether a value can take another's place. A node also lists where its values hold addresses.
func fits(layout *val.TupleDesc, old, value val.Tuple) bool {
	same := value != nil && len(old) == len(value)
	unmoved := func(field int, _ val.Type) {
		if same {
			from, _ := old.GetOffset(field)
			to, _ := value.GetOffset(field)
			same = from == to && bytes.Equal(old.GetField(field), value.GetField(field))
		}
	}
	val.IterAddressFields(layout, unmoved)
	val.IterAdaptiveFields(layout, unmoved)
	return same
}

type oneEdit struct{ key, value val.Tuple }

func (e *oneEdit) Next(context.Context) (key, value val.Tuple) {
	key, value, e.key, e.value = e.key, e.value, nil, nil
	return key, value
}
