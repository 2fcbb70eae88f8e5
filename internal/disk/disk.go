// Package disk moves and copies files durably, and tells why a write failed, in the words of any system or of SQLite.
package disk

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

// Full reports whether err says that the disk, or the user's quota on it, has no room.
func Full(err error) bool { return matches(err, fullCodes, sqlite3.ErrFull) }

// ReadOnly reports whether err says that a file may not be written.
func ReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || matches(err, readOnlyCodes, sqlite3.ErrReadonly, sqlite3.ErrCantOpen)
}

// Unwritable reports whether err is for a disk that is Full or ReadOnly.
func Unwritable(err error) bool { return Full(err) || ReadOnly(err) }

func matches(err error, system []syscall.Errno, sqlite ...sqlite3.ErrNo) bool {
	if failure, ok := errors.AsType[sqlite3.Error](err); ok && (slices.Contains(sqlite, failure.Code) || slices.Contains(system, failure.SystemErrno)) {
		return true
	}
	return slices.ContainsFunc(system, func(code syscall.Errno) bool { return errors.Is(err, code) })
}
