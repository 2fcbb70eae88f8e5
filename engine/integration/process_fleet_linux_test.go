package integration

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/internal/netlab"
)

var faultSeed = flag.Uint64("fault-seed", 1, "the seed for the order and the moments of faults")

// Each write adds an entry and counts it in the tally, so one that is lost,
// applied twice or applied in part shows. Writes to the notice clash,
// and may take later ones with them. A greeting is never parked.
const fleetTables = `CREATE TABLE entry (id BIGINT PRIMARY KEY, padding LONGTEXT);
	CREATE TABLE tally (id INT PRIMARY KEY, n INT); INSERT INTO tally VALUES (1, 0);
	CREATE TABLE greeting (id BIGINT PRIMARY KEY);
	CREATE TABLE notice (id INT PRIMARY KEY, entry BIGINT); INSERT INTO notice VALUES (1, 0)`

const untallied = "SELECT (SELECT COUNT(*) FROM entry) - n FROM tally"

func entryScript(id int64, padding string, clashing bool) string {
	script := fmt.Sprintf("BEGIN; INSERT INTO entry VALUES (%d, '%s'); UPDATE tally SET n = n + 1 WHERE id = 1; ", id, padding)
	if clashing {
		script += fmt.Sprintf("UPDATE notice SET entry = %d WHERE id = 1; ", id)
	}
	return script + "COMMIT"
}

// fleet is a database whose members are processes, and a record of the writes that they acknowledged.
type fleet struct {
	t       *testing.T
	members []*process
	random  *rand.Rand
	lastID  atomic.Int64

	mu           sync.Mutex
	acknowledged []string
}

// newFleet starts the members, on the lab's LAN or, if that is nil, on loopback.
func newFleet(t *testing.T, lab *netlab.Lab, size int) *fleet {
	f := &fleet{t: t, random: rand.New(rand.NewPCG(*faultSeed, 0))}
	for i := range size {
		var host *netlab.Host
		if lab != nil {
			host = lab.NewHost()
		}
		f.add(newProcess(t, string(rune('a'+i)), host).start())
	}
	return f
}

// add has the first member found the database, and the others join it.
func (f *fleet) add(p *process) {
	if len(f.members) == 0 {
		p.do("create", p.database)
		p.exec(fleetTables)
	} else {
		p.joinThrough(f.members[0])
	}
	f.members = append(f.members, p)
	agree(f.t, f.members...)
}

// attempt makes one write, and records it if it is acknowledged.
func (f *fleet) attempt(p *process, padding string, clashing bool) (id string, err error) {
	next := f.lastID.Add(1)
	id = strconv.FormatInt(next, 10)
	if err = p.try(entryScript(next, padding, clashing)); err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.acknowledged = append(f.acknowledged, id)
	}
	return id, err
}

func (f *fleet) write(p *process) string {
	f.t.Helper()
	id, err := f.attempt(p, "", false)
	require.NoError(f.t, err, p.name)
	return id
}

// clash has each member write while none can hear the others, so that all but one of the writes will be parked.
func (f *fleet) clash(members ...*process) {
	f.t.Helper()
	for _, p := range members {
		_, err := f.attempt(p, "", true)
		require.NoError(f.t, err, p.name)
	}
}

// noise is text of a given length that does not compress to under half.
func noise(seed uint64, size int) string {
	random, text := rand.New(rand.NewPCG(seed, 1)), make([]byte, size)
	for i := range text {
		text[i] = 'A' + byte(random.IntN(26)) + 32*byte(random.IntN(2))
	}
	return string(text)
}

// keepWriting has members write, whether they can or not, until stop is called. A few writes are large, and a few may clash.
func (f *fleet) keepWriting(pause time.Duration, members ...*process) (stop func()) {
	done := make(chan struct{})
	var writers sync.WaitGroup
	for _, p := range members {
		random := rand.New(rand.NewPCG(f.random.Uint64(), 0))
		writers.Go(func() {
			for {
				padding := ""
				if random.IntN(20) == 0 {
					padding = noise(random.Uint64(), 50_000)
				}
				_, _ = f.attempt(p, padding, random.IntN(30) == 0) // only what is acknowledged counts
				select {
				case <-done:
					return
				case <-time.After(pause):
				}
			}
		})
	}
	stop = sync.OnceFunc(func() {
		close(done)
		writers.Wait()
	})
	f.t.Cleanup(stop)
	return stop
}

func (f *fleet) written() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.acknowledged)
}

// awaitWrites returns once count more writes have been acknowledged.
func (f *fleet) awaitWrites(count int) {
	f.t.Helper()
	want := len(f.written()) + count
	eventually(f.t, func() error {
		if got := len(f.written()); got < want {
			return fmt.Errorf("writes have stopped, at %d", got)
		}
		return nil
	})
}

func (p *process) awaitEntry(id string) {
	p.t.Helper()
	p.awaitRows(id, "SELECT id FROM entry WHERE id = %s", id)
}

// requireHolds checks that each of the writes is wholly applied or parked on a member that is at rest.
func requireHolds(p *process, ids []string) {
	p.t.Helper()
	require.Equal(p.t, "0", p.rows(untallied), "%s holds part of a write", p.name)
	held := map[string]bool{}
	for id := range strings.SplitSeq(p.rows("SELECT id FROM entry"), " | ") {
		held[id] = true
	}
	for _, conflict := range p.conflicts() {
		for _, event := range append(conflict.Followers, conflict.Event) {
			for _, table := range report[engine.EventDetail](p, "log", event.ID.String()).Diff {
				for _, row := range table.Rows {
					held[row.Key[0]] = held[row.Key[0]] || table.Table == "entry"
				}
			}
		}
	}
	require.Empty(p.t, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return held[id] }), "%s has lost these acknowledged writes", p.name)
}

// requireNothingLost waits for the members to agree, and checks each one's data and log.
func (f *fleet) requireNothingLost() {
	f.t.Helper()
	for _, p := range f.members {
		// The list may be longer than the fleet, by a lost device or the old key of a copy.
		awaitStatus(f.t, p, "everyone", func(s engine.Status) bool {
			online := slices.DeleteFunc(s.Members, func(member engine.MemberStatus) bool { return !member.Online })
			return len(online) == len(f.members) && s.State != engine.StateFaulty
		})
	}
	agree(f.t, f.members...)
	for _, p := range f.members {
		requireHolds(p, f.written())
		p.do("check", p.database)
	}
}
