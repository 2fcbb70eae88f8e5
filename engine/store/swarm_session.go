package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/nbs"
	"github.com/golang/snappy"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// chunkReceiver takes a checked chunk in both forms. Its error ends the request.
type chunkReceiver func(nbs.CompressedChunk, chunks.Chunk) error

// swarmSession is one fetch's use of the swarm. It keeps its streams open between requests.
type swarmSession struct {
	swarm    *SwarmChunkStore
	prefer   protocol.DeviceID
	progress func(bytes int64)
	received int64
	streams  map[protocol.DeviceID]transport.Stream
	// dropped holds the providers that are not asked again, and why.
	dropped map[protocol.DeviceID]error
}

func (s *SwarmChunkStore) newSession(prefer protocol.DeviceID, progress func(int64)) *swarmSession {
	return &swarmSession{
		swarm: s, prefer: prefer, progress: progress,
		streams: map[protocol.DeviceID]transport.Stream{}, dropped: map[protocol.DeviceID]error{},
	}
}

func (s *swarmSession) hangUp() {
	for device := range s.streams {
		s.hangUpOn(device)
	}
}

func (s *swarmSession) hangUpOn(device protocol.DeviceID) {
	if stream, open := s.streams[device]; open {
		_ = stream.Close() // Nothing that was written to it still matters.
		delete(s.streams, device)
	}
}

// get hands each of the chunks to receive once, in any order.
func (s *swarmSession) get(ctx context.Context, addresses []hash.Hash, receive chunkReceiver) error {
	var uncached []hash.Hash
	for _, address := range addresses {
		packed, ok := s.swarm.cached(address)
		if !ok {
			uncached = append(uncached, address)
			continue
		}
		chunk, err := expandChunk(packed)
		if err != nil {
			return err
		}
		if err := receive(packed, chunk); err != nil {
			return err
		}
	}
	for batch := range slices.Chunk(uncached, maxRequestHashes) {
		if err := s.gather(ctx, batch, receive); err != nil {
			return err
		}
	}
	return nil
}

// gather goes round the providers for as long as a round gains something.
func (s *swarmSession) gather(ctx context.Context, wanted []hash.Hash, receive chunkReceiver) error {
	asked := false
	for gaining := true; gaining; {
		gaining = false
		for _, provider := range s.swarm.providers(s.prefer) {
			device := provider.Device()
			if s.dropped[device] != nil {
				continue
			}
			if asked {
				s.swarm.retries.Add(1)
			}
			asked = true
			_, reused := s.streams[device]
			var refusal error
			rest, err := s.ask(ctx, provider, wanted, func(packed nbs.CompressedChunk, chunk chunks.Chunk) error {
				refusal = receive(packed, chunk)
				return refusal
			})
			gained := len(rest) < len(wanted)
			if err != nil {
				s.hangUpOn(device)
				if ours := errors.Join(refusal, ctx.Err()); ours != nil {
					return ours
				}
				s.swarm.noteFailure(device)
				// A link that broke after it had carried something gets another chance, after the others.
				if errors.Is(err, ErrDamaged) || (!gained && !reused) {
					s.dropped[device] = err
				}
			}
			if wanted = rest; len(wanted) == 0 {
				return nil
			}
			gaining = gaining || gained || (err != nil && reused)
		}
	}
	s.swarm.exhausted.Add(1)
	err := fmt.Errorf("%w: %d chunks are lacking, such as %s", ErrUnavailable, len(wanted), wanted[0])
	for device, cause := range s.dropped {
		// The cause is not wrapped: damage there is no damage here.
		err = fmt.Errorf("%w; device %s: %s", err, device.Short(), cause.Error())
	}
	return err
}

// ask makes one request, and returns the chunks that it did not get.
func (s *swarmSession) ask(ctx context.Context, provider transport.Provider, wanted []hash.Hash, receive chunkReceiver) ([]hash.Hash, error) {
	stream, err := s.streamTo(ctx, provider)
	if err != nil {
		return wanted, err
	}
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	wire := patientStream{stream, s.swarm.patience}
	request := chunkRequest{Hashes: make([]Hash, len(wanted))}
	for i, address := range wanted {
		request.Hashes[i] = Hash(address)
	}
	if err := protocol.WriteFrame(wire, request); err != nil {
		return wanted, err
	}
	var lacking []hash.Hash
	for len(wanted) > 0 {
		var reply chunkReply
		if err := protocol.ReadFrame(wire, protocol.MaxFrame, &reply); err != nil {
			return append(lacking, wanted...), err
		}
		if len(reply.Chunks) == 0 || len(reply.Chunks) > len(wanted) {
			return append(lacking, wanted...), fmt.Errorf("%w: a reply has %d chunks for %d hashes", ErrDamaged, len(reply.Chunks), len(wanted))
		}
		for _, data := range reply.Chunks {
			if len(data) == 0 {
				lacking = append(lacking, wanted[0])
			} else if err := s.accept(wanted[0], data, receive); err != nil {
				return append(lacking, wanted...), err
			}
			wanted = wanted[1:]
		}
		if s.progress != nil {
			s.progress(s.received)
		}
	}
	return lacking, nil
}

func (s *swarmSession) streamTo(ctx context.Context, provider transport.Provider) (transport.Stream, error) {
	if stream, open := s.streams[provider.Device()]; open {
		return stream, nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.swarm.patience)
	defer cancel()
	stream, err := provider.Open(ctx, transport.ServiceChunks)
	if err == nil {
		s.streams[provider.Device()] = stream
	}
	return stream, err
}

// accept checks the bytes that came for an address, and passes them on.
func (s *swarmSession) accept(address hash.Hash, data []byte, receive chunkReceiver) error {
	const checksumBytes = 4
	if size, err := snappy.DecodedLen(data); err != nil || size > maxChunkBytes || len(data) <= checksumBytes {
		return fmt.Errorf("%w: chunk %s has an impossible size", ErrDamaged, address)
	}
	packed, err := nbs.NewCompressedChunk(address, data)
	if err != nil {
		return fmt.Errorf("%w: chunk %s: %w", ErrDamaged, address, err)
	}
	chunk, err := unpackChunk(packed)
	if err != nil {
		return err
	}
	s.received += int64(len(data))
	s.swarm.received.Add(uint64(len(data)))
	s.swarm.remember(packed)
	return receive(packed, chunk)
}
