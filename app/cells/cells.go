// Package cells turns query results into text that holds each value exactly,
// and such text back into SQL.
package cells

import (
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

// Cell is a value as MySQL prints it, or nil for NULL.
type Cell = *string

// Kind groups the SQL types that are shown and edited alike.
type Kind string

// The kinds of column.
const (
	Text     Kind = "text"
	Integer  Kind = "integer"
	Decimal  Kind = "decimal"
	Float    Kind = "float"
	Boolean  Kind = "boolean"
	Date     Kind = "date"
	DateTime Kind = "datetime"
	Time     Kind = "time"
	Choice   Kind = "choice"
	Link     Kind = "link"
	JSON     Kind = "json"
	Binary   Kind = "binary"
	Other    Kind = "other"
)

// KindOf classifies a type such as "bigint unsigned" or "DECIMAL(10,2)".
func KindOf(sqlType string) Kind {
	sqlType = strings.TrimPrefix(strings.ToLower(sqlType), "unsigned ")
	if sqlType == "tinyint(1)" {
		return Boolean
	}
	name, _, _ := strings.Cut(strings.Replace(sqlType, "(", " ", 1), " ")
	switch name {
	case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "set", "null":
		return Text
	case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "bit":
		return Integer
	case "decimal":
		return Decimal
	case "float", "double":
		return Float
	case "date":
		return Date
	case "datetime", "timestamp":
		return DateTime
	case "time":
		return Time
	case "enum":
		return Choice
	case "json":
		return JSON
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob":
		return Binary
	default:
		return Other
	}
}

// IsNumber reports whether values of the kind are numbers.
func (k Kind) IsNumber() bool { return k == Integer || k == Decimal || k == Float }

// IsBytes reports whether values of the kind are spelled in hexadecimal.
func (k Kind) IsBytes() bool { return k == Binary || k == Other }

var (
	wholeNumber = regexp.MustCompile(`^[+-]?\d+$`)
	plainNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)$`)
	anyNumber   = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
)

// Literal spells a cell as SQL. Numbers are not quoted, since MySQL compares
// a number with text as floats, which rounds long ones.
func (k Kind) Literal(cell Cell) (string, error) {
	if cell == nil {
		return "NULL", nil
	}
	text := strings.TrimSpace(*cell)
	switch k {
	case Integer:
		return number(text, wholeNumber, "a whole number")
	case Decimal:
		return number(text, plainNumber, "a number such as 12.5")
	case Float:
		return number(text, anyNumber, "a number such as 12.5")
	case Boolean:
		switch strings.ToLower(text) {
		case "true", "yes":
			return "1", nil
		case "false", "no":
			return "0", nil
		}
		return number(text, wholeNumber, "yes or no")
	case Binary, Other:
		digits, marked := strings.CutPrefix(text, "0x")
		if _, err := hex.DecodeString(digits); err != nil || !marked {
			return "", errors.New("binary data is written as 0x and pairs of hexadecimal digits")
		}
		return "X'" + digits + "'", nil
	default:
		return sqlserver.QuoteText(*cell), nil
	}
}

func number(text string, pattern *regexp.Regexp, want string) (string, error) {
	if !pattern.MatchString(text) {
		return "", fmt.Errorf("%.40s is not %s", strconv.Quote(text), want)
	}
	return strings.TrimPrefix(text, "+"), nil
}

// Hex spells binary data as a cell holds it.
func Hex(data string) string {
	return fmt.Sprintf("0x%X", data)
}

// Value gives a cell's text, which is empty for NULL.
func Value(cell Cell) string {
	if cell == nil {
		return ""
	}
	return *cell
}

// Same reports whether two cells hold one value, as 3.5 and 3.50 do. NULL is the same only as NULL.
func (k Kind) Same(a, b Cell) bool {
	if k.IsNumber() && plainNumber.MatchString(Value(a)) && plainNumber.MatchString(Value(b)) {
		x, errA := decimal.NewFromString(*a)
		y, errB := decimal.NewFromString(*b)
		return errA == nil && errB == nil && x.Equal(y)
	}
	return (a == nil) == (b == nil) && Value(a) == Value(b)
}
