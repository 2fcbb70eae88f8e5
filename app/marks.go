package app

import (
	"context"
	"strings"

	"github.com/doltswarm/doltswarm/app/grid"
	"github.com/doltswarm/doltswarm/engine"
)

// conflictMarks has the rows that the open conflicts touch, as they stood in one state of the database.
type conflictMarks struct {
	root   engine.Hash
	parked int
	events int
	rows   map[markedRow]engine.EventCID
}

type markedRow struct{ table, key string }

func (m conflictMarks) of(table string, key grid.Key) engine.EventCID {
	if len(m.rows) == 0 {
		return engine.EventCID{}
	}
	return m.rows[markedRow{strings.ToLower(table), grid.KeyID(key)}]
}

func (db *Database) conflictMarks(ctx context.Context) (conflictMarks, error) {
	status := db.Status()
	if status.Parked == 0 {
		return conflictMarks{}, nil
	}
	if known := db.marks.Load(); known != nil && known.root == status.Root && known.parked == status.Parked && known.events == status.Events {
		return *known, nil
	}
	conflicts, err := db.Conflicts(ctx)
	if err != nil {
		return conflictMarks{}, err
	}
	marks := conflictMarks{root: status.Root, parked: status.Parked, events: status.Events, rows: map[markedRow]engine.EventCID{}}
	for _, conflict := range conflicts {
		for _, table := range conflict.Diff {
			for _, row := range table.Rows {
				key := row.Current
				if len(table.KeyColumns) > 0 {
					key = make(grid.Key, len(row.Key))
					for i := range key {
						key[i] = &row.Key[i]
					}
				}
				marks.rows[markedRow{strings.ToLower(table.Table), grid.KeyID(key)}] = conflict.ID
			}
		}
	}
	db.marks.Store(&marks)
	return marks, nil
}
