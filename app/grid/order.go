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
	// places, if set, gives the keys another order than that in which they were added.
	places []int
}

func (o *order) add(key Key) error {
	for _, cell := range key {
		o.text = append(o.text, *cell...)
		o.ends = append(o.ends, len(o.text))
	}
	return nil
}

func (o *order) key(position int) Key {
	if o.places != nil {
		position = o.places[position]
	}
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

// order finds the selection's keys in one scan. When Dolt has to sort, and only the top is needed, it finds just that.
func (g *Grid) order(ctx context.Context, s selection, sorts []Sort, end int) (keys *order, whole bool, err error) {
	keys = &order{width: len(s.table.Key), ends: []int{0}}
	columns, orderBy, add := s.table.keyColumns(), s.orderBy, keys.add
	var by *ranks
	if len(sorts) == 1 {
		if column, _ := s.table.column(sorts[0].Column); column.canRank() && !s.table.isIndexed(column) { // orderBy has checked the name
			by = &ranks{kind: column.Kind, ends: []int{0}}
			columns, orderBy = append(columns, column), " ORDER BY "+columnList(columns)
			add = func(row []cells.Cell) error {
				by.add(row[keys.width])
				return keys.add(row[:keys.width])
			}
		}
	}
	query := "SELECT " + columnList(columns) + " FROM " + quote(s.table.Name) + s.joins + s.where + orderBy
	if whole = by != nil || len(sorts) == 0 || end > nearTop; !whole {
		query += " LIMIT " + strconv.Itoa(nearTop)
	}
	keys, err = g.orders.get(ctx, s.at, query+s.orderBy, func() (*order, error) {
		err := cells.Each(ctx, s.at, query, add)
		if err == nil && by != nil {
			keys.places = by.sorted(sorts[0].Descending)
		}
		return keys, err
	})
	return keys, whole, err
}

// isIndexed reports whether the table is stored in the order that the grid shows for a column.
func (t *Table) isIndexed(c *Column) bool {
	return len(t.Key) == 1 && t.Key[0] == c.Name && c.stored != cells.Text
}

func (s selection) readInOrder(ctx context.Context, keys *order, offset, limit int) ([]Row, error) {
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
