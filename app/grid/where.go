package grid

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/doltswarm/doltswarm/app/cells"
)

// Key is a row's primary key, or all of its cells in a table without one.
type Key = []cells.Cell

// Filter keeps the rows whose cell compares with Value as Op says.
type Filter struct {
	Column string `json:"column"`
	// Op is =, !=, <, <=, >, >=, contains, starts, empty or filled.
	Op    string `json:"op"`
	Value string `json:"value"`
}

// Sort is one level of ordering.
type Sort struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending"`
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
	case cells.Time: // which Dolt cannot cast to text
		return "TIME_FORMAT(" + quote(c.Name) + ", '%H:%i:%s')"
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

func columnList(columns []*Column) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = quote(column.Name)
	}
	return strings.Join(names, ", ")
}
