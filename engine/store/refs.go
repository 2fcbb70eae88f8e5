package store

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/dolthub/dolt/go/gen/fb/serial"
	"github.com/dolthub/dolt/go/store/datas"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/dolt/go/store/prolly/message"
	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/types"
	flatbuffers "github.com/dolthub/flatbuffers/v23/go"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// The refs are written here rather than through Dolt's calls, which move one
// ref, and sync the disk, at a time.
const (
	mainRef             = "refs/heads/main"
	mainWorkingRef      = "workingSets/heads/main"
	tentativeRef        = "refs/heads/tentative"
	tentativeWorkingRef = "workingSets/heads/tentative"
	// keptRef heads a chain of address maps, each naming kept hashes and the map before it.
	keptRef = "refs/internal/kept"

	keptPerLink = 1024
)

// Keep makes roots or commits durable, and safe from GC for ever, with one disk sync.
//
// After a failed write, such as on a full disk, the store still reads all that
// it held and takes writes into memory. Keep, Publish and Save go on failing
// until there is room, and then succeed with nothing lost.
func (s *Store) Keep(ctx context.Context, hashes []Hash) error {
	return s.moveRefs(ctx, hashes, nil)
}

// Publish durably points main at the commit tip, which need not descend from the
// last one, and both its working set and the branch tentative at the root current.
func (s *Store) Publish(ctx context.Context, tip, current Hash) error {
	return s.Save(ctx, nil, tip, current)
}

// Save is Keep and Publish in one atomic step, with one disk sync.
func (s *Store) Save(ctx context.Context, keep []Hash, tip, current Hash) error {
	branches, err := s.writeBranches(ctx, tip, current)
	if err != nil {
		return fmt.Errorf("publish commit %s: %w", tip, err)
	}
	return s.moveRefs(ctx, keep, branches)
}

// Published returns what the last Publish or Save was given.
func (s *Store) Published(ctx context.Context) (tip, current Hash, err error) {
	_, refs, err := s.readRefs(ctx)
	if err != nil {
		return tip, current, err
	}
	head, err := refs.Get(ctx, mainRef)
	if err != nil {
		return tip, current, err
	}
	tentative, err := refs.Get(ctx, tentativeRef)
	if err != nil {
		return tip, current, err
	}
	commit, err := s.readCommitMessage(ctx, tentative)
	if err != nil {
		return tip, current, err
	}
	return Hash(head), Hash(commit.RootBytes()), nil
}

func (s *Store) readCommitMessage(ctx context.Context, address hash.Hash) (*serial.Commit, error) {
	commit, err := datas.LoadCommitAddr(ctx, s.db.ValueReadWriter(), address)
	if err != nil {
		return nil, err
	}
	return serial.TryGetRootAsCommit(commit.NomsValue().(types.SerialMessage), serial.MessagePrefixSz)
}

// writeBranches stores what the branches' refs will point at.
func (s *Store) writeBranches(ctx context.Context, tip, current Hash) (map[string]hash.Hash, error) {
	if err := s.chunks.require(ctx, hash.Hash(tip), hash.Hash(current)); err != nil {
		return nil, err
	}
	head, err := s.readCommitMessage(ctx, hash.Hash(tip))
	if err != nil {
		return nil, err
	}
	finalized, tentative := Hash(head.RootBytes()), tip
	if current != finalized {
		tentative, err = s.Commit(ctx, protocol.CommitSpec{
			Parents: []Hash{tip}, Root: current, At: head.UserTimestampMillis() * 1000,
			Name: ownName, Email: ownEmail, Message: "Changes that are not final yet",
		})
		if err != nil {
			return nil, err
		}
	}
	refs := map[string]hash.Hash{mainRef: hash.Hash(tip), tentativeRef: hash.Hash(tentative)}
	for name, staged := range map[string]Hash{mainWorkingRef: finalized, tentativeWorkingRef: current} {
		if refs[name], err = s.putMessage(ctx, workingSetMessage(current, staged)); err != nil {
			return nil, err
		}
	}
	return refs, nil
}

