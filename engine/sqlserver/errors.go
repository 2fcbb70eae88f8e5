package sqlserver

import (
	"context"
	"errors"
	"fmt"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
	"github.com/doltswarm/doltswarm/engine/store"
)

// Error is a failed statement, as a MySQL client would see it. It wraps its
// cause, such as a *ClashError, a context's error or an error from the host.
type Error struct {
	// Number is MySQL's error number, such as 1062 for a duplicate key.
	Number int
	// State is the five-character SQLSTATE.
	State   string
	Message string
	cause   error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.cause }

// ErrClosed is the cause of errors from an engine that was closed.
var ErrClosed = store.ErrClosed

const (
	numberReadOnly      = 1792
	numberCheckViolated = 3819
	numberOutOfRange    = 1264
	numberNoSavepoint   = 1305
	numberNoDefault     = 1364
)

var errReadOnly = newError(numberReadOnly, "this transaction is read-only, so it cannot change the data")

func newError(number int, format string, args ...any) *Error {
	return &Error{Number: number, State: stateOf(number), Message: fmt.Sprintf(format, args...)}
}

// Numbers for the errors that the engine reports as unknown.
var numbers = []struct {
	is     func(error) bool
	number int
}{
	{sql.ErrSyntaxError.Is, mysql.ERParseError},
	{sql.ErrColumnNotFound.Is, mysql.ERBadFieldError},
	{sql.ErrTableColumnNotFound.Is, mysql.ERBadFieldError},
	{sql.ErrTableAlreadyExists.Is, mysql.ERTableExists},
	{sql.ErrColumnExists.Is, mysql.ERDupFieldName},
	{sql.ErrNoDatabaseSelected.Is, mysql.ERNoDb},
	{sql.ErrUnknownSystemVariable.Is, mysql.ERUnknownSystemVariable},
	{sql.ErrCheckConstraintViolated.Is, numberCheckViolated},
	{sql.ErrValueOutOfRange.Is, numberOutOfRange},
	{sql.ErrInsertIntoNonNullableDefaultNullColumn.Is, numberNoDefault},
	{types.ErrLengthBeyondLimit.Is, mysql.ERDataTooLong},
}

func stateOf(number int) string {
	switch number {
	case mysql.ERDupEntry, mysql.ERBadNullError, mysql.ErNoReferencedRow2, mysql.ERRowIsReferenced2:
		return "23000"
	case mysql.ERLockDeadlock:
		return "40001"
	case mysql.ERParseError, mysql.ERSpecifiedAccessDenied, mysql.ERBadDb, numberNoSavepoint:
		return "42000"
	case mysql.ERNoSuchTable:
		return "42S02"
	case mysql.ERBadFieldError:
		return "42S22"
	case mysql.ERQueryInterrupted:
		return "70100"
	case numberReadOnly:
		return "25006"
	default:
		return mysql.SSUnknownSQLState
	}
}

// asError gives any error its MySQL number.
func asError(err error) error {
	if err == nil {
		return nil
	}
	if inserting, ok := errors.AsType[sql.WrappedInsertError](err); ok {
		err = inserting.Cause
	}
	if typed, ok := err.(*Error); ok { //nolint:errorlint // a wrapped one has more to say
		return typed
	}
	cast := sql.CastSQLError(err)
	typed := &Error{Number: cast.Num, State: cast.State, Message: cast.Message, cause: err}
	if inner, ok := errors.AsType[*Error](err); ok {
		typed.Number = inner.Number
	} else if _, ok := errors.AsType[*guard.Refusal](err); ok {
		typed.Number = mysql.ERSpecifiedAccessDenied
	} else if isClash(err) {
		typed.Number = mysql.ERLockDeadlock
	} else if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		typed.Number = mysql.ERQueryInterrupted
	}
	for _, known := range numbers {
		if typed.Number == mysql.ERUnknownError && known.is(err) {
			typed.Number = known.number
		}
	}
	if typed.State == mysql.SSUnknownSQLState || typed.State == "" {
		typed.State = stateOf(typed.Number)
	}
	return typed
}

func isClash(err error) bool {
	_, ok := errors.AsType[*ClashError](err)
	return ok
}

// recovered turns a panic in the SQL libraries into the statement's error.
func recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the SQL engine could not run this statement: %v", cause)
	}
}
