package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// Table is a sheet or table of a file.
type Table struct {
	Source, Name string
	Skip         bool
	Rows         int64
	Columns      []*Column
	// Key is empty when no columns tell the rows apart.
	Key        []*Column
	Indexes    []Index
	References []Reference
	Checks     []Check

	headerLine int
	place      string // starts the place of a value in a message: "" or "sheet Stock, "
	unit       string // "line" or "row"
	cells      func(ctx context.Context, progress func(float64)) iter.Seq2[cell.Row, error]
}

// Column is a column of a Table.
type Column struct {
	Source, Name string
	Type         cell.Type
	// Fixed is set when Type was given rather than inferred.
	Fixed bool
	Skip  bool
	// Unnamed is set when the file has no header for it.
	Unnamed  bool
	Required bool
	// Counter is set for a key that numbers new rows.
	Counter bool
	// Default is a value of Type, DefaultNow or nil.
	Default any

	index   int
	profile cell.Profile
	style   cell.Style
}

// DefaultNow is the Default of a column that takes the time at which a row is added.
type DefaultNow struct{}

// Index is a secondary index. Its name may be empty.
type Index struct {
	Name    string
	Unique  bool
	Columns []*Column
}

// Reference is a foreign key.
type Reference struct {
	Columns, ParentColumns []*Column
	Parent                 *Table
	OnDelete, OnUpdate     string
}

// Check is a MySQL condition, whose Parts have one of Columns between each two.
type Check struct {
	Parts   []string
	Columns []*Column
}

// Chosen returns the columns that are not skipped.
func (t *Table) Chosen() []*Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return c.Skip })
}

// GeneratedKey names the key column that a table with no Key gains.
func (t *Table) GeneratedKey() string {
	if len(t.Key) > 0 {
		return ""
	}
	taken := names{}
	for _, c := range t.Chosen() {
		taken.claim(c.Name)
	}
	if taken["id"] == 0 {
		return "id"
	}
	return taken.claim("row_id")
}

func (t *Table) column(source string) *Column {
	for _, c := range t.Columns {
		if strings.EqualFold(c.Source, source) {
			return c
		}
	}
	return nil
}

func (t *Table) override(given TableOptions) error {
	t.Name, t.Skip = cmp.Or(strings.TrimSpace(given.Name), t.Name), given.Skip
	if t.Skip {
		return nil
	}
	for _, change := range given.Columns {
		c := t.column(change.Source)
		if c == nil {
			return fmt.Errorf("%s has no column named %q", t.Source, change.Source)
		}
		c.Name, c.Skip = cmp.Or(strings.TrimSpace(change.Name), c.Name), change.Skip
		c.Unnamed = c.Unnamed && change.Name == ""
		if change.Type != "" {
			var err error
			if c.Type, err = cell.ParseType(change.Type); err != nil {
				return fmt.Errorf("column %s: %w", c.Source, err)
			}
			c.Fixed = true
		}
	}
	if len(t.Chosen()) == 0 {
		return fmt.Errorf("every column of %s is skipped: keep one, or skip the table", t.Source)
	}
	if given.GenerateKey || len(given.Key) > 0 {
		if len(t.Key) > 0 && t.headerLine == 0 { // a declared key stays unique, as others may refer to it
			t.Indexes = append(t.Indexes, Index{Unique: true, Columns: t.Key})
		}
		t.Key = nil
	}
	for _, source := range given.Key {
		c := t.column(source)
		if c == nil || c.Skip {
			return fmt.Errorf("%s has no column named %q to be its key", t.Source, source)
		}
		if !given.GenerateKey {
			t.Key = append(t.Key, c)
		}
	}
	return nil
}

// fitRow turns VARCHAR columns into TEXT once a row could outgrow MySQL's 64 KB.
func (t *Table) fitRow() {
	room := 40_000
	for _, c := range t.Chosen() {
		if c.Type.Family != cell.String || c.Type.Long() {
			continue
		}
		if size := 4 * c.Type.Size; size <= room || c.Fixed || t.indexed(c) {
			room -= size
		} else {
			c.Type = cell.MustType("TEXT")
		}
	}
}

func (t *Table) indexed(c *Column) bool {
	return slices.Contains(t.Key, c) ||
		slices.ContainsFunc(t.Indexes, func(index Index) bool { return slices.Contains(index.Columns, c) }) ||
		slices.ContainsFunc(t.References, func(r Reference) bool { return slices.Contains(r.Columns, c) })
}

// Place says where a row is in the file, as in "line 4" or "sheet Stock, row 4".
func (t *Table) Place(line int) string { return fmt.Sprintf("%s%s %d", t.place, t.unit, line) }

// Row is a row ready to be stored, with a value for each chosen column.
type Row struct {
	Line   int
	Values []any
	// Size is about how many bytes the values take.
	Size int
}

// Read converts the rows to the types that the chosen columns now have. The caller may keep them.
func (t *Table) Read(ctx context.Context, progress func(float64)) iter.Seq2[Row, error] {
	columns := t.Chosen()
	return func(yield func(Row, error) bool) {
		for row, err := range t.cells(ctx, progress) {
			values, size := make([]any, len(columns)), 0
			for i := 0; i < len(columns) && err == nil; i++ {
				values[i], err = t.convert(columns[i], row.At(columns[i].index), row.Line)
				size += len(row.At(columns[i].index).Text)
			}
			if !yield(Row{row.Line, values, size}, err) || err != nil {
				return
			}
		}
	}
}

func (t *Table) convert(c *Column, from cell.Cell, line int) (any, error) {
	value, err := cell.Convert(from, c.Type, c.style)
	if err == nil {
		if value == nil && c.Required && c.Type.Family == cell.String && !slices.Contains(t.Key, c) {
			return "", nil
		}
		if value == nil && c.Required {
			return nil, fmt.Errorf("%s, column %s: the cell is empty, and the column needs a value", t.Place(line), c.Source)
		}
		return value, nil
	}
	problem := fmt.Errorf("%s, column %s: %s %w", t.Place(line), c.Source, cell.Quote(from.Text), err)
	unclear, ok := errors.AsType[*cell.UnclearError](err)
	if !ok {
		return nil, problem
	}
	question := &Question{Option: "decimal", Table: t.Source, Column: c.Source, Line: line, Value: from.Text, Text: problem.Error()}
	if unclear.Date {
		question.Option = "dateOrder"
	}
	for i, answer := range unclear.Answers {
		question.Choices = append(question.Choices, Choice{Value: answer, Label: unclear.Meanings[i]})
	}
	return nil, question
}

// Questions asks, once for each column, about values with more than one meaning.
func (t *Table) Questions() (questions []Question) {
	for _, c := range t.Chosen() {
		for _, seen := range c.profile.Unclear(c.Type.Family) {
			_, err := t.convert(c, cell.Cell{Text: seen.Text, Kind: cell.Loose}, seen.Line)
			if question, ok := errors.AsType[*Question](err); ok {
				questions = append(questions, *question)
				break
			}
		}
	}
	return questions
}

func (q *Question) Error() string {
	flag := "--decimal"
	if q.Option == "dateOrder" {
		flag = "--date-order"
	}
	var ways []string
	for _, choice := range q.Choices {
		ways = append(ways, flag+"="+choice.Value)
	}
	return q.Text + ": say which with " + strings.Join(ways, " or ")
}
