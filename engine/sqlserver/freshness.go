package sqlserver

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver/functions"
)

// never stands for the last sync with a member that has never been heard from.
// NULL would let a test such as "older than an hour" come out false.
var never = time.Date(1970, 1, 2, 0, 0, 0, 0, time.UTC)

// freshnessFunction is one of the functions that say how old a snapshot may be.
type freshnessFunction struct {
	usage string
	kind  sql.Type
	// tableAt is the place of the table among the arguments. Key values may follow if takesKey.
	tableAt  int
	takesKey bool
	answer   func(ctx *sql.Context, snapshot Snapshot, object protocol.Object, first string) (any, error)
}

var freshnessFunctions = map[string]*freshnessFunction{
	"last_sync":        {usage: "LAST_SYNC(table)", kind: types.DatetimeMaxPrecision, answer: lastSync},
	"last_sync_detail": {usage: "LAST_SYNC_DETAIL(table)", kind: types.JSON, answer: lastSyncDetail},
	"known_stale":      {usage: "KNOWN_STALE(table [, key...])", kind: types.Boolean, takesKey: true, answer: knownStale},
	"has_new_updates":  {usage: "HAS_NEW_UPDATES(vector, table [, key...])", kind: types.Int64, tableAt: 1, takesKey: true, answer: hasNewUpdates},
}

func lastSync(ctx *sql.Context, snapshot Snapshot, object protocol.Object, _ string) (any, error) {
	vector, err := snapshot.LastSyncDetail(ctx.Context, object)
	if err != nil {
		return nil, err
	}
	if earliest := vector.Earliest(); earliest.After(never) {
		return inSessionZone(ctx, earliest)
	}
	return never, nil
}

// inSessionZone gives a moment as the session's clock shows it, like NOW(6).
func inSessionZone(ctx *sql.Context, moment time.Time) (time.Time, error) {
	zone, err := function.SessionTimeZone(ctx)
	if err != nil {
		return time.Time{}, err
	}
	shown, ok := sql.ConvertTimeZone(moment.UTC().Truncate(time.Microsecond), "UTC", zone)
	if !ok {
		return time.Time{}, fmt.Errorf("time zone %s is not known", zone)
	}
	return shown, nil
}

func lastSyncDetail(ctx *sql.Context, snapshot Snapshot, object protocol.Object, _ string) (any, error) {
	vector, err := snapshot.LastSyncDetail(ctx.Context, object)
	if err != nil {
		return nil, err
	}
	return jsonValue(ctx, vector)
}

func jsonValue(ctx *sql.Context, value any) (any, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	document, _, err := types.JSON.Convert(ctx, text)
	return document, err
}

func knownStale(ctx *sql.Context, snapshot Snapshot, object protocol.Object, _ string) (any, error) {
	return snapshot.KnownStale(ctx.Context, object)
}

func hasNewUpdates(ctx *sql.Context, snapshot Snapshot, object protocol.Object, text string) (any, error) {
	var vector protocol.SyncVector
	if err := json.Unmarshal([]byte(text), &vector); err != nil {
		return nil, fmt.Errorf("the first argument of HAS_NEW_UPDATES must come from LAST_SYNC_DETAIL: %w", err)
	}
	count, err := snapshot.HasNewUpdates(ctx.Context, object, vector)
	return int64(count), err
}

func (f *freshnessFunction) call(arguments ...sql.Expression) (sql.Expression, error) {
	if len(arguments) <= f.tableAt || (len(arguments) > f.tableAt+1 && !f.takesKey) {
		return nil, fmt.Errorf("wrong number of arguments: write %s", f.usage)
	}
	name, _, _ := strings.Cut(f.usage, "(")
	return &functions.Call{Name: name, Result: f.kind, Volatile: true, Arguments: arguments, Evaluate: f.evaluate}, nil
}

func (f *freshnessFunction) evaluate(ctx *sql.Context, arguments []sql.Expression, row sql.Row) (any, error) {
	texts := make([]string, len(arguments))
	for i, argument := range arguments {
		value, err := argument.Eval(ctx, row)
		if err == nil && value == nil {
			err = fmt.Errorf("no argument of %s may be NULL", f.usage)
		}
		if err != nil {
			return nil, err
		}
		if texts[i], err = textOf(ctx, argument.Type(), value); err != nil {
			return nil, err
		}
	}
	s := sessionOf(ctx)
	object := protocol.Object{Table: texts[f.tableAt]}
	if key := texts[f.tableAt+1:]; len(key) > 0 {
		object.Key = key
	}
	// A misspelt name must not pass for a table that nobody has changed.
	roots, _ := s.dolt.GetRoots(ctx, s.engine.name)
	name, ok, err := roots.Working.ResolveTableName(ctx, doltdb.TableName{Name: object.Table})
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, sql.ErrTableNotFound.New(object.Table)
	}
	object.Table = name
	return f.answer(ctx, s.snapshot, object, texts[0])
}
