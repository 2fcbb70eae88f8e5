package integration

import (
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
)

var propertySeeds = flag.Uint64("seeds", 6, "how many seeds each property test runs")

func randomBytes(seed uint64, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
	return data
}

// shop is a random schema with random transactions on it. Every transaction
// also writes its own number into two receipt tables, once before its other
// statements and once after, so plain SQL can tell whether it is wholly applied.
type shop struct {
	*rand.Rand
	unique, foreignKey, cascade, check, index, extraColumn bool
	// acknowledged holds each committed transaction by its number.
	acknowledged []sale
}

type sale struct {
	event engine.EventCID
	// moves holds what the transaction added to each counter.
	moves map[int]int
}

const (
	counters     = 3
	counterStart = 20
)

func newShop(seed uint64) *shop {
	r := rand.New(rand.NewPCG(seed, 0))
	coin := func() bool { return r.IntN(4) > 0 }
	return &shop{Rand: r, unique: coin(), foreignKey: coin(), cascade: !coin(), check: coin(), index: coin(), extraColumn: coin()}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (s *shop) schema() string {
	return "CREATE TABLE opened (sale INT PRIMARY KEY); CREATE TABLE closed (sale INT PRIMARY KEY);" +
		"CREATE TABLE counter (id INT PRIMARY KEY, n " + []string{"INT", "BIGINT", "DECIMAL(9,0)", "SMALLINT"}[s.IntN(4)] + when(s.check, ", CHECK (n >= 0)") + ");" +
		"CREATE TABLE bin (id INT PRIMARY KEY, code VARCHAR(9) NOT NULL" + when(s.unique, " UNIQUE") + ", low INT, high INT" + when(s.check, ", CHECK (low <= high)") + ");" +
		"CREATE TABLE part (id INT PRIMARY KEY, bin INT, label TEXT" + when(s.index, ", KEY (label(4))") +
		when(s.foreignKey, ", FOREIGN KEY (bin) REFERENCES bin(id)"+when(s.cascade, " ON DELETE CASCADE")) + ");" +
		fmt.Sprintf("INSERT INTO counter VALUES (0,%[1]d),(1,%[1]d),(2,%[1]d);", counterStart) +
		"INSERT INTO bin VALUES (0,'c0',2,7),(1,'c1',2,7),(2,'c2',2,7); INSERT INTO part VALUES (0,0,'l0'),(1,1,'l1')"
}

func (s *shop) statement(moves map[int]int) string {
	id, other := s.IntN(5), s.IntN(8)
	switch s.IntN(11) {
	case 0:
		return fmt.Sprintf("INSERT INTO bin (id, code, low, high) VALUES (%d,'c%d',2,7)", id, other)
	case 1:
		return fmt.Sprintf("UPDATE bin SET code = 'c%d' WHERE id = %d", other, id)
	case 2:
		return fmt.Sprintf("UPDATE bin SET %s = %d WHERE id = %d", []string{"low", "high"}[s.IntN(2)], other, id)
	case 3:
		return fmt.Sprintf("DELETE FROM bin WHERE id = %d", id)
	case 4:
		return fmt.Sprintf("INSERT INTO part (id, bin, label) VALUES (%d,%d,'l%d')", other, id, id)
	case 5:
		return fmt.Sprintf("UPDATE part SET bin = %d WHERE id = %d", id, other)
	case 6:
		return fmt.Sprintf("DELETE FROM part WHERE id = %d", other)
	case 7:
		if s.extraColumn && s.IntN(3) == 0 {
			return fmt.Sprintf("ALTER TABLE %s ADD COLUMN extra%d INT DEFAULT 1", []string{"bin", "part", "counter"}[id%3], other%2)
		}
		return fmt.Sprintf("UPDATE part SET label = CONCAT('l', %d) WHERE bin = %d", other, id)
	default:
		amount := s.IntN(15) - 9
		moves[id%counters] += amount
		return fmt.Sprintf("UPDATE counter SET n = n + %d WHERE id = %d", amount, id%counters)
	}
}

func (s *shop) sell(m *member) {
	number, moves := len(s.acknowledged), map[int]int{}
	statements := []string{fmt.Sprintf("INSERT INTO opened VALUES (%d)", number)}
	for range 1 + s.IntN(2) {
		statements = append(statements, s.statement(moves))
	}
	statements = append(statements, fmt.Sprintf("INSERT INTO closed VALUES (%d)", number))
	event, err := m.ExecAndCommitContext(bounded(m.t), func(tx *sql.Tx) error {
		for _, text := range statements {
			if _, err := tx.Exec(text); err != nil {
				return err
			}
		}
		return nil
	}, "")
	// A statement may break a constraint on its own member, which is then simply not acknowledged.
	if m.t.Logf("%s: %s: %v", m.name, strings.Join(statements, "; "), err); err == nil {
		s.acknowledged = append(s.acknowledged, sale{event, moves})
	}
}

func (s *shop) requireConstraints(t *testing.T, m *member) {
	t.Helper()
	snapshot := m.snapshot()
	for query, applies := range map[string]bool{
		"SELECT CONCAT(code, '') AS c FROM bin GROUP BY c HAVING COUNT(*) > 1":          s.unique,
		"SELECT id FROM part WHERE bin + 0 NOT IN (SELECT id + 0 FROM bin)":             s.foreignKey,
		"SELECT id FROM bin WHERE low > high UNION SELECT id FROM counter WHERE n < 0":  s.check,
		"SELECT sale FROM opened WHERE sale NOT IN (SELECT sale FROM closed)":           true,
		"SELECT sale FROM closed WHERE sale NOT IN (SELECT sale FROM opened)":           true,
		"SELECT id FROM bin b WHERE id NOT IN (SELECT id FROM bin WHERE code = b.code)": true,
		"SELECT id FROM part p WHERE id NOT IN (SELECT id FROM part WHERE bin = p.bin)": true,
	} {
		if applies {
			require.Empty(t, rowsOf(t, snapshot, query), "on %s: %s", m.name, query)
		}
	}
	require.NoError(t, snapshot.Close())
}

func (s *shop) requireNothingLost(t *testing.T, m *member) {
	t.Helper()
	parked := map[engine.EventCID]bool{}
	for _, conflict := range m.conflicts() {
		parked[conflict.ID] = true
		for _, follower := range conflict.Followers {
			parked[follower.ID] = true
		}
	}
	applied := strings.Split(m.rows("SELECT sale FROM closed"), " | ")
	sums := [counters]int{counterStart, counterStart, counterStart}
	for number, sale := range s.acknowledged {
		require.NotEqual(t, parked[sale.event], slices.Contains(applied, fmt.Sprint(number)), "sale %d must be either applied or parked", number)
		for counter, amount := range sale.moves {
			if !parked[sale.event] {
				sums[counter] += amount
			}
		}
	}
	require.Equal(t, fmt.Sprintf("%d | %d | %d", sums[0], sums[1], sums[2]), m.rows("SELECT n FROM counter ORDER BY id"))
	s.requireConstraints(t, m)
}

func forEachSeed(t *testing.T, property func(*testing.T, *shop, *cluster)) {
	for seed := range *propertySeeds {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			s, c := newShop(seed), newCluster(t, "a", "b", "c")
			c.members[0].exec(s.schema())
			c.agree()
			property(t, s, c)
			c.heal()
			const everything = "SELECT CONCAT_WS(',', id, code, low, high) FROM bin UNION ALL SELECT CONCAT_WS(',', id, bin, label) FROM part"
			for _, m := range c.members {
				s.requireNothingLost(t, m)
				require.Equal(t, c.members[0].rows(everything), m.rows(everything))
			}
		})
	}
}

