package replay_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

const family = "CREATE TABLE p (id VARCHAR(9) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, x INT, y INT, at DATETIME(6) ON UPDATE CURRENT_TIMESTAMP(6)); " +
	"CREATE TABLE c (id INT PRIMARY KEY, p VARCHAR(9) COLLATE utf8mb4_0900_ai_ci, CONSTRAINT up FOREIGN KEY (p) REFERENCES p(id)); CREATE TABLE k (n INT); " +
	"INSERT INTO p (id,x,y) VALUES ('a',0,0),('b',0,0); INSERT INTO k VALUES (1)"

func TestFollows(t *testing.T) {
	l := newLab(t)
	base := l.run(l.EmptyRoot(), family)
	for _, test := range []struct {
		leader, between, follower string
		want                      bool
	}{
		{"UPDATE p SET x = 1 WHERE id = 'a'", "", "UPDATE p SET x = 2 WHERE id = 'a'", true},
		{"UPDATE p SET x = 1 WHERE id = 'a'", "", "UPDATE p SET y = 2 WHERE id = 'a'", false},
		{"UPDATE p SET x = 1 WHERE id = 'a'", "", "UPDATE p SET x = 2 WHERE id = 'b'", false},
		{"UPDATE p SET x = 1 WHERE id = 'a'", "", "DELETE FROM p", true},
		{"UPDATE p SET x = 1 WHERE id = 'a'", "", "INSERT INTO c VALUES (1,'a')", false},
		{"UPDATE p SET x = 1", "", "ALTER TABLE p ADD z INT DEFAULT 1 FIRST", false},
		{"UPDATE p SET x = 1", "ALTER TABLE p RENAME COLUMN x TO w; RENAME TABLE p TO q", "UPDATE q SET w = 2", true},
		{"INSERT INTO p (id) VALUES ('n')", "", "UPDATE p SET y = 1 WHERE id = 'n'", true},
		{"INSERT INTO p (id) VALUES ('n')", "", "INSERT INTO c VALUES (1,'N')", true},
		{"INSERT INTO p (id) VALUES ('n')", "", "INSERT INTO c VALUES (1,'a'); INSERT INTO p (id) VALUES ('m')", false},
		{"DELETE FROM p WHERE id = 'a'", "", "INSERT INTO p (id) VALUES ('A')", true},
		{"INSERT INTO k VALUES (2)", "", "INSERT INTO k VALUES (2)", false},
		{"INSERT INTO k VALUES (2)", "", "UPDATE k SET n = 3 WHERE n = 2", true},
		{"INSERT INTO k VALUES (2)", "ALTER TABLE k ADD z INT DEFAULT 4", "DELETE FROM k WHERE n = 2", true},
		{"INSERT INTO k VALUES (2)", "", "DELETE FROM k WHERE n = 1", false},
		{"CREATE TABLE n (id INT PRIMARY KEY)", "", "INSERT INTO n VALUES (1)", true},
		{"CREATE TABLE n (id INT PRIMARY KEY)", "", "INSERT INTO k VALUES (1)", false},
		{"CREATE TABLE n (id INT PRIMARY KEY)", "", "CREATE VIEW v AS SELECT * FROM n", true},
		{"CREATE TABLE n (id INT PRIMARY KEY)", "", "ALTER TABLE c ADD FOREIGN KEY (id) REFERENCES n(id)", true},
		{"ALTER TABLE p ADD z INT DEFAULT 1", "", "UPDATE p SET z = 2", true},
		{"ALTER TABLE p ADD z INT DEFAULT 1", "", "UPDATE p SET x = 2; INSERT INTO p (id) VALUES ('n')", false},
		{"ALTER TABLE p ADD z INT DEFAULT 1", "", "ALTER TABLE p ADD w INT", false},
		{"ALTER TABLE p ADD z INT DEFAULT 1", "", "ALTER TABLE p DROP COLUMN z", true},
		{"ALTER TABLE p ADD z INT DEFAULT 1", "", "CREATE INDEX z ON p (z)", true},
		{"ALTER TABLE p MODIFY x BIGINT", "", "UPDATE p SET x = 2", false},
		{"DROP TABLE k", "", "CREATE TABLE k (s TEXT)", true},
		{"CREATE VIEW v AS SELECT 1", "", "CREATE VIEW w AS SELECT 2", false},
		{"CREATE VIEW v AS SELECT 1", "", "DROP VIEW v", true},
	} {
		leader := l.change(base, test.leader)
		l.now = l.now.Add(time.Second)
		got, err := l.Follows(l.ctx, l.change(l.run(leader.Root, test.between), test.follower), leader)
		require.NoError(t, err)
		require.Equal(t, test.want, got, "%+v", test)
	}
}

