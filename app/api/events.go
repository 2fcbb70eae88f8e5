package api

import (
	"fmt"
	"time"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/nearby"
	"github.com/doltswarm/doltswarm/engine"
)

// changeInterval is the least time between two "changed" events of a database.
const changeInterval = 50 * time.Millisecond

// Events carries news to the person at the window.
type Events interface {
	// Emit pushes an event to the page.
	Emit(name string, data any)
	// Notify shows a desktop notification.
	Notify(title, body string)
}

// DatabaseChange is the data of a "changed" event.
type DatabaseChange struct {
	Database string        `json:"database"`
	Status   engine.Status `json:"status"`
	// Tables lists those whose rows or design changed.
	Tables []string `json:"tables"`
	// History is set when events arrived or were written.
	History bool `json:"history"`
	// Parked lists this device's changes that have just been parked.
	Parked []engine.EventInfo `json:"parked"`
}

// Observer turns a device's news into events.
func Observer(events Events) app.Observer { return observer{events} }

type observer struct{ Events }

func (o observer) DeviceChanged() { o.Emit("device", nil) }

func (o observer) NearbyChanged(state nearby.State) { o.Emit("nearby", state) }

func (o observer) DatabaseChanged(database *app.Database, update engine.Update) {
	change := DatabaseChange{
		Database: database.Name(), Status: database.Status(), History: len(update.Events) > 0,
		Tables: append([]string{}, update.Tables...), Parked: []engine.EventInfo{},
	}
	for _, event := range update.Parked {
		if event.Author == change.Status.Device {
			change.Parked = append(change.Parked, event)
		}
	}
	o.Emit("changed", change)
	if parked := len(change.Parked); parked > 0 {
		body := "One of your changes clashes with someone else's."
		if parked > 1 {
			body = fmt.Sprintf("%d of your changes clash with someone else's.", parked)
		}
		o.Notify("Review needed in "+change.Database, body+" Nothing is lost: open Conflicts to decide.")
	}
	time.Sleep(changeInterval)
}
