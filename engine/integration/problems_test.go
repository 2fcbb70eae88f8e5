package integration

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// laterBuild stands in for a member that runs a newer release. It links with one device, and ignores what it hears.
type laterBuild struct{ peer engine.DeviceID }

func (l laterBuild) Members() []engine.DeviceID        { return []engine.DeviceID{l.peer} }
func (laterBuild) HandleEvent(engine.DeviceID, []byte) {}
func (laterBuild) HandleHeartbeat([]byte)              {}
func (laterBuild) HandleLink(engine.DeviceID, bool)    {}
func (laterBuild) HandleStream(context.Context, engine.DeviceID, transport.Service, transport.Stream) {
}

func TestANewerMemberIsAProblemWhileLocalWorkGoesOn(t *testing.T) {
	_, a, b := pair(t, counterTable)
	require.NoError(t, b.Close())
	session, err := b.config.Transport.Attach(a.Info().Database, laterBuild{a.Device()})
	require.NoError(t, err)
	defer func() { require.NoError(t, session.Close()) }()
	heartbeat := protocol.Sealed{Version: protocol.Version + 1, Signer: b.Device(), Body: []byte("in a format of the future")}
	heartbeat.Signature, err = b.config.Signer.Sign(fmt.Appendf(nil, "doltswarm/heartbeat/%d\x00%s", heartbeat.Version, heartbeat.Body))
	require.NoError(t, err)
	awaitStatus(t, a, "the newer version", func(s engine.Status) bool {
		session.BroadcastHeartbeat(protocol.Encode(heartbeat))
		return hasProblem("version")(s)
	})
	assert.Contains(t, a.Status().Problems[0].Message, "b runs a newer DoltSwarm")

	a.exec("UPDATE c SET n = 1")
	awaitStatus(t, a, "steps", finalized)
	assert.Equal(t, "1 | 1", a.rows("SELECT n FROM c"))
	require.NoError(t, a.RemoveMember(bounded(t), b.Device()))
	assert.Empty(t, a.Status().Problems)
}

func TestABrokenLogStopsSyncAndLeavesTheDataReadable(t *testing.T) {
	c, a, b := pair(t, counterTable)
	log, err := sql.Open("sqlite3", filepath.Join(a.config.Dir, "events.sqlite")+"?_busy_timeout=60000")
	require.NoError(t, err)
	defer func() { require.NoError(t, log.Close()) }()
	updates := a.Watch(bounded(t))
	_, err = log.Exec("ALTER TABLE commits RENAME TO hidden")
	require.NoError(t, err)
	b.exec("UPDATE c SET n = 1 WHERE id = 1")
	told := false
	for range updates {
		if told = hasProblem("storage")(a.Status()); told {
			break
		}
	}
	require.True(t, told, "a watcher hears of the fault")
	assert.Equal(t, engine.StateFaulty, a.Status().State)
	assert.Contains(t, a.Status().Problems[0].Message, "no such table: commits")

	b.exec("UPDATE c SET n = 2 WHERE id = 2")
	require.Error(t, a.try("INSERT INTO c VALUES (3,3)"))
	require.ErrorContains(t, a.Sync(bounded(t)), "commits")
	assert.Equal(t, "1 | 0", a.rows("SELECT n FROM c"))
	assert.Contains(t, a.exported("c"), "2,0")

	_, err = log.Exec("ALTER TABLE hidden RENAME TO commits")
	require.NoError(t, err)
	c.agree()
	awaitStatus(t, a, "the problem to clear", untroubled)
	assert.Equal(t, "1 | 2", a.rows("SELECT n FROM c"))
}

// brittle is a Signer that panics at the next event once it is armed.
type brittle struct {
	engine.Signer
	armed atomic.Bool
}

func (k *brittle) Sign(message []byte) ([]byte, error) {
	if bytes.HasPrefix(message, []byte("doltswarm/event/")) && k.armed.Swap(false) {
		panic("the token was pulled out")
	}
	return k.Signer.Sign(message)
}

func TestAPanicFailsOneWriteAndBlocksNoOther(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	config, key := c.config("a"), &brittle{Signer: signerFor("a")}
	config.Signer = key
	a := c.add(config)
	a.exec(counterTable)
	key.armed.Store(true)
	require.ErrorContains(t, a.ExecAndCommit(statement("UPDATE c SET n = 1 WHERE id = 1"), ""), "the token was pulled out")
	a.exec("UPDATE c SET n = 2 WHERE id = 2")
	assert.Equal(t, "0 | 2", a.rows("SELECT n FROM c"))
	awaitStatus(t, a, "the problem to clear", untroubled)
}

func TestClosingWhileSyncsComeAndGo(t *testing.T) {
	t.Parallel()
	a := newCluster(t, "a").members[0]
	for range 10 {
		a.reopen()
		node, closed := a.Node, make(chan error, 1)
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				for len(closed) == 0 && t.Context().Err() == nil {
					_ = node.Sync(t.Context()) // it fails once the node is closing
				}
			})
		}
		go func() { closed <- node.Close() }()
		require.Eventually(t, func() bool { return len(closed) == 1 }, patience, time.Millisecond)
		callers.Wait()
		require.NoError(t, <-closed)
	}
}
