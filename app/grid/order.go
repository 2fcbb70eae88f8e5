package grid

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
)

// Sort is one level of ordering.
type Sort struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending"`
}

// orderBy ends with the key, so that equal rows keep their places from page to page.
// A link is ordered by the name that it shows, which the joins bring in.
func (t *Table) orderBy(sorts []Sort) (joins, orderBy string, err error) {
	var terms []string
	keyOrder := ""
	for i, sort := range sorts {
		column, err := t.column(sort.Column)
		if err != nil {
			return "", "", err
		}
		term := quote(column.Name)
		switch {
		case column.link != nil:
			joins += fmt.Sprintf(" LEFT JOIN (SELECT %[2]s AS `link %[1]d key`, MIN(LOWER(%[3]s)) AS `link %[1]d name` FROM %[4]s GROUP BY %[2]s)"+
				" AS `link %[1]d` ON `link %[1]d key` = %[5]s", i, quote(column.link.column.Name), column.link.label(), quote(column.link.table.Name), term)
			term = fmt.Sprintf("`link %d name`", i)
		case column.stored == cells.Text:
			term = "LOWER(" + term + ")"
		}
		if keyOrder = ""; sort.Descending {
			keyOrder = " DESC"
		}
		terms = append(terms, term+keyOrder)
	}
	for _, name := range t.Key {
		if term := quote(name) + keyOrder; !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	if len(t.Key) == 0 && len(sorts) > 0 {
		for _, column := range t.Columns {
			if column.stored != cells.Other {
				terms = append(terms, quote(column.Name))
			}
		}
	}
	if len(terms) == 0 {
		return "", "", nil
	}
	return joins, " ORDER BY " + strings.Join(terms, ", "), nil
}

// order lists the rows of a sorted or filtered table, so that not every page pays for the sort.
type order struct {
	// places are positions among keys, or in the table itself if keys is nil.
	places []int
	keys   *packedKeys
	// partial is set when only the first nearTop rows are listed.
	partial bool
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
