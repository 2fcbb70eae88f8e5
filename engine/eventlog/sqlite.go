package eventlog

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/mattn/go-sqlite3"
)

// FormatVersion is stamped on each file of a database's folder, and covers the folder's whole layout.
const FormatVersion = 1

// ErrNewerFormat marks a folder that a later release wrote.
var ErrNewerFormat = errors.New("it was written by a newer DoltSwarm: update this one to open it")

// pragmas make each commit survive a power cut, which the driver's default does not.
const pragmas = "_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_foreign_keys=on&_busy_timeout=60000&_stmt_cache_size=32"

const driverName = "doltswarm-sqlite3"

// On macOS a sync leaves the data in the drive's cache unless these are set, and the driver has no option for them.
func init() {
	sql.Register(driverName, &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error {
		_, err := conn.Exec("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON", nil)
		return err
	}})
}

// openSQLite opens or creates a file, and refuses one of a newer format.
func openSQLite(path, schema string) (*sql.DB, error) {
	// SQLite would create the file readable by all, and gives its side files the same mode.
	// One that exists is left alone, since closing it would drop this process's locks on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_RDONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return connect(path, pragmas, schema)
}

func connect(path, options, schema string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open(driverName, "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?"+options)
	if err != nil {
		return nil, err
	}
	if err := ensureSchema(db, schema); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", path, err), db.Close())
	}
	return db, nil
}

func ensureSchema(db *sql.DB, schema string) error {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	switch {
	case version > FormatVersion:
		return fmt.Errorf("its format is version %d: %w", version, ErrNewerFormat)
	case version == FormatVersion:
		return nil
	}
	return transact(db, func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", schema, FormatVersion))
		return err
	})
}

func transact(db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // the first error is the one to report
		return err
	}
	return tx.Commit()
}

// collect runs a query and scans each row.
func collect[T any](db *sql.DB, scan func(*sql.Rows) (T, error), query string, args ...any) (all []T, err error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

// first returns the first of a query's results, or the zero value.
func first[T any](all []T, err error) (T, error) {
	if len(all) == 0 {
		var zero T
		return zero, err
	}
	return all[0], err
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}
