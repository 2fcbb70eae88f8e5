package transfer

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/lex"
)

// catalog lists the tables and views of a database, by name.
type catalog []*table

type table struct {
	name string
	view bool
	// definition is the CREATE TABLE statement.
	definition string
	columns    []column
	indexes    []*index
	references []*reference
}

type column struct {
	name string
	// kind has no SQL for a type that only SQL scripts can hold, such as a geometry.
	kind                        cell.Type
	required, counter, computed bool
	// fallback is the default, and formula says that it is an expression.
	fallback sql.NullString
	formula  bool
	// collation is empty unless the column holds text.
	collation string
}

type index struct {
	name    string
	unique  bool
	columns []string
}

const primary = "PRIMARY"

type reference struct {
	name, parent           string
	columns, parentColumns []string
	onDelete, onUpdate     string
}

func (c catalog) find(name string) *table {
	for _, t := range c {
		if strings.EqualFold(t.name, name) {
			return t
		}
	}
	return nil
}

// eachRow runs a query, and calls visit after scanning each row into the targets.
func eachRow(ctx context.Context, conn *sql.Conn, query string, targets []any, visit func()) error {
	rows, err := conn.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			visit()
		}
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

func readCatalog(ctx context.Context, conn *sql.Conn) (catalog, error) {
	var tables catalog
	byName := map[string]*table{}
	var owner, kind string
	err := eachRow(ctx, conn, "SHOW FULL TABLES", []any{&owner, &kind}, func() {
		byName[owner] = &table{name: owner, view: kind == "VIEW"}
		tables = append(tables, byName[owner])
	})
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		if t.view {
			continue
		}
		if err := conn.QueryRowContext(ctx, "SHOW CREATE TABLE "+quoteName(t.name)).Scan(&owner, &t.definition); err != nil {
			return nil, err
		}
	}
	// each visits the rows of information_schema that are about the tables above.
	each := func(query string, targets []any, visit func(*table)) error {
		return eachRow(ctx, conn, query, append([]any{&owner}, targets...), func() {
			if t := byName[owner]; t != nil {
				visit(t)
			}
		})
	}

	var c column
	var extra string
	err = each(`SELECT table_name, column_name, column_type, is_nullable = 'NO', column_default, extra, COALESCE(collation_name, '')
		FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY ordinal_position`,
		[]any{&c.name, &kind, &c.required, &c.fallback, &extra, &c.collation}, func(t *table) {
			c.kind = columnType(kind)
			c.counter, c.computed = strings.Contains(extra, "auto_increment"), t.generates(c.name)
			c.formula = strings.Contains(extra, "DEFAULT_GENERATED")
			t.columns = append(t.columns, c)
		})
	if err != nil {
		return nil, err
	}

	var name, part string
	var unique bool
	err = each(`SELECT table_name, index_name, non_unique = 0, column_name
		FROM information_schema.statistics WHERE table_schema = DATABASE() ORDER BY index_name, seq_in_index`,
		[]any{&name, &unique, &part}, func(t *table) {
			if len(t.indexes) == 0 || t.indexes[len(t.indexes)-1].name != name {
				t.indexes = append(t.indexes, &index{name: name, unique: unique})
			}
			last := t.indexes[len(t.indexes)-1]
			if !slices.ContainsFunc(t.columns, func(c column) bool { return c.name == part }) { // information_schema drops backticks
				if at := slices.IndexFunc(t.columns, func(c column) bool { return strings.ReplaceAll(c.name, "`", "") == part }); at >= 0 {
					part = t.columns[at].name
				}
			}
			last.columns = append(last.columns, part)
		})
	if err != nil {
		return nil, err
	}

	var r reference
	var parentPart string
	return tables, each(`SELECT k.table_name, k.constraint_name, k.column_name, k.referenced_table_name, k.referenced_column_name, r.delete_rule, r.update_rule
		FROM information_schema.key_column_usage k JOIN information_schema.referential_constraints r
		ON r.constraint_schema = k.constraint_schema AND r.constraint_name = k.constraint_name AND r.table_name = k.table_name
		WHERE k.table_schema = DATABASE() AND k.referenced_table_name IS NOT NULL ORDER BY k.constraint_name, k.ordinal_position`,
		[]any{&r.name, &part, &r.parent, &parentPart, &r.onDelete, &r.onUpdate}, func(t *table) {
			if len(t.references) == 0 || t.references[len(t.references)-1].name != r.name {
				t.references = append(t.references, new(r))
			}
			last := t.references[len(t.references)-1]
			last.columns, last.parentColumns = append(last.columns, part), append(last.parentColumns, parentPart)
		})
}

// columnType reads a type as the database spells it.
func columnType(spelled string) cell.Type {
	if strings.HasPrefix(spelled, "enum(") || strings.HasPrefix(spelled, "set(") {
		return cell.Type{SQL: spelled, Family: cell.Choice}
	}
	spelled, _, _ = strings.Cut(spelled, " CHARACTER SET ")
	spelled, _, _ = strings.Cut(spelled, " COLLATE ")
	t, err := cell.ParseType(spelled)
	if err != nil {
		return cell.Type{Family: cell.Binary}
	}
	return t
}

// generates reports whether a column is generated, which information_schema does not say.
func (t *table) generates(name string) bool {
	_, rest, _ := strings.Cut(t.definition, "\n  "+quoteName(name)+" ")
	line, _, _ := strings.Cut(rest, "\n")
	return slices.ContainsFunc(lex.Words(line, lex.MySQL, -1), func(word lex.Token) bool { return word.Is("GENERATED") })
}

// column finds a column that the table is known to have.
func (t *table) column(name string) column {
	return t.columns[slices.IndexFunc(t.columns, func(c column) bool { return c.name == name })]
}

func (t *table) key() []string {
	if at := slices.IndexFunc(t.indexes, func(i *index) bool { return i.name == primary }); at >= 0 {
		return t.indexes[at].columns
	}
	return nil
}

// join spells each item, with commas between.
func join[T any](items []T, spell func(T) string) string {
	return joinWith(", ", items, spell)
}

func joinWith[T any](separator string, items []T, spell func(T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return strings.Join(spelled, separator)
}

var quoteName = sqlserver.QuoteName
