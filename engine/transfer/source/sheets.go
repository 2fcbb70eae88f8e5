package source

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/sheet"
)

var (
	defaultSheetName = regexp.MustCompile(`^(?i)(sheet|tabelle|feuil|hoja|foglio|blad|planilha) ?1?$`)
	totalLabel       = regexp.MustCompile(`^(?i)\s*(grand )?(totals?|sum)\b`)
	// keyLabel matches the headers of first columns that are meant to identify a row.
	keyLabel = regexp.MustCompile(`(?i:(^|[^a-z])(id|uuid|sku|code|key|no|nr|number|ref|isbn|ean|barcode)\.?)$|[a-z](Id|ID|Code|No)$`)
)

func (f *File) readSheets(ctx context.Context, file *os.File, progress func(float64)) error {
	if f.Format != XLSX {
		usual := map[Format]byte{CSV: ',', TSV: '\t'}[f.Format]
		s, err := sheet.OpenText(file, usual)
		if err != nil {
			return err
		}
		if s.NotUTF8 > 0 {
			f.note("Line %d is not valid UTF-8. If accented letters come out wrong, save the file as UTF-8 and import it again.", s.NotUTF8)
		}
		s.Name = NameOf(file.Name())
		return f.readSheet(ctx, s, &Table{unit: "line"}, progress)
	}
	book, err := sheet.OpenWorkbook(file)
	if err != nil {
		return err
	}
	f.closers = append(f.closers, book)
	for i, s := range book.Sheets {
		part := func(share float64) { progress((float64(i) + share) / float64(len(book.Sheets))) }
		if err := f.readSheet(ctx, s, &Table{unit: "row", place: "sheet " + s.Name + ", "}, part); err != nil {
			return fmt.Errorf("sheet %s: %w", s.Name, err)
		}
	}
	if len(f.Tables) == 1 && defaultSheetName.MatchString(f.Tables[0].Name) {
		f.Tables[0].Name = NameOf(file.Name())
	}
	if book.Calculated {
		f.note("Some formulas had no saved value, and were worked out during the import.")
	}
	return nil
}

func (f *File) readSheet(ctx context.Context, s sheet.Sheet, t *Table, progress func(float64)) error {
	t.Source, t.Name = s.Name, cmp.Or(tidyName(s.Name), "sheet")
	given := f.opts.forTable(s.Name)
	if given.Skip {
		f.Tables = append(f.Tables, t)
		return nil
	}
	header, firstLine, err := f.readHeader(ctx, s, t, given.HeaderLine)
	if err != nil || firstLine == 0 {
		return err
	}
	t.cells = func(ctx context.Context, progress func(float64)) iter.Seq2[cell.Row, error] {
		return func(yield func(cell.Row, error) bool) {
			for row, err := range s.Rows(ctx, progress) {
				if (err != nil || row.Line >= firstLine) && !yield(row, err) {
					return
				}
			}
		}
	}
	t.widen(len(header.Cells))
	key := newKeyTrial(header, t.Name)
	total := 0
	for row, err := range t.cells(ctx, progress) {
		if err != nil {
			return err
		}
		if err := f.takeRow(t, row); err != nil {
			return err
		}
		key.add(row)
		total = totalLine(row)
	}
	if total > 0 {
		f.note("The last row of %s (%s %d) looks like a total, and is imported with the others. Delete it if it is not data.", t.Name, t.unit, total)
	}
	t.nameColumns(header)
	mark := cmp.Or(f.opts.Decimal, t.commonMark(s.Separator))
	for _, c := range t.Columns {
		c.style = c.profile.Style(cell.Style{Mark: mark, Order: string(f.opts.DateOrder)})
		c.Type = c.profile.Infer(c.style)
	}
	key.settle(t)
	f.Tables = append(f.Tables, t)
	return nil
}

// readHeader returns the header and the line from which data follows, or 0 for an empty sheet.
func (f *File) readHeader(ctx context.Context, s sheet.Sheet, t *Table, given int) (header cell.Row, firstLine int, err error) {
	var rows []cell.Row
	for row, err := range s.Rows(ctx, func(float64) {}) {
		if err != nil {
			return header, 0, err
		}
		if row.Line < given {
			continue
		}
		if rows = append(rows, cell.Row{Line: row.Line, Cells: slices.Clone(row.Cells)}); len(rows) == leadingRows {
			break
		}
	}
	if given > 0 && (len(rows) == 0 || rows[0].Line != given) {
		return header, 0, fmt.Errorf("%s %d is empty, so it cannot be the header", t.unit, given)
	}
	if len(rows) == 0 {
		return header, 0, nil
	}
	start, named := 0, given > 0
	if given == 0 {
		if start, named = findHeader(rows); start > 0 {
			f.note("%s starts on %s %d. What is above it is left out, from %s on.", t.Name, t.unit, rows[start].Line, cell.Quote(firstText(rows[0])))
		}
		if !named {
			f.note("%s seems to have no header, since %s %d holds numbers or dates. It is imported as data.", t.Name, t.unit, rows[start].Line)
		}
	}
	if !named {
		t.headerLine = NoHeader
		return header, rows[start].Line, nil
	}
	t.headerLine = rows[start].Line
	return rows[start], t.headerLine + 1, nil
}

