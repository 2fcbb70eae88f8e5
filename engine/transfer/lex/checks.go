package lex

import "strings"

// Checks returns the bracketed condition of each CHECK in a CREATE TABLE statement.
func Checks(definition string, dialect Dialect) (checks [][]Token) {
	var open []Token
	inside, depth := false, 0
	for token := range Tokens(definition, dialect) {
		switch {
		case !inside:
			inside = token.Is("CHECK")
			continue
		case token.Is("("):
			depth++
		case depth == 0:
			continue
		case token.Is(")"):
			depth--
		}
		if open = append(open, token); depth == 0 {
			checks, open, inside = append(checks, open), nil, false
		}
	}
	return checks
}

// Portable reports whether a token is a number, or an operator that means the same in both dialects.
func (t Token) Portable() bool {
	return t.Kind == Space || strings.Trim(t.Text, "0123456789") == "" ||
		t.Is("(", ")", ",", ".", "<", ">", "=", "!", "+", "-", "*", "AND", "OR", "NOT", "IN", "BETWEEN", "IS", "NULL", "TRUE", "FALSE")
}

// Join puts tokens back together.
func Join(tokens []Token) string {
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(token.Text)
	}
	return text.String()
}
