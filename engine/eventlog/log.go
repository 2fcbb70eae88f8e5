// Package eventlog keeps a database's events, history, outcomes and freshness
// in SQLite. The Journal takes each write first; the Log indexes it afterwards.
package eventlog

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/internal/disk"
)

const logFile = "events.sqlite"

const logSchema = `
CREATE TABLE events (
	arrival INTEGER PRIMARY KEY,
	id      BLOB NOT NULL UNIQUE,
	chain   INTEGER NOT NULL,
	seq     INTEGER NOT NULL,
	wall    INTEGER NOT NULL,
	logical INTEGER NOT NULL,
	at      INTEGER NOT NULL,
	-- set for the few events that are read at every start
	preload INTEGER NOT NULL,
	past    BLOB NOT NULL,
	sealed  BLOB NOT NULL,
	UNIQUE (chain, seq)
);
CREATE INDEX events_in_order ON events (wall, logical, chain, at);
CREATE INDEX events_to_preload ON events (arrival) WHERE preload;

-- name is a Topic; ordinal numbers a chain's events on it, so that counting a range takes two look-ups
CREATE TABLE touches (
	name    BLOB NOT NULL,
	chain   INTEGER NOT NULL,
	wall    INTEGER NOT NULL,
	logical INTEGER NOT NULL,
	ordinal INTEGER NOT NULL,
	arrival INTEGER NOT NULL,
	PRIMARY KEY (name, chain, wall, logical)
) WITHOUT ROWID;

CREATE TABLE commits (
	position INTEGER PRIMARY KEY,
	id       BLOB NOT NULL UNIQUE,
	-- the arrival of a step's event; NULL for a join
	event    INTEGER,
	-- set for a join that a step builds on, which can then never be replaced
	built_on INTEGER NOT NULL DEFAULT 0,
	node     BLOB NOT NULL
);
CREATE INDEX commits_by_event ON commits (event);

CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID`

// Log is the saved part of a database's event graph and history. It implements
// core.Archive, and is safe for concurrent use.
type Log struct{ db *sql.DB }

// Exists reports whether dir holds a log.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, logFile))
	return err == nil
}

// Open opens or creates the log in dir.
func Open(dir string) (*Log, error) {
	db, err := openSQLite(filepath.Join(dir, logFile), logSchema)
	if err != nil {
		return nil, err
	}
	return &Log{db: db}, nil
}

// OpenToRead opens the log in dir, also on a disk that is full or read-only.
func OpenToRead(dir string) (*Log, error) {
	log, err := Open(dir)
	if !disk.Unwritable(err) {
		return log, err
	}
	// Without this promise SQLite would want to make side files.
	db, err := connect(filepath.Join(dir, logFile), "immutable=1", logSchema)
	if err != nil {
		return nil, err
	}
	return &Log{db: db}, nil
}

// Close closes the log.
func (l *Log) Close() error { return l.db.Close() }

// Batch is what one Save stores.
type Batch struct {
	Entries []*core.Entry
	Nodes   []*core.Node
	// Settings holds values for Setting, by name.
	Settings map[string]any
}

// Save stores a batch, all or none, and returns once it would survive a power cut.
func (l *Log) Save(batch Batch) error {
	return transact(l.db, func(tx *sql.Tx) error {
		if err := insertEntries(tx, batch.Entries); err != nil {
			return err
		}
		if err := insertNodes(tx, batch.Nodes); err != nil {
			return err
		}
		return saveSettings(tx, batch.Settings)
	})
}

func saveSettings(tx *sql.Tx, settings map[string]any) error {
	for name, value := range settings {
		if _, err := tx.Exec("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, protocol.Encode(value)); err != nil {
			return err
		}
	}
	return nil
}

// Setting decodes a saved setting into value, which it leaves alone if there is none.
func (l *Log) Setting(name string, value any) error {
	encoded, err := first(collect(l.db, scanValue[[]byte], "SELECT value FROM settings WHERE name = ?", name))
	if encoded == nil {
		return err
	}
	return protocol.Decode(encoded, value)
}

// SetSetting saves one setting.
func (l *Log) SetSetting(name string, value any) error {
	return l.Save(Batch{Settings: map[string]any{name: value}})
}

// Backup writes a consistent copy of the log into dir.
func (l *Log) Backup(dir string) error {
	path := filepath.Join(dir, logFile)
	// VACUUM INTO accepts an empty file, and keeps its mode.
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	_, err := l.db.Exec("VACUUM INTO ?", path)
	return err
}

// Check runs SQLite's own test of the file and its indexes.
func (l *Log) Check() error {
	verdict, err := first(collect(l.db, scanValue[string], "PRAGMA integrity_check(1)"))
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("the event log is damaged: %s", verdict)
	}
	return err
}
