package main

import (
	"context"
	"sync/atomic"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// countedTransport counts what reaches a node.
type countedTransport struct {
	engine.Transport
	pushes, pushBytes, heartbeats, streams atomic.Int64
}

// The places in the Counts of a reply to "received".
const (
	countPushes = iota
	countPushBytes
	countHeartbeats
	countStreams
	countKinds
)

func (c *countedTransport) received(_ context.Context, _ request, r *reply) error {
	r.Counts = []int{
		countPushes: int(c.pushes.Load()), countPushBytes: int(c.pushBytes.Load()),
		countHeartbeats: int(c.heartbeats.Load()), countStreams: int(c.streams.Load()),
	}
	return nil
}

func (c *countedTransport) Attach(database engine.DatabaseID, handler transport.Handler) (transport.Session, error) {
	return c.Transport.Attach(database, countedHandler{handler, c})
}

type countedHandler struct {
	transport.Handler
	counts *countedTransport
}

func (h countedHandler) HandleEvent(from engine.DeviceID, payload []byte) {
	h.counts.pushes.Add(1)
	h.counts.pushBytes.Add(int64(len(payload)))
	h.Handler.HandleEvent(from, payload)
}

func (h countedHandler) HandleHeartbeat(payload []byte) {
	h.counts.heartbeats.Add(1)
	h.Handler.HandleHeartbeat(payload)
}

func (h countedHandler) HandleStream(ctx context.Context, from engine.DeviceID, service transport.Service, stream transport.Stream) {
	h.counts.streams.Add(1)
	h.Handler.HandleStream(ctx, from, service, stream)
}
