// Package transfer imports and exports CSV, TSV, xlsx, SQLite and MySQL script
// files. A file's format goes by its extension.
package transfer

import "github.com/doltswarm/doltswarm/engine/transfer/source"

type (
	// Options steer an import. The zero value takes everything from the file.
	Options = source.Options
	// TableOptions override what was inferred for one table of a file.
	TableOptions = source.TableOptions
	// ColumnOptions override what was inferred for one column.
	ColumnOptions = source.ColumnOptions
	// Mode says what happens to rows imported into a table that already exists.
	Mode = source.Mode
	// DateOrder says how to read a date such as 01/02/2024.
	DateOrder = source.DateOrder
	// Format is a kind of file.
	Format = source.Format
	// Preview shows what an import would create.
	Preview = source.Preview
	// TablePreview is one sheet or table of a file.
	TablePreview = source.TablePreview
	// ColumnPreview is one column of a file.
	ColumnPreview = source.ColumnPreview
	// Question is about a value that can be read in more than one way.
	Question = source.Question
	// Choice is one answer to a Question.
	Choice = source.Choice
)

// Values for the fields of Options.
const (
	Append     = source.Append
	Update     = source.Update
	DayFirst   = source.DayFirst
	MonthFirst = source.MonthFirst
	YearFirst  = source.YearFirst
	NoHeader   = source.NoHeader
)

// ExportOptions say what to export. The zero value is every table.
type ExportOptions struct {
	// Tables lists the tables to export. A CSV or TSV file holds only one.
	Tables []string `json:"tables,omitempty"`
	// Query exports its result instead, as a table named after the file.
	Query string `json:"query,omitempty"`
	// Progress is called now and then with rows written. The total is 0 for a query.
	Progress func(done, total int64) `json:"-"`
}

// Report tells what an import or export did. Its slices are never nil.
type Report struct {
	Tables []TableReport `json:"tables"`
	// Rows is the sum over Tables.
	Rows int64 `json:"rows"`
	// Notes tell what could not be carried over as it was.
	Notes []string `json:"notes"`
}

// TableReport is one table's part of a Report.
type TableReport struct {
	Name string `json:"name"`
	Rows int64  `json:"rows"`
	// Created says that the import made the table.
	Created bool `json:"created"`
}
