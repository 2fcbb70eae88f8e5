package transfer

import (
	"database/sql"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/source"
)

// selected spells a column so that it arrives as a number if it is one.
func (c column) selected() string {
	if strings.HasPrefix(c.kind.SQL, "BIT") {
		return "CAST(" + quoteName(c.name) + " AS UNSIGNED)"
	}
	return quoteName(c.name)
}

// resultColumns gives each column of a result the widest type of its family.
func resultColumns(types []*sql.ColumnType) []column {
	columns, wanted := make([]column, len(types)), make([]string, len(types))
	for i, t := range types {
		name, unsigned := strings.CutPrefix(t.DatabaseTypeName(), "UNSIGNED ")
		kind, _ := cell.ParseType(name)
		if name == "GEOMETRY" {
			kind.Family = cell.Binary
		}
		_, scale, _ := t.DecimalSize()
		switch kind.Family {
		case cell.String, cell.Choice:
			kind = cell.MustType("LONGTEXT")
		case cell.Binary:
			kind = cell.MustType("LONGBLOB")
		case cell.Decimal:
			kind = cell.MustType("DECIMAL(65,%d)", min(scale, 30))
		case cell.DateTime:
			kind = cell.MustType("DATETIME(%d)", min(scale, 6))
		case cell.Integer:
			if kind = cell.MustType("BIGINT"); unsigned {
				kind = cell.MustType("BIGINT UNSIGNED")
			}
		}
		columns[i].kind, wanted[i] = kind, t.Name()
	}
	for i, name := range source.UniqueNames(wanted) {
		columns[i].name = name
	}
	return columns
}

func toCell(text *string, t cell.Type) cell.Cell {
	if text == nil {
		return cell.Cell{}
	}
	c := cell.Cell{Text: *text, Kind: cell.Text}
	switch t.Family {
	case cell.Float:
		if !strings.Contains(c.Text, "e-") {
			c.Text = strings.Replace(c.Text, "e", "e+", 1) // or it would be read back as a part number
		}
		c.Kind = cell.Number
	case cell.Integer, cell.Boolean, cell.Decimal:
		c.Kind = cell.Number
	case cell.Date, cell.DateTime, cell.Time:
		c.Kind = cell.Loose
	case cell.Binary:
		c.Kind = cell.Bytes
	}
	return c
}
