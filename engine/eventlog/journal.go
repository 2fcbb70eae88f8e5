package eventlog

import (
	"database/sql"
	"errors"
	"path/filepath"
	"sync/atomic"
)

// sweepAfter is how many obsolete records may wait to be deleted together.
const sweepAfter = 32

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
	db, err := openSQLite(filepath.Join(dir, "journal.sqlite"), "CREATE TABLE records (position INTEGER PRIMARY KEY, record BLOB NOT NULL)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	journal := &Journal{db: db}
	if err := db.QueryRow("SELECT COALESCE(MAX(position), 0) FROM records").Scan(&journal.last); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return journal, nil
}

// Append stores records, all or none, and returns once they would survive a
// power cut. Calls to Append and Position must not overlap.
func (j *Journal) Append(records [][]byte) error {
	const insert = "INSERT OR REPLACE INTO records VALUES (?, ?)"
	obsolete := j.obsolete.Load()
	sweep := obsolete-j.swept >= sweepAfter
	var err error
	if len(records) == 1 && !sweep {
		_, err = j.db.Exec(insert, j.last+1, records[0])
	} else {
		err = transact(j.db, func(tx *sql.Tx) error {
			if _, err := tx.Exec("DELETE FROM records WHERE position <= ?", obsolete); err != nil {
				return err
			}
			for i, record := range records {
				if _, err := tx.Exec(insert, j.last+1+int64(i), record); err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil {
			j.swept = obsolete
		}
	}
	if err == nil {
		j.last += int64(len(records))
	}
	return err
}

// Position names the last record appended.
func (j *Journal) Position() int64 { return j.last }

// Release lets the records up to a position be deleted.
func (j *Journal) Release(position int64) { j.obsolete.Store(position) }

// Records returns, oldest first, the records that have not been released. After
// a crash they may include some that the Log holds too.
func (j *Journal) Records() ([][]byte, error) {
	return collect(j.db, scanValue[[]byte], "SELECT record FROM records WHERE position > ? ORDER BY position", j.obsolete.Load())
}

// Close deletes the released records and closes the file.
func (j *Journal) Close() error {
	var err error
	if obsolete := j.obsolete.Load(); obsolete > j.swept {
		_, err = j.db.Exec("DELETE FROM records WHERE position <= ?", obsolete)
	}
	return errors.Join(err, j.db.Close())
}
