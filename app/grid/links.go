package grid

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
)

const maxChoices = 50

// Choice is a row that a link may point at.
type Choice struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

var unspaced = strings.NewReplacer("_", "", " ", "")

// label is an expression for what people would call a row of the linked table.
func (l *link) label() string {
	texts := slices.DeleteFunc(slices.Clone(l.table.Columns), func(c *Column) bool { return c.Kind != cells.Text })
	named := func(matches func(name, word string) bool, word string) string {
		for _, column := range texts {
			if matches(unspaced.Replace(strings.ToLower(column.Name)), word) {
				return quote(column.Name)
			}
		}
		return ""
	}
	equal := func(name, word string) bool { return name == word }
	fallback := l.column.text()
	if first, last := named(equal, "firstname"), named(equal, "lastname"); first != "" && last != "" {
		return fmt.Sprintf("COALESCE(NULLIF(CONCAT_WS(' ', %s, %s), ''), %s)", first, last, fallback)
	}
	candidates := []string{named(equal, "name"), named(equal, "title"), named(strings.HasSuffix, "name"), named(equal, "description")}
	switch {
	case l.column.stored == cells.Text || len(texts) == 0:
	case len(texts) == 1 || texts[0].Design.Unique:
		candidates = append(candidates, quote(texts[0].Name))
	default: // the first text is only a hint, such as an invoice's address
		candidates = append(candidates, fmt.Sprintf("CONCAT(%s, ': ', %s)", fallback, quote(texts[0].Name)))
	}
	for _, name := range candidates {
		if name != "" {
			return fmt.Sprintf("COALESCE(NULLIF(LEFT(%s, 200), ''), %s)", name, fallback)
		}
	}
	return fallback
}

func (l *link) choices(ctx context.Context, at Snapshot, clauses string) ([]Choice, error) {
	choices := []Choice{}
	query := fmt.Sprintf("SELECT %s, %s FROM %s WHERE %s", quote(l.column.Name), l.label(), quote(l.table.Name), clauses)
	err := cells.Each(ctx, at, query, func(row []cells.Cell) error {
		choices = append(choices, Choice{Value: cells.Value(row[0]), Label: cells.Value(row[1])})
		return nil
	})
	return choices, err
}

// Choices lists rows that a link may point at: the one whose key is search,
// then those with that name, then by name those whose name holds it.
func (g *Grid) Choices(ctx context.Context, at Snapshot, tableName, columnName, search string) ([]Choice, error) {
	table, err := g.table(ctx, at, tableName)
	if err != nil {
		return nil, err
	}
	column, err := table.column(columnName)
	if err != nil {
		return nil, err
	}
	link := column.link
	if link == nil {
		return nil, fmt.Errorf("%s is not a link to another table", column.Name)
	}
	search = strings.TrimSpace(search)
	isKey, name := link.column.text()+" = "+quoteText(search), "LOWER("+link.label()+")"
	return link.choices(ctx, at, fmt.Sprintf("%s IS NOT NULL AND (%s OR %s) ORDER BY %[2]s DESC, %[4]s = %[5]s DESC, %[4]s LIMIT %[6]d",
		quote(link.column.Name), isKey, find(link.label(), search, "> 0"), name, quoteText(strings.ToLower(search)), maxChoices))
}

// addLabels looks up the links of a page, with one query for each column.
func addLabels(ctx context.Context, at Snapshot, column *Column, rows []Row) error {
	values := map[string]bool{}
	for _, row := range rows {
		if cell := row.Cells[column.index]; cell != nil {
			value, err := column.literal(cell)
			if err != nil {
				return err
			}
			values[value] = true
		}
	}
	if len(values) == 0 {
		return nil
	}
	list := strings.Join(slices.Collect(maps.Keys(values)), ", ")
	choices, err := column.link.choices(ctx, at, quote(column.link.column.Name)+" IN ("+list+")")
	if err != nil {
		return err
	}
	labels := map[string]string{}
	for _, choice := range choices {
		labels[choice.Value] = choice.Label
	}
	for i := range rows {
		row := &rows[i]
		if cell := row.Cells[column.index]; cell != nil && labels[*cell] != "" {
			if row.Labels == nil {
				row.Labels = map[string]string{}
			}
			row.Labels[column.Name] = labels[*cell]
		}
	}
	return nil
}

// linksByName reports whether a column of words is becoming a link to numbered rows.
func (c *Column) linksByName(old *Column) bool {
	return c.link != nil && c.stored.IsNumber() && (old.Kind == cells.Text || old.Kind == cells.Choice)
}

// namesToKeys replaces each text with the key of the row that has that name, or else that key, as a paste does.
func (d Designer) namesToKeys(ctx context.Context, table *Table, old, column *Column) ([]string, error) {
	targets, err := column.link.choices(ctx, d.at, "TRUE")
	if err != nil {
		return nil, err
	}
	tidy := func(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
	keys := map[string][]string{}
	for _, target := range targets {
		keys[tidy(target.Label)] = append(keys[tidy(target.Label)], quoteText(target.Value))
	}
	for _, target := range targets {
		if keys[target.Value] == nil {
			keys[target.Value] = []string{quoteText(target.Value)}
		}
	}
	keys[""] = []string{"NULL"}
	var cases strings.Builder
	query := fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %s IS NOT NULL", old.text(), quote(table.Name), quote(old.Name))
	err = cells.Each(ctx, d.at, query, func(row []cells.Cell) error {
		switch found := keys[tidy(*row[0])]; len(found) {
		case 0:
			return fmt.Errorf("%s has no row named “%s”: add it there, or correct it in %s", column.link.table.Name, brief(*row[0]), old.Name)
		case 1:
			fmt.Fprintf(&cases, " WHEN %s THEN %s", quoteText(*row[0]), found[0])
			return nil
		default:
			return fmt.Errorf("%s has several rows named “%s”: give each a name of its own first", column.link.table.Name, brief(*row[0]))
		}
	})
	if err != nil || cases.Len() == 0 {
		return nil, err
	}
	name := quote(column.Name)
	return append(alter(table.Name, []string{"MODIFY COLUMN " + name + " " + shortText + old.collation}),
		fmt.Sprintf("UPDATE %s SET %s = CASE %[2]s%[3]s ELSE %[2]s END", quote(table.Name), name, cases.String())), nil
}