func firstText(row cell.Row) string {
	for _, c := range row.Cells {
		if !c.Blank() {
			return c.Text
		}
	}
	return ""
}

func totalLine(row cell.Row) int {
	if text := firstText(row); len(text) >= 3 && strings.IndexByte("tsg", text[0]|0x20) >= 0 && len(text) < 20 && totalLabel.MatchString(text) {
		return row.Line
	}
	return 0
}

func (t *Table) widen(width int) {
	for len(t.Columns) < width {
		t.Columns = append(t.Columns, &Column{index: len(t.Columns)})
	}
}

func (f *File) takeRow(t *Table, row cell.Row) error {
	if f.Format == XLSX || t.headerLine == NoHeader {
		t.widen(len(row.Cells))
	}
	t.Rows++
	for i, c := range row.Cells {
		if i < len(t.Columns) {
			t.Columns[i].profile.Add(c, row.Line)
		} else if !c.Blank() {
			// Most often a separator inside a value, which has shifted the cells after it.
			return fmt.Errorf("%s, column %d: %s lies beyond the last column of the header on line %d: put quotes round any value that holds a separator, or name the column",
				t.Place(row.Line), i+1, cell.Quote(c.Text), t.headerLine)
		}
	}
	return nil
}

// nameColumns also drops the columns that have neither a name nor a value.
func (t *Table) nameColumns(header cell.Row) {
	wanted := make([]string, len(t.Columns))
	for i := range wanted {
		wanted[i] = header.At(i).Text
	}
	for i, name := range UniqueNames(wanted) {
		c := t.Columns[i]
		c.Source, c.Name, c.Unnamed = name, name, header.At(i).Blank()
	}
	t.Columns = slices.DeleteFunc(t.Columns, func(c *Column) bool { return c.Unnamed && c.profile.Filled == 0 })
}

// commonMark returns the decimal mark that the table as a whole shows, or "".
func (t *Table) commonMark(separator byte) (mark string) {
	for _, c := range t.Columns {
		own := c.profile.Mark()
		if own != "" && mark != "" && own != mark {
			return ""
		}
		mark = cmp.Or(mark, own)
	}
	if mark == "" && separator == ',' {
		return "." // where the decimal mark is a comma, spreadsheets separate with semicolons
	}
	return mark
}

// keyTrial tests the one column whose header says that it identifies a row.
// A column that merely happens to be unique today would make a poor key.
type keyTrial struct {
	index  int
	seed   maphash.Seed
	hashes []uint64
}

func newKeyTrial(header cell.Row, table string) *keyTrial {
	trial := &keyTrial{index: -1, seed: maphash.MakeSeed()}
	for _, name := range []string{"id", Fold(table) + "id", strings.TrimSuffix(Fold(table), "s") + "id", "sku"} {
		if trial.index = slices.IndexFunc(header.Cells, func(c cell.Cell) bool { return Fold(c.Text) == name }); trial.index >= 0 {
			return trial
		}
	}
	if keyLabel.MatchString(tidyName(firstText(header))) {
		trial.index = slices.IndexFunc(header.Cells, func(c cell.Cell) bool { return !c.Blank() })
	}
	return trial
}

func (k *keyTrial) add(row cell.Row) {
	if k.index >= 0 {
		k.hashes = append(k.hashes, maphash.String(k.seed, row.At(k.index).Text))
	}
}

func (k *keyTrial) settle(t *Table) {
	at := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.index == k.index })
	if at < 0 {
		return
	}
	c := t.Columns[at]
	slices.Sort(k.hashes)
	unique := c.profile.Filled == t.Rows && int64(len(slices.Compact(k.hashes))) == t.Rows
	if unique && (c.Type.Family == cell.Integer || c.Type.SQL == "VARCHAR(255)") {
		t.Key = []*Column{c}
		c.Counter = strings.HasSuffix(Fold(c.Name), "id") && c.profile.Longest <= 9
	}
}
