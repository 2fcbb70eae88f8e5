package api

import (
	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/engine"
)

// Events returns a page of the event graph, or of one row's history.
func (b *Backend) Events(db string, query engine.EventQuery) (engine.EventPage, error) {
	return ask(b, "", db, func(j job, d *app.Database) (engine.EventPage, error) { return d.Events(j, query) })
}

// Event returns one event with its SQL and its rows.
func (b *Backend) Event(db string, event engine.EventCID) (engine.EventDetail, error) {
	return ask(b, "", db, func(j job, d *app.Database) (engine.EventDetail, error) { return d.Event(j, event) })
}

// Revert undoes an event by a new one, which it returns.
func (b *Backend) Revert(id, db string, event engine.EventCID) (engine.EventCID, error) {
	return ask(b, id, db, func(j job, d *app.Database) (engine.EventCID, error) { return d.Revert(j, event) })
}

// RestoreChange brings back a change that a resolution discarded.
func (b *Backend) RestoreChange(id, db string, event engine.EventCID) error {
	return b.do(id, db, func(j job, d *app.Database) error { return d.Restore(j, event) })
}

// Conflicts lists the open conflicts.
func (b *Backend) Conflicts(db string) ([]engine.Conflict, error) {
	return list(b, db, func(j job, d *app.Database) ([]engine.Conflict, error) { return d.Conflicts(j) })
}

// SettledConflicts lists the latest settled conflicts.
func (b *Backend) SettledConflicts(db string) ([]engine.Conflict, error) {
	return list(b, db, func(j job, d *app.Database) ([]engine.Conflict, error) { return d.SettledConflicts(j) })
}

// Conflict returns the conflict that a parked event belongs to.
func (b *Backend) Conflict(db string, event engine.EventCID) (engine.Conflict, error) {
	return ask(b, "", db, func(j job, d *app.Database) (engine.Conflict, error) { return d.Conflict(j, event) })
}

// PreviewResolution shows what Resolve would do.
func (b *Backend) PreviewResolution(db string, resolution engine.Resolution) ([]engine.TableDiff, error) {
	return list(b, db, func(j job, d *app.Database) ([]engine.TableDiff, error) { return d.PreviewResolution(j, resolution) })
}

// Resolve settles a conflict.
func (b *Backend) Resolve(id, db string, resolution engine.Resolution) error {
	return b.do(id, db, func(j job, d *app.Database) error { return d.Resolve(j, resolution) })
}
