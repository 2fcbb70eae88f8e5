package sqlserver

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver/script"
)

// beforeNames are the words after which a.b can only be a database and something in it.
var beforeNames = []string{"call", "exists", "from", "into", "join", "procedure", "references", "table", "to", "trigger", "update", "view"}

// portable spells a statement with its values and columns filled in, and without this database's name.
func (s *session) portable(ctx *sql.Context, st *statement, args []ast.Expr) string {
	if len(st.text) > protocol.MaxStatementBytes && !definesStoredText(st.tree) {
		return st.text // too long to be kept
	}
	var out strings.Builder
	copied := 0
	replace := func(from, to int, with string) {
		out.WriteString(st.text[copied:from])
		out.WriteString(with)
		copied = to
	}
	var back [3]script.Token // the tokens before this one, nearest first
	table, columns := s.impliedColumns(ctx, st.tree)
	pastVerb := false
	for token := range script.Tokens(st.text) {
		if columns != "" && pastVerb && token.Text != "." && strings.EqualFold(back[0].Name(), table) {
			replace(back[0].End(), back[0].End(), columns)
			columns = ""
		}
		pastVerb = pastVerb || ((back[0].Is("insert") || back[0].Is("replace")) && token.Text != "(")
		switch {
		case token.Text == "?" && len(args) > 0:
			literal := literalOf(clipped(args[0]))
			if args = args[1:]; token.Start > 0 && !strings.Contains(" (,=", st.text[token.Start-1:token.Start]) {
				literal = " " + literal
			}
			replace(token.Start, token.End(), literal)
		case token.Text == ")" && back[0].Text == "(" && back[1].Is("last_insert_id"):
			if !s.tx.journal.drewID && !isDefinition(st.tree) {
				replace(token.Start, token.Start, strconv.FormatInt(s.client.GetLastQueryInfo().LastInsertId.Load(), 10))
			}
		case back[0].Text == "." && back[2].Text != "." && strings.EqualFold(back[1].Name(), s.engine.name):
			if slices.ContainsFunc(beforeNames, back[2].Is) || s.hasTable(ctx, token.Name()) {
				replace(back[1].Start, token.Start, "")
			}
		}
		back = [3]script.Token{token, back[0], back[1]}
	}
	if copied == 0 {
		return strings.TrimSpace(st.text)
	}
	return strings.TrimSpace(out.String() + st.text[copied:])
}

// clipped saves spelling out all of a value that makes its statement too long to be kept anyway.
func clipped(argument ast.Expr) ast.Expr {
	if value, ok := argument.(*ast.SQLVal); ok && len(value.Val) > protocol.MaxStatementBytes {
		return &ast.SQLVal{Type: value.Type, Val: value.Val[:protocol.MaxStatementBytes]}
	}
	return argument
}

func (s *session) hasTable(ctx *sql.Context, name string) bool {
	_, ok, err := s.tx.root.ResolveTableName(ctx, doltdb.TableName{Name: name})
	return ok && err == nil
}

// impliedColumns spells out the columns of an INSERT that names none, so that
// its values find them after the table's design has changed.
func (s *session) impliedColumns(ctx *sql.Context, tree ast.Statement) (table, list string) {
	insert, ok := tree.(*ast.Insert)
	if !ok || insert.Columns != nil || len(insert.Partitions) > 0 {
		return "", ""
	}
	if rows, ok := insert.Rows.(*ast.AliasedValues); ok && slices.ContainsFunc(rows.Values, func(row ast.ValTuple) bool { return len(row) == 0 }) {
		return "", ""
	}
	design, err := s.designOf(ctx, s.tx.root, insert.Table.Name.String())
	if design == nil || err != nil {
		return "", "" // running the statement will say what is wrong
	}
	var names []string
	for _, column := range design.Columns {
		names = append(names, QuoteName(column.Name))
	}
	return design.Name, " (" + strings.Join(names, ", ") + ")"
}
