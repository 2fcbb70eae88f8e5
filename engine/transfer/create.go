package transfer

import (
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
