package cell

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// HexPrefix starts binary data in a file that holds only text.
const HexPrefix = `\x`

// Style says how a column spells numbers and dates. An empty field leaves the matter open.
type Style struct {
	// Mark is the decimal mark.
	Mark string
	// Order is "dmy", "mdy" or "ymd", or several of them with spaces between.
	Order string
}

// UnclearError says that a value has more than one meaning under a Style.
type UnclearError struct {
	// Date is set for a date, and unset for a number.
	Date bool
	// Answers are the Marks or Orders that would settle it, and Meanings what the value then is.
	Answers, Meanings []string
}

func (e *UnclearError) Error() string { return "can mean " + strings.Join(e.Meanings, " or ") }

var errRange = errors.New("is out of range")

// Convert returns a cell as a value of type t: nil, int64, uint64, float64,
// string (decimals too), []byte or time.Time. It never rounds or cuts. An error
// reads as the rest of a sentence that starts with the value.
func Convert(c Cell, t Type, style Style) (any, error) {
	text := strings.TrimSpace(c.Text)
	switch {
	case c.Kind == Null:
		return nil, nil
	case t.Family == String:
		return c.Text, checkText(c.Text, t)
	case t.Family == Binary:
		return toBinary(c, t)
	case t.Family == Choice:
		return c.Text, nil
	case text == "":
		return nil, nil
	}
	switch t.Family {
	case Date, DateTime:
		return toTime(text, t, style.Order)
	case Time:
		if !timePattern.MatchString(text) {
			return nil, errors.New("is not a time such as 14:30:00")
		}
		return text, nil
	case JSON:
		if !json.Valid([]byte(text)) {
			return nil, errors.New("is not JSON")
		}
		return text, nil
	case Boolean:
		switch strings.ToLower(text) {
		case "true", "yes", "y":
			return int64(1), nil
		case "false", "no", "n":
			return int64(0), nil
		}
	}
	if c.Kind == Number {
		style.Mark = "."
	}
	return toNumber(text, t, style.Mark)
}

func checkText(text string, t Type) error {
	if !utf8.ValidString(text) {
		return errors.New("is binary data, not text")
	}
	if len(text) > t.Size && (t.Long() || utf8.RuneCountInString(text) > t.Size) {
		return fmt.Errorf("is too long for %s", t.SQL)
	}
	return nil
}

func parseHex(text string) ([]byte, bool) {
	if !strings.HasPrefix(text, HexPrefix) && !strings.HasPrefix(text, "0x") {
		return nil, false
	}
	data, err := hex.DecodeString(text[2:])
	return data, err == nil
}

func toBinary(c Cell, t Type) (any, error) {
	data, ok := parseHex(c.Text)
	if !ok || c.Kind != Loose {
		data = []byte(c.Text)
	}
	if len(data) > t.Size {
		return nil, fmt.Errorf("is too long for %s", t.SQL)
	}
	return data, nil
}

func toNumber(text string, t Type, mark string) (any, error) {
	n, err := readNumber(text, mark)
	if err != nil {
		return nil, err
	}
	var value any
	switch t.Family {
	case Float:
		if value, err = strconv.ParseFloat(n.String(), t.Size); err != nil {
			err = errRange
		}
	case Decimal:
		value, err = toDecimal(n, t)
	default:
		value, err = toInteger(n, t)
	}
	if err != nil {
		return nil, fmt.Errorf("%w for %s", err, t.SQL)
	}
	return value, nil
}

func readNumber(text, mark string) (number, error) {
	if mark != "" {
		if n, ok := parseNumber(text, mark[0]); ok {
			return n, nil
		}
	}
	point, asPoint := parseNumber(text, '.')
	comma, asComma := parseNumber(text, ',')
	switch {
	case asPoint && asComma && point != comma:
		return number{}, &UnclearError{Answers: []string{".", ","}, Meanings: []string{point.inWords(), comma.inWords()}}
	case asPoint:
		return point, nil
	case asComma:
		return comma, nil
	}
	return number{}, errors.New("is not a number")
}

func (n number) inWords() string {
	if n.fraction == "" {
		return "the whole number " + n.String()
	}
	return "the decimal " + n.String()
}

func toDecimal(n number, t Type) (any, error) {
	if len(strings.TrimRight(n.fraction, "0")) > t.Scale {
		return nil, errors.New("has too many decimal places")
	}
	if len(strings.TrimLeft(n.whole, "0")) > t.Size-t.Scale {
		return nil, errRange
	}
	if len(n.fraction) != t.Scale {
		n.fraction = (n.fraction + strings.Repeat("0", t.Scale))[:t.Scale]
	}
	return n.String(), nil
}

func toInteger(n number, t Type) (any, error) {
	if strings.Trim(n.fraction, "0") != "" {
		return nil, errors.New("has too many decimal places")
	}
	n.fraction = ""
	var value any
	var err error
	if t.Unsigned {
		value, err = strconv.ParseUint(n.String(), 10, t.Size)
	} else {
		value, err = strconv.ParseInt(n.String(), 10, t.Size)
	}
	if err != nil {
		return nil, errRange
	}
	return value, nil
}

func toTime(text string, t Type, order string) (any, error) {
	if strings.HasPrefix(text, "0000-00-00") && strings.Trim(text, "0-:. ") == "" {
		return text, nil // MySQL's zero date
	}
	m, err := readDate(text, order)
	switch {
	case err != nil:
		return nil, err
	case t.Family == Date && m.timed && !m.Equal(m.Truncate(24*time.Hour)):
		return nil, errors.New("has a time of day, which a DATE cannot hold")
	case m.Nanosecond()%atoi("1000000000"[:10-t.Scale]) != 0:
		return nil, fmt.Errorf("has too many decimal places for %s", t.SQL)
	}
	return m.Time, nil
}

func readDate(text, order string) (moment, error) {
	all, _ := parseDate(text)
	var found moment
	var unclear bool
	var open [len(orders)]bool
	for i, m := range all {
		if open[i] = m.valid && (order == "" || strings.Contains(order, orders[i])); open[i] {
			unclear = unclear || found.valid && !found.Equal(m.Time)
			found = m
		}
	}
	if !slices.Contains(open[:], true) {
		return found, errors.New("is not a date such as 2024-01-31")
	}
	if !unclear {
		return found, nil
	}
	err := &UnclearError{Date: true}
	for i, m := range all {
		if open[i] {
			err.Answers, err.Meanings = append(err.Answers, orders[i]), append(err.Meanings, m.Format("2 January 2006"))
		}
	}
	return found, err
}

// Spell writes a value from Convert as MySQL prints it, with binary data in hexadecimal.
func Spell(value any, t Type) string {
	switch value := value.(type) {
	case string:
		return value
	case []byte:
		return "0x" + hex.EncodeToString(value)
	case float64:
		return strconv.FormatFloat(value, 'g', -1, t.Size)
	case time.Time:
		if t.Family == Date {
			return value.Format(time.DateOnly)
		}
		return value.Format(time.DateTime + ".999999")
	}
	return fmt.Sprint(value)
}
