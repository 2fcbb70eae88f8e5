package cli

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/doltswarm/doltswarm/app/cells"
)

// A resultFormat writes one result. A bufio.Writer keeps its first error, so a row's last write reports them all.
type resultFormat func(out *bufio.Writer, result *cells.Reader) error

var resultFormats = map[string]resultFormat{"table": writeTable, "csv": writeCSV, "json": writeJSON}

// writeCSV differs from encoding/csv in telling NULL, which is nothing, from empty text, which is "".
func writeCSV(out *bufio.Writer, result *cells.Reader) error {
	result.Raw = true
	writeRow := func(row []cells.Cell) error {
		fields := make([]string, len(row))
		for i, cell := range row {
			if fields[i] = cells.Value(cell); cell != nil && (*cell == "" || strings.ContainsAny(*cell, "\",\r\n")) {
				fields[i] = `"` + strings.ReplaceAll(*cell, `"`, `""`) + `"`
			}
		}
		_, err := out.WriteString(strings.Join(fields, ",") + "\n")
		return err
	}
	header := make([]cells.Cell, len(result.Names))
	for i := range header {
		header[i] = &result.Names[i]
	}
	if err := writeRow(header); err != nil {
		return err
	}
	return result.Each(writeRow)
}

// writeJSON keeps the columns' order, and every digit of a number.
func writeJSON(out *bufio.Writer, result *cells.Reader) error {
	_, _ = out.WriteString(`{"rows":[`)
	separator := ""
	err := result.Each(func(row []cells.Cell) error {
		fields := make([]string, len(row))
		for i, cell := range row {
			value := jsonText(cell)
			if kind := result.Kinds[i]; cell != nil && (kind.IsNumber() || kind == cells.JSON) && json.Valid([]byte(*cell)) {
				value = *cell
			}
			fields[i] = jsonText(&result.Names[i]) + ":" + value
		}
		_, err := out.WriteString(separator + "{" + strings.Join(fields, ",") + "}")
		separator = ","
		return err
	})
	if err == nil {
		_, err = out.WriteString("]}\n")
	}
	return err
}

func jsonText(cell cells.Cell) string {
	text, _ := json.Marshal(cell) // any string can be encoded
	return string(text)
}

func writeTable(out *bufio.Writer, result *cells.Reader) error {
	table := newTable(out, result.Names...)
	for i, kind := range result.Kinds {
		table.right[i] = kind.IsNumber()
	}
	if err := result.Each(func(row []cells.Cell) error { return table.add(shown(row)...) }); err != nil {
		return err
	}
	return table.finish()
}

func shown(row []cells.Cell) []string {
	texts := make([]string, len(row))
	for i, cell := range row {
		if texts[i] = "NULL"; cell != nil {
			texts[i] = *cell
		}
	}
	return texts
}

const (
	// tableBatch rows are measured before any is written, so that a long result needs little memory.
	tableBatch = 1000
	// maxPadding keeps one long value from widening every row.
	maxPadding = 200
)

// table draws rows in a box, as the mysql client does.
type table struct {
	out     io.Writer
	widths  []int
	right   []bool
	pending [][]string
	started bool
}

func newTable(out io.Writer, header ...string) *table {
	t := &table{out: out, widths: make([]int, len(header)), right: make([]bool, len(header))}
	_ = t.add(header...) // one row is not written yet
	return t
}

func (t *table) add(row ...string) error {
	safe := make([]string, len(row))
	for i, text := range row {
		safe[i] = harmless(text, "")
		t.widths[i] = max(t.widths[i], min(runewidth.StringWidth(safe[i]), maxPadding))
	}
	if t.pending = append(t.pending, safe); len(t.pending) < tableBatch {
		return nil
	}
	return t.flush("")
}

func (t *table) finish() error { return t.flush(t.rule()) }

func (t *table) flush(end string) error {
	var text strings.Builder
	for _, row := range t.pending {
		for i := range row {
			if t.right[i] && t.started {
				row[i] = runewidth.FillLeft(row[i], t.widths[i])
			} else {
				row[i] = runewidth.FillRight(row[i], t.widths[i])
			}
		}
		line := "| " + strings.Join(row, " | ") + " |\n"
		if !t.started {
			line, t.started = t.rule()+line+t.rule(), true
		}
		text.WriteString(line)
	}
	t.pending = nil
	_, err := io.WriteString(t.out, text.String()+end)
	return err
}

func (t *table) rule() string {
	rule := "+"
	for _, width := range t.widths {
		rule += strings.Repeat("-", width+2) + "+"
	}
	return rule + "\n"
}
