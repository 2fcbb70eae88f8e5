package sqlserver

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

func TestFreshnessFunctions(t *testing.T) {
	h := newHost(t)
	a, b := h.connect(), h.connect()
	a.do(counters)
	h.vector = protocol.SyncVector{{1}: {Name: "van", HLC: protocol.HLC{Wall: 1_800_000_000_123_456}, At: time.Now().Add(-time.Hour)}}
	for _, zone := range []string{"SYSTEM", "+05:30", "America/Lima"} {
		a.sees("SET time_zone = ?; SELECT TIMESTAMPDIFF(MINUTE, LAST_SYNC('t'), NOW(6))", "60", zone)
	}
	a.sees("SET @v = LAST_SYNC_DETAIL('t'); SELECT HAS_NEW_UPDATES(@v, 't'), HAS_NEW_UPDATES(LAST_SYNC_DETAIL('t'), 't')", "0,0")
	h.vector[protocol.DeviceID{2}] = protocol.SyncPoint{Name: "never heard from", HLC: protocol.HLC{Wall: 1}}
	a.sees("SELECT LAST_SYNC('t') < NOW() - INTERVAL 10 YEAR, HAS_NEW_UPDATES(@v, 'T', 1, 'x')", "1,1")
	require.Equal(t, []protocol.Object{{Table: "t", Key: []string{"1", "x"}}}, h.asked)

	a.do("BEGIN")
	b.do("UPDATE t SET n = 0 WHERE id = 2")
	a.sees("SELECT KNOWN_STALE('t'), KNOWN_STALE('t', id) FROM t ORDER BY id", "1,0|1,1")
	a.sees("COMMIT; SELECT KNOWN_STALE('t')", "0")
	a.fails("SELECT KNOWN_STALE('misspelt')", 1146)
}

func TestRequireFresh(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do(counters + "; CREATE TABLE o (id INT); CREATE VIEW v AS SELECT * FROM t")
	h.stale = errors.New("too old")
	a.do("SELECT * FROM t; SET swarm_require_fresh = 30; SELECT 1")
	require.ErrorIs(t, a.failure("INSERT INTO o SELECT id FROM v", 1105), h.stale)
	require.Equal(t, []protocol.Object{{Table: "o"}, {Table: "t"}}, h.asked)
	a.sees("SET swarm_require_fresh = 0; SELECT COUNT(*) FROM o", "0")
}

func TestSwarmTables(t *testing.T) {
	h := newHost(t)
	a := h.connect()
	a.do("SET time_zone = '+01:00'")
	a.sees("SELECT name, is_self, last_seen, outstanding FROM swarm_members", "desk,1,1971-01-01 01:00:00.000000,0|van,0,NULL,3")
	a.sees("SELECT m.role, kind, row_key, event_count FROM shop.swarm_conflicts c JOIN swarm_members m ON m.name = c.author", `editor,cell,["1"],2`)
	a.sees("SELECT author, table_names FROM SWARM_EVENTS LIMIT 2", `desk,["t"]|desk,["t"]`)
	require.Less(t, h.events.Load(), int64(5))
	a.sees("SHOW TABLES", "")

	a.do("CALL swarm_resolve('all', 'KEEP'); CALL swarm_resolve((SELECT author FROM swarm_conflicts), 'sql', ?)", "DELETE FROM t")
	require.Equal(t, []string{"all", "keep", "", "van", "sql", "DELETE FROM t"}, h.resolved)
	a.fails("BEGIN; CALL swarm_resolve('all', 'take')", 1227)
}
