package sheet

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// maxKeptBytes bounds the rows that a workbook keeps in memory, to spare parsing their XML again.
const maxKeptBytes = 96 << 20

// sheet reads a worksheet, and keeps its rows from the first reading that reaches their end, if there is room.
func (w *Workbook) sheet(name, part string) Sheet {
	var kept []cell.Row
	tooLarge := false
	return Sheet{Name: name, Rows: func(ctx context.Context, progress func(float64)) iter.Seq2[cell.Row, error] {
		return func(yield func(cell.Row, error) bool) {
			for i, row := range kept {
				if progress(float64(i) / float64(len(kept))); !yield(row, ctx.Err()) || ctx.Err() != nil {
					return
				}
			}
			if kept != nil {
				return
			}
			var rows []cell.Row
			size, wanted := 0, true
			err := w.readRows(ctx, name, part, progress, func(row cell.Row, _ error) bool {
				for _, c := range row.Cells {
					size += cellOverhead + len(c.Text)
				}
				if tooLarge = tooLarge || w.keptBytes+size > maxKeptBytes; tooLarge {
					rows = nil
				} else {
					rows = append(rows, cell.Row{Line: row.Line, Cells: slices.Clone(row.Cells)})
				}
				wanted = yield(row, nil)
				return wanted
			})
			if err != nil {
				yield(cell.Row{}, err)
			} else if wanted && !tooLarge {
				kept, w.keptBytes = rows, w.keptBytes+size
			}
		}
	}}
}

const cellOverhead = 48

func (w *Workbook) readRows(ctx context.Context, sheet, name string, progress func(float64), yield func(cell.Row, error) bool) error {
	part, err := w.open(name, maxWorkbookBytes)
	if err != nil {
		return err
	}
	defer func() { _ = part.Close() }()
	// The budget is renewed at each row, so that no single one can fill the memory.
	budget := &io.LimitedReader{R: part, N: MaxRowBytes}
	x := newElements(budget)
	var row cell.Row
	for column := 0; ; {
		start, ended, err := x.next()
		switch {
		case start.Name.Local == "row":
			row.Line, row.Cells, column, budget.N = rowNumber(start, row.Line+1), row.Cells[:0], 0, MaxRowBytes
			progress(float64(x.decoder.InputOffset()) / float64(w.parts[name].UncompressedSize64))
			err = ctx.Err()
		case start.Name.Local == "c":
			var stored storedCell
			if stored, err = x.cell(start); err == nil {
				column, err = w.place(&row, column, sheet, stored)
			}
		case ended == "row" && HoldsAnything(row) && !yield(row, nil):
			return nil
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
	if stored.Formula && stored.Value == "" && (!stored.Saved || stored.Type != "str") {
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