func TestRandomTransactionsKeepThePromises(t *testing.T) {
	forEachSeed(t, func(t *testing.T, s *shop, c *cluster) {
		for range 12 {
			// Who is online varies the order and the batches in which events arrive.
			var online []*member
			for _, m := range c.members {
				if s.IntN(2) == 0 {
					m.Pause()
				} else {
					m.Resume()
					online = append(online, m)
				}
			}
			for range s.IntN(12) {
				m := c.members[s.IntN(3)]
				s.sell(m)
			}
			if len(online) > 0 && s.IntN(3) > 0 {
				agree(t, online...)
			}
			s.requireConstraints(t, c.members[s.IntN(3)])
		}
		c.heal()
		t.Logf("%d of %d transactions are parked", c.members[0].Status().Parked, len(s.acknowledged))
	})
}

func TestWithoutConcurrencyNothingParks(t *testing.T) {
	forEachSeed(t, func(t *testing.T, s *shop, c *cluster) {
		for range 10 {
			// One member may be away, as long as it does not write.
			c.heal()
			writer := s.IntN(3)
			c.members[s.IntN(3)].Pause()
			for range s.IntN(6) {
				s.sell(c.members[writer])
			}
		}
		c.heal()
		require.Zero(t, c.members[0].Status().Parked)
	})
}
