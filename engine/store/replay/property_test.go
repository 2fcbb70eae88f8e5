package replay_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/merge"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/libraries/doltcore/table/editor"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

// eachSeed runs a property for a few seeds, or for as many as $REPLAY_SEEDS says.
func eachSeed(t *testing.T, seeds int, property func(*lab, *rand.Rand)) {
	if wanted, err := strconv.Atoi(os.Getenv("REPLAY_SEEDS")); err == nil {
		seeds = wanted
	}
	shared := newLab(t)
	for seed := range seeds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { property(shared.in(t), rand.New(rand.NewPCG(uint64(seed), 1))) })
	}
}

const shop = "CREATE TABLE shelf (id INT PRIMARY KEY, code INT, UNIQUE KEY code (code)); " +
	"CREATE TABLE item (id INT PRIMARY KEY, shelf INT, low INT, high INT, note VARCHAR(20), KEY low (low), " +
	"CONSTRAINT span CHECK (low <= high), CONSTRAINT place FOREIGN KEY (shelf) REFERENCES shelf(id) ON DELETE CASCADE); " +
	"CREATE TABLE tally (n INT, m INT, KEY n (n)); INSERT INTO tally VALUES (1,1),(1,1),(2,2); " +
	"INSERT INTO shelf VALUES (0,0),(1,1),(2,2),(3,NULL); " +
	"INSERT INTO item VALUES (0,0,0,9,'a'),(1,0,2,7,'b'),(2,1,0,9,NULL),(3,NULL,4,5,'d')"

// Each # stands for a digit. The hints make equal changes agree, as they do in Dolt.
var (
	keyedEdits = []string{
		"INSERT INTO shelf VALUES (#,#)", "UPDATE shelf SET code = # WHERE id = #", "DELETE FROM shelf WHERE id = #",
		"INSERT INTO item (id,shelf,low,high) VALUES (#,#,#,9)", "DELETE FROM item WHERE id = #",
		"UPDATE item SET low = # WHERE id <= #", "UPDATE item SET high = # WHERE id = #",
		"UPDATE item SET shelf = # WHERE id = #", "UPDATE item SET note = 'n#' WHERE id = #",
	}
	keylessEdits = []string{"INSERT INTO tally (n,m) VALUES (#,#)", "DELETE FROM tally WHERE n = #", "UPDATE tally SET m = # WHERE n = #"}
	designEdits  = []string{
		"ALTER TABLE item ADD x# INT DEFAULT #", "ALTER TABLE item ADD x# INT AFTER id", "ALTER TABLE item DROP COLUMN x#",
		"UPDATE item SET x# = #", "ALTER TABLE item RENAME COLUMN x# TO y#", "ALTER TABLE item RENAME COLUMN note TO remark",
		"ALTER TABLE item DROP COLUMN note", "ALTER TABLE item MODIFY note VARCHAR(1#) NOT NULL", "ALTER TABLE item MODIFY high BIGINT",
		"ALTER TABLE item MODIFY note VARCHAR(20) FIRST", "CREATE UNIQUE INDEX u# ON item (high)", "CREATE INDEX u# ON item (note, low)",
		"DROP INDEX low ON item", "ALTER TABLE item DROP CHECK span", "ALTER TABLE item ADD CONSTRAINT c# CHECK (high > #)",
		"ALTER TABLE item DROP FOREIGN KEY place", "ALTER TABLE tally ADD CONSTRAINT f# FOREIGN KEY (n) REFERENCES shelf(id)",
		"ALTER TABLE tally ADD z# INT DEFAULT #", "ALTER TABLE tally MODIFY m BIGINT NOT NULL", "TRUNCATE tally", "DROP TABLE tally",
		"RENAME TABLE item TO ware", "RENAME TABLE ware TO item", "RENAME TABLE shelf TO rack", "CREATE VIEW v# AS SELECT id FROM item", "DROP VIEW v#",
		"CREATE TABLE t# (id INT PRIMARY KEY, s INT, FOREIGN KEY (s) REFERENCES shelf(id))", "INSERT INTO t# VALUES (#,#)", "DROP TABLE t#",
	}
	literalHints = "literal=shelf.code inserts=shelf deletes=shelf literal=item.shelf literal=item.low literal=item.high literal=item.note inserts=item deletes=item"
)

// randomChange runs a few of the statements that Dolt accepts.
func (l *lab) randomChange(random *rand.Rand, base store.Hash, statements []string) *protocol.Change {
	root := base
	for wanted := 1 + random.IntN(3); wanted > 0; {
		statement := statements[random.IntN(len(statements))]
		for strings.Contains(statement, "#") {
			statement = strings.Replace(statement, "#", strconv.Itoa(random.IntN(6)), 1)
		}
		if next, _, err := l.try(root, statement); err == nil && next != root {
			l.Logf("%.4s > %.4s: %s", root, next, statement)
			root = next
			wanted--
		} else if random.IntN(50) == 0 {
			break
		}
	}
	return l.changeTo(base, root, literalHints)
}

func TestReplayMatchesDoltsMergeWhereNoExtraRuleApplies(t *testing.T) {
	verdicts := map[bool]int{}
	eachSeed(t, 300, func(l *lab, random *rand.Rand) {
		base := l.run(l.EmptyRoot(), shop)
		state, c := l.randomChange(random, base, keyedEdits).Root, l.randomChange(random, base, keyedEdits)
		result, clash := l.replay(state, c)

		resolver, err := dsess.GetTableResolver(l.session, databaseName)
		require.NoError(l, err)
		theirs, ancestor := l.root(c.Root), l.root(base)
		merged, err := merge.MergeRoots(l.session, resolver, l.root(state), theirs, ancestor, theirs, ancestor, editor.Options{}, merge.MergeOpts{})
		require.NoError(l, err)
		verdicts[clash == nil]++
		if clash == nil && merged.HasMergeArtifacts() && l.onlyUniqueViolations(merged) {
			// Dolt tests unique keys row by row, and so objects to a value that moves between rows.
			l.requireSound(result)
			return
		}
		require.Equal(l, merged.HasMergeArtifacts(), clash != nil, "%+v", clash)
		if clash == nil {
			want, err := l.WriteRoot(l.ctx, merged.Root)
			require.NoError(l, err)
			require.Equal(l, l.dump(want), l.dump(result))
		}
	})
	require.Len(t, verdicts, 2, "some changes must apply and some must park")
}

