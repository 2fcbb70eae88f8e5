// Package dump adapts the statements of a MySQL or MariaDB script, so that they
// run in one transaction, in the database that was chosen for them.
package dump

import (
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/doltswarm/doltswarm/engine/transfer/lex"
)

// Action is what a statement does, as far as an import cares.
type Action uint8

// The actions.
const (
	Other Action = iota
	// Skip is a statement with no part in an import, such as USE, LOCK TABLES or COMMIT.
	Skip
	CreateTable
	Insert
)

// Statement is a statement with what it does, and the first table that it names.
type Statement struct {
	Text   string
	Action Action
	Table  string
	// Deletes lists the tables that it drops, replaces or truncates.
	Deletes []string
}

// Script holds what earlier statements have said. Its zero value is ready.
type Script struct {
	// database is the name that the script gives its own database.
	database string
	// generating lists the tables that have been defined with a generated column.
	generating []string
	// namesake is set once a table has the name of the database, which then may mean either.
	namesake bool
}

var skipped = regexp.MustCompile(`^(?:(?:UN)?LOCK TABLES? |BEGIN (?:WORK )?$|START TRANSACTION |COMMIT |FLUSH |ANALYZE |OPTIMIZE |` +
	`(?:ALTER|DROP) (?:DATABASE|SCHEMA) |ALTER TABLE .* (?:DIS|EN)ABLE KEYS $|` +
	`SET (?:@ \S+ = @ @ AUTOCOMMIT , )?(?:@ @ )?(?:GLOBAL |(?:SESSION (?:\. )?)?(?:AUTOCOMMIT|SQL_LOG_BIN|NAMES|CHARACTER_SET_\w+|COLLATION_CONNECTION) ))`)

// Read classifies a statement, without changing it.
func (s *Script) Read(text string) (Statement, error) {
	words := lex.Words(text, lex.MySQL, 12)
	var opening strings.Builder
	for _, word := range words {
		opening.WriteString(strings.ToUpper(word.Text[:min(len(word.Text), 70)]) + " ")
	}
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(opening.String(), prefix) })
	}
	statement := Statement{Text: text, Action: Skip}
	switch {
	case len(words) == 0 || skipped.MatchString(opening.String()):
	case starts("USE ", "CREATE DATABASE ", "CREATE SCHEMA "):
		name := subject(words)
		if s.database != "" && !strings.EqualFold(name, s.database) {
			return statement, fmt.Errorf("the script holds two databases, %s and %s: dump and import them one at a time", s.database, name)
		}
		s.database = name
	case starts("ROLLBACK ") && !starts("ROLLBACK TO "):
		return statement, errors.New("an import is one transaction, so a script cannot roll part of it back: remove ROLLBACK and what it undoes")
	case starts("CREATE TABLE ", "CREATE OR REPLACE TABLE "):
		statement.Action, statement.Table = CreateTable, subject(words)
		if strings.Contains(text, "GENERATED ALWAYS") {
			s.generating = append(s.generating, strings.ToLower(statement.Table))
		}
		s.namesake = s.namesake || strings.EqualFold(statement.Table, s.database)
		if starts("CREATE OR REPLACE ") {
			statement.Deletes = []string{statement.Table}
		}
	case starts("DROP TABLE ", "DROP TABLES ", "TRUNCATE "):
		all := lex.Words(text, lex.MySQL, -1)
		for i, word := range all {
			if i == 0 || word.Is(",") {
				statement.Deletes = append(statement.Deletes, subject(all[i:]))
			}
		}
		statement.Action = Other
	case starts("INSERT ", "REPLACE "):
		statement.Action, statement.Table = Insert, subject(words)
	default:
		statement.Action = Other
	}
	return statement, nil
}

// Generates reports whether the script has defined a table with a generated column.
func (s *Script) Generates(table string) bool {
	return slices.Contains(s.generating, strings.ToLower(table))
}

