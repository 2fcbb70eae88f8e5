package sheet

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// Limits on a workbook's unpacked size.
const (
	maxWorkbookBytes = 2 << 30
	// maxPartBytes bounds the parts that are held in memory: all but the sheets.
	maxPartBytes = 256 << 20
	// A workbook over smallWorkbookBytes may unpack to maxExpansion times its size. Real ones stay under 50.
	smallWorkbookBytes = 16 << 20
	maxExpansion       = 200
)

// Workbook is an open xlsx file. Its sheets are streamed here, since excelize
// tells a cell's type and format only after loading the whole sheet.
type Workbook struct {
	Sheets []Sheet
	// Calculated is set once a formula with no saved value has been worked out.
	Calculated bool

	file       *os.File
	parts      map[string]*zip.File
	unpacked   uint64
	strings    []string
	formats    []format
	date1904   bool
	calculator *excelize.File
}

var errNotWorkbook = errors.New("the file is not an xlsx workbook, or is damaged or protected by a password: save it again as .xlsx")

// OpenWorkbook reads the list of sheets and what they share.
func OpenWorkbook(file *os.File) (*Workbook, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return nil, errNotWorkbook
	}
	w := &Workbook{file: file, parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
		w.unpacked += min(part.UncompressedSize64, maxWorkbookBytes+1) // archive/zip holds a part to its stated size
	}
	if w.unpacked > min(maxWorkbookBytes, max(smallWorkbookBytes, maxExpansion*uint64(info.Size()))) {
		return nil, fmt.Errorf("the workbook unpacks to over the limit of %d GB or %d times its size: save its sheets as CSV", maxWorkbookBytes>>30, maxExpansion)
	}
	return w, w.readIndex()
}

// Close releases what was needed to work out formulas. It leaves the file open.
func (w *Workbook) Close() error {
	if w.calculator == nil {
		return nil
	}
	return w.calculator.Close()
}

func (w *Workbook) readIndex() error {
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var index struct {
		Links []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := w.decode("xl/workbook.xml", &book); err != nil {
		return err
	}
	if err := w.decode("xl/_rels/workbook.xml.rels", &index); err != nil {
		return err
	}
	w.date1904 = book.Properties.Date1904
	targets := map[string]string{}
	for _, link := range index.Links {
		target, absolute := strings.CutPrefix(strings.ToLower(link.Target), "/")
		if !absolute {
			target = path.Join("xl", target)
		}
		var err error
		switch path.Base(link.Type) {
		case "worksheet":
			targets[link.ID] = target
		case "styles":
			err = w.readFormats(target)
		case "sharedStrings":
			err = w.readStrings(target)
		}
		if err != nil {
			return err
		}
	}
	for _, entry := range book.Sheets {
		if target, ok := targets[entry.ID]; ok {
			w.Sheets = append(w.Sheets, Sheet{Name: entry.Name, Rows: func(ctx context.Context, progress func(float64)) iter.Seq2[cell.Row, error] {
				return func(yield func(cell.Row, error) bool) {
					if err := w.readRows(ctx, entry.Name, target, progress, yield); err != nil {
						yield(cell.Row{}, err)
					}
				}
			}})
		}
	}
	return nil
}

func (w *Workbook) open(name string, limit uint64) (io.ReadCloser, error) {
	part := w.parts[name]
	if part == nil {
		return nil, errNotWorkbook
	}
	if part.UncompressedSize64 > limit {
		return nil, fmt.Errorf("the workbook's text and styles are over the limit of %d MB: save its sheets as CSV", limit>>20)
	}
	return part.Open()
}

func (w *Workbook) decode(name string, into any) error {
	part, err := w.open(name, maxPartBytes)
	if err != nil {
		return err
	}
	defer func() { _ = part.Close() }()
	if xml.NewDecoder(part).Decode(into) != nil {
		return errNotWorkbook
	}
	return nil
}

// richText is a string, whole or in runs of different fonts.
type richText string

var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (r *richText) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var item struct {
		Text string   `xml:"t"`
		Runs []string `xml:"r>t"`
	}
	err := d.DecodeElement(&item, &start)
	*r = richText(unescape(item.Text + strings.Join(item.Runs, "")))
	return err
}

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}

