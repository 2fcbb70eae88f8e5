package cell

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// marks lists the decimal marks.
const marks = ".,"

// Sighting is a value and where it was first seen.
type Sighting struct {
	Line int
	Text string
}

func (s *Sighting) keepFirst(line int, text string) {
	if s.Line == 0 {
		*s = Sighting{line, strings.Clone(text)}
	}
}

// tally counts the cells that can be read in one way, and remembers the first that cannot.
type tally struct {
	count int64
	miss  Sighting
}

func (t *tally) see(ok bool, line int, text string) {
	if ok {
		t.count++
	} else {
		t.miss.keepFirst(line, text)
	}
}

// extent is the room that numbers need, under one decimal mark.
type extent struct {
	ruledOut, inexact, overflows bool
	whole, scale                 int
}

func (e *extent) add(n number) {
	e.whole, e.scale = max(e.whole, len(n.whole)), max(e.scale, len(n.fraction))
	e.inexact = e.inexact || !n.exactAsFloat()
	if len(n.whole) > 18 {
		_, err := toInteger(n, Type{Size: 64})
		e.overflows = e.overflows || err != nil
	}
}

// Profile gathers what the cells of one column hold. Its size does not grow with them.
type Profile struct {
	// Filled counts the cells that are not blank.
	Filled int64
	// Longest is the most characters in a cell, or bytes in a binary one.
	Longest int

	numbers, dates            tally
	booleans, times, hex      int64
	binary                    bool
	extents                   [len(marks)]extent
	spaced, dayNumbers        int64
	currency                  string
	ordersOut                 [len(orders)]bool
	timed, fractional         bool
	zoned, shortYear          bool
	unclearNumber             Sighting
	unclearDates              [len(orders)]Sighting // where an order and the next one disagree
	mixedNumbers, mixedOrders Sighting
}

// Add takes in one cell.
func (p *Profile) Add(c Cell, line int) {
	if c.Kind == Bytes || c.Kind == Text && !utf8.ValidString(c.Text) {
		p.binary, p.Longest = true, max(p.Longest, len(c.Text))
	} else if len(c.Text) > p.Longest {
		p.Longest = max(p.Longest, utf8.RuneCountInString(c.Text))
	}
	text := strings.TrimSpace(c.Text)
	if text == "" && c.Kind != Text {
		return
	}
	p.Filled++
	loose := c.Kind == Loose
	isNumber := (loose || c.Kind == Number) && p.addNumber(text, c.Kind == Number, line)
	isDate := loose && !isNumber && p.addDate(text, line)
	p.numbers.see(isNumber, line, text)
	p.dates.see(isDate, line, text)
	switch others := p.Filled - 1; {
	case !loose || isNumber || isDate:
	case p.booleans == others && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		p.booleans++
	case p.times == others && timePattern.MatchString(text):
		p.times++
	case p.hex == others && strings.HasPrefix(text, HexPrefix):
		if _, ok := parseHex(text); ok {
			p.hex++
		}
	}
}

func (p *Profile) addNumber(text string, exact bool, line int) bool {
	point, asPoint := parseNumber(text, '.')
	comma, asComma := point, asPoint
	if !exact && strings.ContainsAny(text, marks) {
		comma, asComma = parseNumber(text, ',')
	}
	n := point
	if !asPoint {
		n = comma
	}
	if !asPoint && !asComma || n.code && !exact || n.currency != "" && p.currency != "" && n.currency != p.currency {
		return false
	}
	if n.currency != "" {
		p.currency = n.currency
	}
	if len(n.whole) == 5 && n.whole >= "30000" && n.whole < "60000" {
		p.dayNumbers++
	}
	if n.spaced {
		p.spaced++
	}
	if asPoint && asComma && point != comma {
		p.unclearNumber.keepFirst(line, text)
	}
	p.extents[0].add(point)
	p.extents[1].add(comma)
	p.extents[0].ruledOut = p.extents[0].ruledOut || !asPoint
	p.extents[1].ruledOut = p.extents[1].ruledOut || !asComma
	if p.extents[0].ruledOut && p.extents[1].ruledOut {
		p.mixedNumbers.keepFirst(line, text)
	}
	return true
}

func (p *Profile) addDate(text string, line int) bool {
	all, ok := parseDate(text)
	if !ok {
		return false
	}
	for i, m := range all {
		if !m.valid {
			p.ordersOut[i] = true
			continue
		}
		if next := all[(i+1)%len(all)]; next.valid && !next.Equal(m.Time) {
			p.unclearDates[i].keepFirst(line, text)
		}
		p.timed, p.fractional = p.timed || m.timed, p.fractional || m.Nanosecond() != 0
		p.zoned, p.shortYear = p.zoned || m.zoned, p.shortYear || m.shortYear
	}
	if p.ordersOut == [...]bool{true, true, true} {
		p.mixedOrders.keepFirst(line, text)
	}
	return true
}

