package sheet

import (
	"bufio"
	"encoding/hex"
	"io"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// TextWriter writes separated values that OpenText reads back exactly: NULL is
// nothing, empty text is "", and text that a spreadsheet would run as a formula
// has an apostrophe before it.
type TextWriter struct {
	out       *bufio.Writer
	separator byte
}

// NewTextWriter starts a file with the mark by which Excel knows UTF-8.
func NewTextWriter(w io.Writer, separator byte) *TextWriter {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString("\uFEFF") // a bufio.Writer keeps its error for later calls
	return &TextWriter{out, separator}
}

// Write adds a row.
func (w *TextWriter) Write(cells []cell.Cell) error {
	line := w.out.AvailableBuffer()
	for i, c := range cells {
		if i > 0 {
			line = append(line, w.separator)
		}
		line = append(line, spell(c)...)
	}
	_, err := w.out.Write(append(line, "\r\n"...))
	return err
}

// Flush ends the file.
func (w *TextWriter) Flush() error { return w.out.Flush() }

func spell(c cell.Cell) string {
	text := c.Text
	switch {
	case c.Kind == cell.Bytes:
		return spellBytes(text)
	case c.Kind != cell.Text:
		return text
	case looksLikeFormula(text):
		text = "'" + text
	}
	if text == "" || text != strings.TrimSpace(text) || strings.ContainsAny(text, "\",;|\t\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func spellBytes(data string) string { return cell.HexPrefix + hex.EncodeToString([]byte(data)) }
