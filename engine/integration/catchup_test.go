package integration

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// count makes that many events, eight at a time so that they share disk syncs.
func (m *member) count(row, events int) {
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range events / 8 {
				assert.NoError(m.t, m.try(fmt.Sprint("UPDATE c SET n = n + 1 WHERE id = ", row)))
			}
		})
	}
	writers.Wait()
}

func TestAJoinerReadsWhileALongHistoryArrivesInLots(t *testing.T) {
	c, a, b := pair(t, counterTable)
	a.count(1, 1000)
	c.agree()
	c.pause()
	a.count(1, 400)
	b.count(2, 1200)
	c.heal()
	a.count(1, 400)
	c.agree()
	b.Pause()

	var shown []int
	config := c.config("newcomer")
	node, err := engine.Join(bounded(t), config, a.invite(engine.InviteOptions{}), func(step engine.JoinProgress) {
		if step.Stage != engine.StageHistory || (len(shown) > 0 && shown[len(shown)-1] == step.Events) {
			return
		}
		shown = append(shown, step.Events)
		assert.Greater(t, step.TotalEvents, 3000)
		assert.Equal(t, "1800 | 1200", rowsOf(t, step.Node.DB(), "SELECT n FROM c ORDER BY id"))
		assert.Equal(t, engine.StateCatchingUp, step.Node.Status().State)
		_, err := step.Node.DB().Exec("UPDATE c SET n = 0 WHERE id = 1")
		assert.ErrorContains(t, err, engine.ErrJoining.Error())
	})
	require.NoError(t, err)
	assert.Equal(t, 1, shown[0], "the data is readable before any history")
	assert.GreaterOrEqual(t, len(shown), 2, "the history comes in lots")

	newcomer := c.adopt(node, config)
	assert.Zero(t, newcomer.Status().Counters.Merges, "a lot never ends where the joiner would have to merge")
	newcomer.exec("UPDATE c SET n = n + 1 WHERE id = 2")
	c.heal()
	assert.Equal(t, "1800 | 1201", b.rows("SELECT n FROM c ORDER BY id"))
}

// crawling is a transport whose node answers pulls with empty pages, for ever.
type crawling struct {
	engine.Transport
	transport.Handler
	armed, asked chan struct{}
}

func (c *crawling) Attach(database engine.DatabaseID, handler transport.Handler) (transport.Session, error) {
	c.Handler = handler
	return c.Transport.Attach(database, c)
}

func (c *crawling) HandleStream(ctx context.Context, from engine.DeviceID, service transport.Service, stream transport.Stream) {
	select {
	case <-c.armed:
	default:
		c.Handler.HandleStream(ctx, from, service, stream)
		return
	}
	if service != transport.ServicePull || protocol.ReadFrame(stream, protocol.MaxFrame, new(protocol.PullRequest)) != nil {
		return
	}
	for pace := time.Tick(20 * time.Millisecond); ctx.Err() == nil && protocol.WriteFrame(stream, protocol.PullPage{}) == nil; <-pace {
		select {
		case c.asked <- struct{}{}:
		default:
		}
	}
}

func TestASlowMemberHoldsUpNoOther(t *testing.T) {
	c, a, b := pair(t, counterTable)
	config := c.config("slow")
	network := &crawling{Transport: config.Transport, armed: make(chan struct{}), asked: make(chan struct{})}
	config.Transport = network
	slow := c.add(config)
	c.agree()

	a.Pause()
	b.Pause()
	slow.exec("UPDATE c SET n = 5 WHERE id = 1")
	b.exec("UPDATE c SET n = 7 WHERE id = 2")
	close(network.armed)
	a.Resume()
	<-network.asked
	b.Resume()
	awaitStatus(t, a, "the other member's write", func(engine.Status) bool { return a.rows("SELECT n FROM c WHERE id = 2") == "7" })
	assert.Equal(t, "0", a.rows("SELECT n FROM c WHERE id = 1"))
}
