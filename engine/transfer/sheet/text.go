// Package sheet reads and writes the rows of CSV, TSV and xlsx files.
package sheet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"regexp"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// Limits on what is read.
const (
	MaxColumns  = 1000
	MaxRowBytes = 64 << 20
)

const sampleBytes = 64 << 10

// Sheet is a grid of cells that can be read any number of times.
type Sheet struct {
	Name string
	// Separator divides the cells of a text file. It is 0 for a workbook or a single column.
	Separator byte
	// NotUTF8 is the line of a text file that shows it not to be UTF-8, if one does.
	NotUTF8 int
	// Rows yields the rows that hold anything. Cells are valid until the next
	// row. Progress is told what share of the sheet has been read.
	Rows func(ctx context.Context, progress func(float64)) iter.Seq2[cell.Row, error]
}

// OpenText reads a file of separated values, trying the usual separator for its extension first.
func OpenText(file *os.File, usual byte) (Sheet, error) {
	info, err := file.Stat()
	if err != nil {
		return Sheet{}, err
	}
	raw := func() *io.SectionReader { return io.NewSectionReader(file, 0, info.Size()) }
	var unmarked transform.Transformer = transform.Nop
	var breaks lineBreaks
	legacyLine := 0
	if _, err := io.Copy(&breaks, transform.NewReader(raw(), encoding.UTF8Validator)); errors.Is(err, encoding.ErrInvalidUTF8) {
		unmarked = charmap.Windows1252.NewDecoder()
		if start, _ := io.ReadAll(io.LimitReader(raw(), 2)); !slices.Contains([]string{"\xff\xfe", "\xfe\xff"}, string(start)) { // UTF-16
			legacyLine = int(breaks) + 1
		}
	} else if err != nil {
		return Sheet{}, err
	}
	decode := func(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(unmarked)) }

	sample, err := io.ReadAll(io.LimitReader(decode(raw()), sampleBytes))
	if err != nil {
		return Sheet{}, err
	}
	if err := CheckText(sample); err != nil {
		return Sheet{}, err
	}
	separator, declared := findSeparator(sample, usual)
	rows := func(ctx context.Context, progress func(float64)) iter.Seq2[cell.Row, error] {
		return func(yield func(cell.Row, error) bool) {
			source := raw()
			records := newRecords(decode(source), cmp.Or(separator, usual))
			for count := 0; records.Scan(); count++ {
				if count%1024 == 0 {
					if err := ctx.Err(); err != nil {
						yield(cell.Row{}, err)
						return
					}
					offset, _ := source.Seek(0, io.SeekCurrent)
					progress(float64(offset) / float64(info.Size()))
				}
				if row := records.row(); (!declared || count > 0) && HoldsAnything(row) && !yield(row, nil) {
					return
				}
			}
			if err := records.failure(); err != nil {
				yield(cell.Row{}, err)
			}
		}
	}
	return Sheet{Separator: separator, NotUTF8: legacyLine, Rows: rows}, nil
}

// lineBreaks counts those that are written to it.
type lineBreaks int

func (n *lineBreaks) Write(text []byte) (int, error) {
	*n += lineBreaks(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

var otherFormats = regexp.MustCompile(`^(?i:PK\x03\x04|SQLite format 3|%PDF-|\s*<(!doctype|html|\?xml)|\s*(\[\s*)?\{\s*"|[^\r\n]*[\x00-\x08\x0e-\x1a])`)

// CheckText refuses the start of a file that is plainly of another format.
func CheckText(start []byte) error {
	if otherFormats.Match(start) {
		return errors.New("the file does not hold the kind of text that its extension says: give it its real extension, or save it again as UTF-8 text")
	}
	return nil
}

var separatorLine = regexp.MustCompile(`^"?sep=([[:punct:]\t])"?[\r\n]`)

// findSeparator picks the separator that gives the most rows of one width.
func findSeparator(sample []byte, usual byte) (separator byte, declared bool) {
	if match := separatorLine.FindSubmatch(sample); match != nil {
		return match[1][0], true
	}
	best := 0
	// A tie goes to the character that is least likely to be part of a value.
	for _, candidate := range []byte("\t;,|") {
		widths := map[int]int{}
		records := newRecords(bytes.NewReader(sample), candidate)
		for count := 0; count < 200 && records.Scan(); count++ {
			if row := records.row(); HoldsAnything(row) {
				widths[len(row.Cells)]++
			}
		}
		for width, count := range widths {
			// A few semicolons in a list of one column are part of its values.
			if width > 1 && count > best && (candidate == usual || 2*count > widths[1]) {
				best, separator = count, candidate
			}
		}
		if candidate == usual && (usual == '\t' && best > 0 || best == 0 && records.Err() != nil) {
			return usual, false
		}
	}
	return separator, false
}

// HoldsAnything reports whether a row is more than an empty line.
func HoldsAnything(row cell.Row) bool {
	for _, c := range row.Cells {
		if !c.Blank() || len(row.Cells) == 1 && c.Kind != cell.Null {
			return true
		}
	}
	return false
}
