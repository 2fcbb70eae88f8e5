package dump

import (
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer/lex"
)

// Column is a column of the table that an INSERT fills.
type Column struct {
	Name     string
	Computed bool
}

// WithoutComputed puts DEFAULT in place of the values that an INSERT gives for
// generated columns. MariaDB dumps those values, and ignores them when it loads.
func WithoutComputed(insert string, columns []Column) string {
	if !slices.ContainsFunc(columns, func(c Column) bool { return c.Computed }) {
		return insert
	}
	var out strings.Builder
	var named []Column
	inValues, depth, index := false, 0, 0
	computed := func() bool { return inValues && depth > 0 && index < len(columns) && columns[index].Computed }
	for token := range lex.Tokens(insert, lex.MySQL) {
		opens, parts := token.Is("(") && depth == 0, token.Is(",") && depth == 1
		switch {
		case token.Is("("):
			depth++
		case token.Is(")"):
			depth--
		case token.Kind == lex.Space:
		case depth == 0 && token.Kind == lex.Word:
			if inValues = token.Is("VALUES", "VALUE"); inValues && named != nil {
				columns = named
			}
		case depth == 1 && !inValues && !parts:
			computed := slices.ContainsFunc(columns, func(c Column) bool { return c.Computed && strings.EqualFold(c.Name, token.Unquoted()) })
			named = append(named, Column{Computed: computed})
		}
		if opens {
			index = 0
		} else if parts {
			index++
		}
		if opens || parts || !computed() {
			out.WriteString(token.Text)
		}
		if (opens || parts) && computed() {
			out.WriteString("DEFAULT")
		}
	}
	return out.String()
}
