package grid

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
)

// order lists the rows of a sorted or filtered table, so that not every page pays for the sort.
type order struct {
	// places are positions among keys, or in the table itself if keys is nil.
	places []int
	keys   *packedKeys
	// partial is set when only the first nearTop rows are listed.
	partial bool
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

// order lists the selection's rows in one pass. When Dolt has to sort, and only the top is needed, it lists just that.
func (g *Grid) order(ctx context.Context, s selection, query RowQuery) (*order, error) {
	partial := len(query.Sort) > 0 && s.table.rankedBy(query.Sort) == nil && query.Offset+query.Limit <= nearTop
	asked, err := s.question(ctx, s.joins+s.where+s.orderBy+strconv.FormatBool(partial))
	if err != nil {
		return nil, err
	}
	return g.orders.get(ctx, asked, func() (*order, error) {
		if s.table.canScan(query) {
			return s.scan(ctx, query)
		}
		return s.query(ctx, query.Sort, partial)
	})
}

func (s selection) query(ctx context.Context, sorts []Sort, partial bool) (*order, error) {
	found := &order{keys: &packedKeys{width: len(s.table.Key), ends: []int{0}}, partial: partial}
	columns, clauses := s.table.keyColumns(), s.orderBy
	var by *ranks
	if column := s.table.rankedBy(sorts); column != nil {
		by, columns, clauses = newRanks(column), append(columns, column), " ORDER BY "+columnList(columns)
	} else if partial {
		clauses += " LIMIT " + strconv.Itoa(nearTop)
	}
	err := cells.Each(ctx, s.at, "SELECT "+columnList(columns)+" FROM "+quote(s.table.Name)+s.joins+s.where+clauses, func(row []cells.Cell) error {
		found.keys.add(row[:found.keys.width])
		found.places = append(found.places, len(found.places))
		switch cell := row[len(row)-1]; {
		case by == nil:
		case cell == nil:
			by.add(nil)
		default:
			by.add([]byte(*cell))
		}
		return nil
	})
	if err == nil && by != nil {
		found.places = by.sort(found.places, sorts[0].Descending)
	}
	return found, err
}

func (s selection) keyAt(ctx context.Context, rows *order, position int) (Key, error) {
	if rows.keys != nil {
		return KeyOf(rows.keys.at(rows.places[position])), nil
	}
	key, err := s.at.KeyAt(ctx, s.table.Name, uint64(rows.places[position]))
	return KeyOf(key), err
}

func (s selection) readInOrder(ctx context.Context, listed *order, offset, limit int) ([]Row, error) {
	places := map[string]int{}
	var conditions []string
	for position := offset; position < min(offset+limit, len(listed.places)); position++ {
		key, err := s.keyAt(ctx, listed, position)
		if err != nil {
			return nil, err
		}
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
