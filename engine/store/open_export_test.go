package store

import "time"

// EndGrace makes GC spare only what is pinned, live or used while it runs.
func (s *Store) EndGrace() {
	s.chunks.inUse.mu.Lock()
	defer s.chunks.inUse.mu.Unlock()
	s.chunks.inUse.grace = 0
}

// SetPatience changes how long a provider may stall.
func (s *SwarmChunkStore) SetPatience(patience time.Duration) { s.patience = patience }

// ChunkReply lets tests play a provider.
type ChunkReply = chunkReply

// UsageLimit is the number of hashes that the store remembers for GC.
const UsageLimit = usageLimit
