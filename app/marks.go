package app

import (
	"context"
	"maps"
	"strings"

	"github.com/doltswarm/doltswarm/app/grid"
	"github.com/doltswarm/doltswarm/engine"
)

// conflictMarks says which conflict each row is part of.
type conflictMarks struct {
	// parked gives each parked event's conflict, and touched its rows, so that each event is compared only once.
	parked  map[engine.EventCID]engine.EventCID
	touched map[engine.EventCID][]markedRow
	rows    map[markedRow]engine.EventCID
}

type markedRow struct{ table, key string }

func markOf(table string, key grid.Key) markedRow {
	return markedRow{strings.ToLower(table), grid.KeyID(key)}
}

func (m conflictMarks) of(table string, key grid.Key) engine.EventCID {
	if len(m.rows) == 0 {
		return engine.EventCID{}
	}
	return m.rows[markOf(table, key)]
}

func (db *Database) conflictMarks(ctx context.Context) (conflictMarks, error) {
	var known conflictMarks
	if last := db.marks.Load(); last != nil {
		known = *last
	}
	chains := db.ParkedChains()
	marks := conflictMarks{parked: make(map[engine.EventCID]engine.EventCID, len(known.parked))}
	for _, chain := range chains {
		for _, event := range chain {
			marks.parked[event] = chain[0]
		}
	}
	if maps.Equal(marks.parked, known.parked) {
		return known, nil
	}
	marks.touched, marks.rows = map[engine.EventCID][]markedRow{}, map[markedRow]engine.EventCID{}
	for _, chain := range chains {
		for _, event := range chain {
			rows, found := known.touched[event]
			if !found {
				diff, err := db.ParkedDiff(ctx, event)
				if err != nil {
					return conflictMarks{}, err
				}
				rows = rowsOf(diff)
			}
			marks.touched[event] = rows
			for _, row := range rows {
				marks.rows[row] = chain[0]
			}
		}
	}
	db.marks.Store(&marks)
	return marks, nil
}

func rowsOf(diff []engine.TableDiff) (rows []markedRow) {
	for _, table := range diff {
		for _, row := range table.Rows {
			key := row.Current
			if len(table.KeyColumns) > 0 {
				key = grid.KeyOf(row.Key)
			}
			rows = append(rows, markOf(table.Table, key))
		}
	}
	return rows
}
