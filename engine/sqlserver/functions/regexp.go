package functions

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// newRegexpReplace is REGEXP_REPLACE(text, pattern, replacement [, position [, occurrence [, options]]])
// on Go's regexp. The engine's reads past a buffer in C, and long text crashes the process.
func newRegexpReplace(arguments ...sql.Expression) (sql.Expression, error) {
	if len(arguments) < 3 || len(arguments) > 6 {
		return nil, sql.ErrInvalidArgumentNumber.New("regexp_replace", "3 to 6", len(arguments))
	}
	var compiled *regexp.Regexp // the last row's, which is nearly always this row's too
	evaluate := func(ctx *sql.Context, arguments []sql.Expression, row sql.Row) (any, error) {
		texts := [6]string{3: "1", 4: "0"}
		for i, argument := range arguments {
			value, err := argument.Eval(ctx, row)
			if value == nil || err != nil {
				return nil, err
			}
			if texts[i], _, err = types.ConvertToCollatedString(ctx, value, argument.Type()); err != nil {
				return nil, err
			}
		}
		collation, _ := sql.GetCoercibility(ctx, arguments[0])
		flags, err := regexpFlags(texts[5], strings.HasSuffix(collation.Name(), "_ci"))
		if pattern := flags + texts[1]; err == nil && (compiled == nil || compiled.String() != pattern) {
			compiled, err = regexp.Compile(pattern)
		}
		position, badPosition := strconv.Atoi(texts[3])
		occurrence, badOccurrence := strconv.Atoi(texts[4])
		if err = errors.Join(err, badPosition, badOccurrence); err != nil {
			return nil, fmt.Errorf("REGEXP_REPLACE: %w", err)
		}
		return replace(compiled, texts[0], texts[2], position, occurrence)
	}
	return &Call{Name: "regexp_replace", Result: types.LongText, Arguments: arguments, Evaluate: evaluate}, nil
}

func regexpFlags(options string, ignoreCase bool) (string, error) {
	flags := ""
	for _, option := range options {
		switch option {
		case 'c', 'i':
			ignoreCase = option == 'i'
		case 'm':
			flags += "(?m)"
		case 'n':
			flags += "(?s)"
		case 'u': // only \n ends a line here anyway
		default:
			return "", fmt.Errorf("%q is not a match option: use c, i, m, n or u", option)
		}
	}
	if ignoreCase {
		flags += "(?i)"
	}
	return flags, nil
}

var replacementParts = regexp.MustCompile(`(?s)\\.|\$\d`)

func replace(pattern *regexp.Regexp, text, replacement string, position, occurrence int) (string, error) {
	characters := []rune(text)
	if position < 1 || position > len(characters)+1 {
		return "", fmt.Errorf("REGEXP_REPLACE: the text has no position %d", position)
	}
	template := replacementParts.ReplaceAllStringFunc(replacement, func(part string) string {
		if part[0] == '$' {
			return "${" + part[1:] + "}"
		}
		return strings.ReplaceAll(part[1:], "$", "$$")
	})
	out, rest, copied := []byte(string(characters[:position-1])), string(characters[position-1:]), 0
	for i, match := range pattern.FindAllStringSubmatchIndex(rest, -1) {
		if occurrence == 0 || max(occurrence, 1) == i+1 {
			out = pattern.ExpandString(append(out, rest[copied:match[0]]...), template, rest, match)
			copied = match[1]
		}
	}
	return string(out) + rest[copied:], nil
}
