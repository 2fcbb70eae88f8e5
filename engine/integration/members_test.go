package integration

import (
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

func TestBadInvitesChangeNothing(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "a")
	a := c.members[0]
	used := a.invite(engine.InviteOptions{})
	_, err := c.join("b", " "+strings.ToUpper(used[:40])+"\n"+used[40:])
	require.NoError(t, err)
	c.agree()
	before := a.Status()

	fresh := a.invite(engine.InviteOptions{})
	forged, err := engine.ParseInvite(fresh)
	require.NoError(t, err)
	forged.Secret[0]++
	for reason, code := range map[string]string{
		"already been used": used,
		"expired":           a.invite(engine.InviteOptions{TTL: time.Nanosecond}),
		"mistyped":          fresh[:50] + fresh[51:],
		"starts with":       "hello",
		"does not know":     forged.Code(),
	} {
		_, err := c.join("c", code)
		require.ErrorIs(t, err, engine.ErrBadInvite)
		require.ErrorContains(t, err, reason)
	}
	assert.Equal(t, before.Events, a.Status().Events)
}

func TestALateMemberJoinsThroughAnother(t *testing.T) {
	c, a, b := pair(t, counterTable)
	a.Pause()
	late, err := c.join("late", b.invite(engine.InviteOptions{Role: engine.Editor}))
	require.NoError(t, err)
	late.exec("UPDATE c SET n = 3 WHERE id = 1")
	a.exec("UPDATE c SET n = 4 WHERE id = 2")
	c.heal()
	assert.Equal(t, "3 | 4", a.rows("SELECT n FROM c ORDER BY id"))
	assert.Equal(t, "a,owner | b,owner | late,editor", a.rows("SELECT name, role FROM swarm_members"))

	_, err = late.Invite(engine.InviteOptions{})
	require.ErrorIs(t, err, engine.ErrNotAllowed)
	require.ErrorIs(t, late.RemoveMember(bounded(t), a.Device()), engine.ErrNotAllowed)
	require.NoError(t, late.RenameMember(bounded(t), late.Device(), "Van 2"))
	require.NoError(t, a.SetRole(bounded(t), b.Device(), engine.Editor))
	require.ErrorIs(t, a.SetRole(bounded(t), a.Device(), engine.Editor), engine.ErrNotAllowed)
	c.agree()
	assert.Equal(t, "a,owner | b,editor | Van 2,editor", b.rows("SELECT name, role FROM swarm_members"))

	require.NoError(t, late.Leave(bounded(t)))
	awaitStatus(t, a, "the member to leave", func(s engine.Status) bool { return len(s.Members) == 2 })
}

// requireNothingServed asks a member for its events and chunks over the given device's own transport.
func requireNothingServed(t *testing.T, from engine.Transport, of *member) {
	for _, service := range []transport.Service{transport.ServicePull, transport.ServiceChunks, transport.ServiceMembership} {
		stream, err := from.Dial(bounded(t), of.Device(), of.Info().Database, service)
		require.NoError(t, err)
		_ = protocol.WriteFrame(stream, protocol.PullRequest{}) // the member may have hung up already
		answer, _ := io.ReadAll(stream)
		assert.Empty(t, answer)
		_ = stream.Close()
	}
}

func TestAStrangerIsServedNothing(t *testing.T) {
	c, a, _ := pair(t, counterTable)
	requireNothingServed(t, c.config("stranger").Transport, a)
}

type directory map[engine.DeviceID]string

func (d directory) Lookup(device engine.DeviceID) (string, bool) {
	name, known := d[device]
	return name, known
}

// token is a Signer whose private key the engine cannot reach.
type token struct {
	engine.Signer
	uses atomic.Int64
}

func (k *token) Sign(message []byte) ([]byte, error) {
	k.uses.Add(1)
	return k.Signer.Sign(message)
}

func TestCustomIdentityAndSigner(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	config, key := c.config("a"), &token{Signer: signerFor("a")}
	config.Signer, config.Identity = key, directory{signerFor("b").Device(): "Front desk"}
	a := c.add(config)

	_, err := c.join("unlisted", a.invite(engine.InviteOptions{}))
	require.ErrorContains(t, err, "not in the directory")
	b, err := c.join("b", a.invite(engine.InviteOptions{}))
	require.NoError(t, err)
	assert.Equal(t, "a | Front desk", b.rows("SELECT name FROM swarm_members"))
	assert.Positive(t, key.uses.Load())
}

func TestOneTransportCarriesSeveralDatabases(t *testing.T) {
	c, a, b := pair(t, counterTable)
	second := &cluster{t: t, network: c.network}
	for _, m := range []*member{a, b} {
		config := m.config
		config.Dir, config.Repo.RepoName = t.TempDir(), "survey"
		second.add(config)
	}
	second.members[1].exec("CREATE TABLE plot (id INT PRIMARY KEY)")
	second.agree()
	assert.Equal(t, "plot", second.members[0].rows("SHOW TABLES"))
	assert.Equal(t, "c", a.rows("SHOW TABLES"))
}

func TestAnInterruptedJoinResumes(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "a")
	c.members[0].exec(counterTable)
	code, config := c.members[0].invite(engine.InviteOptions{}), c.config("b")
	ctx, cancel := context.WithCancel(bounded(t))
	_, err := engine.Join(ctx, config, code, func(progress engine.JoinProgress) {
		if progress.Stage == engine.StageHistory {
			cancel()
		}
	})
	require.ErrorIs(t, err, context.Canceled)

	node, err := engine.Join(bounded(t), config, code, nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, node.Close()) }()
	assert.Equal(t, "2", rowsOf(t, node.DB(), "SELECT COUNT(*) FROM c"))
}
