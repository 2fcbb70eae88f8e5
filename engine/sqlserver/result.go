package sqlserver

import (
	"cmp"
	"errors"
	"io"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// result is the outcome of a statement: a count, or rows. Rows come first from
// the buffer and then from the running query.
type result struct {
	ok     types.OkResult
	schema sql.Schema
	rows   []sql.Row
	iter   sql.RowIter
	// err is what ended the query early.
	err     error
	ctx     *sql.Context
	session *session
}

func (r *result) hasRows() bool { return len(r.schema) > 0 && !types.IsOkResultSchema(r.schema) }

// pull reads a row from the query, and reports false once that has ended.
func (r *result) pull() (sql.Row, bool) {
	if r.iter == nil {
		return nil, false
	}
	row, err := r.step()
	if err != nil {
		r.finish(err)
	}
	return row, err == nil
}

func (r *result) step() (row sql.Row, err error) {
	defer recovered(&err)
	select {
	case <-r.ctx.Done():
		return nil, r.ctx.Err()
	default:
		return r.iter.Next(r.ctx)
	}
}

func (r *result) finish(cause error) {
	if errors.Is(cause, io.EOF) {
		cause = r.ctx.Err() // some steps end early, without an error, when cancelled
	}
	if r.err = cmp.Or(cause, r.closeIter()); r.err != nil {
		r.err = interrupted(r.ctx, r.err)
	}
	if r.iter = nil; r.session.open == r {
		r.session.open = nil
	}
}

func (r *result) closeIter() (err error) {
	defer recovered(&err)
	return r.iter.Close(r.ctx)
}

// release stops a query whose rows nobody wants.
func (r *result) release() {
	if r.iter != nil {
		r.finish(io.EOF)
	}
}

// drain runs the statement to its end.
func (r *result) drain() error {
	keep := r.hasRows()
	for row, more := r.pull(); more; row, more = r.pull() {
		if keep {
			r.rows = append(r.rows, row)
		} else if types.IsOkResult(row) {
			r.ok = types.GetOkResult(row)
		}
	}
	return r.err
}

// readAhead frees the session for another statement while this result is still open.
func (r *result) readAhead() {
	_ = r.drain()                // next reports it, after the rows before it
	r.ctx = uninterrupted(r.ctx) // long values are loaded when they are read
	r.session.interrupt()
}

// next returns the next row, or io.EOF.
func (r *result) next() (sql.Row, error) {
	if r.session == nil {
		return nil, io.EOF
	}
	r.session.busy.Lock()
	defer r.session.leave()
	if len(r.rows) > 0 {
		row := r.rows[0]
		r.rows = r.rows[1:]
		return row, nil
	}
	if row, more := r.pull(); more {
		return row, nil
	}
	return nil, cmp.Or(r.err, io.EOF)
}

// close may be called at any point, and again.
func (r *result) close() {
	if r.session == nil {
		return
	}
	r.session.busy.Lock()
	defer r.session.leave()
	r.rows = nil
	r.release()
}

// forRoutine returns a finished result in the form that the procedure interpreter takes.
func (r *result) forRoutine() (sql.Schema, sql.RowIter) {
	if r.hasRows() {
		return r.schema, sql.RowsToRowIter(r.rows...)
	}
	return types.OkResultSchema, sql.RowsToRowIter(sql.Row{r.ok})
}
