package api

import (
	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/app/console"
	"github.com/doltswarm/doltswarm/app/grid"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transfer"
)

// Schema describes the tables now, or just after an event.
func (b *Backend) Schema(db string, asOf protocol.EventCID) (grid.Schema, error) {
	return ask(b, "", db, func(j job, d *app.Database) (grid.Schema, error) { return d.Schema(j, asOf) })
}

// Rows returns a page of a table.
func (b *Backend) Rows(id, db string, query grid.RowQuery) (grid.RowPage, error) {
	return ask(b, id, db, func(j job, d *app.Database) (grid.RowPage, error) { return d.Rows(j, query) })
}

// Row returns one whole row, or nil if it is gone.
func (b *Backend) Row(db, table string, key grid.Key) (*grid.Row, error) {
	return ask(b, "", db, func(j job, d *app.Database) (*grid.Row, error) { return d.Row(j, table, key) })
}

// Choices lists rows that a link may point at.
func (b *Backend) Choices(db, table, column, search string) ([]grid.Choice, error) {
	return list(b, db, func(j job, d *app.Database) ([]grid.Choice, error) { return d.Choices(j, table, column, search) })
}

// Freshness tells how old a table, or one row of it, may be.
func (b *Backend) Freshness(db, table string, key []string) (app.Freshness, error) {
	return ask(b, "", db, func(j job, d *app.Database) (app.Freshness, error) {
		return d.Freshness(j, protocol.Object{Table: table, Key: key})
	})
}

// Edit changes rows in one transaction.
func (b *Backend) Edit(db string, request grid.EditRequest) (grid.EditResult, error) {
	return ask(b, "", db, func(j job, d *app.Database) (grid.EditResult, error) { return d.Edit(j, request) })
}

// EditMany is Edit with progress and cancel, for a large paste.
func (b *Backend) EditMany(id, db string, request grid.EditRequest) (grid.EditResult, error) {
	return ask(b, id, db, func(j job, d *app.Database) (grid.EditResult, error) {
		request.Progress = j.stage("Saving")
		return d.Edit(j, request)
	})
}

func (b *Backend) redesign(id, db string, plan func(job, grid.Designer) (grid.Plan, error)) error {
	return b.do(id, db, func(j job, d *app.Database) error {
		return d.Redesign(j, func(designer grid.Designer) (grid.Plan, error) { return plan(j, designer) })
	})
}

// CreateTable makes a table with a key that cannot collide.
func (b *Backend) CreateTable(db, name string, columns []grid.ColumnDesign) error {
	return b.redesign("", db, func(_ job, d grid.Designer) (grid.Plan, error) { return d.CreateTable(name, columns) })
}

// RenameTable renames a table or view.
func (b *Backend) RenameTable(db, table, name string) error {
	return b.redesign("", db, func(_ job, d grid.Designer) (grid.Plan, error) { return d.RenameTable(table, name) })
}

// DropTable deletes a table or view.
func (b *Backend) DropTable(db, table string) error {
	return b.redesign("", db, func(_ job, d grid.Designer) (grid.Plan, error) { return d.DropTable(table) })
}

// AddColumn adds a column at the end.
func (b *Backend) AddColumn(id, db, table string, design grid.ColumnDesign) error {
	return b.redesign(id, db, func(j job, d grid.Designer) (grid.Plan, error) { return d.AddColumn(j, table, design) })
}

// ChangeColumn changes what differs from a column's present design.
func (b *Backend) ChangeColumn(id, db, table, column string, design grid.ColumnDesign) error {
	return b.redesign(id, db, func(j job, d grid.Designer) (grid.Plan, error) { return d.ChangeColumn(j, table, column, design) })
}

// DropColumn deletes a column.
func (b *Backend) DropColumn(id, db, table, column string) error {
	return b.redesign(id, db, func(_ job, d grid.Designer) (grid.Plan, error) { return d.DropColumn(table, column) })
}

// RunSQL runs a script in the database's console.
func (b *Backend) RunSQL(id, db, script string) (console.Run, error) {
	return ask(b, id, db, func(j job, d *app.Database) (console.Run, error) { return d.Console.Run(j, script) })
}

// ResultRows returns more rows of a result of the latest run.
func (b *Backend) ResultRows(db string, result, offset, limit int) ([][]cells.Cell, error) {
	return list(b, db, func(_ job, d *app.Database) ([][]cells.Cell, error) { return d.Console.Page(result, offset, limit) })
}

// ResetConsole rolls back, and starts a new connection.
func (b *Backend) ResetConsole(db string) error {
	return b.do("", db, func(_ job, d *app.Database) error {
		d.Console.Reset()
		return nil
	})
}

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

// present unwraps a result that is nil only with an error, so that its type says that it is never null.
func present[T any](result *T, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	return *result, nil
}
