package transfer

import (
	"context"
	"io"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/sheet"
	"github.com/doltswarm/doltswarm/engine/transfer/source"
)

func newSheetWriter(e *exporter, out io.Writer) writer {
	var w writer
	switch e.format {
	case source.XLSX:
		w = workbookWriter{e, sheet.NewWorkbookWriter(), out}
	case source.TSV:
		w = textWriter{sheet.NewTextWriter(out, '\t')}
	default:
		w = textWriter{sheet.NewTextWriter(out, ',')}
	}
	return &blankWatch{writer: w, exporter: e}
}

// blankWatch warns of rows that an import will take for empty lines.
type blankWatch struct {
	writer
	exporter *exporter
	warned   bool
}

func (w *blankWatch) write(cells []cell.Cell) error {
	if !w.warned && !sheet.HoldsAnything(cell.Row{Cells: cells}) {
		w.warned = true
		w.exporter.note("Some rows hold no value at all, and an import of this file will pass over them. Export to .sql or .sqlite to keep them.")
	}
	return w.writer.write(cells)
}

type textWriter struct{ file *sheet.TextWriter }

func (w textWriter) begin(_ context.Context, t *table) error {
	header := make([]cell.Cell, len(t.columns))
	for i, c := range t.columns {
		header[i] = cell.Cell{Text: c.name, Kind: cell.Text}
	}
	return w.file.Write(header)
}

func (w textWriter) write(cells []cell.Cell) error { return w.file.Write(cells) }
func (w textWriter) finish(context.Context) error  { return w.file.Flush() }
func (w textWriter) close() error                  { return nil }

type workbookWriter struct {
	exporter *exporter
	book     *sheet.WorkbookWriter
	out      io.Writer
}

func (w workbookWriter) begin(_ context.Context, t *table) error {
	header, types := make([]string, len(t.columns)), make([]cell.Type, len(t.columns))
	for i, c := range t.columns {
		header[i], types[i] = c.name, c.kind
	}
	name, err := w.book.Begin(t.name, header, types)
	if err == nil && name != t.name {
		w.exporter.note("The sheet for %s is named %s, to suit Excel.", t.name, name)
	}
	return err
}

func (w workbookWriter) write(cells []cell.Cell) error { return w.book.Write(cells) }
func (w workbookWriter) finish(context.Context) error  { return w.book.Save(w.out) }
func (w workbookWriter) close() error                  { return w.book.Close() }
