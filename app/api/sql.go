package api

import (
	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/app/console"
)

// RunSQL runs a script in the database's console.
func (b *Backend) RunSQL(id, db, script string) (console.Run, error) {
	return ask(b, id, db, func(j job, d *app.Database) (console.Run, error) { return d.Console.Run(j, script) })
}

// ResultRows returns more rows of a result of the latest run.
func (b *Backend) ResultRows(db string, result, offset, limit int) ([][]cells.Cell, error) {
	return list(b, db, func(_ job, d *app.Database) ([][]cells.Cell, error) { return d.Console.Page(result, offset, limit) })
}

// InTransaction reports whether the console holds changes that are not committed.
func (b *Backend) InTransaction(db string) (bool, error) {
	return ask(b, "", db, func(_ job, d *app.Database) (bool, error) { return d.Console.InTransaction(), nil })
}
