package ids

import (
	"context"
	"strings"
	"sync"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/ref"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/globalstate"
	"github.com/dolthub/go-mysql-server/sql"
)

// Session is what a Tracker needs to know of the running transaction.
type Session interface {
	// WorkingRoot is the data with the transaction's changes so far.
	WorkingRoot() (doltdb.RootValue, error)
	// Slot picks a table's range. Restarted is set when the transaction made or
	// emptied the table, so that ids drawn earlier no longer matter.
	Slot(table string) (slot int, restarted bool)
}

// Tracker stands in for Dolt's tracker in one session. It reads the data anew
// for each statement, so rows that arrive by sync are always accounted for.
type Tracker struct {
	counters *Counters
	session  Session

	mu        sync.Mutex // Dolt flushes tables in parallel
	sequences map[string]*sequence
	// wanted is the id that the next row had before, or 0. Once one is taken, moved says what each became.
	wanted    uint64
	moved     map[uint64]uint64
	first     uint64
	firstName string
}

var _ globalstate.AutoIncrementTracker = (*Tracker)(nil)

// NewTracker returns a tracker that shares counters with the device's other sessions.
func NewTracker(counters *Counters, session Session) *Tracker {
	return &Tracker{counters: counters, session: session, sequences: map[string]*sequence{}}
}

// Begin starts a statement. If wanted is not 0, its rows get the ids from there
// on for as long as those are free, as with MySQL's insert_id.
func (t *Tracker) Begin(wanted uint64) {
	t.Refresh()
	t.wanted, t.moved, t.first, t.firstName = wanted, nil, 0, ""
}

// Refresh forgets what was read of the tables, after their design has changed.
func (t *Tracker) Refresh() { clear(t.sequences) }

// First returns the first id that the statement drew, or 0.
func (t *Tracker) First() uint64 { return t.first }

// Moved gives, for each id that the statement wanted and did not get, the one that it drew.
func (t *Tracker) Moved() map[uint64]uint64 { return t.moved }

func (t *Tracker) sequence(ctx context.Context, table string) (*sequence, error) {
	if found := t.sequences[table]; found != nil {
		return found, nil
	}
	name := strings.ToLower(table)
	slot, restarted := t.session.Slot(table)
	counters := t.counters
	if restarted {
		counters = privateCounters()
	}
	root, err := t.session.WorkingRoot()
	if err != nil {
		return nil, err
	}
	created, err := newSequence(ctx, root, name, slot, counters)
	if err == nil {
		t.sequences[table] = created
	}
	return created, err
}

// Next returns the id for a row that gives the value given, which may be nil.
func (t *Tracker) Next(ctx *sql.Context, table string, given any) (uint64, error) {
	if _, wholeRow := given.(sql.Row); wholeRow {
		return 0, nil // Dolt passes each stored row here, for any table, and ignores the result.
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s, err := t.sequence(ctx, table)
	if err != nil {
		return 0, err
	}
	id, err := dsess.CoerceAutoIncrementValue(ctx, given)
	if err != nil || id != 0 {
		if s.use(id); t.wanted != 0 && table == t.firstName && s.span.has(id) {
			t.wanted = max(t.wanted, id+1)
		}
		return id, err
	}
	if t.firstName == "" {
		t.firstName = table
	}
	if t.wanted != 0 && table == t.firstName {
		id, err = t.drawWanted(ctx, s)
	} else {
		id, err = s.draw(ctx)
	}
	if t.first == 0 {
		t.first = id
	}
	return id, err
}

func (t *Tracker) drawWanted(ctx *sql.Context, s *sequence) (uint64, error) {
	wanted := t.wanted
	if t.wanted++; t.moved == nil {
		highest, err := s.highest(ctx, wanted)
		if err != nil || highest != wanted {
			s.use(wanted)
			return wanted, err
		}
		t.moved = map[uint64]uint64{}
	}
	id, err := s.draw(ctx)
	if id != wanted {
		t.moved[wanted] = id
	}
	return id, err
}

// Current returns what Dolt should store as the table's AUTO_INCREMENT option.
func (t *Tracker) Current(table string) (uint64, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s, err := t.sequence(context.Background(), table)
	if err != nil {
		return 0, err
	}
	return s.stored, nil
}

// Set carries out AUTO_INCREMENT = next.
func (t *Tracker) Set(ctx *sql.Context, name string, table *doltdb.Table, _ ref.WorkingSetRef, next uint64) (*doltdb.Table, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.sequences, name)
	return table.SetAutoIncrementValue(ctx, next)
}

// CoerceAutoIncrementValue converts a value to an id.
func (t *Tracker) CoerceAutoIncrementValue(ctx *sql.Context, value any) (uint64, error) {
	return dsess.CoerceAutoIncrementValue(ctx, value)
}

// AcquireTableLock locks nothing: sessions interleave their draws.
func (t *Tracker) AcquireTableLock(*sql.Context, string) (func(), error) { return func() {}, nil }

// AddNewTable has nothing to do, since tables are read when first used.
func (t *Tracker) AddNewTable(string) error { return nil }

// DropTable has nothing to do until the transaction commits; see Counters.Forget.
func (t *Tracker) DropTable(*sql.Context, string, ...*doltdb.WorkingSet) error { return nil }

// InitWithRoots has nothing to do, since tables are read when first used.
func (t *Tracker) InitWithRoots(context.Context, ...doltdb.Rootish) error { return nil }

// KeepOption gives an altered table the AUTO_INCREMENT option that it had
// before. Dolt rewrites tables with its own tracker, which knows no ranges.
func KeepOption(ctx context.Context, before, after doltdb.RootValue, name string) (doltdb.RootValue, error) {
	table, stored, ok, err := doltdb.GetTableInsensitive(ctx, after, doltdb.TableName{Name: name})
	if !ok || err != nil {
		return after, err
	}
	design, err := table.GetSchema(ctx)
	if err != nil || !schema.HasAutoIncrement(design) {
		return after, err
	}
	old, err := newSequence(ctx, before, name, 0, nil)
	if err != nil {
		return nil, err
	}
	if now, err := table.GetAutoIncrementValue(ctx); err != nil || now == old.stored {
		return after, err
	}
	if table, err = table.SetAutoIncrementValue(ctx, old.stored); err != nil {
		return nil, err
	}
	return after.PutTable(ctx, doltdb.TableName{Name: stored}, table)
}
