package grid

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
)

// order holds the keys of a sorted or filtered table, so that not every
// page pays for the sort. They are packed to take little more than their text.
type order struct {
	width int
	text  []byte
	ends  []int
}

func (o *order) add(key Key) error {
	for _, cell := range key {
		o.text = append(o.text, *cell...)
		o.ends = append(o.ends, len(o.text))
	}
	return nil
}

func (o *order) key(position int) Key {
	key := make(Key, o.width)
	for i := range key {
		at := position*o.width + i
		key[i] = new(string(o.text[o.ends[at]:o.ends[at+1]]))
	}
	return key
}

func (o *order) len() int { return (len(o.ends) - 1) / o.width }

// KeyID turns a key into text that no other key has.
func KeyID(key Key) string {
	parts := make([]string, len(key))
	for i, cell := range key {
		parts[i], _ = cells.Text.Literal(cell) // any cell can be text
	}
	return strings.Join(parts, ",")
}

func (g *Grid) readInOrder(ctx context.Context, s selection, offset, limit int) ([]Row, error) {
	query := "SELECT " + columnList(s.table.keyColumns()) + " FROM " + quote(s.table.Name) + s.joins + s.where + s.orderBy
	if offset+limit <= nearTop {
		query += " LIMIT " + strconv.Itoa(nearTop)
	}
	keys, err := g.orders.get(ctx, s.at, query, func() (*order, error) {
		keys := &order{width: len(s.table.Key), ends: []int{0}}
		return keys, cells.Each(ctx, s.at, query, keys.add)
	})
	if err != nil {
		return nil, err
	}
	places := map[string]int{}
	var conditions []string
	for position := offset; position < min(offset+limit, keys.len()); position++ {
		key := keys.key(position)
		condition, err := s.table.match(key)
		if err != nil {
			return nil, err
		}
		places[KeyID(key)], conditions = position, append(conditions, condition)
	}
	rows := []Row{}
	for some := range slices.Chunk(conditions, 50) { // planning a long OR is quadratic
		found, err := s.read(ctx, " WHERE "+strings.Join(some, " OR "))
		if err != nil {
			return nil, err
		}
		slices.SortFunc(found, func(a, b Row) int { return places[KeyID(a.Key)] - places[KeyID(b.Key)] })
		rows = append(rows, found...)
	}
	return rows, nil
}
