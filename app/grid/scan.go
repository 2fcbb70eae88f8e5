package grid

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/doltswarm/doltswarm/app/cells"
)

// canScan reports whether scan gives the order that SQL would.
func (t *Table) canScan(query RowQuery) bool {
	if len(query.Filters) > 0 || len(query.Sort) > 1 || (len(query.Sort) == 1 && t.rankedBy(query.Sort) == nil) {
		return false
	}
	columns := t.searched(query.Search)
	if by := t.rankedBy(query.Sort); by != nil {
		columns = append(columns, by)
	}
	return !slices.ContainsFunc(columns, func(c *Column) bool {
		spelledAlike := c.link == nil || c.isPlainInteger() || c.isExactText() // as the key that it points at
		return c.Generated || strings.HasPrefix(c.SQLType, "bit") || !spelledAlike
	})
}

// scan searches and sorts by reading the table's tree, since Dolt's SQL takes ten times as long over each row.
func (s selection) scan(ctx context.Context, query RowQuery) (*order, error) {
	columns := s.table.searched(query.Search)
	matchers := make([]func(cell []byte) bool, len(columns))
	for i, column := range columns {
		var err error
		if matchers[i], err = column.matcher(ctx, s.at, query.Search); err != nil {
			return nil, err
		}
	}
	var by *ranks
	if column := s.table.rankedBy(query.Sort); column != nil {
		by, columns = newRanks(column), append(columns, column)
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	found, position := &order{}, 0
	err := s.at.Scan(ctx, s.table.Name, names, func(row [][]byte) {
		wanted := query.Search == ""
		for i := 0; i < len(matchers) && !wanted; i++ {
			wanted = row[i] != nil && matchers[i](row[i])
		}
		if wanted {
			if found.places = append(found.places, position); by != nil {
				by.add(row[len(matchers)])
			}
		}
		position++
	})
	if err == nil && by != nil {
		found.places = by.sort(found.places, query.Sort[0].Descending)
	}
	return found, err
}

// matcher returns a test of whether a cell, or the name that a link shows, holds the text in any case.
func (c *Column) matcher(ctx context.Context, at Snapshot, text string) (func(cell []byte) bool, error) {
	if c.link != nil {
		keys := map[string]bool{}
		err := cells.Each(ctx, at, c.link.keysNamed(text, "> 0"), func(row []cells.Cell) error {
			if row[0] != nil {
				keys[*row[0]] = true
			}
			return nil
		})
		return func(cell []byte) bool { return keys[string(cell)] }, err
	}
	wanted, lower := []byte(strings.ToLower(text)), []byte{}
	return func(cell []byte) bool {
		if c.stored == cells.Float && bytes.ContainsRune(cell, 'e') { // the grid shows no exponent for usual sizes
			number, _ := strconv.ParseFloat(string(cell), 64)
			cell = strconv.AppendFloat(nil, number, 'f', -1, 64)
		}
		lower = appendLower(lower[:0], cell)
		return bytes.Contains(lower, wanted)
	}, nil
}

// lowerASCII spares a branch that the processor could not predict.
var lowerASCII = func() (table [256]byte) {
	for b := range utf8.RuneSelf {
		table[b] = strings.ToLower(string(rune(b)))[0]
	}
	return table
}()

// appendLower is bytes.ToLower with no allocation for ASCII.
func appendLower(to, text []byte) []byte {
	start := len(to)
	to = append(to, text...)
	var bits byte
	for i, b := range to[start:] {
		to[start+i], bits = lowerASCII[b], bits|b
	}
	if bits >= utf8.RuneSelf {
		return append(to[:start], bytes.ToLower(text)...)
	}
	return to
}
