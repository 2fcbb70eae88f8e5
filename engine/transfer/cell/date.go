package cell

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// orders lists the ways to read a date that is all numbers.
var orders = [...]string{"dmy", "mdy", "ymd"}

// moment is one reading of a date, with or without a time of day.
type moment struct {
	time.Time
	valid, timed, zoned, shortYear bool
}

// readings holds a date's meaning under each of orders.
type readings [len(orders)]moment

var (
	clockPattern = regexp.MustCompile(`^(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?[ \x{202f}]?([AaPp][Mm])? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$`)
	timePattern  = regexp.MustCompile(`^-?(\d{2,3}:[0-5]\d|\d{1,3}:[0-5]\d:[0-5]\d(\.\d{1,6})?)$`)
	// namedPattern matches 31 Jan 2024, 31-Jan-24 and Wednesday, January 31st, 2024.
	namedPattern = regexp.MustCompile(`^(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?` +
		`(?:(\d\d?)(?:st|nd|rd|th|\.)?[ /-]([a-z]{3,9})\.?|([a-z]{3,9})\.?[ /-](\d\d?)(?:st|nd|rd|th)?),?[ /-](\d{4}|\d\d)\b`)
)

// parseDate reads a date in every order in which it is a real one.
func parseDate(text string) (all readings, ok bool) {
	if len(text) < 6 || len(text) > 60 {
		return all, false
	}
	parts, rest, numeric := cutNumericDate(text)
	switch {
	case numeric && len(parts[0]) == 4:
		all[0] = makeMoment(parts[0], parts[1], parts[2], rest)
		all[1], all[2] = all[0], all[0]
	case numeric:
		all[0] = makeMoment(parts[2], parts[1], parts[0], rest)
		all[1] = makeMoment(parts[2], parts[0], parts[1], rest)
		all[2] = makeMoment(parts[0], parts[1], parts[2], rest)
	default:
		all[0] = parseNamedDate(text)
		all[1], all[2] = all[0], all[0]
	}
	return all, all[0].valid || all[1].valid || all[2].valid
}

func cutNumericDate(text string) (parts [3]string, rest string, ok bool) {
	var separator byte
	for i := range parts {
		end := digitsAt(text)
		if end == 0 || end > 4 {
			return parts, "", false
		}
		if parts[i], text = text[:end], text[end:]; i == 2 {
			break
		}
		if text == "" || strings.IndexByte("-/.", text[0]) < 0 || i == 1 && text[0] != separator {
			return parts, "", false
		}
		separator, text = text[0], text[1:]
	}
	// 1.2.10 and 3-1-12 are versions and shelf marks.
	digits := len(parts[0]) + len(parts[1]) + len(parts[2])
	return parts, text, separator == '/' || digits >= 6
}

func parseNamedDate(text string) moment {
	if !mentionsMonth(text) {
		return moment{}
	}
	match := namedPattern.FindStringSubmatch(text)
	if match == nil {
		return moment{}
	}
	name := strings.ToLower(match[2] + match[3])
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), name) {
			return makeMoment(match[5], strconv.Itoa(int(month)), match[1]+match[4], text[len(match[0]):])
		}
	}
	return moment{}
}

// mentionsMonth spares most text the cost of namedPattern.
func mentionsMonth(text string) bool {
	for i := 0; i+3 <= len(text); i++ {
		if i > 0 && isLetter(text[i-1]) {
			continue
		}
		switch string([]byte{text[i] | 0x20, text[i+1] | 0x20, text[i+2] | 0x20}) {
		case "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec":
			return true
		}
	}
	return false
}

func makeMoment(year, month, day, clock string) moment {
	if len(year) != 2 && len(year) != 4 || len(month) > 2 || len(day) > 2 {
		return moment{}
	}
	m := moment{shortYear: len(year) == 2}
	y := atoi(year)
	if m.shortYear {
		y = 1969 + (y+31)%100
	}
	m.Time = time.Date(y, time.Month(atoi(month)), atoi(day), 0, 0, 0, 0, time.UTC)
	_, realMonth, realDay := m.Date()
	m.valid = y > 0 && int(realMonth) == atoi(month) && realDay == atoi(day)
	if m.valid && clock != "" {
		m.valid = (clock[0] == 'T' || clock[0] == ' ' || clock[0] == ',') && m.addClock(strings.TrimLeft(clock[1:], " "))
	}
	return m
}

func (m *moment) addClock(clock string) bool {
	var match []string
	if len(clock) == 8 && clock[2] == ':' && clock[5] == ':' && allDigits(clock[:2]) && allDigits(clock[3:5]) && allDigits(clock[6:]) {
		match = []string{clock, clock[:2], clock[3:5], clock[6:], "", "", ""}
	} else if match = clockPattern.FindStringSubmatch(clock); match == nil {
		return false
	}
	hour, minute, second, half, zone := atoi(match[1]), atoi(match[2]), atoi(match[3]), match[5], match[6]
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 {
		return false
	}
	if half != "" {
		if hour %= 12; strings.EqualFold(half, "pm") {
			hour += 12
		}
	}
	if len(zone) >= 3 && zone != "UTC" {
		offset := atoi(zone[1:3])*60 + atoi(strings.TrimPrefix(zone[3:], ":"))
		if zone[0] == '+' {
			offset = -offset
		}
		minute += offset
	}
	nanoseconds := atoi((match[4] + "000000000")[:9])
	m.Time = m.Add(time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanoseconds))
	m.timed, m.zoned = true, zone != ""
	return nanoseconds%1000 == 0 // a column holds microseconds at best
}

// atoi reads digits that were already checked.
func atoi(digits string) (n int) {
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}