func (w *Workbook) readStrings(name string) error {
	var table struct {
		Items []richText `xml:"si"`
	}
	err := w.decode(name, &table)
	w.strings = make([]string, len(table.Items))
	for i, item := range table.Items {
		w.strings[i] = string(item)
	}
	return err
}

// storedCell is a cell as the sheet's XML has it.
type storedCell struct {
	Reference string    `xml:"r,attr"`
	Type      string    `xml:"t,attr"`
	Style     uint      `xml:"s,attr"`
	Saved     *string   `xml:"v"`
	Formula   *struct{} `xml:"f"`
	Inline    richText  `xml:"is"`
	// Value is Saved, or a result worked out here.
	Value string `xml:"-"`
}

func (w *Workbook) readRows(ctx context.Context, sheet, name string, progress func(float64), yield func(cell.Row, error) bool) error {
	part, err := w.open(name, maxWorkbookBytes)
	if err != nil {
		return err
	}
	defer func() { _ = part.Close() }()
	// The budget is renewed at each row, so that no single one can fill the memory.
	budget := &io.LimitedReader{R: part, N: MaxRowBytes}
	decoder := xml.NewDecoder(budget)
	var row cell.Row
	for column := 0; ; {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "row":
				row.Line, row.Cells, column, budget.N = rowNumber(token, row.Line+1), row.Cells[:0], 0, MaxRowBytes
				progress(float64(decoder.InputOffset()) / float64(w.parts[name].UncompressedSize64))
				err = ctx.Err()
			case "c":
				var stored storedCell
				if err = decoder.DecodeElement(&stored, &token); err == nil {
					column, err = w.place(&row, column, sheet, stored)
				}
			}
		case xml.EndElement:
			if token.Name.Local == "row" && HoldsAnything(row) && !yield(row, nil) {
				return nil
			}
		}
		var syntax *xml.SyntaxError
		switch {
		case err == nil:
		case budget.N == 0:
			return fmt.Errorf("row %d is over the limit of %d MB", row.Line, MaxRowBytes>>20)
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &syntax), errors.Is(err, zip.ErrChecksum), errors.Is(err, zip.ErrFormat):
			return errNotWorkbook
		default:
			return err
		}
	}
}

func rowNumber(start xml.StartElement, next int) int {
	for _, attribute := range start.Attr {
		if number, err := strconv.Atoi(attribute.Value); attribute.Name.Local == "r" && err == nil && number > 0 {
			return number
		}
	}
	return next
}

// place puts a cell in its row, and returns its column counting from 1.
func (w *Workbook) place(row *cell.Row, previous int, sheet string, stored storedCell) (column int, err error) {
	if column = previous + 1; stored.Reference != "" {
		if column, _, err = excelize.CellNameToCoordinates(stored.Reference); err != nil || column <= previous {
			return 0, errNotWorkbook
		}
	}
	if stored.Saved != nil {
		stored.Value = *stored.Saved
	}
	if stored.Formula != nil && stored.Value == "" && (stored.Saved == nil || stored.Type != "str") {
		if err := w.calculate(sheet, &stored); err != nil {
			return 0, fmt.Errorf("the formula in cell %s has no saved value (%w): open the workbook in a spreadsheet program and save it", stored.Reference, err)
		}
	}
	value, err := w.value(stored)
	if err != nil || value.Kind == cell.Null {
		return column, err
	}
	if column > MaxColumns {
		return 0, fmt.Errorf("row %d is over the limit of %d columns", row.Line, MaxColumns)
	}
	row.Cells = append(append(row.Cells, make([]cell.Cell, column-1-len(row.Cells))...), value)
	return column, nil
}

// calculate works out a formula that a program wrote without its result.
func (w *Workbook) calculate(sheet string, stored *storedCell) (err error) {
	if w.unpacked > smallWorkbookBytes {
		return errors.New("the workbook is too large to work it out here")
	}
	if w.calculator == nil {
		if w.calculator, err = excelize.OpenFile(w.file.Name()); err != nil {
			return err
		}
	}
	w.Calculated = true
	stored.Value, err = w.calculator.CalcCellValue(sheet, stored.Reference, excelize.Options{RawCellValue: true})
	stored.Type = "n"
	if _, notNumber := strconv.ParseFloat(stored.Value, 64); notNumber != nil {
		stored.Type = "str"
	}
	return err
}
