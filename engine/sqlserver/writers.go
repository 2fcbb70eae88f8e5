package sqlserver

import (
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/sqlutil"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/writer"
	"github.com/dolthub/go-mysql-server/sql"
)

// lazyWriters opens a table's writer only when it is used, and flushes only one that
// was written to. The planner asks for the writer of every table that foreign keys
// lead to, and closing each would store all the others again.
type lazyWriters struct {
	dsess.WriteSession
	session *session
	writers map[doltdb.TableName]*lazyWriter
}

func (l *lazyWriters) GetTableWriter(ctx *sql.Context, table doltdb.TableName, database string, setter dsess.SessionRootSetter, staging bool) (dsess.TableWriter, error) {
	open := func() (dsess.TableWriter, error) {
		return l.WriteSession.GetTableWriter(ctx, table, database, setter, staging)
	}
	if l.session.defining || l.session.engine.plain {
		return open()
	}
	if l.writers[table] == nil {
		l.writers[table] = &lazyWriter{}
	}
	l.writers[table].open = open
	return l.writers[table], nil
}

type lazyWriter struct {
	open   func() (dsess.TableWriter, error)
	opened dsess.TableWriter
	dirty  bool
}

func (w *lazyWriter) forReading() dsess.TableWriter {
	if w.opened == nil {
		opened, err := w.open()
		if err != nil {
			return sqlutil.NewStaticErrorEditor(err)
		}
		w.opened = opened
	}
	return w.opened
}

func (w *lazyWriter) forWriting() dsess.TableWriter {
	w.dirty = true
	return w.forReading()
}

func (w *lazyWriter) Insert(ctx *sql.Context, row sql.Row) error {
	return w.forWriting().Insert(ctx, row)
}
func (w *lazyWriter) Delete(ctx *sql.Context, row sql.Row) error {
	return w.forWriting().Delete(ctx, row)
}

func (w *lazyWriter) Update(ctx *sql.Context, old, row sql.Row) error {
	return w.forWriting().Update(ctx, old, row)
}

func (w *lazyWriter) GetNextAutoIncrementValue(ctx *sql.Context, given any) (uint64, error) {
	if counter, ok := w.forWriting().(writer.AutoIncrementGetter); ok {
		return counter.GetNextAutoIncrementValue(ctx, given)
	}
	return 0, w.forWriting().Insert(ctx, nil) // the stand-in for a writer that did not open says why
}

func (w *lazyWriter) SetAutoIncrementValue(ctx *sql.Context, next uint64) error {
	return w.forWriting().SetAutoIncrementValue(ctx, next)
}

func (w *lazyWriter) AcquireAutoIncrementLock(ctx *sql.Context) (func(), error) {
	return w.forReading().AcquireAutoIncrementLock(ctx)
}

func (w *lazyWriter) IndexedAccess(ctx *sql.Context, lookup sql.IndexLookup) sql.IndexedTable {
	return w.forReading().IndexedAccess(ctx, lookup)
}

func (w *lazyWriter) GetIndexes(ctx *sql.Context) ([]sql.Index, error) {
	return w.forReading().GetIndexes(ctx)
}
func (w *lazyWriter) PreciseMatch() bool { return w.forReading().PreciseMatch() }

func (w *lazyWriter) StatementBegin(ctx *sql.Context) {
	if w.opened != nil {
		w.opened.StatementBegin(ctx)
	}
}

func (w *lazyWriter) DiscardChanges(ctx *sql.Context, cause error) error {
	if w.opened == nil {
		return nil
	}
	return w.opened.DiscardChanges(ctx, cause)
}

func (w *lazyWriter) StatementComplete(ctx *sql.Context) error {
	if w.opened == nil {
		return nil
	}
	return w.opened.StatementComplete(ctx)
}

func (w *lazyWriter) Close(ctx *sql.Context) error {
	if !w.dirty {
		return nil
	}
	w.dirty = false
	return w.forReading().Close(ctx)
}
