package console

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer"
)

// Export writes the rows that are held to a file.
func (r Result) Export(ctx context.Context, path string, progress func(done, total int64)) (*transfer.Report, error) {
	rows := slices.Clone(r.held)
	for i, column := range r.Columns {
		for at := 0; at < len(rows) && column.Kind.IsBytes(); at++ {
			if spelled := rows[at][i]; spelled != nil {
				data, _ := hex.DecodeString(strings.TrimPrefix(*spelled, "0x")) // cells.Hex wrote it
				rows[at] = slices.Replace(slices.Clone(rows[at]), i, i+1, new(string(data)))
			}
		}
	}
	return transfer.ExportResult(ctx, path, r.types, rows, progress)
}
