package integration

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

func TestEventsThatLackTheirParentsAreBounded(t *testing.T) {
	const limit, sent = 4096, 4500
	_, a, b, sender := trio(t)
	require.NoError(t, sender.Close())
	session, err := sender.config.Transport.Attach(a.Info().Database, laterBuild{a.Device()})
	require.NoError(t, err)
	defer func() { require.NoError(t, session.Close()) }()
	require.Eventually(t, func() bool { return len(session.Providers(a.Device())) == 1 }, patience, time.Millisecond)

	status, now := a.Status(), time.Now().Add(time.Minute).UnixMicro()
	for i := range int64(sent) {
		orphan := &protocol.Event{
			Database: status.Database, Author: sender.Device(), HLC: engine.HLC{Wall: now + i}, Parents: []engine.EventCID{{1}},
			Change: protocol.Change{Base: status.Root, Root: status.Root, Tables: []protocol.TableChange{{Name: "c"}}},
		}
		require.NoError(t, orphan.Seal(sender.config.Signer))
		session.BroadcastEvent(protocol.Encode(protocol.Push{Event: orphan.Sealed, Complete: true}))
	}
	// waiting counts the sender's events that come after the given number of them.
	waiting := func(after int64) int {
		covered := engine.HLC{Wall: now + after - 1}
		counts, err := a.HasNewUpdates([]engine.Object{engine.Table("c")}, engine.SyncVector{
			a.Device(): {HLC: covered}, b.Device(): {HLC: covered}, sender.Device(): {HLC: covered},
		})
		require.NoError(t, err)
		return counts[0]
	}
	eventually(t, func() error {
		if last, all := waiting(sent-1), waiting(0); last != 1 || all != limit {
			return fmt.Errorf("%d events wait, and %d of them is the last one sent", all, last)
		}
		return nil
	})
	b.exec("UPDATE c SET n = 1")
	eventually(t, func() error {
		if rows := a.rows("SELECT n FROM c"); rows != "1 | 1" {
			return fmt.Errorf("a has %s", rows)
		}
		return nil
	})
	assert.Empty(t, a.Status().Problems)
}

func TestACorrectedClockLeavesNoHarm(t *testing.T) {
	t.Parallel()
	for _, offset := range []time.Duration{365 * day, -365 * day} {
		t.Run(offset.String(), func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, "a")
			a := c.members[0]
			a.exec(counterTable)
			b, clock := c.addWithClock("b", offset)
			b.exec("UPDATE c SET n = 1 WHERE id = 1")
			c.agree()
			awaitStatus(t, a, "the device to be named", hasProblem("clock"))
			assert.Contains(t, a.Status().Problems[0].Message, "The clock of b is 365 days")

			clock.set(0)
			b.reopen()
			b.run()
			for i, m := range []*member{b, a} {
				began := time.Now().Truncate(time.Millisecond)
				m.exec(fmt.Sprintf("UPDATE c SET n = %d WHERE id = 1", 2+i))
				c.agree()
				var date time.Time
				require.NoError(t, a.DB().QueryRow("SELECT date FROM dolt_log LIMIT 1").Scan(&date))
				assert.WithinRange(t, date, began, time.Now())
				awaitStatus(t, m, "the problem to clear", func(s engine.Status) bool { return untroubled(s) && s.State == engine.StateSynced })
			}
			assert.Equal(t, "3 | 0", b.rows("SELECT n FROM c"))
		})
	}
}

func TestLogsHoldNoRowsOrSecrets(t *testing.T) {
	t.Parallel()
	const row = "Confidential"
	var log bytes.Buffer // the handler's lock guards it
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	c := newCluster(t)
	config := func(name string) engine.NodeConfig {
		config := c.config(name)
		config.Logger = logger
		return config
	}
	a, b := c.add(config("a")), c.add(config("b"))
	a.exec("CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20) UNIQUE)")
	c.agree()
	c.pause()
	for i, m := range c.members {
		m.exec(fmt.Sprintf("INSERT INTO t VALUES (%d, '%s')", i, row))
	}
	c.heal()
	require.Len(t, a.conflicts(), 1)
	require.ErrorContains(t, b.try("INSERT INTO t VALUES (9, '"+row+"')"), row)

	code := a.invite(engine.InviteOptions{TTL: time.Nanosecond})
	_, err := engine.Join(bounded(t), config("late"), code, nil)
	require.ErrorIs(t, err, engine.ErrBadInvite)
	spoilLog(t, a.config.Dir, "DROP TABLE commits")
	b.exec("INSERT INTO t VALUES (5, '" + row + " too')")
	awaitStatus(t, a, "the fault", hasProblem("storage"))
	require.Error(t, a.Close())
	require.NoError(t, b.Close())

	invite, err := engine.ParseInvite(code)
	require.NoError(t, err)
	require.Contains(t, log.String(), "syncing has stopped")
	for _, secret := range []string{row, code, hex.EncodeToString(invite.Secret), fmt.Sprintf("%d", invite.Secret)} {
		assert.NotContains(t, log.String(), secret)
	}
}