func TestAgreesLooksOnlyAtWhatWasTouched(t *testing.T) {
	l := newLab(t)
	base := l.run(l.EmptyRoot(), family)
	for _, test := range []struct {
		scope, state string
		want         bool
	}{
		{"UPDATE p SET x = 1 WHERE id = 'a'", "UPDATE p SET x = 1, y = 5", true},
		{"UPDATE p SET x = 1 WHERE id = 'a'", "UPDATE p SET x = 1; ALTER TABLE p RENAME COLUMN x TO w", true},
		{"UPDATE p SET x = 1 WHERE id = 'a'", "UPDATE p SET x = 2", false},
		{"UPDATE p SET x = 1 WHERE id = 'a'", "DELETE FROM p", false},
		{"DELETE FROM p WHERE id = 'a'", "DELETE FROM p", true},
		{"INSERT INTO k VALUES (1)", "INSERT INTO k VALUES (1),(2)", true},
		{"INSERT INTO k VALUES (1)", "INSERT INTO k VALUES (1),(1)", false},
		{"ALTER TABLE p ADD z INT", "ALTER TABLE p ADD w INT; ALTER TABLE p ADD z INT", true},
		{"ALTER TABLE p ADD z INT", "ALTER TABLE p ADD z DATE", false},
		{"ALTER TABLE c DROP FOREIGN KEY up", "INSERT INTO k VALUES (1)", false},
	} {
		scope := l.change(base, test.scope)
		l.now = l.now.Add(time.Second)
		got, err := l.Agrees(l.ctx, l.run(base, test.state), scope.Root, []*protocol.Change{scope})
		require.NoError(t, err)
		require.Equal(t, test.want, got, "%+v", test)
	}
}

func TestTakeWithChoices(t *testing.T) {
	l := newLab(t)
	base := l.run(l.EmptyRoot(), "CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT NOT NULL, KEY (x)); INSERT INTO t VALUES (1,0,0),(2,0,0),(3,0,0)")
	state := l.run(base, "UPDATE t SET x = 1, y = 1; DELETE FROM t WHERE id = 3; INSERT INTO t VALUES (4,1,1)")
	c := l.change(base, "UPDATE t SET x = 2, y = 2; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (4,2,2)")
	keep := func(key, column string) store.CellChoice {
		return store.CellChoice{Table: "t", Key: []string{key}, Column: column, Keep: true}
	}
	set := func(key, column string, value ...string) store.CellChoice {
		choice := store.CellChoice{Table: "T", Key: []string{key}, Column: column, Set: true}
		if len(value) > 0 {
			choice.Value = &value[0]
		}
		return choice
	}
	for want, cells := range map[string][]store.CellChoice{
		"1,2,2 | 3,2,2 | 4,2,2":         nil,
		"1,1,2 | 2,1,1 | 4,2,1":         {keep("1", "x"), keep("2", ""), keep("3", ""), keep("4", "y")},
		"1,NULL,7 | 3,2,2 | 4,2,2":      {set("1", "x"), set("1", "y", "7")},
		"1,2,2 | 3,2,2 | 4,1,1 | 5,9,2": {set("4", "id", "5"), set("4", "x", "9")},
		"not-null":                      {set("1", "y")},
		"range":                         {set("1", "x", "12 boxes")},
		"row-exists":                    {set("4", "id", "1")},
		"schema":                        {set("1", "nope", "1")},
	} {
		result, clash, err := l.Take(l.ctx, state, c, store.TakeOptions{Cells: cells})
		require.NoError(t, err)
		if clash != nil {
			require.EqualValues(t, want, clash.Kind, clash.Detail)
		} else {
			require.Equal(t, want, l.query(result, "SELECT * FROM t"))
		}
	}
}

