package source

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxName is the most bytes in a name.
const maxName = 64

// tidyName makes a header or file name fit to name a column or table.
func tidyName(name string) string {
	words := strings.FieldsFunc(norm.NFC.String(name), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\uFEFF'
	})
	return clip(strings.Join(words, " "), maxName)
}

func clip(name string, size int) string {
	return strings.TrimSpace(strings.ToValidUTF8(name[:min(len(name), size)], ""))
}

// Fold reduces a name to its letters and digits, so that "Unit Price" matches unit_price.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFC.String(name))
}

// names hands out names that differ by more than case.
type names map[string]int

func (n names) claim(wanted string) string {
	name := wanted
	for n[strings.ToLower(name)] > 0 {
		n[strings.ToLower(wanted)]++
		suffix := fmt.Sprint("_", n[strings.ToLower(wanted)])
		name = clip(wanted, maxName-len(suffix)) + suffix
	}
	n[strings.ToLower(name)] = 1
	return name
}

// UniqueNames returns the names tidied, with a number after each that repeats an earlier one.
func UniqueNames(wanted []string) []string {
	taken, unique := names{}, make([]string, len(wanted))
	for i, name := range wanted {
		if name = tidyName(name); name == "" {
			name = fmt.Sprint("column_", i+1)
		}
		unique[i] = taken.claim(name)
	}
	return unique
}
