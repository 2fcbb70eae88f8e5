package grid

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/doltswarm/doltswarm/app/cells"
)

const (
	maxName  = 64
	maxScale = 10
	// shortText is the longest text that an index can hold whole.
	shortText = "VARCHAR(255)"
)

// ColumnDesign is a column as people describe it.
type ColumnDesign struct {
	Name     string     `json:"name"`
	Kind     cells.Kind `json:"kind"`
	Required bool       `json:"required"`
	Unique   bool       `json:"unique"`
	Default  cells.Cell `json:"default"`
	// Scale counts a decimal's digits after the point.
	Scale     int      `json:"scale"`
	Choices   []string `json:"choices"`
	LinkTable string   `json:"linkTable"`
}

// Plan is a change of design: statements to run as one transaction, and what history should call it.
type Plan struct {
	Message    string
	Statements []string
}

// Designer turns changes of design into plans.
type Designer struct {
	at     Snapshot
	schema Schema
}

// Designer plans changes to the tables of a snapshot.
func (g *Grid) Designer(ctx context.Context, at Snapshot) (Designer, error) {
	schema, err := g.Schema(ctx, at)
	return Designer{at, schema}, err
}

func checkName(name string) error {
	if name == "" || name != strings.TrimSpace(name) || utf8.RuneCountInString(name) > maxName {
		return fmt.Errorf("a name has 1 to %d characters, and no space at either end", maxName)
	}
	return nil
}

// CreateTable makes a table whose key, id, is drawn from a different range on each device.
func (d Designer) CreateTable(name string, columns []ColumnDesign) (Plan, error) {
	if err := checkName(name); err != nil {
		return Plan{}, err
	}
	id := &Column{Name: "id", SQLType: "BIGINT", stored: cells.Integer}
	d.schema = append(slices.Clone(d.schema), &Table{Name: name, Columns: []*Column{id}, Key: []string{id.Name}})
	parts := []string{"`id` BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY"}
	var constraints []string
	for _, design := range columns {
		if strings.EqualFold(design.Name, id.Name) {
			return Plan{}, errors.New("every table gets a column named id by itself; give yours another name")
		}
		column, err := d.draft(design, nil)
		if err != nil {
			return Plan{}, err
		}
		parts, constraints = append(parts, column.definition()), append(constraints, column.constraints(nil)...)
	}
	return Plan{"Created table " + name, []string{"CREATE TABLE " + quote(name) + " (" + strings.Join(append(parts, constraints...), ", ") + ")"}}, nil
}

// RenameTable renames a table or view.
func (d Designer) RenameTable(table, name string) (Plan, error) {
	return Plan{"Renamed table " + table + " to " + name, []string{"RENAME TABLE " + quote(table) + " TO " + quote(name)}}, checkName(name)
}

// DropTable deletes a table or view.
func (d Designer) DropTable(name string) (Plan, error) {
	table, err := d.schema.Table(name)
	if err != nil {
		return Plan{}, err
	}
	for _, other := range d.schema {
		for _, column := range other.Columns {
			if other != table && column.link != nil && column.link.table == table {
				return Plan{}, fmt.Errorf("the column %s of %s links to %s; change or delete that column first", column.Name, other.Name, table.Name)
			}
		}
	}
	if table.View {
		return Plan{"Deleted view " + table.Name, []string{"DROP VIEW " + quote(table.Name)}}, nil
	}
	return Plan{"Deleted table " + table.Name, []string{"DROP TABLE " + quote(table.Name)}}, nil
}

// AddColumn adds a column at the end.
func (d Designer) AddColumn(ctx context.Context, table string, design ColumnDesign) (Plan, error) {
	column, err := d.draft(design, nil)
	if err != nil {
		return Plan{}, err
	}
	if design.Required && design.Default == nil {
		if err := d.refuseIfAny(ctx, table, "TRUE", "the rows that are already there need a value: give the column a default, or do not require it yet"); err != nil {
			return Plan{}, err
		}
	}
	changes := append([]string{"ADD COLUMN " + column.definition()}, added(column.constraints(nil))...)
	return Plan{"Added column " + column.Name + " to " + table, alter(table, changes)}, nil
}

// DropColumn deletes a column.
func (d Designer) DropColumn(tableName, name string) (Plan, error) {
	table, column, err := d.find(tableName, name)
	if err != nil {
		return Plan{}, err
	}
	if slices.Contains(table.Key, column.Name) {
		return Plan{}, fmt.Errorf("%s tells the rows of %s apart, so it cannot be deleted", column.Name, table.Name)
	}
	var changes []string
	if column.link != nil {
		changes = append(changes, "DROP FOREIGN KEY "+quote(column.link.constraint))
	}
	return Plan{"Deleted column " + column.Name + " of " + table.Name, alter(table.Name, append(changes, "DROP COLUMN "+quote(column.Name)))}, nil
}