func TestTakingAKeepUndoesWhatItSettled(t *testing.T) {
	l := newLab(t)
	base := l.run(l.EmptyRoot(), "CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT); INSERT INTO t VALUES (1,0,0),(2,0,0)")
	for _, script := range []string{
		"UPDATE t SET x = 2 WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (3,3,3)",
		"ALTER TABLE t ADD z INT DEFAULT 1", "CREATE TABLE u (id INT PRIMARY KEY)", "CREATE VIEW v AS SELECT 1",
	} {
		const unrelated = "UPDATE t SET y = 9 WHERE id = 1"
		target := l.change(base, script)
		result, clash, err := l.Take(l.ctx, l.run(target.Root, unrelated), l.changeTo(base, base), store.TakeOptions{Scope: []*protocol.Change{target}})
		require.NoError(t, err)
		require.Nil(t, clash)
		require.Equal(t, l.dump(l.run(base, unrelated)), l.dump(result), script)
	}
}

func spellRows(diff store.TableDiff) []string {
	spell := func(cells []*string) string {
		var spelled []string
		for _, cell := range cells {
			if cell == nil {
				spelled = append(spelled, "NULL")
			} else {
				spelled = append(spelled, *cell)
			}
		}
		return strings.Join(spelled, ",")
	}
	var lines []string
	for _, row := range diff.Rows {
		lines = append(lines, strings.Join([]string{spell(row.Base), spell(row.Current), spell(row.Changed), strings.Join(row.Clashing, ",")}, "/"))
	}
	return lines
}

func TestCompare(t *testing.T) {
	l := newLab(t)
	compare := func(state store.Hash, c *protocol.Change, limit int) store.TableDiff {
		diffs, err := l.Compare(l.ctx, state, c, limit)
		require.NoError(t, err)
		require.Len(t, diffs, 1)
		return diffs[0]
	}
	base := l.run(l.EmptyRoot(), "CREATE TABLE t (id INT PRIMARY KEY, x INT, u INT UNIQUE); INSERT INTO t (id,x) VALUES (1,0),(2,0),(3,0)")
	c := l.change(base, "UPDATE t SET x = 2; INSERT INTO t VALUES (4,4,4)")

	diff := compare(l.run(base, "UPDATE t SET x = 1 WHERE id = 3"), c, 2)
	require.Equal(t, []string{"3,0,NULL/3,1,NULL/3,2,NULL/x", "1,0,NULL/1,0,NULL/1,2,NULL/"}, spellRows(diff))
	require.True(t, diff.More)
	require.Empty(t, diff.BaseSchema)

	require.Equal(t, []string{"//4,4,4/u"}, spellRows(compare(l.run(base, "INSERT INTO t VALUES (9,9,4)"), c, 1)))

	diff = compare(l.run(base, "ALTER TABLE t DROP COLUMN x"), c, 4)
	require.False(t, diff.More)
	require.Equal(t, "1,0,NULL/1,NULL,NULL/1,2,NULL/x", spellRows(diff)[0])
	require.Contains(t, diff.BaseSchema, "`x` int")
	require.NotContains(t, diff.CurrentSchema, "`x` int")

	diff = compare(store.Hash{}, l.change(l.EmptyRoot(), "CREATE TABLE v (b VARBINARY(4) PRIMARY KEY, d DECIMAL(6,2), at DATETIME(3), day DATE, e ENUM('x','y'), j JSON, s TEXT, f FLOAT, tm TIME); "+
		`INSERT INTO v VALUES (0x00FF,100,'2020-01-02 03:04:05.6','2020-01-02','y','{"a":[1]}','é',0.1,'-01:02:03')`), 5)
	require.Equal(t, []string{`//0x00FF,100.00,2020-01-02 03:04:05.600,2020-01-02,y,{"a": [1]},é,0.1,-01:02:03/`}, spellRows(diff))
	require.Equal(t, []string{"0x00FF"}, diff.Rows[0].Key)
}

