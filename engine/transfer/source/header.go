package source

import (
	"slices"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// leadingRows is how many rows are looked at to find the header.
const leadingRows = 40

// findHeader returns the index of the row that starts the table, below any
// title, and whether that row names the columns or is already data.
func findHeader(rows []cell.Row) (start int, named bool) {
	widths := make([]int, len(rows))
	for i, row := range rows {
		for _, c := range row.Cells {
			if !c.Blank() {
				widths[i]++
			}
		}
	}
	sorted := slices.Sorted(slices.Values(widths))
	widest, usual := sorted[len(sorted)-1], max(sorted[len(sorted)/2], 2)
	start = max(0, slices.IndexFunc(widths, func(width int) bool { return 2*width > widest || width >= usual }))

	// Details such as "Exported by, Stores" can be nearly as wide as a narrow table, but a gap follows them.
	for i := start + 1; i < len(rows) && widths[i-1] <= 2; i++ {
		if rows[i].Line > rows[i-1].Line+1 && widths[i] > 2 && allLabels(rows[i]) && len(rows[start].Cells) <= len(rows[i].Cells) {
			start = i
			break
		}
	}
	if allLabels(rows[start]) {
		return start, true
	}
	// The first wide row is data, so the header is a narrower row above it, if anywhere.
	above := start
	for above > 0 && rows[above-1].Line == rows[above].Line-1 {
		if above--; allLabels(rows[above]) {
			return above, true
		}
	}
	return above, headsNumbers(rows[above:])
}

func allLabels(row cell.Row) bool {
	return !slices.ContainsFunc(row.Cells, func(c cell.Cell) bool { return !cell.IsLabel(c) })
}

// headsNumbers reports whether a word of the first row stands above nothing but
// numbers or dates, as "Total" does in a header that also has sizes or months.
func headsNumbers(rows []cell.Row) bool {
	for i, top := range rows[0].Cells {
		label := func(row cell.Row) bool { return cell.IsLabel(row.At(i)) }
		if len(rows) > 1 && !top.Blank() && cell.IsLabel(top) && !slices.ContainsFunc(rows[1:], label) {
			return true
		}
	}
	return false
}