// ChangeColumn changes only what differs from the column's present design.
func (d Designer) ChangeColumn(ctx context.Context, tableName, name string, design ColumnDesign) (Plan, error) {
	table, old, err := d.find(tableName, name)
	if err != nil {
		return Plan{}, err
	}
	column, err := d.draft(design, old)
	if err != nil {
		return Plan{}, err
	}
	var changes []string
	if old.link != nil && !column.linksLike(old) {
		changes = append(changes, "DROP FOREIGN KEY "+quote(old.link.constraint))
	}
	if old.Design.Unique && !design.Unique {
		if column.linksLike(old) { // which needs an index
			changes = append(changes, "ADD INDEX ("+quote(old.Name)+")")
		}
		changes = append(changes, "DROP INDEX "+quote(old.uniqueIndex))
	}
	if column.Name != old.Name {
		changes = append(changes, "RENAME COLUMN "+quote(old.Name)+" TO "+quote(column.Name))
	}
	plan := Plan{"Changed column " + old.Name + " of " + table.Name, alter(table.Name, changes)}
	renamed := *old
	if renamed.Name = column.Name; column.definition() != renamed.definition() {
		if err := d.checkChange(ctx, table, old, column); err != nil {
			return Plan{}, err
		}
		if column.linksByName(old) {
			statements, err := d.namesToKeys(ctx, table, old, column)
			if err != nil {
				return Plan{}, err
			}
			plan.Statements = append(plan.Statements, statements...)
		}
		plan.Statements = append(plan.Statements, convert(table.Name, old, column)...)
	}
	plan.Statements = append(plan.Statements, alter(table.Name, added(column.constraints(old)))...)
	return plan, nil
}

// convert gives a column, which has its new name already, its new definition.
// It goes by way of short text where Dolt would not keep the values: it converts
// TEXT to other text only, a choice by its position, and a date with a time of day.
func convert(table string, old, column *Column) (statements []string) {
	modify, name := "ALTER TABLE "+quote(table)+" MODIFY COLUMN ", quote(column.Name)
	fromLongText := strings.HasSuffix(old.SQLType, "text") && column.stored != cells.Text && column.stored != cells.JSON
	dateToWords := old.stored == cells.Date && (column.stored == cells.Text || column.stored == cells.Choice)
	if fromLongText || dateToWords || (old.stored == cells.Choice) != (column.stored == cells.Choice) {
		statements = append(statements, modify+name+" "+shortText)
	}
	if dateToWords {
		statements = append(statements, fmt.Sprintf("UPDATE %s SET %s = LEFT(%[2]s, 10)", quote(table), name))
	}
	return append(statements, modify+column.definition())
}

// checkChange refuses what MySQL would do by silently changing values.
func (d Designer) checkChange(ctx context.Context, table *Table, old, column *Column) error {
	name := quote(old.Name)
	retyped := column.SQLType != old.SQLType
	switch {
	case old.Generated:
		return fmt.Errorf("%s is worked out from other columns; change it with SQL", old.Name)
	case retyped && slices.Contains(table.Key, old.Name):
		return fmt.Errorf("%s tells the rows of %s apart, so its type cannot be changed", old.Name, table.Name)
	case old.Nullable && !column.Nullable:
		if err := d.refuseIfAny(ctx, table.Name, name+" IS NULL", "some rows have no "+old.Name+"; fill them in first"); err != nil {
			return err
		}
	}
	if !retyped || column.linksByName(old) {
		return nil
	}
	switch column.stored {
	case cells.Integer, cells.Decimal, cells.Boolean:
		digits := 0
		if column.stored == cells.Decimal {
			digits = column.Design.Scale
		}
		want := "a whole number"
		if digits > 0 {
			want = fmt.Sprintf("a number with at most %d digits after the point", digits)
		}
		return d.requireAll(ctx, table, old, fmt.Sprintf(`REGEXP '^ *[+-]?[0-9]+([.][0-9]{0,%d}0*)? *$'`, digits), want)
	case cells.Date:
		return d.requireAll(ctx, table, old, "REGEXP '^[0-9]{4}-[0-9]+-[0-9]+( 00:00:00([.]0*)?)?$'", "a plain date such as 2024-12-31")
	case cells.Time:
		return d.requireAll(ctx, table, old, "REGEXP '^-?[0-9]+:[0-9:.]+$'", "a time such as 14:30:00")
	case cells.Choice:
		return d.requireAll(ctx, table, old, "IN "+choiceList(column.Design.Choices), "among the choices")
	default:
		return nil
	}
}

// requireAll names the first value that fails a test, and its row.
func (d Designer) requireAll(ctx context.Context, table *Table, column *Column, test, want string) error {
	rows, err := selection{at: d.at, table: table}.read(ctx, " WHERE "+column.text()+" NOT "+test+" LIMIT 1")
	if len(rows) == 0 {
		return err
	}
	return fmt.Errorf("%s has “%s” for %s, which is not %s: correct or clear it first",
		column.Name, brief(cells.Value(rows[0].Cells[column.index])), table.rowName(ctx, d.at, rows[0].Key), want)
}

func (d Designer) refuseIfAny(ctx context.Context, table, condition, reason string) error {
	rows, err := cells.All(ctx, d.at, "SELECT 1 FROM "+quote(table)+" WHERE "+condition+" LIMIT 1")
	if len(rows) > 0 {
		return errors.New(reason)
	}
	return err
}

func (d Designer) find(tableName, name string) (*Table, *Column, error) {
	table, err := d.schema.Table(tableName)
	if err != nil {
		return nil, nil, err
	}
	column, err := table.column(name)
	return table, column, err
}

func alter(table string, changes []string) (statements []string) {
	for _, change := range changes {
		statements = append(statements, "ALTER TABLE "+quote(table)+" "+change)
	}
	return statements
}

func added(constraints []string) (changes []string) {
	for _, constraint := range constraints {
		changes = append(changes, "ADD "+constraint)
	}
	return changes
}
