package grid

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

const (
	maxPage = 10_000
	// clipBytes keeps a page of photos or long notes small.
	clipBytes = 2000
	// nearTop is as far as OFFSET is used, since it reads every row that it skips,
	// and how many rows Dolt is asked to put in order until more are needed.
	nearTop = 2000
)

// RowQuery asks for a page of a table.
type RowQuery struct {
	Table   string   `json:"table"`
	Offset  int      `json:"offset"`
	Limit   int      `json:"limit"`
	Sort    []Sort   `json:"sort,omitempty"`
	Filters []Filter `json:"filters,omitempty"`
	// Search is looked for in every column and link name, ignoring case.
	Search string `json:"search,omitempty"`
	// AsOf tells the caller which snapshot to pass.
	AsOf protocol.EventCID `json:"asOf,omitzero"`
	// Full turns clipping off.
	Full bool `json:"full,omitempty"`
}

// RowPage answers a RowQuery.
type RowPage struct {
	// Total counts the matching rows on all pages.
	Total   int      `json:"total"`
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"`
}

// Row is one row of a table.
type Row struct {
	Key   Key          `json:"key"`
	Cells []cells.Cell `json:"cells"`
	// Labels has, by column, the name of the row that a link points at.
	Labels map[string]string `json:"labels,omitempty"`
	// Clipped lists the columns whose values were cut short.
	Clipped []string `json:"clipped,omitempty"`
	// Conflict is left for the caller to set.
	Conflict protocol.EventCID `json:"conflict,omitzero"`
}

// selection is a table's rows, filtered and ordered.
type selection struct {
	at                    Snapshot
	table                 *Table
	joins, where, orderBy string
	full                  bool
}

// Rows returns one page.
func (g *Grid) Rows(ctx context.Context, at Snapshot, query RowQuery) (RowPage, error) {
	if query.Offset < 0 || query.Limit < 0 || query.Limit > maxPage {
		return RowPage{}, fmt.Errorf("a page starts at row 0 or later and has at most %d rows", maxPage)
	}
	table, err := g.table(ctx, at, query.Table)
	if err != nil {
		return RowPage{}, err
	}
	query.Search = strings.TrimSpace(query.Search)
	s := selection{at: at, table: table, full: query.Full}
	if s.where, err = table.where(query.Filters, query.Search); err != nil {
		return RowPage{}, err
	}
	if s.joins, s.orderBy, err = table.orderBy(query.Sort); err != nil {
		return RowPage{}, err
	}
	page := RowPage{Columns: []string{}, Rows: []Row{}}
	for _, column := range table.Columns {
		page.Columns = append(page.Columns, column.Name)
	}
	var listed *order
	keyOrder := s.where == "" && len(query.Sort) == 0
	if len(table.Key) > 0 && !keyOrder {
		if listed, err = g.order(ctx, s, query); err != nil {
			return RowPage{}, err
		}
	}
	if listed != nil && !listed.partial {
		page.Total = len(listed.places)
	} else if page.Total, err = g.count(ctx, s); err != nil {
		return RowPage{}, err
	}
	limit := min(query.Limit, page.Total-query.Offset)
	switch {
	case limit <= 0:
		return page, nil
	case len(table.Key) == 0 || (keyOrder && query.Offset <= nearTop):
		page.Rows, err = s.read(ctx, fmt.Sprintf("%s%s%s LIMIT %d OFFSET %d", s.joins, s.where, s.orderBy, limit, query.Offset))
	case keyOrder:
		page.Rows, err = s.seek(ctx, query.Offset, limit)
	default:
		page.Rows, err = s.readInOrder(ctx, listed, query.Offset, limit)
	}
	if err != nil {
		return RowPage{}, err
	}
	return page, s.label(ctx, page.Rows)
}

// Row returns one row with nothing clipped, or nil if it is gone.
func (g *Grid) Row(ctx context.Context, at Snapshot, tableName string, key Key) (*Row, error) {
	table, err := g.table(ctx, at, tableName)
	if err != nil {
		return nil, err
	}
	s := selection{at: at, table: table, full: true}
	rows, err := s.find(ctx, key)
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], s.label(ctx, rows)
}

// count is immediate for a whole table with a key, whose size Dolt keeps.
func (g *Grid) count(ctx context.Context, s selection) (int, error) {
	count := func() (int, error) {
		rows, err := cells.All(ctx, s.at, "SELECT COUNT(*) FROM "+quote(s.table.Name)+s.where)
		if err != nil {
			return 0, err
		}
		return strconv.Atoi(*rows[0][0])
	}
	if s.table.View || (s.where == "" && len(s.table.Key) > 0) { // a view may depend on the time
		return count()
	}
	asked, err := s.question(ctx, s.where)
	if err != nil {
		return 0, err
	}
	return g.counts.get(ctx, asked, count)
}

func (s selection) find(ctx context.Context, key Key) ([]Row, error) {
	condition, err := s.table.match(key)
	if err != nil {
		return nil, err
	}
	return s.read(ctx, " WHERE "+condition+" LIMIT 1")
}

// seek starts from the key at a position, which Dolt's tree gives without a scan.
func (s selection) seek(ctx context.Context, offset, limit int) ([]Row, error) {
	key, err := s.at.KeyAt(ctx, s.table.Name, uint64(offset))
	if err != nil || key == nil {
		return []Row{}, err
	}
	condition, err := s.table.from(key)
	if err != nil {
		return nil, err
	}
	return s.read(ctx, fmt.Sprintf(" WHERE %s%s LIMIT %d", condition, s.orderBy, limit))
}

func (s selection) read(ctx context.Context, clauses string) ([]Row, error) {
	reader, err := cells.Query(ctx, s.at, "SELECT "+columnList(s.table.Columns)+" FROM "+quote(s.table.Name)+clauses)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	reader.Raw = true // so that only the part of a blob that is shown gets spelled
	rows, keyColumns := []Row{}, s.table.keyColumns()
	err = reader.Each(func(values []cells.Cell) error {
		spell := func(i, most int) cells.Cell {
			if values[i] == nil || !reader.Kinds[i].IsBytes() {
				return values[i]
			}
			return new(cells.Hex((*values[i])[:min(len(*values[i]), most)]))
		}
		row := Row{Cells: make([]cells.Cell, len(values)), Key: make(Key, len(keyColumns))}
		for i, column := range keyColumns {
			row.Key[i] = spell(column.index, math.MaxInt)
		}
		for i, column := range s.table.Columns {
			if s.full || column.link != nil {
				row.Cells[i] = spell(i, math.MaxInt)
			} else if row.Cells[i] = spell(i, clipBytes); len(cells.Value(row.Cells[i])) > clipBytes {
				row.Cells[i] = new(strings.Clone(strings.ToValidUTF8((*row.Cells[i])[:clipBytes], "")))
				row.Clipped = append(row.Clipped, column.Name)
			}
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func (s selection) label(ctx context.Context, rows []Row) error {
	for _, column := range s.table.Columns {
		if column.link != nil {
			if err := addLabels(ctx, s.at, column, rows); err != nil {
				return err
			}
		}
	}
	return nil
}
