package sqlserver

import (
	"context"
	stdsql "database/sql"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/doltswarm/doltswarm/engine/sqlserver/bulk"
	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// Loading says where Load puts rows.
type Loading struct {
	Table   string
	Columns []string
}

type (
	// LoadRow is a value for each column of a Loading, and a number by which to report it.
	LoadRow = bulk.Row
	// RowError says which row could not be loaded.
	RowError = bulk.RowError
)

// Load inserts rows as one INSERT statement would, without going through SQL
// text. The connection must come from an Engine. An error from rows is returned as it is.
func Load(ctx context.Context, connection *stdsql.Conn, into Loading, rows iter.Seq2[LoadRow, error]) error {
	return connection.Raw(func(raw any) error {
		c, ok := raw.(*conn)
		if !ok {
			return errors.New("rows can be loaded only through an engine's own connection")
		}
		source := &loadSource{columns: into.Columns}
		var failure error
		err := c.session.load(ctx, func(ctx *sql.Context) error {
			failure = c.session.loadRows(ctx, into, source, rows)
			return failure
		})
		if _, located := errors.AsType[*RowError](failure); ctx.Err() == nil && (located || source.failure != nil) {
			return failure
		}
		return err
	})
}

// load runs code that writes rows without SQL, as one statement that cannot be run again.
func (s *session) load(parent context.Context, write func(ctx *sql.Context) error) error {
	ctx, err := s.enter(parent, "")
	if err != nil {
		return asError(err)
	}
	defer s.leave()
	s.client.ClearWarnings()
	s.ids.Begin(0)
	err = s.atomically(ctx, func() error { return write(ctx) })
	if err == nil {
		s.tx.derived, s.tx.journal.truncated = true, true
	}
	if err = s.autocommit(ctx, false, err); err != nil {
		return asError(interrupted(ctx, err))
	}
	return nil
}

func (s *session) loadRows(ctx *sql.Context, into Loading, source *loadSource, rows iter.Seq2[LoadRow, error]) error {
	st, err := s.parseOne(into.statement())
	if err != nil {
		return err
	}
	b, err := s.bind(ctx, st, nil)
	if err != nil {
		return err
	}
	insert, ok := b.node.(*plan.InsertInto)
	if !ok {
		return fmt.Errorf("rows cannot be loaded into %s", into.Table)
	}
	source.design = insert.Destination.Schema()
	rows = source.typed(ctx, rows)
	if done, err := s.fillEmpty(ctx, into, st, source.design, rows); done || err != nil {
		return err
	}

	var stop func()
	source.next, stop = iter.Pull2(rows)
	defer stop()
	insert.Source, insert.LiteralValueSource = source, true
	if _, err = s.start(ctx, b, false); source.failure != nil {
		return source.failure
	} else if err != nil && source.line > 0 {
		return &RowError{Line: source.line, Err: asError(err)}
	}
	return err
}

// statement spells an INSERT whose one row of values is replaced once it is bound.
func (l Loading) statement() string {
	names := make([]string, len(l.Columns))
	for i, name := range l.Columns {
		names[i] = QuoteName(name)
	}
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES (NULL%s)", QuoteName(l.Table), strings.Join(names, ", "), strings.Repeat(", NULL", len(names)-1))
}

// fillEmpty writes an empty table's tree directly, if there is nothing else for the planner to do.
func (s *session) fillEmpty(ctx *sql.Context, into Loading, st *statement, design sql.Schema, rows iter.Seq2[LoadRow, error]) (done bool, err error) {
	table, name, ok, err := doltdb.GetTableInsensitive(ctx, s.tx.root, doltdb.TableName{Name: into.Table})
	if err != nil || !ok {
		return false, err
	}
	if ok, err = bulk.CanFill(ctx, table, into.Columns); err != nil || !ok {
		return false, err
	}
	trial, err := s.bind(ctx, st, nil)
	if err != nil {
		return false, err
	}
	planned, err := s.engine.analyzer.Analyze(ctx, trial.node, nil, trial.flags)
	if err != nil || trial.flags.IsSet(sql.QFlagTrigger) || trial.uses.temporary {
		return false, err
	}
	if err := guard.Node(planned); err != nil {
		return false, err
	}
	if references, err := s.tx.root.GetForeignKeyCollection(ctx); err != nil {
		return false, err
	} else if own, _ := references.KeysForTable(doltdb.TableName{Name: name}); len(own) > 0 {
		return false, nil
	}
	if table, err = bulk.Fill(ctx, table, into.Columns, rows, func(given any) (uint64, error) { return s.ids.Next(ctx, name, given) }); err != nil {
		return true, err
	}
	if design.HasAutoIncrement() {
		next, err := s.ids.Current(name)
		if err != nil {
			return true, err
		}
		if table, err = table.SetAutoIncrementValue(ctx, next); err != nil {
			return true, err
		}
	}
	root, err := s.tx.root.PutTable(ctx, doltdb.TableName{Name: name}, table)
	if err != nil {
		return true, err
	}
	return true, s.dolt.SetWorkingRoot(ctx, s.engine.name, root)
}

// loadSource feeds rows to an INSERT, which stores each before it asks for the next.
type loadSource struct {
	columns []string
	design  sql.Schema
	next    func() (LoadRow, error, bool)
	line    int
	failure error
}

// typed converts each value to its column's type.
func (l *loadSource) typed(ctx *sql.Context, rows iter.Seq2[LoadRow, error]) iter.Seq2[LoadRow, error] {
	columns := l.Schema()
	return func(yield func(LoadRow, error) bool) {
		for row, err := range rows {
			for i := 0; err == nil && i < len(columns); i++ {
				if row.Values[i], err = convertLoaded(ctx, columns[i], row.Values[i]); err != nil {
					err = &RowError{Line: row.Line, Columns: l.columns[i : i+1], Err: err}
				}
			}
			if l.failure = err; !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func convertLoaded(ctx *sql.Context, column *sql.Column, value any) (any, error) {
	if value == nil {
		return nil, nil
	}
	converted, inRange, err := column.Type.Convert(ctx, value)
	if err == nil && inRange != sql.InRange || err != nil && (types.IsEnum(column.Type) || types.IsSet(column.Type)) {
		err = fmt.Errorf("%.40q is not a value of %s", fmt.Sprint(value), column.Type)
	}
	return converted, err
}

func (l *loadSource) Schema() (columns sql.Schema) {
	for _, name := range l.columns {
		columns = append(columns, l.design[l.design.IndexOfColName(name)])
	}
	return columns
}

func (l *loadSource) Next(ctx *sql.Context) (sql.Row, error) {
	row, err, ok := l.next()
	if l.line = row.Line; !ok {
		return nil, io.EOF
	}
	return row.Values, errors.Join(err, ctx.Err())
}

func (l *loadSource) RowIter(*sql.Context, sql.Row) (sql.RowIter, error) { return l, nil }
func (l *loadSource) Close(*sql.Context) error                           { return nil }
func (l *loadSource) Resolved() bool                                     { return true }
func (l *loadSource) String() string                                     { return "LoadedRows" }
func (l *loadSource) Children() []sql.Node                               { return nil }
func (l *loadSource) WithChildren(...sql.Node) (sql.Node, error)         { return l, nil }
func (l *loadSource) IsReadOnly() bool                                   { return true }