func (l *lab) onlyUniqueViolations(merged *merge.Result) bool {
	root, err := l.WriteRoot(l.ctx, merged.Root)
	require.NoError(l, err)
	return !merged.HasSchemaConflicts() && merged.CountOfTablesWithDataConflicts() == 0 && merged.CountOfTablesWithConstraintViolations() == 1 &&
		l.query(root, "SELECT DISTINCT violation_type FROM dolt_constraint_violations_shelf") == "unique index"
}

// requireSound loads a root's rows into new tables of the same designs with
// Dolt's SQL engine, which tests every constraint and builds every index afresh.
func (l *lab) requireSound(root store.Hash) {
	var creates, inserts []string
	tables := l.query(root, "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE' ORDER BY table_name NOT IN ('shelf','rack'), 1")
	for name := range strings.SplitSeq(tables, " | ") {
		_, create, _ := strings.Cut(l.query(root, "SHOW CREATE TABLE "+name), ",")
		creates = append(creates, create)
		if rows := l.query(root, "SELECT * FROM "+name); rows != "" {
			values := "('" + strings.NewReplacer(",", "','", " | ", "'),('").Replace(rows) + "')"
			inserts = append(inserts, fmt.Sprintf("INSERT INTO %s VALUES %s", name, strings.ReplaceAll(values, "'NULL'", "NULL")))
		}
	}
	var want []string
	for _, line := range l.dump(root) {
		if !strings.HasPrefix(line, "dolt_schemas") {
			want = append(want, line)
		}
	}
	require.Equal(l, l.dump(l.run(l.EmptyRoot(), strings.Join(append(creates, inserts...), "; "))), want)
}

// history makes changes on three devices, which now and then catch up with the merged state.
func (l *lab) history(random *rand.Rand, base store.Hash, statements []string, each func(c *protocol.Change, result store.Hash, clash *protocol.Clash)) {
	state, devices := base, []store.Hash{base, base, base}
	for range 25 {
		device := random.IntN(len(devices))
		if random.IntN(5) == 0 {
			devices[device] = state
		}
		c := l.randomChange(random, devices[device], statements)
		devices[device] = c.Root
		result, clash := l.replay(state, c)
		l.Logf("%.4s > %.4s replayed on %.4s gives %.4s %+v", c.Base, c.Root, state, result, clash)
		state = result
		each(c, result, clash)
	}
}

func anyEdits() []string {
	return append(slices.Repeat(slices.Concat(keyedEdits, keylessEdits), 4), designEdits...)
}

func TestEveryResultIsSound(t *testing.T) {
	eachSeed(t, 8, func(l *lab, random *rand.Rand) {
		l.history(random, l.run(l.EmptyRoot(), shop), anyEdits(), func(c *protocol.Change, result store.Hash, clash *protocol.Clash) {
			if clash != nil {
				require.NotEqual(l, protocol.ClashRefused, clash.Kind, clash.Detail)
				_, err := l.Compare(l.ctx, result, c, 5)
				require.NoError(l, err)
				if result, clash, err = l.Take(l.ctx, result, c, store.TakeOptions{}); clash != nil {
					require.NotEqual(l, protocol.ClashRefused, clash.Kind, clash.Detail)
					return
				}
				require.NoError(l, err)
			}
			l.requireSound(result)
		})
	})
}

// Moving the counters changes every table's hash and none of its data, so replay can take no short cut and has no reason to park.
func TestReplayRebuildsWhatTheAuthorHad(t *testing.T) {
	eachSeed(t, 10, func(l *lab, random *rand.Rand) {
		base := l.run(l.EmptyRoot(), shop)
		for range 15 {
			c := l.randomChange(random, base, slices.Concat(keyedEdits, keylessEdits, designEdits))
			moved := l.root(base)
			require.NoError(l, l.root(base).IterTables(l.ctx, func(name doltdb.TableName, table *doltdb.Table, _ schema.Schema) (bool, error) {
				table, err := table.SetAutoIncrementValue(l.ctx, 1000)
				require.NoError(l, err)
				moved, err = moved.PutTable(l.ctx, name, table)
				return false, err
			}))
			state, err := l.WriteRoot(l.ctx, moved)
			require.NoError(l, err)
			result, clash := l.replay(state, c)
			require.Nil(l, clash)
			require.Equal(l, l.dump(c.Root), l.dump(result))
			base = c.Root
		}
	})
}

func TestRunEqualsReplayOneByOne(t *testing.T) {
	eachSeed(t, 30, func(l *lab, random *rand.Rand) {
		statements := slices.Concat(keyedEdits, keylessEdits)
		if random.IntN(3) == 0 {
			statements = anyEdits()
		}
		want := l.run(l.EmptyRoot(), shop)
		run := l.NewRun(l.ctx, want)
		l.history(random, want, statements, func(c *protocol.Change, result store.Hash, clash *protocol.Clash) {
			got, err := run.Apply(c)
			require.NoError(l, err)
			require.Equal(l, clash, got)
			want = result
		})
		got, err := run.Root()
		require.NoError(l, err)
		require.Equal(l, want, got)
	})
}
