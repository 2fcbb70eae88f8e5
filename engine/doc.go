// Package engine is one device's copy of a SQL database that a few devices
// share over a LAN, with no server. Each committed transaction becomes a signed
// event. Members exchange events and merge them in the same order, so they all
// reach the same data; a transaction that clashes is parked whole for a person
// to settle, and never dropped.
//
// Start with OpenNode, call Run to go on the network, and use DB or
// ExecAndCommit for SQL. Another device gets in with Invite and Join.
package engine

import (
	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
	"github.com/doltswarm/doltswarm/engine/transport"
)

type (
	// RepoID names a database for people.
	RepoID = protocol.RepoID
	// DatabaseID is the id of a database's first event.
	DatabaseID = protocol.DatabaseID
	// DeviceID is a device's public key.
	DeviceID = protocol.DeviceID
	// EventCID is the hash that names an event.
	EventCID = protocol.EventCID
	// Event is one committed transaction as members exchange it.
	Event = protocol.Event
	// Hash is a Dolt root or commit hash.
	Hash = protocol.Hash
	// HLC is a reading of a hybrid logical clock.
	HLC = protocol.HLC
	// Role is what a member may do.
	Role = protocol.Role
	// Signer holds a device's Ed25519 key.
	Signer = protocol.Signer
	// Object is a table, or one row of it.
	Object = protocol.Object
	// SyncVector says how much of each member's work a snapshot includes.
	SyncVector = protocol.SyncVector
	// Clash says why a change was parked.
	Clash = protocol.Clash
	// Transport is a device's link to the others.
	Transport = transport.Transport
	// Gossip broadcasts events and heartbeats.
	Gossip = transport.Gossip
	// Provider is a member that can be asked for events and chunks.
	Provider = transport.Provider
	// ProviderPicker chooses which member to ask.
	ProviderPicker = transport.ProviderPicker
	// MerkleClock is a grow-only graph of events.
	MerkleClock = core.MerkleClock
	// TableDiff shows what a change does to one table.
	TableDiff = store.TableDiff
	// RowDiff shows one row before a change, now, and after the change.
	RowDiff = store.RowDiff
	// CellChoice picks the value of one cell or row in a resolution.
	CellChoice = store.CellChoice
)

// Editors write. Owners also admit and remove members.
const (
	Owner  = protocol.Owner
	Editor = protocol.Editor
)

// NewMerkleClock returns an empty event graph that is held in memory.
func NewMerkleClock() *MerkleClock { return core.NewMerkleClock() }

// Table names a whole table in a freshness call.
func Table(name string) Object { return Object{Table: name} }

// Row names one row in a freshness call by its primary key, spelled as MySQL prints it.
func Row(table string, key ...string) Object { return Object{Table: table, Key: key} }
