package grid

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
)

// schemaReader builds a Schema from information_schema.
type schemaReader struct {
	tables map[string]*Table
	// definitions has what information_schema lacks: generated columns and ON UPDATE.
	definitions map[string]string
}

func (r schemaReader) read(ctx context.Context, at Snapshot) (Schema, error) {
	listed, err := cells.All(ctx, at, "SHOW FULL TABLES")
	if err != nil {
		return nil, err
	}
	schema := Schema{}
	for _, row := range listed {
		table := &Table{Name: *row[0], View: *row[1] == "VIEW", Columns: []*Column{}, Key: []string{}}
		schema, r.tables[table.Name] = append(schema, table), table
		if !table.View {
			created, err := cells.All(ctx, at, "SHOW CREATE TABLE "+quote(table.Name))
			if err != nil {
				return nil, err
			}
			r.definitions[table.Name] = *created[0][1]
		}
	}
	slices.SortFunc(schema, func(a, b *Table) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })

	const here = " WHERE table_schema = DATABASE() "
	for _, step := range []struct {
		query string
		add   func(*Table, []cells.Cell)
	}{
		{"column_name, column_type, is_nullable, column_default, extra, collation_name, column_comment, numeric_scale " +
			"FROM information_schema.columns" + here + "ORDER BY ordinal_position", r.addColumn},
		{"column_name FROM information_schema.statistics" + here + "AND index_name = 'PRIMARY' ORDER BY seq_in_index", r.addKey},
		{"MIN(column_name), index_name FROM information_schema.statistics" + here + "AND non_unique = 0 AND index_name != 'PRIMARY' " +
			"GROUP BY table_name, index_name HAVING COUNT(*) = 1", r.addUnique},
		{"MIN(column_name), constraint_name, MIN(referenced_table_name), MIN(referenced_column_name) FROM information_schema.key_column_usage" +
			here + "AND referenced_table_name IS NOT NULL GROUP BY table_name, constraint_name HAVING COUNT(*) = 1", r.addLink},
	} {
		err := cells.Each(ctx, at, "SELECT table_name, "+step.query, func(row []cells.Cell) error {
			if table := r.tables[*row[0]]; table != nil {
				step.add(table, row[1:])
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return schema, nil
}

var (
	quotedText = regexp.MustCompile(`'((?:[^']|'')*)'`)
	onUpdate   = regexp.MustCompile(` ON UPDATE CURRENT_TIMESTAMP(\(\d\))?`)
	unescape   = strings.NewReplacer(`''`, `'`, `\\`, `\`)
)

func (r schemaReader) addColumn(table *Table, row []cells.Cell) {
	name, sqlType, defaultValue, extra := *row[0], *row[1], row[3], cells.Value(row[4])
	_, definition, _ := strings.Cut(r.definitions[table.Name], "\n  "+quote(name)+" ")
	definition, _, _ = strings.Cut(definition, "\n")
	definition = quotedText.ReplaceAllString(definition, "''")
	kind := cells.KindOf(sqlType)
	column := &Column{
		Name: name, SQLType: sqlType, Kind: kind, stored: kind, index: len(table.Columns),
		Nullable:      *row[2] == "YES",
		HasDefault:    defaultValue != nil,
		AutoIncrement: strings.Contains(extra, "auto_increment"),
		Generated:     strings.Contains(definition, " GENERATED ALWAYS AS "),
		onUpdate:      onUpdate.FindString(definition),
	}
	column.Design = ColumnDesign{Name: name, Kind: kind, Required: !column.Nullable, Choices: []string{}}
	if collation := cells.Value(row[5]); collation != "" {
		column.collation = " COLLATE " + collation
	}
	if comment := cells.Value(row[6]); comment != "" {
		column.comment = " COMMENT " + quoteText(comment)
	}
	switch kind {
	case cells.Decimal:
		column.Design.Scale, _ = strconv.Atoi(cells.Value(row[7])) // absent means none
	case cells.Choice:
		for _, match := range quotedText.FindAllStringSubmatch(sqlType, -1) {
			column.Design.Choices = append(column.Design.Choices, unescape.Replace(match[1]))
		}
	}
	if defaultValue != nil {
		column.setDefault(*defaultValue, strings.Contains(extra, "DEFAULT_GENERATED"))
	}
	table.Columns = append(table.Columns, column)
}

func (c *Column) setDefault(value string, isExpression bool) {
	if isExpression {
		c.defaultValue = " DEFAULT (" + value + ")"
		if match := quotedText.FindStringSubmatch(value); match != nil && match[0] == value {
			value = unescape.Replace(match[1])
		}
	} else {
		switch c.stored {
		case cells.Date:
			value = strings.TrimSuffix(value, " 00:00:00")
		case cells.Choice:
			value = unescape.Replace(value)
		}
		c.defaultValue = " DEFAULT " + quoteText(value)
	}
	c.Design.Default = &value
}

// indexed finds a column as information_schema names it in a key, which is without any backticks.
func (t *Table) indexed(name string) (*Column, error) {
	column, err := t.column(name)
	if err != nil {
		for _, column := range t.Columns {
			if strings.EqualFold(strings.ReplaceAll(column.Name, "`", ""), name) {
				return column, nil
			}
		}
	}
	return column, err
}

func (schemaReader) addKey(table *Table, row []cells.Cell) {
	if column, err := table.indexed(*row[0]); err == nil {
		table.Key = append(table.Key, column.Name)
	}
}

func (schemaReader) addUnique(table *Table, row []cells.Cell) {
	if column, err := table.indexed(*row[0]); err == nil {
		column.uniqueIndex, column.Design.Unique = *row[1], true
	}
}

// addLink skips a foreign key whose other table is missing, which a dump may leave.
func (r schemaReader) addLink(table *Table, row []cells.Cell) {
	column, err := table.column(*row[0])
	if err != nil {
		return
	}
	for name, parent := range r.tables {
		if !strings.EqualFold(name, *row[2]) {
			continue
		}
		if target, err := parent.indexed(*row[3]); err == nil {
			column.link = &link{constraint: *row[1], table: parent, column: target}
			column.Kind, column.Design.Kind, column.Design.LinkTable = cells.Link, cells.Link, parent.Name
		}
	}
}
