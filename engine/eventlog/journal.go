package eventlog

import (
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// sweepAfter is how many obsolete batches may wait to be deleted together.
const sweepAfter = 32

const sweep = "DELETE FROM batches WHERE position <= ?"

// Journal holds new events with their chunks until the Log and Dolt have them.
// Appending to it is the one disk sync that a write waits for. It is a file of
// its own so that a long save to the Log holds up no writer.
type Journal struct {
	db    *sql.DB
	last  int64
	swept int64
	// obsolete is the last position whose records are safe elsewhere.
	obsolete atomic.Int64
}

// OpenJournal opens or creates the journal in dir.
func OpenJournal(dir string) (*Journal, error) {
	db, err := openSQLite(filepath.Join(dir, "journal.sqlite"), "CREATE TABLE batches (position INTEGER PRIMARY KEY, records BLOB NOT NULL)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	journal := &Journal{db: db}
	if err := db.QueryRow("SELECT COALESCE(MAX(position), 0) FROM batches").Scan(&journal.last); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return journal, nil
}

// Append stores records, all or none, and returns once they would survive a
// power cut. Calls to Append and Position must not overlap.
func (j *Journal) Append(records [][]byte) error {
	const insert = "INSERT OR REPLACE INTO batches VALUES (?, ?)"
	obsolete, batch := j.obsolete.Load(), protocol.Encode(records)
	var err error
	if obsolete-j.swept < sweepAfter {
		_, err = j.db.Exec(insert, j.last+1, batch)
	} else if err = transact(j.db, func(tx *sql.Tx) error {
		_, err := tx.Exec(sweep+"; "+insert, obsolete, j.last+1, batch)
		return err
	}); err == nil {
		j.swept = obsolete
	}
	if err == nil {
		j.last++
	}
	return err
}

// Position names the last batch appended.
func (j *Journal) Position() int64 { return j.last }

// Release lets the records up to a position be deleted.
func (j *Journal) Release(position int64) { j.obsolete.Store(position) }

// Records returns, oldest first, the records that have not been released. After
// a crash they may include some that the Log holds too.
func (j *Journal) Records() ([][]byte, error) {
	batches, err := collect(j.db, func(rows *sql.Rows) (records [][]byte, err error) {
		batch, err := scanValue[[]byte](rows)
		if err == nil {
			err = protocol.Decode(batch, &records)
		}
		return records, err
	}, "SELECT records FROM batches WHERE position > ? ORDER BY position", j.obsolete.Load())
	return slices.Concat(batches...), err
}

// Close deletes the released records and closes the file.
func (j *Journal) Close() error {
	var err error
	if obsolete := j.obsolete.Load(); obsolete > j.swept {
		_, err = j.db.Exec(sweep, obsolete)
	}
	return errors.Join(err, j.db.Close())
}
