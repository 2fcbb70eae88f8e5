package cell

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"
)

// What a DECIMAL can hold.
const (
	maxDigits = 65
	maxScale  = 30
)

// number is a number taken apart, with no digit lost.
type number struct {
	negative        bool
	whole, fraction string
	currency        string
	// code marks a spelling that would be lost as a number, such as 007 or +4412345678.
	code bool
	// spaced marks a whole number in three or more groups, as phone numbers and IP addresses are.
	spaced bool
}

func (n number) String() string {
	text := n.whole
	if n.fraction != "" {
		text += "." + n.fraction
	}
	if n.negative {
		return "-" + text
	}
	return text
}

// exactAsFloat reports whether a DOUBLE would give the same digits back.
func (n number) exactAsFloat() bool {
	if len(n.whole)+len(n.fraction) <= 15 {
		return true
	}
	n.negative, n.fraction = false, strings.TrimRight(n.fraction, "0")
	value, err := strconv.ParseFloat(n.String(), 64)
	return err == nil && strconv.FormatFloat(value, 'f', -1, 64) == n.String()
}

var (
	typography = strings.NewReplacer("−", "-", "’", "'")
	currencies = []string{"$", "€", "£", "¥", "₹"}
)

// parseNumber reads a number whose decimal mark is '.' or ','.
func parseNumber(text string, mark byte) (n number, ok bool) {
	if text == "" || len(text) > 400 || isLetter(text[0]) {
		return n, false
	}
	if end := digitsAt(text); end == len(text) || end > 0 && text[end] == mark && allDigits(text[end+1:]) {
		n.whole, n.fraction = text[:end], text[min(end+1, len(text)):]
		n.code = end > 1 && text[0] == '0'
		return n, true
	}
	text, plus := n.cutSignAndCurrency(text)
	text, exponent, scientific := strings.Cut(strings.Replace(text, "E", "e", 1), "e")
	whole, fraction, pointed := strings.Cut(text, string(rune(mark)))
	if pointed && !allDigits(fraction) {
		return n, false
	}
	if whole == "" && pointed {
		whole = "0"
	}
	n.whole, n.fraction = whole, fraction
	if !allDigits(whole) && !n.ungroup() {
		return n, false
	}
	n.code = len(n.whole) > 1 && n.whole[0] == '0' || plus && !pointed && len(n.whole) > 6
	if scientific {
		n.code = n.code || !pointed && allDigits(exponent) // 12E3 is more often a part number
		return n, n.shift(exponent)
	}
	return n, true
}

func (n *number) cutSignAndCurrency(text string) (rest string, plus bool) {
	if utf8.RuneCountInString(text) != len(text) {
		text = typography.Replace(norm.NFKC.String(text))
	}
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		text, n.negative = text[1:len(text)-1], true
	}
	text = n.cutCurrency(text)
	if n.negative {
		return text, false
	}
	if rest, n.negative = strings.CutPrefix(text, "-"); !n.negative {
		if rest, n.negative = strings.CutSuffix(text, "-"); !n.negative {
			rest, plus = strings.CutPrefix(text, "+")
		}
	}
	return n.cutCurrency(rest), plus
}

func (n *number) cutCurrency(text string) string {
	for _, symbol := range currencies {
		rest, found := strings.CutPrefix(text, symbol)
		if !found {
			rest, found = strings.CutSuffix(text, symbol)
		}
		if found && n.currency == "" {
			n.currency = symbol
			return strings.TrimSpace(rest)
		}
	}
	return text
}

// ungroup removes thousands separators, which must be all alike and in their places.
func (n *number) ungroup() bool {
	first := digitsAt(n.whole)
	if first == 0 || first > 3 || n.whole[0] == '0' || !strings.Contains(".,' ", n.whole[first:first+1]) {
		return false
	}
	separator := n.whole[first : first+1]
	groups := strings.Split(n.whole, separator)
	for i, group := range groups[1:] {
		lakhs := len(group) == 2 && separator == "," && i+2 < len(groups)
		if !allDigits(group) || len(group) != 3 && !lakhs {
			return false
		}
	}
	n.whole, n.spaced = strings.Join(groups, ""), len(groups) > 2 && separator != "," && n.fraction == ""
	return true
}

func (n *number) shift(exponent string) bool {
	places, err := strconv.Atoi(exponent)
	if err != nil || places < -330 || places > 310 {
		return false
	}
	value, err := decimal.NewFromString(n.String())
	n.whole, n.fraction, _ = strings.Cut(value.Abs().Shift(int32(places)).String(), ".")
	return err == nil
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func digitsAt(text string) int {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return i
		}
	}
	return len(text)
}

func allDigits(text string) bool { return text != "" && digitsAt(text) == len(text) }
