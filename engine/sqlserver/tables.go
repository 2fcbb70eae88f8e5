package sqlserver

import (
	"cmp"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// swarmTables show the host's state as it is now, whatever the transaction's snapshot.
var swarmTables = map[string]sql.Table{
	"swarm_members": newSwarmTable("swarm_members", listMembers,
		textColumn("device"), textColumn("name"), textColumn("role"), column("is_self", types.Boolean), column("online", types.Boolean),
		timeColumn("last_seen"), timeColumn("last_sync"), column("outstanding", types.Int64)),
	"swarm_events": newSwarmTable("swarm_events", listEvents,
		textColumn("id"), textColumn("author"), textColumn("device"), timeColumn("created_at"), textColumn("state"), textColumn("message"),
		column("table_names", types.JSON), column("parents", types.JSON), textColumn("statements"), textColumn("commit_hash")),
	"swarm_conflicts": newSwarmTable("swarm_conflicts", listConflicts,
		textColumn("id"), textColumn("author"), textColumn("device"), timeColumn("created_at"), textColumn("kind"), textColumn("table_name"),
		column("row_key", types.JSON), textColumn("column_name"), textColumn("reason"), column("event_count", types.Int64), textColumn("statements")),
}

func listMembers(ctx *sql.Context, host Host, yield func(sql.Row) bool) error {
	members, err := host.Members(ctx.Context)
	for _, m := range members {
		if !yield(sql.Row{m.Device.String(), m.Name, m.Role, m.Self, m.Online, m.LastSeen, m.LastSync, int64(m.Outstanding)}) {
			break
		}
	}
	return err
}

func listEvents(ctx *sql.Context, host Host, yield func(sql.Row) bool) error {
	return host.Events(ctx.Context, func(e EventRow) bool {
		var parents []string
		for _, parent := range e.Parents {
			parents = append(parents, parent.String())
		}
		var commit any
		if !e.Commit.IsZero() {
			commit = e.Commit.String()
		}
		return yield(sql.Row{
			e.ID.String(), e.AuthorName, e.Author.String(), e.At, e.State, e.Message,
			e.Tables, parents, strings.Join(e.Statements, ";\n"), commit,
		})
	})
}

func listConflicts(ctx *sql.Context, host Host, yield func(sql.Row) bool) error {
	conflicts, err := host.Conflicts(ctx.Context)
	for _, c := range conflicts {
		if !yield(sql.Row{
			c.ID.String(), c.AuthorName, c.Author.String(), c.At, string(c.Clash.Kind), c.Clash.Table,
			c.Clash.Key, c.Clash.Column, c.Reason, int64(c.Events), strings.Join(c.Statements, ";\n"),
		}) {
			break
		}
	}
	return err
}

func column(name string, kind sql.Type) *sql.Column {
	return &sql.Column{Name: name, Type: kind, Nullable: true}
}
func textColumn(name string) *sql.Column { return column(name, types.LongText) }
func timeColumn(name string) *sql.Column { return column(name, types.DatetimeMaxPrecision) }

type rowSource func(ctx *sql.Context, host Host, yield func(sql.Row) bool) error

type swarmTable struct {
	name   string
	schema sql.Schema
	list   rowSource
}

func newSwarmTable(name string, list rowSource, schema ...*sql.Column) *swarmTable {
	for _, column := range schema {
		column.Source = name
	}
	return &swarmTable{name, schema, list}
}

func (t *swarmTable) Name() string               { return t.name }
func (t *swarmTable) String() string             { return t.name }
func (t *swarmTable) Schema() sql.Schema         { return t.schema }
func (t *swarmTable) Collation() sql.CollationID { return sql.Collation_Default }

// Key makes the table its own single partition.
func (t *swarmTable) Key() []byte { return []byte(t.name) }

func (t *swarmTable) Partitions(*sql.Context) (sql.PartitionIter, error) {
	return sql.PartitionsToPartitionIter(t), nil
}

func (t *swarmTable) PartitionRows(ctx *sql.Context, _ sql.Partition) (sql.RowIter, error) {
	rows := &swarmRows{}
	host := sessionOf(ctx).engine.host
	rows.next, rows.stop = iter.Pull(func(yield func(sql.Row) bool) { rows.err = t.list(ctx, host, yield) })
	return rows, nil
}

type swarmRows struct {
	next func() (sql.Row, bool)
	stop func()
	err  error
}

func (r *swarmRows) Next(ctx *sql.Context) (sql.Row, error) {
	row, more := r.next()
	if !more {
		return nil, cmp.Or(r.err, io.EOF)
	}
	for i, value := range row {
		var err error
		switch value := value.(type) {
		case time.Time:
			if row[i] = nil; !value.IsZero() {
				row[i], err = inSessionZone(ctx, value)
			}
		case []string:
			row[i], err = jsonValue(ctx, append([]string{}, value...))
		case bool:
			row[i], _, err = types.Boolean.Convert(ctx, value)
		}
		if err != nil {
			return nil, err
		}
	}
	return row, nil
}

func (r *swarmRows) Close(*sql.Context) error {
	r.stop()
	return nil
}
