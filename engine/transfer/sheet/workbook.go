package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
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
	keptBytes  int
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
			w.Sheets = append(w.Sheets, w.sheet(entry.Name, target))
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

func (w *Workbook) readStrings(name string) error {
	part, err := w.open(name, maxPartBytes)
	if err != nil {
		return err
	}
	defer func() { _ = part.Close() }()
	for x := newElements(part); ; {
		switch start, _, err := x.next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return errNotWorkbook
		case start.Name.Local == "si":
			item, err := x.content()
			if err != nil {
				return errNotWorkbook
			}
			w.strings = append(w.strings, item.Inline)
		}
	}
}
