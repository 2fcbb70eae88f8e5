package source

// Mode says what happens to rows imported into a table that already exists.
type Mode string

const (
	// Append adds the rows; one whose key is taken is an error. It is the default.
	Append Mode = "append"
	// Update changes the rows whose key is taken, and adds the others.
	Update Mode = "update"
)

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder string

// The orders in which a date's parts can come.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// Options steer an import. The zero value takes everything from the file.
type Options struct {
	// Table names the table for a file that holds only one. Of several, it picks the one of that name.
	Table string `json:"table,omitempty"`
	Mode  Mode   `json:"mode,omitempty"`
	// DateOrder settles the columns whose own values leave it open.
	DateOrder DateOrder `json:"dateOrder,omitempty"`
	// Decimal is "." or ",". It settles numbers such as 1.234 in the columns whose own values leave it open.
	Decimal string `json:"decimal,omitempty"`
	// Tables override what was inferred. Scripts take no overrides.
	Tables []TableOptions `json:"tables,omitempty"`
	// Progress is called now and then, in units that depend on the format.
	Progress func(done, total int64) `json:"-"`
}

// TableOptions override what was inferred for one table of a file. Empty fields change nothing.
type TableOptions struct {
	// Source is the table's TablePreview.Source.
	Source string `json:"source"`
	Name   string `json:"name,omitempty"`
	Skip   bool   `json:"skip,omitempty"`
	// HeaderLine is the line or sheet row that names the columns, or NoHeader.
	HeaderLine int `json:"headerLine,omitempty"`
	// Key lists the key's columns by ColumnPreview.Source.
	Key []string `json:"key,omitempty"`
	// GenerateKey gives a new table an AUTO_INCREMENT key, whatever its columns hold.
	GenerateKey bool            `json:"generateKey,omitempty"`
	Columns     []ColumnOptions `json:"columns,omitempty"`
}

// NoHeader is the HeaderLine that says that the first row is already data.
const NoHeader = -1

// ColumnOptions override what was inferred for one column. Empty fields change nothing.
type ColumnOptions struct {
	// Source is the column's ColumnPreview.Source.
	Source string `json:"source"`
	Name   string `json:"name,omitempty"`
	// Type is a MySQL type, such as TEXT, BIGINT or DECIMAL(12,2).
	Type string `json:"type,omitempty"`
	Skip bool   `json:"skip,omitempty"`
}
