// Package lex cuts SQL into tokens, so that a statement can be adjusted
// without touching what is inside its strings.
package lex

import (
	"iter"
	"strings"
)

// Dialect says how strings and names are quoted.
type Dialect uint8

// The dialects.
const (
	MySQL Dialect = iota
	SQLite
)

// Kind is a kind of token.
type Kind uint8

// The kinds of token.
const (
	Space  Kind = iota // comments too, and the brackets of MySQL's /*!50001 ... */
	Word               // a keyword, bare name or run of digits
	Name               // in quotes
	String             // in quotes
	Symbol             // one character
)

// Token is a piece of a statement, as it is written there.
type Token struct {
	Kind Kind
	Text string
}

// Is reports whether the token is one of these keywords or symbols.
func (t Token) Is(words ...string) bool {
	for _, word := range words {
		if strings.EqualFold(t.Text, word) {
			return true
		}
	}
	return false
}

// Unquoted returns a name or string without its quotes. Backslashes are left as they are.
func (t Token) Unquoted() string {
	if t.Kind != Name && t.Kind != String || len(t.Text) < 2 {
		return t.Text
	}
	quote := t.Text[len(t.Text)-1:]
	return strings.ReplaceAll(t.Text[1:len(t.Text)-1], quote+quote, quote)
}

// Tokens yields pieces that add up to the whole text.
func Tokens(text string, dialect Dialect) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for rest := text; rest != ""; {
			kind, size := next(rest, dialect)
			if !yield(Token{kind, rest[:size]}) {
				return
			}
			rest = rest[size:]
		}
	}
}

// Words returns the first tokens that are not Space, or all of them if most is negative.
func Words(text string, dialect Dialect, most int) (words []Token) {
	for token := range Tokens(text, dialect) {
		if len(words) == most {
			break
		}
		if token.Kind != Space {
			words = append(words, token)
		}
	}
	return words
}

func next(text string, dialect Dialect) (Kind, int) {
	mysql := dialect == MySQL
	switch first := text[0]; {
	case first <= ' ':
		return Space, 1
	case first == '\'', first == '"' && mysql:
		return String, quoted(text, mysql)
	case first == '`', first == '"':
		return Name, quoted(text, false)
	case first == '[' && !mysql:
		return Name, through(text, "]")
	case isWordByte(first):
		size := 1
		for size < len(text) && isWordByte(text[size]) {
			size++
		}
		return Word, size
	case first == '#' && mysql, strings.HasPrefix(text, "--") && (!mysql || len(text) == 2 || text[2] <= ' '):
		return Space, through(text, "\n")
	case mysql && strings.HasPrefix(text, "/*!"):
		return Space, len(text) - len(strings.TrimLeft(text[3:], "0123456789"))
	case mysql && strings.HasPrefix(text, "*/"):
		return Space, 2
	case strings.HasPrefix(text, "/*"):
		return Space, 2 + through(text[2:], "*/")
	}
	return Symbol, 1
}

func through(text, end string) int {
	if at := strings.Index(text, end); at >= 0 {
		return at + len(end)
	}
	return len(text)
}

func quoted(text string, escapes bool) int {
	for i := 1; i < len(text); i++ {
		switch {
		case escapes && text[i] == '\\':
			i++
		case text[i] != text[0]:
		case i+1 < len(text) && text[i+1] == text[0]:
			i++
		default:
			return i + 1
		}
	}
	return len(text)
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
