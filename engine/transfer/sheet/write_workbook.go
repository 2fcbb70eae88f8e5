package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// WorkbookWriter writes an xlsx file, a sheet at a time. A value that a
// spreadsheet would round or could not show is written as text.
type WorkbookWriter struct {
	file   *excelize.File
	stream *excelize.StreamWriter
	taken  map[string]bool
	header []string
	types  []cell.Type
	styles []int
	row    int
}

// NewWorkbookWriter starts a workbook, which must be closed.
func NewWorkbookWriter() *WorkbookWriter {
	return &WorkbookWriter{file: excelize.NewFile(), taken: map[string]bool{}}
}

// Close removes the writer's scratch files.
func (w *WorkbookWriter) Close() error { return w.file.Close() }

var notInSheetName = regexp.MustCompile(`[:\\/?*\[\]]|^'|'$`)

func (w *WorkbookWriter) claim(wanted string) string {
	letters := utf16.Encode([]rune(wanted))
	for count, suffix := 2, ""; ; count++ {
		name := string(utf16.Decode(letters[:min(len(letters), excelize.MaxSheetNameLength-len(suffix))]))
		if name = notInSheetName.ReplaceAllString(name, "_") + suffix; !w.taken[strings.ToLower(name)] {
			w.taken[strings.ToLower(name)] = true
			return name
		}
		suffix = fmt.Sprint("_", count)
	}
}

// Begin starts a sheet, and returns its name, which Excel's rules may have changed.
func (w *WorkbookWriter) Begin(wanted string, header []string, types []cell.Type) (name string, err error) {
	if name = w.claim(wanted); w.stream == nil {
		err = w.file.SetSheetName(w.file.GetSheetName(0), name)
	} else if err = w.stream.Flush(); err == nil {
		_, err = w.file.NewSheet(name)
	}
	if err != nil {
		return "", err
	}
	if w.stream, err = w.file.NewStreamWriter(name); err != nil {
		return "", err
	}
	w.header, w.types, w.styles, w.row = header, types, make([]int, len(types)), 1
	bold, err := w.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}, CustomNumFmt: new("@")})
	titles := make([]any, len(header))
	for i, t := range types {
		if err == nil {
			w.styles[i], err = w.file.NewStyle(&excelize.Style{CustomNumFmt: new(numberFormat(t))})
		}
		titles[i] = excelize.Cell{StyleID: bold, Value: header[i]}
	}
	return name, cmp.Or(err,
		w.stream.SetColWidth(1, len(header), 20),
		w.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		w.stream.SetRow("A1", titles))
}

func numberFormat(t cell.Type) string {
	switch t.Family {
	case cell.String, cell.Choice, cell.JSON:
		return "@"
	case cell.Integer, cell.Decimal:
		return strings.TrimSuffix("0."+strings.Repeat("0", t.Scale), ".")
	case cell.Date:
		return "yyyy-mm-dd"
	case cell.DateTime:
		return "yyyy-mm-dd hh:mm:ss"
	}
	return "General"
}

// Write adds a row to the sheet.
func (w *WorkbookWriter) Write(cells []cell.Cell) error {
	if w.row++; w.row > excelize.TotalRows {
		return fmt.Errorf("a sheet holds at most %d rows: export to CSV or SQLite instead", excelize.TotalRows-1)
	}
	values := make([]any, len(cells))
	for i, c := range cells {
		if c.Kind == cell.Null {
			continue
		}
		value := sheetValue(c, w.types[i])
		text, _ := value.(string)
		if err := checkCell(text); err != nil {
			return fmt.Errorf("row %d, column %s: %w: export to CSV or SQLite instead", w.row-1, w.header[i], err)
		}
		values[i] = excelize.Cell{StyleID: w.styles[i], Value: value}
	}
	return w.stream.SetRow("A"+strconv.Itoa(w.row), values)
}

func sheetValue(c cell.Cell, t cell.Type) any {
	switch {
	case c.Kind == cell.Bytes:
		return spellBytes(c.Text)
	case t.Family == cell.Boolean && (c.Text == "0" || c.Text == "1"):
		return c.Text == "1"
	case c.Kind == cell.Number:
		digits := strings.TrimLeft(strings.Replace(c.Text, ".", "", 1), "-0")
		if t.Scale > 0 {
			digits = strings.TrimRight(digits, "0")
		}
		if number, err := strconv.ParseFloat(c.Text, 64); err == nil && len(digits) <= 15 {
			return number
		}
	case t.Family == cell.Date || t.Family == cell.DateTime:
		moment, err := time.Parse(time.DateTime[:min(len(c.Text), len(time.DateTime))], c.Text)
		if err == nil && moment.Year() > 1900 && moment.Nanosecond() == 0 {
			return moment
		}
	}
	return c.Text
}

// checkCell refuses text that would otherwise be cut or changed without a word.
func checkCell(text string) error {
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return fmt.Errorf("a cell holds at most %d characters", excelize.TotalCellChars)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF }) {
		return errors.New("a cell cannot hold control characters")
	}
	return nil
}

// Save ends the workbook and writes it out.
func (w *WorkbookWriter) Save(out io.Writer) error {
	if err := w.stream.Flush(); err != nil {
		return err
	}
	return w.file.Write(out)
}
