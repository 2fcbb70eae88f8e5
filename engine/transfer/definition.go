package transfer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/lex"
)

// columnLine returns the line of the table's definition that is about a column.
func (t *table) columnLine(name string) string {
	start := "\n  " + quoteName(name) + " "
	_, rest, _ := strings.Cut(t.definition, start)
	line, _, _ := strings.Cut(rest, "\n")
	return start + line
}

// generates reports whether a column is generated, which information_schema does not say.
func (t *table) generates(name string) bool {
	return slices.ContainsFunc(lex.Words(t.columnLine(name), lex.MySQL, -1), func(word lex.Token) bool { return word.Is("GENERATED") })
}

var (
	numberedDefault = regexp.MustCompile(` DEFAULT '\d+'`)
	primaryKeyLine  = regexp.MustCompile("\n  PRIMARY KEY \\(`.*`\\)")
)

// mendDefinition corrects Dolt's SHOW CREATE TABLE, which gives the default of an
// ENUM or SET as a number, and for a table with a virtual column loses the
// indexes, the checks and the order of the key.
func (t *table) mendDefinition() {
	for _, c := range t.columns {
		if line := t.columnLine(c.name); c.kind.Family == cell.Choice && c.fallback.Valid {
			mended := numberedDefault.ReplaceAllLiteralString(line, " DEFAULT '"+c.fallback.String+"'") // it comes escaped
			t.definition = strings.Replace(t.definition, line, mended, 1)
		}
	}
	if key := t.key(); key != nil {
		t.definition = primaryKeyLine.ReplaceAllLiteralString(t.definition, "\n  PRIMARY KEY "+nameList(key))
	}
	lost := ""
	for _, i := range t.indexes {
		if part := "KEY " + quoteName(i.name) + " ("; i.name != primary && !strings.Contains(t.definition, part) {
			if i.unique {
				part = "UNIQUE " + part
			}
			lost += ",\n  " + part + strings.Join(i.parts, ", ") + ")"
		}
	}
	for _, c := range t.checks {
		if part := "CONSTRAINT " + quoteName(c.name) + " CHECK ("; !strings.Contains(t.definition, part) {
			lost += ",\n  " + part + c.condition + ")"
		}
	}
	if end := strings.LastIndex(t.definition, "\n) ENGINE="); end >= 0 {
		t.definition = t.definition[:end] + lost + t.definition[end:]
	}
}
