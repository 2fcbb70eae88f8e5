// Package cell works out what the cells of a column hold, and converts them to
// the values of a MySQL type without losing anything on the way.
package cell

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Kind says how much the file itself tells about a cell.
type Kind uint8

// The kinds of cell.
const (
	Null   Kind = iota // nothing at all
	Loose              // as someone typed it: it may spell a number or a date
	Text               // known to be text
	Number             // known to be a number, spelled as Go does
	Bytes              // binary data
)

// Cell is one value of a file.
type Cell struct {
	Text string
	Kind Kind
}

// Blank reports whether the cell shows nothing.
func (c Cell) Blank() bool { return c.Kind != Bytes && strings.TrimSpace(c.Text) == "" }

// Row is one row of a file. Line counts from 1.
type Row struct {
	Line  int
	Cells []Cell
}

// At returns a cell of the row, or Null past its end.
func (r Row) At(index int) Cell {
	if index < len(r.Cells) {
		return r.Cells[index]
	}
	return Cell{}
}

// Shorten cuts a text that has more than so many bytes, and marks the cut.
func Shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Quote shortens and quotes a value for a message.
func Quote(text string) string { return strconv.Quote(Shorten(text, 40)) }

// Family groups the MySQL types whose values are read alike.
type Family uint8

// The families of type.
const (
	String Family = iota
	Integer
	Boolean
	Decimal
	Float
	Date
	DateTime
	Time
	Binary
	JSON
	Choice // ENUM and SET
)

// Type is a MySQL column type.
type Type struct {
	// SQL spells the type, and is safe to put in a statement.
	SQL    string
	Family Family
	// Size is the most characters, bytes, digits or bits that a value may have.
	Size int
	// Scale is the number of digits after the point, of a decimal or of seconds.
	Scale    int
	Unsigned bool
}

// Long reports whether values are stored outside the row, and so cannot be a key.
func (t Type) Long() bool {
	return t.Family == JSON || strings.HasSuffix(t.SQL, "TEXT") || strings.HasSuffix(t.SQL, "BLOB")
}

// Numeric reports whether values are read as numbers.
func (t Type) Numeric() bool { return t.Family == Integer || t.Family == Decimal || t.Family == Float }

const longest = 1<<31 - 1

var namedTypes = map[string]Type{
	"CHAR": {Size: 1}, "VARCHAR": {Size: 255},
	"TINYTEXT": {Size: 255}, "TEXT": {Size: 65535}, "MEDIUMTEXT": {Size: 1<<24 - 1}, "LONGTEXT": {Size: longest},
	"BINARY": {Family: Binary, Size: 1}, "VARBINARY": {Family: Binary, Size: 255},
	"TINYBLOB": {Family: Binary, Size: 255}, "BLOB": {Family: Binary, Size: 65535},
	"MEDIUMBLOB": {Family: Binary, Size: 1<<24 - 1}, "LONGBLOB": {Family: Binary, Size: longest},
	"TINYINT": {Family: Integer, Size: 8}, "SMALLINT": {Family: Integer, Size: 16}, "MEDIUMINT": {Family: Integer, Size: 24},
	"INT": {Family: Integer, Size: 32}, "INTEGER": {Family: Integer, Size: 32}, "BIGINT": {Family: Integer, Size: 64},
	"YEAR": {Family: Integer, Size: 16}, "BIT": {Family: Integer, Size: 64, Unsigned: true},
	"BOOLEAN": {Family: Boolean, Size: 8}, "BOOL": {Family: Boolean, Size: 8},
	"DECIMAL": {Family: Decimal, Size: 10}, "NUMERIC": {Family: Decimal, Size: 10},
	"FLOAT": {Family: Float, Size: 32}, "DOUBLE": {Family: Float, Size: 64},
	"DATE": {Family: Date}, "DATETIME": {Family: DateTime}, "TIMESTAMP": {Family: DateTime},
	"TIME": {Family: Time}, "JSON": {Family: JSON},
}

var (
	typePattern   = regexp.MustCompile(`^([A-Z]+) *(?:\( *(\d{1,5}) *(?:, *(\d{1,2}) *)?\))?( +UNSIGNED)?$`)
	choicePattern = regexp.MustCompile(`^(?i:ENUM|SET) *\('(?:[^'\\]|'')*'(?:, *'(?:[^'\\]|'')*')*\)$`)
)

// ParseType reads a MySQL type such as DECIMAL(12,2).
func ParseType(spelled string) (Type, error) {
	spelled = strings.TrimSpace(spelled)
	if choicePattern.MatchString(spelled) {
		return Type{SQL: spelled, Family: Choice}, nil
	}
	parts := typePattern.FindStringSubmatch(strings.ToUpper(spelled))
	if parts == nil {
		parts = make([]string, 5)
	}
	t, known := namedTypes[parts[1]]
	if !known {
		return Type{}, fmt.Errorf("%s is not a column type: use one such as TEXT, BIGINT, DECIMAL(12,2) or DATE", Quote(spelled))
	}
	t.SQL, t.Unsigned = parts[0], t.Unsigned || parts[4] != ""
	if parts[2] == "" {
		if strings.HasPrefix(t.SQL, "VAR") {
			t.SQL += "(255)"
		}
		return t, nil
	}
	size, _ := strconv.Atoi(parts[2])
	switch {
	case t.Family == DateTime:
		t.Scale = size
	case t.Family == Decimal:
		t.Size = size
		t.Scale, _ = strconv.Atoi(parts[3])
	case t.Family == String || t.Family == Binary || parts[1] == "BIT":
		t.Size = size
	case t.SQL == "TINYINT(1)":
		t.Family = Boolean
	}
	if t.Family == DateTime && t.Scale > 6 || t.Family == Decimal && (t.Size > maxDigits || t.Scale > min(t.Size, maxScale)) {
		return Type{}, fmt.Errorf("%s has more digits than a column can hold", t.SQL)
	}
	return t, nil
}

// MustType is ParseType for types that the program itself spells.
func MustType(format string, args ...any) Type {
	t, err := ParseType(fmt.Sprintf(format, args...))
	if err != nil {
		panic(err)
	}
	return t
}