// Mark returns the decimal mark that the column's numbers prove, or "".
func (p *Profile) Mark() string {
	switch point, comma := !p.extents[0].ruledOut, !p.extents[1].ruledOut; {
	case point == comma || p.numbers.count*2 <= p.Filled || p.spaced == p.Filled:
		return ""
	case point:
		return "."
	}
	return ","
}

// Style returns how to read the column: as its own values prove, and otherwise as given.
func (p *Profile) Style(given Style) Style {
	if mark := p.Mark(); mark != "" {
		given.Mark = mark
	}
	var open []string
	for i, order := range orders {
		if p.ordersOut[i] {
			continue
		}
		if order == given.Order {
			return given
		}
		open = append(open, order)
	}
	if len(open) > 0 {
		given.Order = strings.Join(open, " ")
	}
	return given
}

// MayBeDays reports whether every cell could be a spreadsheet's number for a day of our times.
func (p *Profile) MayBeDays() bool { return p.Filled > 0 && p.dayNumbers == p.Filled }

// Unclear returns the values that may have more than one meaning in a column of the family.
func (p *Profile) Unclear(family Family) []Sighting {
	switch family {
	case Integer, Decimal, Float:
		return []Sighting{p.unclearNumber}
	case Date, DateTime:
		return p.unclearDates[:]
	}
	return nil
}

// Infer returns a type that holds every cell and leaves room to grow.
func (p *Profile) Infer(style Style) Type {
	switch {
	case p.binary || p.Filled > 0 && p.hex == p.Filled:
		return MustType("LONGBLOB")
	case p.Filled == 0:
	case p.numbers.count == p.Filled && p.mixedNumbers.Line == 0 && p.spaced < p.Filled:
		if t, ok := p.extents[strings.Index(marks, style.Mark)].numberType(); ok {
			return t
		}
	case p.dates.count == p.Filled && p.mixedOrders.Line == 0:
		return p.dateType()
	case p.booleans == p.Filled:
		return MustType("BOOLEAN")
	case p.times == p.Filled:
		return MustType("TIME")
	}
	return p.TextType()
}

// TextType returns a text type that holds every cell and leaves room to grow.
func (p *Profile) TextType() Type {
	switch {
	case p.Longest <= 128:
		return MustType("VARCHAR(255)")
	case p.Longest <= 1000:
		return MustType("VARCHAR(2000)")
	}
	return MustType("LONGTEXT")
}

func (p *Profile) dateType() Type {
	switch {
	case p.fractional:
		return MustType("DATETIME(6)")
	case p.timed:
		return MustType("DATETIME")
	}
	return MustType("DATE")
}

func (e extent) numberType() (Type, bool) {
	scale := e.scale
	if scale > 0 {
		scale = max(scale, 2)
	}
	switch {
	case scale == 0 && !e.overflows:
		return MustType("BIGINT"), true
	case !e.inexact && (scale > 10 || e.whole > 30):
		return MustType("DOUBLE"), true
	case scale <= maxScale && e.whole+scale <= maxDigits:
		return MustType("DECIMAL(%d,%d)", min(max(e.whole+scale+4, 18), maxDigits), scale), true
	}
	return Type{}, false
}

// Remarks tells what a person may not expect of reading the column as t. Each follows the column's name.
func (p *Profile) Remarks(t Type, unit string) (remarks []string) {
	keptAsText := func(s Sighting, why string) {
		remarks = append(remarks, fmt.Sprintf("is kept as text, since %s on %s %d %s", Quote(s.Text), unit, s.Line, why))
	}
	switch t.Family {
	case String:
		switch {
		case p.numbers.count*2 >= p.Filled && p.numbers.miss.Line > 0:
			keptAsText(p.numbers.miss, "is not a plain number")
		case p.dates.count*2 >= p.Filled && p.dates.miss.Line > 0:
			keptAsText(p.dates.miss, "is not a date")
		case p.numbers.count == p.Filled && p.mixedNumbers.Line > 0:
			keptAsText(p.mixedNumbers, "has another decimal mark than the numbers above it")
		case p.dates.count == p.Filled && p.mixedOrders.Line > 0:
			keptAsText(p.mixedOrders, "has day and month in another order than the dates above it")
		}
	case Integer, Decimal, Float:
		if p.currency != "" {
			remarks = append(remarks, "holds amounts in "+p.currency+"; the symbol is not stored")
		}
	case Date, DateTime:
		if p.zoned {
			remarks = append(remarks, "has times with a time zone, which are stored in UTC")
		}
		if p.shortYear {
			remarks = append(remarks, "has two-digit years, which are read as 1969 to 2068")
		}
	}
	return remarks
}

// IsLabel reports whether a cell could name a column: it is not a date, or a number other than a year.
func IsLabel(c Cell) bool {
	text := strings.TrimSpace(c.Text)
	if len(text) == 4 && allDigits(text) && text >= "1900" && text <= "2100" {
		return true
	}
	var p Profile
	p.Add(c, 1)
	return p.numbers.count == 0 && p.dates.count == 0
}
