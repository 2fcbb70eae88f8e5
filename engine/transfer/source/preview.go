// Package source reads CSV, TSV, xlsx and SQLite files as typed tables. It
// knows nothing of the database that they go into.
package source

import (
	"context"
	"slices"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// Format is a kind of file.
type Format string

// The formats that can be imported and exported.
const (
	CSV    Format = "csv"
	TSV    Format = "tsv"
	XLSX   Format = "xlsx"
	SQLite Format = "sqlite"
	Script Format = "sql"
)

// Preview shows what an import would create. Its slices are never nil.
type Preview struct {
	Format Format `json:"format"`
	// Tables has only names for a script, whose rows are known once it runs.
	Tables []TablePreview `json:"tables"`
	// Questions must be answered in Options before the file can be imported.
	Questions []Question `json:"questions"`
	// Notes tell what will not be carried over as it is.
	Notes []string `json:"notes"`
}

// TablePreview is one sheet or table of a file, with Options applied.
type TablePreview struct {
	// Source is its name in the file, and identifies it in TableOptions.
	Source string `json:"source"`
	Name   string `json:"name"`
	Skip   bool   `json:"skip"`
	Rows   int64  `json:"rows"`
	// HeaderLine is the line that names the columns, NoHeader, or 0 for a format without lines.
	HeaderLine int             `json:"headerLine"`
	Columns    []ColumnPreview `json:"columns"`
	// GeneratedKey names the AUTO_INCREMENT column that a new table gains when none of Columns is its key.
	GeneratedKey string `json:"generatedKey"`
	// Sample has the first rows as they would be stored, with a cell for each of Columns; nil is NULL.
	Sample [][]*string `json:"sample"`
}

// ColumnPreview is one column of a file, with Options applied.
type ColumnPreview struct {
	// Source is its header, made unique, and identifies it in ColumnOptions and TableOptions.Key.
	Source string `json:"source"`
	Name   string `json:"name"`
	// Type is a MySQL type, such as VARCHAR(255) or DECIMAL(18,2).
	Type string `json:"type"`
	Key  bool   `json:"key"`
	Skip bool   `json:"skip"`
}

// Question is about a value that can be read in more than one way. Import
// returns the first open one as its error.
type Question struct {
	// Option is the field of Options that answers it: "dateOrder" or "decimal".
	Option  string   `json:"option"`
	Table   string   `json:"table"`
	Column  string   `json:"column"`
	Line    int      `json:"line"`
	Value   string   `json:"value"`
	Text    string   `json:"text"`
	Choices []Choice `json:"choices"`
}

// Choice is one answer to a Question.
type Choice struct {
	// Value goes into the option.
	Value string `json:"value"`
	// Label shows what the value in question then means, such as "1 February 2024".
	Label string `json:"label"`
}

const sampleRows = 20

// Preview shows the tables as they would be created.
func (f *File) Preview(ctx context.Context) (*Preview, error) {
	preview := &Preview{Format: f.Format, Questions: []Question{}, Notes: f.Remarks()}
	for _, t := range f.Tables {
		shown := TablePreview{
			Source: t.Source, Name: t.Name, Skip: t.Skip, Rows: t.Rows, HeaderLine: t.headerLine,
			Columns: []ColumnPreview{}, GeneratedKey: t.GeneratedKey(), Sample: [][]*string{},
		}
		for _, c := range t.Columns {
			shown.Columns = append(shown.Columns, ColumnPreview{Source: c.Source, Name: c.Name, Type: c.Type.SQL, Key: slices.Contains(t.Key, c), Skip: c.Skip})
		}
		if !t.Skip {
			preview.Questions = append(preview.Questions, t.Questions()...)
			for row, err := range t.cells(ctx, func(float64) {}) {
				if err != nil {
					return nil, err
				}
				if shown.Sample = append(shown.Sample, t.sample(row)); len(shown.Sample) == sampleRows {
					break
				}
			}
		}
		preview.Tables = append(preview.Tables, shown)
	}
	return preview, nil
}

// sample shows a value that cannot be converted as the file has it.
func (t *Table) sample(row cell.Row) []*string {
	const most = 500
	shown := make([]*string, len(t.Columns))
	for i, c := range t.Columns {
		text := row.At(c.index).Text
		if value, err := cell.Convert(row.At(c.index), c.Type, c.style); err == nil && value == nil {
			continue
		} else if err == nil {
			text = cell.Spell(value, c.Type)
		}
		shown[i] = new(cell.Shorten(text, most))
	}
	return shown
}
