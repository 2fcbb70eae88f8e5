package grid

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
)

var plainTypes = map[cells.Kind]string{
	cells.Text: "TEXT", cells.Integer: "BIGINT", cells.Float: "DOUBLE", cells.Boolean: "TINYINT(1)",
	cells.Date: "DATE", cells.DateTime: "DATETIME", cells.Time: "TIME", cells.JSON: "JSON", cells.Binary: "LONGBLOB",
}

// draft is the column that a design asks for. It keeps what it can of old, which may be nil.
func (d Designer) draft(design ColumnDesign, old *Column) (*Column, error) {
	if err := checkName(design.Name); err != nil {
		return nil, err
	}
	column := &Column{}
	if old != nil {
		*column = *old
	}
	column.Name, column.Kind, column.Nullable, column.Design = design.Name, design.Kind, !design.Required, design
	retyped := old == nil || !design.sameType(old.Design)
	if retyped {
		if err := d.setType(column); err != nil {
			return nil, fmt.Errorf("%s: %w", design.Name, err)
		}
	}
	if design.Unique && strings.HasSuffix(strings.ToLower(column.SQLType), "text") {
		column.SQLType = shortText
	}
	if retyped || !column.stored.Same(design.Default, old.Design.Default) {
		column.defaultValue = ""
		if design.Default != nil {
			value, err := column.entered(design.Default)
			if err != nil {
				return nil, err
			}
			if column.SQLType != shortText && slices.Contains([]cells.Kind{cells.Text, cells.JSON, cells.Binary}, column.stored) {
				value = "(" + value + ")" // the long types take only an expression
			}
			column.defaultValue = " DEFAULT " + value
		}
	}
	return column, nil
}

func (d ColumnDesign) sameType(other ColumnDesign) bool {
	return d.Kind == other.Kind &&
		(d.Kind != cells.Decimal || d.Scale == other.Scale) &&
		(d.Kind != cells.Choice || slices.Equal(d.Choices, other.Choices)) &&
		(d.Kind != cells.Link || strings.EqualFold(d.LinkTable, other.LinkTable))
}

func (d Designer) setType(column *Column) error {
	design := column.Design
	if design.Kind != cells.Link && column.link != nil && design.Kind == column.stored {
		column.link = nil // the values stay as they are
		return nil
	}
	column.stored, column.link, column.collation, column.onUpdate = design.Kind, nil, "", ""
	switch design.Kind {
	case cells.Decimal:
		if design.Scale < 0 || design.Scale > maxScale {
			return fmt.Errorf("a decimal has 0 to %d digits after the point", maxScale)
		}
		column.SQLType = fmt.Sprintf("DECIMAL(%d,%d)", 20+design.Scale, design.Scale)
	case cells.Choice:
		// Dolt loses a backslash when it stores the list.
		if len(design.Choices) == 0 || strings.Contains(strings.Join(design.Choices, ""), `\`) {
			return errors.New("give at least one choice, and none with a backslash")
		}
		column.SQLType = "ENUM" + choiceList(design.Choices)
	case cells.Link:
		table, err := d.schema.Table(design.LinkTable)
		if err != nil {
			return err
		}
		if len(table.Key) != 1 {
			return fmt.Errorf("a link needs a table with a key of one column, which %s does not have", table.Name)
		}
		key := table.keyColumns()[0]
		column.SQLType, column.stored, column.collation = key.SQLType, key.stored, key.collation
		column.link = &link{table: table, column: key}
	default:
		if column.SQLType = plainTypes[design.Kind]; column.SQLType == "" {
			return fmt.Errorf("a column of kind %q can only be made with SQL", design.Kind)
		}
	}
	return nil
}

func choiceList(choices []string) string {
	quoted := make([]string, len(choices))
	for i, choice := range choices {
		quoted[i] = quoteText(choice)
	}
	return "(" + strings.Join(quoted, ",") + ")"
}

func (c *Column) definition() string {
	definition := quote(c.Name) + " " + c.SQLType + c.collation
	if !c.Nullable {
		definition += " NOT NULL"
	}
	if c.AutoIncrement {
		definition += " AUTO_INCREMENT"
	}
	return definition + c.defaultValue + c.onUpdate + c.comment
}

func (c *Column) linksLike(old *Column) bool {
	return old != nil && c.link != nil && old.link != nil && c.link.column == old.link.column
}

// constraints lists those that the column has and old, which may be nil, lacks.
func (c *Column) constraints(old *Column) (clauses []string) {
	if c.Design.Unique && (old == nil || !old.Design.Unique) {
		clauses = append(clauses, "UNIQUE ("+quote(c.Name)+")")
	}
	if c.link != nil && !c.linksLike(old) {
		clauses = append(clauses, fmt.Sprintf("FOREIGN KEY (%s) REFERENCES %s (%s)", quote(c.Name), quote(c.link.table.Name), quote(c.link.column.Name)))
	}
	return clauses
}
