package engine

import (
	"errors"

	"github.com/doltswarm/doltswarm/engine/eventlog"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/store"
)

// Errors to test for with errors.Is. The error that is returned adds the details.
var (
	// ErrClosed marks a call on a node after Close.
	ErrClosed = store.ErrClosed
	// ErrLocked marks a folder that another node has open.
	ErrLocked = errors.New("the folder is already open in another program: close that one first")
	// ErrNewerFormat marks a folder that a later release wrote.
	ErrNewerFormat = eventlog.ErrNewerFormat
	// ErrWrongDatabase marks a folder that holds another database than the one asked for.
	ErrWrongDatabase = errors.New("the folder holds another database")
	// ErrPaused marks a sync that was asked of a paused node.
	ErrPaused = errors.New("syncing is paused: resume it first")
	// ErrJoining marks a write to, or a backup of, a copy whose history is still arriving.
	ErrJoining = errors.New("this copy is read-only until its history has arrived: try again when the join has finished")
	// ErrBadInvite marks an invite that is mistyped, used or expired.
	ErrBadInvite = errors.New("the invite cannot be used")
	// ErrNotAllowed marks an action that this device's role or membership forbids.
	ErrNotAllowed = errors.New("not allowed")
	// ErrNotFound marks an unknown event, conflict, member or table.
	ErrNotFound = errors.New("not found")
	// ErrStale marks a transaction that RequireFresh stopped.
	ErrStale = errors.New("the data may be out of date")
	// ErrChanged marks a resolution whose rows changed since the person looked.
	ErrChanged = errors.New("the rows of this conflict have changed since you looked: review it again")
	// ErrRefused marks a resolution or a revert that cannot be applied to the current data.
	ErrRefused = errors.New("nothing was changed")
)

// ClashError says that a transaction clashed with one that committed after it
// began, and wrote nothing. SQL clients see it as MySQL error 1213.
type ClashError = sqlserver.ClashError

// SQLError is a failed statement, with the number that MySQL would give it.
type SQLError = sqlserver.Error
