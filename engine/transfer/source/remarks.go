package source

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// Remarks returns Notes, and what a person may not expect of the types that the columns now have.
func (f *File) Remarks() []string {
	notes := slices.Clone(f.Notes)
	for _, t := range f.Chosen() {
		for _, c := range t.Chosen() {
			for _, remark := range f.remarksOn(t, c) {
				notes = append(notes, fmt.Sprintf("Column %s of %s %s.", c.Name, t.Name, remark))
			}
		}
	}
	return notes
}

var dateLabel = regexp.MustCompile(`(?i)date|day|time|when|due|seen|expir|(ed|[ _]at|[ _]on)$`)

func (f *File) remarksOn(t *Table, c *Column) []string {
	if c.Fixed && c.Type.Family == cell.String {
		return nil
	}
	remarks := c.profile.Remarks(c.Type, t.unit)
	if !c.Type.Numeric() || f.Format == SQLite {
		return remarks
	}
	if seen := c.profile.Unclear(c.Type.Family)[0]; seen.Line > 0 && f.opts.Decimal == "" && c.profile.Mark() == "" {
		if value, err := cell.Convert(cell.Cell{Text: seen.Text, Kind: cell.Loose}, c.Type, c.style); err == nil {
			remarks = append(remarks, fmt.Sprintf("follows the decimal mark of the rest of the file: %s on %s %d is read as %v", cell.Quote(seen.Text), t.unit, seen.Line, value))
		}
	}
	if !c.Fixed && c.profile.MayBeDays() && dateLabel.MatchString(c.Source) {
		remarks = append(remarks, "is read as numbers. If they are a spreadsheet's day numbers, format them as dates there and save the file again")
	}
	return remarks
}
