package grid

import (
	"fmt"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
)

// Key is a row's primary key, or all of its cells in a table without one.
type Key = []cells.Cell

// KeyOf makes a Key of its cells' texts.
func KeyOf(texts []string) Key {
	key := make(Key, len(texts))
	for i := range key {
		key[i] = &texts[i]
	}
	return key
}

// KeyID turns a key into text that no other key has.
func KeyID(key Key) string {
	parts := make([]string, len(key))
	for i, cell := range key {
		parts[i], _ = cells.Text.Literal(cell) // any cell can be text
	}
	return strings.Join(parts, ",")
}

// match is a condition for the row with the given key.
func (t *Table) match(key Key) (string, error) {
	columns := t.keyColumns()
	if len(key) != len(columns) {
		return "", fmt.Errorf("the design of %s has changed; look at the row again", t.Name)
	}
	terms := make([]string, len(columns))
	for i, column := range columns {
		value, err := column.literal(key[i])
		if err != nil {
			return "", err
		}
		name := quote(column.Name)
		switch {
		case key[i] == nil:
			terms[i] = name + " IS NULL"
		case len(t.Key) == 0 && column.stored == cells.Text:
			// Rows may differ by case alone, whatever the collation says.
			terms[i] = fmt.Sprintf("HEX(CONVERT(CONCAT(%s) USING utf8mb4)) = '%X'", name, *key[i])
		default:
			terms[i] = name + " = " + column.comparable(value)
		}
	}
	return strings.Join(terms, " AND "), nil
}

// from is a condition for the rows at or after a key, in key order.
func (t *Table) from(key []string) (string, error) {
	condition := ""
	for i, column := range slices.Backward(t.keyColumns()) {
		value, err := column.literal(&key[i])
		if err != nil {
			return "", err
		}
		if name := quote(column.Name); condition == "" {
			condition = name + " >= " + value
		} else {
			condition = fmt.Sprintf("(%[1]s > %[2]s OR %[1]s = %[2]s AND %[3]s)", name, value, condition)
		}
	}
	return condition, nil
}

// packedKeys take little more room than their text.
type packedKeys struct {
	width int
	text  []byte
	ends  []int
}

func (p *packedKeys) add(key Key) {
	for _, cell := range key {
		p.text = append(p.text, *cell...)
		p.ends = append(p.ends, len(p.text))
	}
}

func (p *packedKeys) at(place int) []string {
	key := make([]string, p.width)
	for i := range key {
		at := place*p.width + i
		key[i] = string(p.text[p.ends[at]:p.ends[at+1]])
	}
	return key
}
