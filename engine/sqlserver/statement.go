package sqlserver

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/functions"
	"github.com/doltswarm/doltswarm/engine/sqlserver/script"
)

// Statements with parameters are sent again and again, so each connection keeps some parsed.
const (
	parsedStatements = 256
	parsedTextLimit  = 8 << 10
)

// statement is parsed SQL. Its plan is made anew for each run, on that run's data.
type statement struct {
	text string
	// tree is nil for text that holds only comments.
	tree       ast.Statement
	parameters int
	// derived is set when the text itself may have been built from something read.
	derived bool
	learned learnedColumns
}

// survey is what one pass over a statement's tokens finds.
type survey struct {
	text       string
	end        int
	parameters int
	redirects  bool
}

// surveyOf reads as far as the first statement may reach, and respells in place
// what the parser would read differently from MySQL.
func surveyOf(text string) survey {
	found := survey{end: len(text)}
	var previous script.Token
	var edited []byte
	respell := func(at int, with string) {
		edited = append(append(edited, text[len(edited):at]...), with...)
	}
	var verb script.Token
	defines := func() bool { return verb.Is("create") || verb.Is("alter") }
	routine, other := false, false
	for token := range script.Tokens(text) {
		if verb.Text == "" && unicode.IsLetter(rune(token.Text[0])) {
			verb = token
		}
		switch first := token.Text[0]; {
		case first == ';' && !routine:
			found.end = token.End()
		case first == '?':
			found.parameters++
		case first == '\'' && previous.Is("n") && previous.End() == token.Start:
			respell(previous.Start, " ")
		case token.Text == "--": // or the rest of the line, WHERE and all, would pass for a comment
			respell(token.Start, "+ ")
		case strings.HasPrefix(token.Text, "/*M!"):
			respell(token.Start, "/*  ")
		case first == '(':
			found.redirects = found.redirects || previous.Is("sum") || previous.Is("avg") || previous.Is("convert")
		case first == '-':
			found.redirects = found.redirects || !defines() // a design keeps its wording
		case token.Is("table"), token.Is("view"), token.Is("index"):
			other = true
		case token.Is("trigger"), token.Is("procedure"), token.Is("event"):
			routine = routine || (defines() && !other)
		}
		if previous = token; found.end < len(text) {
			break
		}
	}
	found.text = string(edited) + text[len(edited):found.end]
	return found
}

// parse reads the first statement of text, and returns the text of any others.
func (s *session) parse(text string) (st *statement, rest string, err error) {
	if st = s.client.parsed[text]; st != nil {
		return st, "", nil
	}
	defer recovered(&err)
	found := surveyOf(text)
	tree, end, err := ast.ParseOneWithOptions(context.Background(), found.text, s.client.parserOptions())
	if errors.Is(err, ast.ErrEmpty) {
		tree, end = nil, found.end
	} else if err != nil {
		return nil, "", sql.ErrSyntaxError.New(err.Error())
	}
	if end <= 0 || end > found.end {
		end = found.end
	}
	st = &statement{text: strings.TrimRight(found.text[:end], "; \t\r\n"), tree: tree, parameters: found.parameters}
	if explain, ok := tree.(*ast.Explain); ok {
		explain.Plan = true // otherwise the engine gives a row of placeholders
	}
	if found.redirects && !definesStoredText(tree) {
		functions.Redirect(tree)
	}
	for range script.Tokens(strings.TrimLeft(text[end:], "; \t\r\n")) {
		return st, text[end:], nil
	}
	if st.parameters > 0 && len(text) <= parsedTextLimit && !isDefinition(tree) {
		if len(s.client.parsed) >= parsedStatements {
			clear(s.client.parsed)
		}
		s.client.parsed[text] = st
	}
	return st, "", nil
}

// parseOne parses text that must hold a single statement.
func (s *session) parseOne(text string) (*statement, error) {
	st, rest, err := s.parse(text)
	if err == nil && rest != "" {
		return nil, newError(mysql.ERParseError, "there are several statements here: send them one at a time")
	}
	return st, err
}

func (c *client) parserOptions() ast.ParserOptions {
	mode, _ := c.GetSessionVariable(nil, sql.SqlModeSessionVar) // the variable always exists
	text, _ := mode.(string)
	return sql.NewSqlModeFromString(text).ParserOptions()
}

func isDefinition(tree ast.Statement) bool {
	switch tree.(type) {
	case *ast.DDL, *ast.AlterTable:
		return true
	default:
		return false
	}
}

// commitsImplicitly reports whether MySQL ends the transaction around a statement.
func commitsImplicitly(tree ast.Statement) bool {
	ddl, _ := tree.(*ast.DDL)
	return isDefinition(tree) && (ddl == nil || !ddl.Temporary)
}

// definesStoredText reports whether a statement's own text becomes part of the data.
func definesStoredText(tree ast.Statement) bool {
	ddl, ok := tree.(*ast.DDL)
	return ok && ddl.Action == ast.CreateStr && (ddl.ViewSpec != nil || ddl.TriggerSpec != nil || ddl.ProcedureSpec != nil)
}

func isWrite(tree ast.Statement) bool {
	switch tree.(type) {
	case *ast.Insert, *ast.Update, *ast.Delete, *ast.Load:
		return true
	default:
		return isDefinition(tree)
	}
}
