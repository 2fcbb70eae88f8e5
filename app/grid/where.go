package grid

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/doltswarm/doltswarm/app/cells"
)

// Filter keeps the rows whose cell compares with Value as Op says.
type Filter struct {
	Column string `json:"column"`
	// Op is =, !=, <, <=, >, >=, contains, starts, empty or filled.
	Op    string `json:"op"`
	Value string `json:"value"`
}

// literal spells a value to store in the column or compare with it.
func (c *Column) literal(cell cells.Cell) (string, error) {
	literal, err := c.stored.Literal(cell)
	if err != nil {
		return "", fmt.Errorf("%s: %w", c.Name, err)
	}
	return literal, nil
}

// comparable gives a literal the column's type, where it would not otherwise equal the value that it spells.
func (c *Column) comparable(literal string) string {
	switch {
	case c.stored == cells.JSON:
		return "CAST(" + literal + " AS JSON)"
	case strings.HasPrefix(c.SQLType, "float"):
		return "CAST(" + literal + " AS FLOAT)"
	default:
		return literal
	}
}

// text is an expression for the column's value as the grid shows it.
func (c *Column) text() string {
	switch c.stored {
	case cells.Date:
		return "DATE_FORMAT(" + quote(c.Name) + ", '%Y-%m-%d')"
	case cells.DateTime: // Dolt would drop the zeros that end a fraction
		var digits int
		if _, err := fmt.Sscanf(strings.TrimLeftFunc(c.SQLType, unicode.IsLetter), "(%d)", &digits); err == nil && digits > 0 {
			digits++ // for the point
		}
		return fmt.Sprintf("LEFT(DATE_FORMAT(%s, '%%Y-%%m-%%d %%H:%%i:%%s.%%f'), %d)", quote(c.Name), len(time.DateTime)+digits)
	case cells.Binary:
		return "CONCAT('0x', HEX(" + quote(c.Name) + "))"
	case cells.Text:
		if !strings.HasPrefix(c.SQLType, "set") {
			return quote(c.Name)
		}
		fallthrough
	default:
		return "CONCAT(" + quote(c.Name) + ")"
	}
}

// where is empty, or a WHERE clause for the filters and the search.
func (t *Table) where(filters []Filter, search string) (string, error) {
	var terms []string
	for _, filter := range filters {
		column, err := t.column(filter.Column)
		if err != nil {
			return "", err
		}
		term, err := column.filter(filter)
		if err != nil {
			return "", err
		}
		terms = append(terms, term)
	}
	if search != "" {
		terms = append(terms, t.search(search))
	}
	if len(terms) == 0 {
		return "", nil
	}
	return " WHERE " + strings.Join(terms, " AND "), nil
}

func (t *Table) search(text string) string {
	terms := []string{"FALSE"}
	for _, column := range t.searched(text) {
		terms = append(terms, column.has(text, "> 0"))
	}
	return "(" + strings.Join(terms, " OR ") + ")"
}

// searched lists the columns that could hold a text.
func (t *Table) searched(text string) (columns []*Column) {
	couldBeValue := strings.Trim(strings.ToLower(text), "0123456789-.: e") == ""
	for _, column := range t.Columns {
		isWords := column.stored == cells.Text || column.stored == cells.Choice || column.stored == cells.JSON
		if text != "" && (isWords || column.link != nil || (couldBeValue && !column.stored.IsBytes() && column.stored != cells.Boolean)) {
			columns = append(columns, column)
		}
	}
	return columns
}

// has tests where text is in the cell, or in the name that a link shows.
func (c *Column) has(text, position string) string {
	if c.link == nil {
		return find(c.text(), text, position)
	}
	return quote(c.Name) + " IN (" + c.link.keysNamed(text, position) + ")"
}

// keysNamed is a query for the keys of the linked rows that have text in their names.
func (l *link) keysNamed(text, position string) string {
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s", quote(l.column.Name), quote(l.table.Name), find(l.label(), text, position))
}

// find relies on Dolt's LOCATE, which ignores case whatever the collation.
func find(expression, text, position string) string {
	return "LOCATE(" + quoteText(text) + ", " + expression + ") " + position
}

func (c *Column) filter(filter Filter) (string, error) {
	name := quote(c.Name)
	empty := name + " IS NULL"
	if c.stored == cells.Text {
		empty = "(" + empty + " OR " + name + " = '')"
	}
	switch filter.Op {
	case "empty":
		return empty, nil
	case "filled":
		return "NOT " + empty, nil
	case "contains":
		return c.has(filter.Value, "> 0"), nil
	case "starts":
		return c.has(filter.Value, "= 1"), nil
	case "=", "!=", "<", "<=", ">", ">=":
		value, err := c.literal(&filter.Value)
		if value = c.comparable(value); filter.Op == "!=" { // an empty cell differs too
			return "NOT (" + name + " <=> " + value + ")", err
		}
		return name + " " + filter.Op + " " + value, err
	default:
		return "", errors.New("unknown comparison " + filter.Op)
	}
}

func columnList(columns []*Column) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = quote(column.Name)
	}
	return strings.Join(names, ", ")
}
