package eventlog

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

const selectEntries = "SELECT e.arrival, e.id, e.chain, e.seq, e.past, e.sealed FROM events e "

func insertEntries(tx *sql.Tx, entries []*core.Entry) error {
	for _, entry := range entries {
		preload := entry.Indexed() || slices.ContainsFunc(entry.Tables, func(table protocol.TableChange) bool { return table.Created || table.From != "" })
		if _, err := tx.Exec("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			entry.Arrival, entry.ID[:], entry.Dot.Chain, entry.Dot.Seq, entry.HLC.Wall, entry.HLC.Logical, entry.At,
			preload, protocol.Encode(entry.Past), protocol.Encode(entry.Sealed)); err != nil {
			return err
		}
		for _, topic := range Topics(entry.Event) {
			// A rename that changes only letter case names one table twice.
			if _, err := tx.Exec(`INSERT OR IGNORE INTO touches VALUES (?1, ?2, ?3, ?4, 1 + COALESCE(
				(SELECT ordinal FROM touches WHERE name = ?1 AND chain = ?2 ORDER BY wall DESC, logical DESC LIMIT 1), 0), ?5)`,
				[]byte(topic), entry.Dot.Chain, entry.HLC.Wall, entry.HLC.Logical, entry.Arrival); err != nil {
				return err
			}
		}
	}
	return nil
}

// scanEntry checks an event against its id, so that a damaged one is never used or passed on.
func scanEntry(rows *sql.Rows) (*core.Entry, error) {
	var entry core.Entry
	var id, past, encoded []byte
	var sealed protocol.Sealed
	if err := rows.Scan(&entry.Arrival, &id, &entry.Dot.Chain, &entry.Dot.Seq, &past, &encoded); err != nil {
		return nil, err
	}
	err := errors.Join(protocol.Decode(past, &entry.Past), protocol.Decode(encoded, &sealed))
	if err == nil {
		entry.Event, err = protocol.LoadEvent(sealed)
	}
	if err != nil || !bytes.Equal(entry.ID[:], id) {
		return nil, fmt.Errorf("the event log is damaged at event %x", id)
	}
	return &entry, nil
}

// Entry returns nil for an unknown event.
func (l *Log) Entry(id protocol.EventCID) (*core.Entry, error) {
	return first(collect(l.db, scanEntry, selectEntries+"WHERE id = ?", id[:]))
}

// WithPrefix returns up to limit events whose id starts with the given bytes.
func (l *Log) WithPrefix(prefix []byte, limit int) ([]*core.Entry, error) {
	last := slices.Concat(prefix, bytes.Repeat([]byte{0xff}, len(protocol.EventCID{})))
	return collect(l.db, scanEntry, selectEntries+"WHERE id BETWEEN ? AND ? LIMIT ?", prefix, last, limit)
}

// Chain returns a chain's events with after < Seq <= through, in order.
func (l *Log) Chain(chain int, after, through uint64) ([]*core.Entry, error) {
	return collect(l.db, scanEntry, selectEntries+"WHERE chain = ? AND seq > ? AND seq <= ? ORDER BY seq", chain, after, through)
}

// Arrivals returns the events with after < Arrival <= through, parents first.
func (l *Log) Arrivals(after, through uint64) ([]*core.Entry, error) {
	return collect(l.db, scanEntry, selectEntries+"WHERE arrival > ? AND arrival <= ? ORDER BY arrival", after, through)
}

// Heads returns the newest event of each chain, by chain number.
func (l *Log) Heads() ([]*core.Entry, error) {
	var heads []*core.Entry
	for chain := 0; ; chain++ {
		head, err := first(collect(l.db, scanEntry, selectEntries+"WHERE chain = ? ORDER BY seq DESC LIMIT 1", chain))
		if head == nil {
			return heads, err
		}
		heads = append(heads, head)
	}
}

// Preloaded returns the events for core.Stored.Indexed, and those that created a table.
func (l *Log) Preloaded() ([]*core.Entry, error) {
	return collect(l.db, scanEntry, selectEntries+"WHERE preload ORDER BY arrival")
}

// At returns the event at a place in the graph, which must have been saved.
func (l *Log) At(dot core.Dot) (*core.Entry, error) {
	entry, err := first(l.Chain(dot.Chain, dot.Seq-1, dot.Seq))
	if entry == nil && err == nil {
		err = fmt.Errorf("the event log has a gap at %d in chain %d", dot.Seq, dot.Chain)
	}
	return entry, err
}

// HasClock reports whether one of the first count events has the given clock reading.
func (l *Log) HasClock(hlc protocol.HLC, count uint64) (bool, error) {
	return first(collect(l.db, scanValue[bool], "SELECT TRUE FROM events WHERE wall = ? AND logical = ? AND +arrival <= ?", hlc.Wall, hlc.Logical, count))
}
