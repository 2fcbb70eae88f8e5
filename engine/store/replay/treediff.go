package replay

import (
	"bytes"
	"iter"

	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly/tree"
)

// entry is a key and its value in a tree. Its key is nil where there is none.
type entry struct{ key, value []byte }

// walk is a place in a tree: an entry, or a whole subtree that is not yet opened.
type walk []place

type place struct {
	node *tree.Node
	at   int
}

// settle leaves the nodes that are used up, and returns the level of the next item, or -1 at the end.
func (w *walk) settle() int {
	for len(*w) > 0 {
		if top := w.top(); top.at < top.node.Count() {
			return top.node.Level()
		}
		*w = (*w)[:len(*w)-1]
	}
	return -1
}

func (w walk) top() *place { return &w[len(w)-1] }

func (w walk) peek() entry {
	top := w.top()
	return entry{top.node.GetKey(top.at), top.node.GetValue(top.at)}
}

func (w walk) take() entry {
	next := w.peek()
	w.top().at++
	return next
}

func (w *walk) open(j *job) {
	check(j.ctx.Err())
	*w = append(*w, place{node: must(j.nodes.Read(j.ctx, hash.New(w.take().value)))})
}

// diffTrees yields, in key order, the entries that differ in any byte. A nil
// tree is empty. Dolt's own diff compares under the collation, and so misses a
// change of 'ann' to 'Ann'.
func (j *job) diffTrees(from, to *tree.Node, order func(a, b []byte) int) iter.Seq2[entry, entry] {
	return func(yield func(before, after entry) bool) {
		var a, b walk
		if from != nil {
			a = walk{{node: from}}
		}
		if to != nil {
			b = walk{{node: to}}
		}
		for {
			levelA, levelB := a.settle(), b.settle()
			switch {
			case levelA < 0 && levelB < 0:
				return
			case levelA == levelB && skipEqual(a.top(), b.top()):
			case levelA > 0 || levelB > 0:
				if levelA >= levelB {
					a.open(j)
				}
				if levelB >= levelA {
					b.open(j)
				}
			default:
				first := levelB - levelA
				if first == 0 {
					first = order(a.peek().key, b.peek().key)
				}
				var before, after entry
				if first <= 0 {
					before = a.take()
				}
				if first >= 0 {
					after = b.take()
				}
				if !yield(before, after) {
					return
				}
			}
		}
	}
}

// skipEqual passes the items that two nodes have in common, and reports whether there were any.
func skipEqual(a, b *place) bool {
	start := a.at
	for a.at < a.node.Count() && b.at < b.node.Count() &&
		bytes.Equal(a.node.GetValue(a.at), b.node.GetValue(b.at)) &&
		(!a.node.IsLeaf() || bytes.Equal(a.node.GetKey(a.at), b.node.GetKey(b.at))) {
		a.at++
		b.at++
	}
	return a.at > start
}
