package transfer

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/source"
)

func names(columns []*source.Column) []string {
	all := make([]string, len(columns))
	for i, c := range columns {
		all[i] = c.Name
	}
	return all
}

func nameList(names []string) string { return "(" + join(names, quoteName) + ")" }

// literal spells a value for use in MySQL.
func literal(value any, t cell.Type) string {
	switch value := value.(type) {
	case nil:
		return "NULL"
	case []byte:
		return "X'" + hex.EncodeToString(value) + "'"
	}
	switch t.Family {
	case cell.Integer, cell.Boolean, cell.Decimal, cell.Float:
		return cell.Spell(value, t)
	}
	return sqlserver.QuoteText(cell.Spell(value, t))
}

func createStatement(t *source.Table) string {
	var parts []string
	key := names(t.Key)
	if generated := t.GeneratedKey(); generated != "" {
		parts, key = append(parts, quoteName(generated)+" BIGINT NOT NULL AUTO_INCREMENT"), []string{generated}
	}
	for _, c := range t.Chosen() {
		part := quoteName(c.Name) + " " + c.Type.SQL
		if c.Required {
			part += " NOT NULL"
		}
		if c.Counter && c.Type.Family == cell.Integer && slices.Equal(t.Key, []*source.Column{c}) {
			part += " AUTO_INCREMENT"
		} else if c.Default != nil {
			part += " DEFAULT " + defaultClause(c)
		}
		parts = append(parts, part)
	}
	parts = append(parts, "PRIMARY KEY "+nameList(key))
	for _, index := range t.Indexes {
		part := "KEY "
		if index.Unique {
			part = "UNIQUE KEY "
		}
		if index.Name != "" {
			part += quoteName(index.Name) + " "
		}
		parts = append(parts, part+nameList(names(index.Columns)))
	}
	for _, check := range t.Checks {
		part := "CHECK " + check.Parts[0]
		for i, c := range check.Columns {
			part += quoteName(c.Name) + check.Parts[i+1]
		}
		parts = append(parts, part)
	}
	return "CREATE TABLE " + quoteName(t.Name) + " (" + strings.Join(parts, ", ") + ")"
}

func defaultClause(c *source.Column) string {
	_, now := c.Default.(source.DefaultNow)
	switch {
	case now && c.Type.Family == cell.DateTime && c.Type.Scale == 0:
		return "CURRENT_TIMESTAMP"
	case now && c.Type.Family == cell.Date:
		return "(CURRENT_DATE())"
	case now:
		return fmt.Sprintf("(NOW(%d))", c.Type.Scale)
	case c.Type.Long():
		return "(" + literal(c.Default, c.Type) + ")"
	}
	return literal(c.Default, c.Type)
}

func (r *reference) clause(quote func(string) string) string {
	return fmt.Sprintf("FOREIGN KEY (%s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s",
		join(r.columns, quote), quote(r.parent), join(r.parentColumns, quote), r.onDelete, r.onUpdate)
}

func (j *job) addReferences(ctx context.Context, conn *sql.Conn) error {
	for _, given := range j.References {
		r := &reference{
			parent: given.Parent.Name, columns: names(given.Columns), parentColumns: names(given.ParentColumns),
			onDelete: given.OnDelete, onUpdate: given.OnUpdate,
		}
		if err := checkReference(ctx, conn, j.Name, r); err != nil {
			return err
		}
		if _, err := conn.ExecContext(ctx, "ALTER TABLE "+quoteName(j.Name)+" ADD "+r.clause(quoteName)); err != nil {
			return fmt.Errorf("adding the foreign key from %s to %s: %w", j.Name, r.parent, err)
		}
	}
	return nil
}
