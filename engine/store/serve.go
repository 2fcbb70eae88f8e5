package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/nbs"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// A chunk stream carries requests, one at a time. Each is answered by replies
// that together hold one entry for each hash, in order.
type (
	chunkRequest struct {
		Hashes []Hash `cbor:"1,keyasint"`
	}
	chunkReply struct {
		// Chunks are in Dolt's stored form, Snappy and a checksum. One that the provider lacks is empty.
		Chunks [][]byte `cbor:"1,keyasint"`
	}
)

const (
	maxRequestHashes = 16 << 10
	maxRequestBytes  = maxRequestHashes*(hash.ByteLen+1) + 16
	// replyBytes is the size at which a reply is sent.
	replyBytes = 256 << 10
	// servePatience is how long a provider waits on a silent member.
	servePatience = time.Minute
)

// ServeChunks answers a member's SwarmChunkStore until it closes the stream.
// The caller has checked that it is a member.
func (s *Store) ServeChunks(ctx context.Context, stream transport.Stream) error {
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	wire := patientStream{stream, servePatience}
	for {
		var request chunkRequest
		if err := protocol.ReadFrame(wire, maxRequestBytes, &request); errors.Is(err, io.EOF) {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("read a request for chunks: %w", err)
		}
		for batch := range slices.Chunk(doltAddresses(request.Hashes), readBatch) {
			if err := s.sendChunks(ctx, wire, batch); err != nil {
				return fmt.Errorf("serve chunks: %w", err)
			}
		}
	}
}

func (s *Store) sendChunks(ctx context.Context, wire io.Writer, addresses []hash.Hash) error {
	found, err := s.chunks.stored(ctx, addresses)
	if err != nil {
		return err
	}
	var reply chunkReply
	size := 0
	for i, stored := range found {
		packed, err := packForWire(stored)
		if err != nil {
			return err
		}
		reply.Chunks = append(reply.Chunks, packed)
		if size += len(packed); size >= replyBytes || i == len(found)-1 {
			if err := protocol.WriteFrame(wire, reply); err != nil {
				return err
			}
			reply.Chunks, size = reply.Chunks[:0], 0
		}
	}
	return nil
}

func packForWire(stored nbs.ToChunker) ([]byte, error) {
	switch stored := stored.(type) {
	case nil:
		return nil, nil
	case nbs.CompressedChunk:
		return stored.FullCompressedChunk, nil
	default:
		// An archive's chunks need its dictionary, which Dolt does not hand out.
		chunk, err := expandChunk(stored)
		if err != nil {
			return nil, err
		}
		return nbs.ChunkToCompressedChunk(chunk).FullCompressedChunk, nil
	}
}

// patientStream fails once no bytes have moved for a while, however long a whole message takes.
type patientStream struct {
	transport.Stream
	patience time.Duration
}

func (p patientStream) Read(buffer []byte) (int, error) {
	// A stream that the other end has closed may refuse a deadline, yet has bytes or io.EOF to give.
	_ = p.SetDeadline(time.Now().Add(p.patience))
	return p.Stream.Read(buffer)
}

func (p patientStream) Write(data []byte) (written int, err error) {
	for piece := range slices.Chunk(data, 64<<10) {
		if err := p.SetDeadline(time.Now().Add(p.patience)); err != nil {
			return written, err
		}
		n, err := p.Stream.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