func TestDescribe(t *testing.T) {
	l := newLab(t)
	base := l.run(l.EmptyRoot(), family)
	type tables = []protocol.TableChange
	for script, want := range map[string]struct {
		summary string
		tables  tables
	}{
		"UPDATE p SET x = 1 WHERE id = 'a'":           {"Changed 1 row in p", tables{{Name: "p"}}},
		"INSERT INTO k VALUES (1),(1); DELETE FROM p": {"Added 2 rows to k; deleted 2 rows from p", tables{{Name: "k"}, {Name: "p"}}},
		"UPDATE k SET n = 2":                          {"Changed 1 row in k", tables{{Name: "k"}}},
		"RENAME TABLE k TO j":                         {"Renamed table k to j", tables{{Name: "j", Schema: true, Created: true, From: "k"}, {Name: "k", Schema: true}}},
		"ALTER TABLE c DROP FOREIGN KEY up":           {"Changed the links of c", tables{{Name: "c", Schema: true}}},
		"CREATE VIEW v AS SELECT 1":                   {"Added view v", tables{{Name: "dolt_schemas", Schema: true, Created: true}}},
	} {
		got, summary, err := l.Describe(l.ctx, base, l.run(base, script))
		require.NoError(t, err)
		require.Equal(t, want.summary, summary)
		require.Equal(t, want.tables, got)
	}
}

func TestLookUps(t *testing.T) {
	l := newLab(t)
	a := l.run(l.EmptyRoot(), "CREATE TABLE Log (day DATE, n INT, s TEXT, PRIMARY KEY (n, day)); INSERT INTO Log VALUES ('2020-01-02',1,'x'),('2020-01-01',2,'y')")
	b := l.run(a, "UPDATE Log SET s = 'z' WHERE n = 2")
	for key, want := range map[string]bool{"": true, "1 2020-01-02": false, "2 2020-01-01": true, "3 2020-01-01": false, "x y": false} {
		got, err := l.Differs(l.ctx, a, b, protocol.Object{Table: "log", Key: strings.Fields(key)})
		require.NoError(t, err)
		require.Equal(t, want, got, key)
	}
	for _, other := range []store.Hash{l.EmptyRoot(), l.run(a, "ALTER TABLE Log ADD z INT")} {
		for key, want := range map[string]bool{"1 2020-01-02": true, "3 2020-01-01": false} {
			got, err := l.Differs(l.ctx, other, a, protocol.Object{Table: "log", Key: strings.Fields(key)})
			require.NoError(t, err)
			require.Equal(t, want, got, key)
		}
	}
	_, err := l.Differs(l.ctx, a, b, protocol.Object{Table: "log", Key: []string{"1"}})
	require.ErrorContains(t, err, "2 columns")

	name, found, err := l.HasTable(l.ctx, a, "LOG")
	require.NoError(t, err)
	require.True(t, found)
	require.Equal(t, "Log", name)

	for position, want := range [][]string{{"1", "2020-01-02"}, {"2", "2020-01-01"}, nil} {
		key, err := l.KeyAt(l.ctx, a, "log", uint64(position))
		require.NoError(t, err)
		require.Equal(t, want, key)
	}
}

func TestSameDefinitionsMadeAtDifferentTimesAgree(t *testing.T) {
	l := newLab(t)
	base := l.run(l.EmptyRoot(), "CREATE TABLE t (id INT PRIMARY KEY)")
	const script = "CREATE VIEW v AS SELECT 1; CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.id = 1; CREATE PROCEDURE p() SELECT 1"
	state := l.run(base, script)
	l.now = l.now.Add(time.Hour)
	c := l.change(base, script)
	require.NotEqual(t, state, c.Root)
	result, clash := l.replay(state, c)
	require.Nil(t, clash)
	require.Equal(t, state, result)
}

