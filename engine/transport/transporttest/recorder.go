package transporttest

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// Recorder is a Handler that keeps what it is given, for a test to look at.
// Unless told otherwise it answers a stream with the caller's id and the
// service, then echoes it.
type Recorder struct {
	// OnEvent, OnLink and OnStream, if set before Attach, are called by the
	// methods of the same name. OnStream replaces the echo.
	OnEvent  func(from protocol.DeviceID, payload []byte)
	OnLink   func(device protocol.DeviceID, up bool)
	OnStream func(ctx context.Context, stream transport.Stream)

	mu         sync.Mutex
	members    []protocol.DeviceID
	events     map[protocol.DeviceID][]string
	heartbeats []string
	links      map[protocol.DeviceID][]bool
}

// SetMembers replaces the member list. The session has yet to be told.
func (r *Recorder) SetMembers(members ...protocol.DeviceID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.members = members
}

// Members returns what SetMembers was last given.
func (r *Recorder) Members() []protocol.DeviceID {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.members
}

// HandleEvent records an event.
func (r *Recorder) HandleEvent(from protocol.DeviceID, payload []byte) {
	if r.OnEvent != nil {
		r.OnEvent(from, payload)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.events == nil {
		r.events = map[protocol.DeviceID][]string{}
	}
	r.events[from] = append(r.events[from], string(payload))
}

// HandleHeartbeat records a heartbeat.
func (r *Recorder) HandleHeartbeat(payload []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heartbeats = append(r.heartbeats, string(payload))
}

// HandleLink records a link's coming or going.
func (r *Recorder) HandleLink(device protocol.DeviceID, up bool) {
	if r.OnLink != nil {
		r.OnLink(device, up)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.links == nil {
		r.links = map[protocol.DeviceID][]bool{}
	}
	r.links[device] = append(r.links[device], up)
}

// HandleStream serves a stream.
func (r *Recorder) HandleStream(ctx context.Context, from protocol.DeviceID, service transport.Service, stream transport.Stream) {
	if r.OnStream != nil {
		r.OnStream(ctx, stream)
	} else if _, err := stream.Write(append(from[:], byte(service))); err == nil {
		_, _ = io.Copy(stream, stream) // the caller sees any failure
	}
}

// Events lists what a device has sent, in order of arrival.
func (r *Recorder) Events(from protocol.DeviceID) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events[from])
}

// Heartbeats lists the heartbeats in order of arrival.
func (r *Recorder) Heartbeats() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.heartbeats)
}

// Links lists every report about a device's link.
func (r *Recorder) Links(device protocol.DeviceID) []bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.links[device])
}

// Linked reports whether a device's link was last said to be up.
func (r *Recorder) Linked(device protocol.DeviceID) bool {
	links := r.Links(device)
	return len(links) > 0 && links[len(links)-1]
}
