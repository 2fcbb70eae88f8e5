package grid

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
)

// ranks holds, for each row, bytes that compare as ORDER BY compares one column.
// Sorting these is several times faster than Dolt's sort, which decodes both rows at every comparison.
type ranks struct {
	kind  cells.Kind
	bytes []byte
	ends  []int
}

// rankBytes bounds the memory for a row. It is more than a cell shows, and texts that agree so far keep their key order.
const rankBytes = 256

// rankedBy returns the one column to sort by, if ranks knows its order and the table is not stored in it.
func (t *Table) rankedBy(sorts []Sort) *Column {
	if len(sorts) != 1 {
		return nil
	}
	c, _ := t.column(sorts[0].Column) // orderBy has checked the name
	switch c.Kind {
	case cells.Integer, cells.Decimal, cells.Boolean, cells.Date, cells.DateTime:
		if !slices.Equal(t.Key, []string{c.Name}) {
			return c
		}
	case cells.Text:
		if c.isExactText() {
			return c
		}
	}
	return nil
}

// isExactText reports whether the column's texts are compared byte for byte.
func (c *Column) isExactText() bool { return strings.HasSuffix(c.collation, "_0900_bin") }

func newRanks(c *Column) *ranks { return &ranks{kind: c.Kind, ends: []int{0}} }

// add takes the next row's cell, which is nil for NULL.
func (r *ranks) add(text []byte) {
	const negative, other = 1, 2 // NULL has no bytes, and so comes first
	switch {
	case text == nil:
	case r.kind == cells.Text:
		r.bytes = appendLower(append(r.bytes, other), text[:min(len(text), rankBytes)])
	case text[0] == '-':
		r.bytes = append(r.bytes, negative, ^byte(len(text)))
		for _, digit := range text {
			r.bytes = append(r.bytes, ^digit)
		}
	default: // a column's numbers have equally many decimals, so the longer is the larger
		r.bytes = append(append(r.bytes, other, byte(len(text))), text...)
	}
	r.ends = append(r.ends, len(r.bytes))
}

func (r *ranks) of(row int) []byte { return r.bytes[r.ends[row]:r.ends[row+1]] }

// sort puts in order what stands for each row. Equal ones stay in the order in which they were added, or its reverse.
func (r *ranks) sort(places []int, descending bool) []int {
	type entry struct {
		// lead has the first 7 bytes and then the length, up to 8. It settles most comparisons without a look elsewhere in memory.
		lead uint64
		row  int
	}
	entries := make([]entry, len(r.ends)-1)
	for row := range entries {
		var lead [8]byte
		lead[7] = byte(copy(lead[:], r.of(row)))
		entries[row] = entry{binary.BigEndian.Uint64(lead[:]), row}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.lead != b.lead {
			return cmp.Compare(a.lead, b.lead)
		} else if byte(a.lead) < 8 {
			return a.row - b.row
		}
		return cmp.Or(bytes.Compare(r.of(a.row), r.of(b.row)), a.row-b.row)
	})
	rows := make([]int, len(entries))
	for i, e := range entries {
		rows[i] = places[e.row]
	}
	if descending {
		slices.Reverse(rows)
	}
	return rows
}