func TestTimeDefaultsUseTheChangesOwnClock(t *testing.T) {
	l := newLab(t)
	// Dolt takes this machine's time zone from this clock.
	elsewhere := func() time.Time { return time.Now().In(time.FixedZone("", 9*60*60)) }
	base := l.run(l.EmptyRoot(), "CREATE TABLE t (id INT PRIMARY KEY)")
	state := l.run(base, "ALTER TABLE t ADD at DATETIME DEFAULT NOW(), ADD day DATE DEFAULT (CURDATE()), ADD utc DATETIME DEFAULT (UTC_TIMESTAMP()), ADD unix BIGINT DEFAULT (UNIX_TIMESTAMP())")
	c := l.change(base, "INSERT INTO t VALUES (1)")
	for seconds, want := range map[int64]string{
		86399: "1,1970-01-01 23:59:59,1970-01-01,1970-01-01 23:59:59,86399",
		86400: "1,1970-01-02 00:00:00,1970-01-02,1970-01-02 00:00:00,86400",
	} {
		c.At = seconds * 1e6
		require.NoError(t, sql.RunWithNowFunc(elsewhere, func() error {
			result, clash := l.replay(state, c)
			require.Nil(t, clash)
			require.Equal(t, want, l.query(result, "SELECT * FROM t"))
			return nil
		}))
	}
	for _, volatile := range []string{"RAND()", "UUID_SHORT()", "USER()", "HEX(RANDOM_BYTES(4))", "DATABASE()", "CONVERT_TZ(NOW(),'SYSTEM','+01:00')"} {
		_, clash := l.replay(l.run(base, "ALTER TABLE t ADD z VARCHAR(40) DEFAULT ("+volatile+")"), c)
		require.NotNil(t, clash, volatile)
		require.Equal(t, protocol.ClashSchema, clash.Kind)
	}
}

func TestTypedValuesMustFit(t *testing.T) {
	l := newLab(t)
	base := l.run(l.EmptyRoot(), "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(3), d DATE, j JSON, e ENUM('x','y'), b VARBINARY(2), u TINYINT UNSIGNED, m DECIMAL(4,2)); INSERT INTO t (id) VALUES (1)")
	for column, values := range map[string][2]string{
		"s": {"été", "long"}, "d": {"2020-02-29", "2021-02-30"}, "j": {`{"a": [1, "é"]}`, "{bad"}, "e": {"y", "z"},
		"b": {"0x00FF", "0x000000"}, "u": {"255", "-1"}, "m": {"10.50", "100"},
	} {
		set := func(value string) (store.Hash, *protocol.Clash) {
			result, clash, err := l.Take(l.ctx, base, l.changeTo(base, base), store.TakeOptions{
				Cells: []store.CellChoice{{Table: "t", Key: []string{"1"}, Column: column, Set: true, Value: &value}},
			})
			require.NoError(t, err)
			return result, clash
		}
		result, clash := set(values[0])
		require.Nil(t, clash, column)
		diffs, err := l.Compare(l.ctx, store.Hash{}, l.changeTo(base, result), 1)
		require.NoError(t, err)
		require.Equal(t, values[0], *diffs[0].Rows[0].Changed[slices.Index(diffs[0].Columns, column)])
		_, clash = set(values[1])
		require.NotNil(t, clash, column)
		require.Equal(t, protocol.ClashRange, clash.Kind)
	}
}

func TestCounterMergesAsTheLarger(t *testing.T) {
	l := newLab(t)
	base := l.run(l.EmptyRoot(), "CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT)")
	low, high := l.change(base, "INSERT INTO t VALUES (3)"), l.change(base, "INSERT INTO t VALUES (70)")
	for state, c := range map[store.Hash]*protocol.Change{low.Root: high, high.Root: low} {
		result, _ := l.replay(state, c)
		table, _, err := l.root(result).GetTable(l.ctx, doltdb.TableName{Name: "t"})
		require.NoError(t, err)
		next, err := table.GetAutoIncrementValue(l.ctx)
		require.NoError(t, err)
		require.EqualValues(t, 71, next)
	}
}
