package api

import (
	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/engine/transfer"
)

// InspectFile shows what importing a file would create.
func (b *Backend) InspectFile(id, path string, options transfer.Options) (transfer.Preview, error) {
	return present(run(b.jobs, id, func(j job) (*transfer.Preview, error) {
		options.Progress = j.stage("Reading the file")
		return transfer.Inspect(j, path, options)
	}))
}

// Import imports a file as one change.
func (b *Backend) Import(id, db, path string, options transfer.Options) (transfer.Report, error) {
	return present(ask(b, id, db, func(j job, d *app.Database) (*transfer.Report, error) {
		options.Progress = j.stage("Importing")
		return d.Import(j, path, options)
	}))
}

// Export writes tables, or a query's result, to a file.
func (b *Backend) Export(id, db, path string, options transfer.ExportOptions) (transfer.Report, error) {
	return present(ask(b, id, db, func(j job, d *app.Database) (*transfer.Report, error) {
		options.Progress = j.stage("Exporting")
		return d.Export(j, path, options)
	}))
}

// ExportResult writes a result of the console's latest run to a file.
func (b *Backend) ExportResult(id, db, path string, result int) (transfer.Report, error) {
	return present(ask(b, id, db, func(j job, d *app.Database) (*transfer.Report, error) {
		return d.ExportResult(j, result, path, j.stage("Exporting"))
	}))
}

// present unwraps a result that is nil only with an error, so that its type says that it is never null.
func present[T any](result *T, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	return *result, nil
}