func (s *Store) moveRefs(ctx context.Context, keep []Hash, moved map[string]hash.Hash) error {
	s.chunks.syncing.Lock()
	defer s.chunks.syncing.Unlock()
	if err := s.chunks.mend(ctx); err != nil {
		return err
	}
	last, refs, err := s.readRefs(ctx)
	if err != nil {
		return err
	}
	editor := refs.Editor()
	if len(keep) > 0 {
		kept, err := s.extendKept(ctx, refs, doltAddresses(keep))
		if err != nil {
			return fmt.Errorf("keep: %w", err)
		}
		if err := editor.Update(ctx, keptRef, kept); err != nil {
			return err
		}
	}
	for name, address := range moved {
		if err := editor.Update(ctx, name, address); err != nil {
			return err
		}
	}
	if refs, err = editor.Flush(ctx); err != nil {
		return err
	}
	next, err := s.putMessage(ctx, storeRootMessage(refs))
	if err != nil || next == last {
		return err
	}
	ok, err := s.chunks.moveRoot(ctx, next, last)
	if err == nil && !ok {
		return errors.New("another program has changed the database's folder; close it and open the database again")
	}
	return err
}

func (s *Store) extendKept(ctx context.Context, refs prolly.AddressMap, keep []hash.Hash) (hash.Hash, error) {
	if err := s.chunks.require(ctx, keep...); err != nil {
		return hash.Hash{}, err
	}
	link, err := refs.Get(ctx, keptRef)
	if err != nil {
		return link, err
	}
	serializer := message.NewAddressMapSerializer(s.db.NodeStore().Pool())
	for batch := range slices.Chunk(appendUnseen(nil, hash.HashSet{}, keep...), keptPerLink) {
		if !link.IsEmpty() {
			batch = append(batch, link)
		}
		keys, values := make([][]byte, len(batch)), make([][]byte, len(batch))
		for i := range batch {
			keys[i], values[i] = binary.BigEndian.AppendUint16(nil, uint16(i)), batch[i][:]
		}
		if link, err = s.putMessage(ctx, serializer.Serialize(keys, values, nil, 0)); err != nil {
			return link, err
		}
	}
	return link, nil
}

// readRefs returns the store's root and the map of refs in it.
func (s *Store) readRefs(ctx context.Context) (root hash.Hash, refs prolly.AddressMap, err error) {
	if root, err = s.chunks.Root(ctx); err != nil {
		return root, refs, err
	}
	if root.IsEmpty() {
		refs, err = prolly.NewEmptyAddressMap(s.db.NodeStore())
		return root, refs, err
	}
	chunk, err := s.chunks.Get(ctx, root)
	if err != nil {
		return root, refs, err
	}
	if serial.GetFileID(chunk.Data()) != serial.StoreRootFileID {
		return root, refs, fmt.Errorf("%w: the list of refs is gone", ErrDamaged)
	}
	stored, err := serial.TryGetRootAsStoreRoot(chunk.Data(), serial.MessagePrefixSz)
	if err != nil {
		return root, refs, err
	}
	node, _, err := tree.NodeFromBytes(stored.AddressMapBytes())
	if err != nil {
		return root, refs, err
	}
	refs, err = prolly.NewAddressMap(node, s.db.NodeStore())
	return root, refs, err
}

func storeRootMessage(refs prolly.AddressMap) []byte {
	builder := flatbuffers.NewBuilder(1024)
	addressMap := builder.CreateByteVector(tree.ValueFromNode(refs.Node()).(types.SerialMessage))
	serial.StoreRootStart(builder)
	serial.StoreRootAddAddressMap(builder, addressMap)
	return serial.FinishMessage(builder, serial.StoreRootEnd(builder), []byte(serial.StoreRootFileID))
}

func workingSetMessage(working, staged Hash) []byte {
	builder := flatbuffers.NewBuilder(256)
	workingAt, stagedAt := builder.CreateByteVector(working[:]), builder.CreateByteVector(staged[:])
	serial.WorkingSetStart(builder)
	serial.WorkingSetAddWorkingRootAddr(builder, workingAt)
	serial.WorkingSetAddStagedRootAddr(builder, stagedAt)
	return serial.FinishMessage(builder, serial.WorkingSetEnd(builder), []byte(serial.WorkingSetFileID))
}
