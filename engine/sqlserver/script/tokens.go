package script

import (
	"iter"
	"strings"
)

// Token is a word, a quoted name or text, or one other byte of a statement.
type Token struct {
	Text string
	// Start is the offset of Text in the statement.
	Start int
}

// End is the offset just after the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// Is reports whether the token is the given keyword, in any case.
func (t Token) Is(word string) bool {
	return len(t.Text) == len(word) && strings.EqualFold(t.Text, word)
}

// Name returns the name that the token spells, without its quotes.
func (t Token) Name() string {
	quote := t.Text[:min(1, len(t.Text))]
	if len(t.Text) < 2 || (quote != "`" && quote != `"`) {
		return t.Text
	}
	return strings.ReplaceAll(t.Text[1:len(t.Text)-1], quote+quote, quote)
}

// Tokens lists the tokens of SQL text without its comments. The inside of a /*!
// comment counts as SQL. MariaDB's /*M! comment is one token, and so is a --
// that starts no comment, as in 1--1.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		startsLine := true
		for start := 0; start < len(text); {
			size, blank := measure(text[start:], startsLine)
			startsLine = blank && (startsLine || text[start+size-1] == '\n')
			if !blank && !yield(Token{Text: text[start : start+size], Start: start}) {
				return
			}
			start += size
		}
	}
}

func measure(text string, startsLine bool) (size int, blank bool) {
	switch first := text[0]; {
	case first <= ' ':
		return 1, true
	case isWordByte(first):
		for size < len(text) && isWordByte(text[size]) {
			size++
		}
		return size, false
	case first == '\'' || first == '"' || first == '`':
		return quotedSize(text), false
	case first == '#', strings.HasPrefix(text, "--") && (startsLine || len(text) == 2 || text[2] <= ' '):
		return sizeThrough(text, 1, "\n"), true
	case strings.HasPrefix(text, "--"):
		return 2, false
	case strings.HasPrefix(text, "/*M!"):
		return sizeThrough(text, 2, "*/"), false
	case strings.HasPrefix(text, "/*") && !strings.HasPrefix(text, "/*!"):
		return sizeThrough(text, 2, "*/"), true
	default:
		return 1, false
	}
}

func sizeThrough(text string, from int, end string) int {
	if at := strings.Index(text[from:], end); at >= 0 {
		return from + at + len(end)
	}
	return len(text)
}

func quotedSize(text string) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote != '`', text[i] == quote && i+1 < len(text) && text[i+1] == quote:
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return len(text)
}
