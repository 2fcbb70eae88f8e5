package eventlog

import (
	"iter"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// maxUnreadable is how many rows in a row may be lost before Salvage takes the log to have ended.
const maxUnreadable = 10_000

// Salvage yields, parents first and unchecked, whatever can be read of a
// damaged log's events. It asks for one row at a time and uses no index, so
// that a bad page costs only the rows on it.
func (l *Log) Salvage() iter.Seq2[protocol.EventCID, protocol.Sealed] {
	return func(yield func(protocol.EventCID, protocol.Sealed) bool) {
		for arrival, misses := 1, 0; misses < maxUnreadable; arrival++ {
			var rawID, encoded []byte
			if misses++; l.db.QueryRow("SELECT id, sealed FROM events WHERE arrival = ?", arrival).Scan(&rawID, &encoded) != nil {
				continue
			}
			var id protocol.EventCID
			var sealed protocol.Sealed
			copy(id[:], rawID)
			_ = protocol.Decode(encoded, &sealed) // what is left fails the caller's check
			if misses = 0; !yield(id, sealed) {
				return
			}
		}
	}
}
