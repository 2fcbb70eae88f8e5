package protocol

import "time"

// SyncVector says, for each member, how much of its work a snapshot includes.
type SyncVector map[DeviceID]SyncPoint

// SyncPoint is one member's entry in a SyncVector.
type SyncPoint struct {
	// Name is the member's name when the vector was made.
	Name string `json:"name"`
	// HLC is the reading up to which all of the member's writes are included.
	HLC HLC `json:"hlc"`
	// At is when the member was last known to have no other writes, on this
	// device's clock. It is zero for a member that has never been heard from.
	At time.Time `json:"at"`
}

// Earliest returns the oldest time in the vector. Now minus that is how stale a read may be.
func (v SyncVector) Earliest() time.Time {
	var earliest time.Time
	first := true
	for _, point := range v {
		if first || point.At.Before(earliest) {
			earliest, first = point.At, false
		}
	}
	return earliest
}

// Object is a table, or one row of it when Key is set.
type Object struct {
	Table string `json:"table"`
	// Key holds the primary key's values in order, spelled as MySQL prints them.
	Key []string `json:"key,omitempty"`
}