// subject returns the first name after a statement's opening keywords, without its database.
func subject(words []lex.Token) string {
	for i := 1; i < len(words); i++ {
		if !words[i].Is("OR", "REPLACE", "TABLE", "TABLES", "DATABASE", "SCHEMA", "IF", "NOT", "EXISTS", "INTO", "IGNORE", "DELAYED", "LOW_PRIORITY", "HIGH_PRIORITY") {
			if i+2 < len(words) && words[i+1].Is(".") {
				i += 2
			}
			return words[i].Unquoted()
		}
	}
	return ""
}

var (
	// ownCollation matches the Unicode collations that only MariaDB has.
	ownCollation = regexp.MustCompile(`^(?i)(utf8mb[34]|utf8)_uca1400_(?:nopad_)?(a[is]_c[is])$`)
	// ownTypes matches, as a dump lays out a column, the types that only MariaDB has.
	ownTypes = regexp.MustCompile("(?m)^  `[^`\n]+` (year\\(4\\)|uuid\\b|inet[46]\\b)")
	// ownModes matches the SQL modes that only MariaDB and old MySQL have.
	ownModes = regexp.MustCompile(`,NO_AUTO_CREATE_USER\b|\bNO_AUTO_CREATE_USER,?`)
)

var standInTypes = map[string]string{"year(4)": "year", "uuid": "char(36)", "inet4": "varchar(15)", "inet6": "varchar(45)"}

// Adapt respells what MySQL or MariaDB accept and Dolt does not.
func (s *Script) Adapt(statement Statement) string {
	if statement.Action == CreateTable {
		statement.Text = ownTypes.ReplaceAllStringFunc(statement.Text, func(column string) string {
			at := strings.LastIndexByte(column, ' ') + 1
			return column[:at] + standInTypes[column[at:]]
		})
	}
	var out strings.Builder
	out.Grow(len(statement.Text))
	var held lex.Token // waits for the next token, which may show that it is not wanted
	var definer, setting bool
	for token := range lex.Tokens(statement.Text, lex.MySQL) {
		text := token.Text
		switch {
		case token.Kind == lex.Space && statement.Action != Insert && (strings.HasPrefix(text, "/*!") || text == "*/"):
			text = " "
		case definer:
			definer, text = token.Kind != lex.Word || !token.Is("SQL", "VIEW", "TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"), ""
			if !definer {
				text = token.Text
			}
		case token.Is("=") && held.Is("DEFINER") && statement.Action == Other && !setting:
			definer, held.Text, text = true, "", ""
		case token.Is(".") && s.database != "" && held.Kind != lex.String && strings.EqualFold(held.Unquoted(), s.database) && !s.namesake:
			held.Text, text = "", ""
		case token.Kind == lex.String && !utf8.ValidString(text):
			text = " X'" + hex.EncodeToString(unescape(text)) + "'"
		case token.Kind == lex.String && setting:
			text = ownModes.ReplaceAllString(text, "")
		case token.Kind == lex.Word && statement.Action != Insert:
			text, setting = adaptCollation(text), setting || token.Is("sql_mode")
		}
		out.WriteString(held.Text)
		held = lex.Token{Kind: token.Kind, Text: text}
	}
	return out.String() + held.Text
}

func adaptCollation(word string) string {
	parts := ownCollation.FindStringSubmatch(word)
	switch {
	case parts == nil:
		return word
	case strings.EqualFold(parts[1], "utf8mb4"):
		return "utf8mb4_0900_" + strings.Replace(strings.ToLower(parts[2]), "ai_cs", "as_cs", 1)
	case strings.EqualFold(parts[2][3:], "ci"):
		return "utf8mb3_unicode_ci"
	}
	return "utf8mb3_bin"
}

var escapes = map[byte]string{'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`}

// unescape returns the bytes that a quoted string stands for.
func unescape(quoted string) (data []byte) {
	for i := 1; i < len(quoted)-1; i++ {
		if quoted[i] == quoted[0] {
			i++
		} else if quoted[i] == '\\' {
			if i++; escapes[quoted[i]] != "" {
				data = append(data, escapes[quoted[i]]...)
				continue
			}
		}
		data = append(data, quoted[i])
	}
	return data
}
