package sheet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// format is what a cell's number format says about its value.
type format struct {
	text, date, clock bool
	// places is the number of decimals shown, and width that of a code padded with zeros.
	places, width int
}

var (
	// decoration matches literal text, colours and locales, but not [h] for elapsed hours.
	decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]|general|am/pm`)
	decimals   = regexp.MustCompile(`\.0+`)
)

func parseFormat(code string) format {
	code, _, _ = strings.Cut(decoration.ReplaceAllString(strings.ToLower(code), ""), ";")
	f := format{text: code == "@", clock: strings.ContainsAny(code, "hs")}
	f.date = strings.ContainsAny(code, "dy") || strings.Contains(code, "m") && !f.clock
	if len(code) > 1 && strings.Trim(code, "0") == "" {
		f.width = len(code)
	}
	f.places = max(len(decimals.FindString(code))-1, 0)
	return f
}

// builtInFormat stands in for the formats that a workbook names by number alone.
func builtInFormat(id int) string {
	switch {
	case id == 2, id == 4, id == 7, id == 8, id == 39, id == 40, id == 43, id == 44:
		return "0.00"
	case id >= 18 && id <= 21, id == 32, id == 33, id >= 45 && id <= 47:
		return "h:mm"
	case id == 22:
		return "d h:mm"
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return "d"
	case id == 49:
		return "@"
	}
	return ""
}

func (w *Workbook) readFormats(name string) error {
	var styles struct {
		Codes []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			ID     int  `xml:"numFmtId,attr"`
			Quoted bool `xml:"quotePrefix,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := w.decode(name, &styles); err != nil {
		return err
	}
	custom := map[int]format{}
	for _, entry := range styles.Codes {
		custom[entry.ID] = parseFormat(entry.Code)
	}
	for _, style := range styles.Cells {
		f, ok := custom[style.ID]
		if !ok {
			f = parseFormat(builtInFormat(style.ID))
		}
		f.text = f.text || style.Quoted
		w.formats = append(w.formats, f)
	}
	return nil
}

func (w *Workbook) value(stored storedCell) (cell.Cell, error) {
	var f format
	if stored.Style < uint(len(w.formats)) {
		f = w.formats[stored.Style]
	}
	switch {
	case stored.Type == "inlineStr":
		return f.textCell(stored.Inline), nil
	case stored.Value == "":
		return cell.Cell{}, nil
	}
	switch stored.Type {
	case "s":
		index, err := strconv.Atoi(strings.TrimSpace(stored.Value))
		if err != nil || index < 0 || index >= len(w.strings) {
			return cell.Cell{}, errNotWorkbook
		}
		return f.textCell(w.strings[index]), nil
	case "b":
		return cell.Cell{Text: strconv.FormatBool(stored.Value == "1" || stored.Value == "true"), Kind: cell.Loose}, nil
	case "str", "e", "d":
		return f.textCell(unescape(stored.Value)), nil
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(stored.Value), 64)
	if err != nil {
		return f.textCell(stored.Value), nil
	}
	if (f.date || f.clock) && number >= 0 && number <= lastDay {
		return cell.Cell{Text: f.spellTime(number, w.date1904), Kind: cell.Loose}, nil
	}
	return f.numberCell(stored, number), nil
}

// textCell keeps what was formatted as text exactly, and reads other strings as typed.
func (f format) textCell(text string) cell.Cell {
	if f.text {
		return cell.Cell{Text: text, Kind: cell.Text}
	}
	if text = strings.TrimSpace(text); text == "" {
		return cell.Cell{}
	}
	return cell.Cell{Text: text, Kind: cell.Loose}
}

func (f format) numberCell(stored storedCell, number float64) cell.Cell {
	if stored.Formula || f.places > 0 {
		// A spreadsheet shows 15 digits, and so hides the noise of binary arithmetic.
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
	}
	text := strconv.FormatFloat(number, 'f', -1, 64)
	if _, err := strconv.ParseInt(stored.Value, 10, 64); err == nil {
		text = stored.Value // programs write integers that a float cannot hold
	}
	whole, fraction, _ := strings.Cut(text, ".")
	switch {
	case fraction == "" && number >= 0 && len(whole) < f.width:
		return cell.Cell{Text: strings.Repeat("0", f.width-len(whole)) + whole, Kind: cell.Text}
	case len(fraction) < f.places:
		text = whole + "." + fraction + strings.Repeat("0", f.places-len(fraction))
	}
	return cell.Cell{Text: text, Kind: cell.Number}
}

// lastDay is 31 December 9999, in days.
const lastDay = 2958465.99999999

// spellTime rounds to the millisecond, which is all that a count of days can hold.
func (f format) spellTime(days float64, date1904 bool) string {
	const day = 24 * 60 * 60 * 1000
	milliseconds := int64(math.Round(days * day))
	if !f.date && days < 34 {
		return fmt.Sprintf("%02d", milliseconds/(day/24)) + time.UnixMilli(milliseconds).UTC().Format(":04:05.999")
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 {
		milliseconds += day // Excel counts a 29 February 1900
	}
	moment := time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()
	if !f.clock && milliseconds%day == 0 {
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime + ".999")
}
