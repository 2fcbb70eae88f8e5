package integration

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/transport/memory"
)

// patience bounds every wait. It is only reached when a test fails.
const patience = 60 * time.Second

var repo = engine.RepoID{Org: "test", RepoName: "shop"}

// cluster is a database whose members run in this process.
type cluster struct {
	t       testing.TB
	network *memory.Network
	members []*member
}

type member struct {
	*engine.Node
	t      testing.TB
	name   string
	config engine.NodeConfig
}

func signerFor(name string) engine.Signer {
	seed := sha256.Sum256([]byte(name))
	return protocol.KeySigner(ed25519.NewKeyFromSeed(seed[:]))
}

// newCluster founds a database on the first name, and has the others join.
func newCluster(t testing.TB, names ...string) *cluster {
	c := &cluster{t: t, network: memory.NewNetwork()}
	for _, name := range names {
		c.add(c.config(name))
	}
	if len(names) > 0 {
		c.agree()
	}
	return c
}

func (c *cluster) config(name string) engine.NodeConfig {
	signer := signerFor(name)
	return engine.NodeConfig{
		Dir: c.t.TempDir(), Repo: repo, Signer: signer, DeviceName: name,
		Transport: c.network.Transport(signer.Device()), HeartbeatInterval: 250 * time.Millisecond,
		Logger: slog.New(slog.NewTextHandler(c.t.Output(), nil)).With("member", name),
	}
}

func (c *cluster) add(config engine.NodeConfig) *member {
	if len(c.members) == 0 {
		node, err := engine.OpenNode(config)
		require.NoError(c.t, err)
		return c.adopt(node, config)
	}
	node, err := engine.Join(bounded(c.t), config, c.members[0].invite(engine.InviteOptions{}), nil)
	require.NoError(c.t, err)
	return c.adopt(node, config)
}

func (c *cluster) join(name, code string) (*member, error) {
	config := c.config(name)
	node, err := engine.Join(bounded(c.t), config, code, nil)
	if err != nil {
		return nil, err
	}
	return c.adopt(node, config), nil
}

func (c *cluster) adopt(node *engine.Node, config engine.NodeConfig) *member {
	m := &member{Node: node, t: c.t, name: config.DeviceName, config: config}
	c.t.Cleanup(func() { require.NoError(c.t, m.Close()) })
	m.run()
	c.members = append(c.members, m)
	return m
}

func (c *cluster) pause() {
	for _, m := range c.members {
		m.Pause()
	}
}

// heal brings everyone online and waits until they agree. A paused member first finalizes what it
// wrote, because which side of a clash is parked depends on whether it has.
func (c *cluster) heal() {
	for _, m := range c.members {
		awaitStatus(c.t, m, "its offline work to be finalized", func(s engine.Status) bool {
			return s.State != engine.StatePaused || finalized(s)
		})
	}
	for _, m := range c.members {
		m.Resume()
	}
	c.agree()
}

func (c *cluster) agree() {
	c.t.Helper()
	agree(c.t, c.members...)
}

type hasStatus interface{ Status() engine.Status }

// agree waits until members have finalized the same history and hold the same data.
func agree[M hasStatus](t testing.TB, members ...M) {
	t.Helper()
	eventually(t, func() error {
		first := members[0].Status()
		for _, m := range members {
			if s := m.Status(); s.Tentative > 0 || s.Root != first.Root || s.Commit != first.Commit || s.Parked != first.Parked {
				return fmt.Errorf("members do not agree:\n%+v\n%+v", first, s)
			}
		}
		return nil
	})
}

func eventually(t testing.TB, check func() error) {
	t.Helper()
	var err error
	// A long wait looks less often, so that it leaves the processor to what it is waiting for.
	for began := time.Now(); time.Since(began) < patience; time.Sleep(2*time.Millisecond + min(time.Since(began)/10, 30*time.Millisecond)) {
		if err = check(); err == nil {
			return
		}
	}
	t.Fatal(err)
}

func awaitStatus(t testing.TB, m hasStatus, what string, holds func(engine.Status) bool) {
	t.Helper()
	eventually(t, func() error {
		if status := m.Status(); !holds(status) {
			return fmt.Errorf("waited in vain for %s: %+v", what, status)
		}
		return nil
	})
}

func finalized(s engine.Status) bool { return s.Tentative == 0 }

func inState(state engine.State) func(engine.Status) bool {
	return func(s engine.Status) bool { return s.State == state }
}

func bounded(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	return ctx
}

// run puts the member on the network until it is closed.
func (m *member) run() {
	node := m.Node
	go func() { _ = node.Run(context.Background()) }()
	awaitStatus(m.t, m, "the link", func(s engine.Status) bool {
		for _, other := range s.Members {
			if other.Self {
				return other.Online
			}
		}
		return true
	})
}

// reopen closes the member and opens its folder again, off the network.
func (m *member) reopen() {
	require.NoError(m.t, m.Close())
	var err error
	m.Node, err = engine.OpenNode(m.config)
	require.NoError(m.t, err)
}

func (m *member) invite(options engine.InviteOptions) string {
	code, err := m.Invite(options)
	require.NoError(m.t, err)
	return code
}

// try runs a script in one connection, and stops at the first error.
func (m *member) try(script string) error {
	ctx := bounded(m.t)
	conn, err := m.DB().Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		_, _ = conn.ExecContext(ctx, "ROLLBACK")
		_ = conn.Close()
	}()
	for statement, err := range sqlserver.Split(strings.NewReader(script)) {
		if err == nil {
			_, err = conn.ExecContext(ctx, statement.Text)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", statement.Text, err)
		}
	}
	return nil
}

func (m *member) exec(script string) {
	m.t.Helper()
	require.NoError(m.t, m.try(script))
}

// rows returns a query's result with cells split by commas and rows by " | ".
func (m *member) rows(query string, args ...any) string {
	m.t.Helper()
	return rowsOf(m.t, m.DB(), query, args...)
}

type querier interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

func rowsOf(t testing.TB, db querier, query string, args ...any) string {
	t.Helper()
	rows, err := db.QueryContext(bounded(t), query, args...)
	require.NoError(t, err, query)
	defer func() { require.NoError(t, rows.Close()) }()
	columns, err := rows.ColumnTypes()
	require.NoError(t, err)
	var lines []string
	for rows.Next() {
		values, targets, cells := make([]any, len(columns)), make([]any, len(columns)), make([]string, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		require.NoError(t, rows.Scan(targets...))
		for i, value := range values {
			cells[i] = "NULL"
			if text := sqlserver.Text(value, columns[i]); text != nil {
				cells[i] = *text
			}
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	require.NoError(t, rows.Err(), query)
	return strings.Join(lines, " | ")
}

func (m *member) conflicts() []engine.Conflict {
	m.t.Helper()
	conflicts, err := m.Conflicts(bounded(m.t))
	require.NoError(m.t, err)
	return conflicts
}

func (m *member) resolveAll(how string) {
	m.t.Helper()
	_, err := m.ResolveAll(bounded(m.t), engine.Resolution{How: engine.How(how)})
	require.NoError(m.t, err)
}

func statement(query string, args ...any) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	}
}
