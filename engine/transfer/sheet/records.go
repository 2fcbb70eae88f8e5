package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// records splits separated values. Unlike encoding/csv, it tells "" from
// nothing, keeps line breaks in quotes as they are, and bounds a row's size.
type records struct {
	*bufio.Scanner
	separator  byte
	line, next int // where this record and the next one start
	wanted     int // bytes to wait for before trying again
	fields     []field
	cells      []cell.Cell
}

type field struct {
	start, end int
	quoted     bool
}

func newRecords(r io.Reader, separator byte) *records {
	s := &records{Scanner: bufio.NewScanner(r), separator: separator, next: 1}
	s.Buffer(make([]byte, sampleBytes), MaxRowBytes)
	s.Split(s.split)
	return s
}

func (s *records) failure() error {
	if errors.Is(s.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is over the limit of %d MB for a row: check it for a quote that is not closed", s.next, MaxRowBytes>>20)
	}
	return s.Err()
}

func (s *records) split(data []byte, atEOF bool) (int, []byte, error) {
	// Waiting for twice as much keeps a very long row from being scanned once per read.
	if len(data) == 0 || !atEOF && len(data) < s.wanted {
		return 0, nil, nil
	}
	end, err := s.cut(data, atEOF)
	if err != nil {
		return 0, nil, fmt.Errorf("line %d, column %d: %w", s.next, len(s.fields)+1, err)
	}
	if end < 0 {
		if len(data) > sampleBytes {
			s.wanted = min(2*len(data), MaxRowBytes)
		}
		return 0, nil, nil
	}
	record := data[:end]
	s.line, s.wanted = s.next, 0
	s.next += max(bytes.Count(record, []byte("\n")), bytes.Count(record, []byte("\r")))
	return end, record, nil
}

// cut finds the fields of the first record and its end, which is -1 if data stops short of it.
func (s *records) cut(data []byte, atEOF bool) (int, error) {
	s.fields = s.fields[:0]
	for at := 0; ; at++ {
		if len(s.fields) == MaxColumns {
			return 0, fmt.Errorf("the row is over the limit of %d columns", MaxColumns)
		}
		at = skipSpaces(data, at)
		f := field{start: at, quoted: at < len(data) && data[at] == '"'}
		if f.quoted {
			if f.start, f.end = at+1, closingQuote(data, at+1); f.end < 0 {
				if atEOF {
					return 0, errors.New("a quote opens here and is never closed")
				}
				return -1, nil
			}
			if at = skipSpaces(data, f.end+1); at < len(data) && !s.endsField(data[at]) {
				return 0, errors.New(`text follows a closing quote: write a quote inside a value as ""`)
			}
		} else {
			for at < len(data) && !s.endsField(data[at]) {
				at++
			}
			f.end = at
		}
		s.fields = append(s.fields, f)
		switch rest := data[at:]; {
		case len(rest) < 2 && !atEOF:
			return -1, nil
		case len(rest) == 0:
			return at, nil
		case bytes.HasPrefix(rest, []byte("\r\n")):
			return at + 2, nil
		case rest[0] == '\r' || rest[0] == '\n':
			return at + 1, nil
		}
	}
}

func (s *records) endsField(b byte) bool { return b == s.separator || b == '\n' || b == '\r' }

func skipSpaces(data []byte, at int) int {
	for at < len(data) && data[at] == ' ' {
		at++
	}
	return at
}

func closingQuote(data []byte, at int) int {
	for {
		offset := bytes.IndexByte(data[at:], '"')
		if offset < 0 {
			return -1
		}
		if at += offset + 1; at == len(data) || data[at] != '"' {
			return at - 1
		}
		at++
	}
}

func (s *records) row() cell.Row {
	record := s.Text()
	s.cells = s.cells[:0]
	for _, f := range s.fields {
		c := cell.Cell{Text: record[f.start:f.end], Kind: cell.Loose}
		if f.quoted {
			c.Text = strings.ReplaceAll(c.Text, `""`, `"`)
		} else if c.Text = strings.TrimSpace(c.Text); c.Text == "" {
			c.Kind = cell.Null
		}
		if strings.HasPrefix(c.Text, "'") && looksLikeFormula(c.Text) {
			c = cell.Cell{Text: c.Text[1:], Kind: cell.Text}
		}
		s.cells = append(s.cells, c)
	}
	return cell.Row{Line: s.line, Cells: s.cells}
}

// looksLikeFormula reports whether text needs an apostrophe before it in a CSV
// file. Text that already has some gains one more, so the escape can be reversed.
func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, "' ")
	return text != "" && strings.IndexByte("=+-@\t\r\n", text[0]) >= 0
}
