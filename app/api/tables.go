package api

import (
	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/grid"
	"github.com/doltswarm/doltswarm/engine/protocol"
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
func (b *Backend) Edit(id, db string, request grid.EditRequest) (grid.EditResult, error) {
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
