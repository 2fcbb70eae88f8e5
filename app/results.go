package app

import (
	"context"

	"github.com/doltswarm/doltswarm/engine/transfer"
)

// ExportResult writes a result of the console's latest run to a file. Only one that was too large to hold is queried again.
func (db *Database) ExportResult(ctx context.Context, result int, path string, progress func(done, total int64)) (*transfer.Report, error) {
	shown, err := db.Console.Result(result)
	if err != nil {
		return nil, err
	}
	if !shown.Truncated {
		return shown.Export(ctx, path, progress)
	}
	report, err := db.Export(ctx, path, transfer.ExportOptions{Query: shown.Statement, Progress: progress})
	if err == nil {
		report.Notes = append(report.Notes, "The result was too large to hold, so the query was run again, on the saved data and without this screen's variables.")
	}
	return report, err
}
