package engine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/eventlog"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
	"github.com/doltswarm/doltswarm/engine/transport"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// RepairReport says what Repair did.
type RepairReport struct {
	// Rescued counts the events that only the damaged copy had, and that the new one has too.
	Rescued int `json:"rescued"`
	// Lost describes each event that no member had and that could not be read back.
	Lost []string `json:"lost"`
}

// Repair replaces a damaged copy, which must not be open, with one that it
// fetches from another member. It carries over every event that only the damaged
// copy has, and moves that copy to the folder aside, which must not exist. With
// no member in reach it fails and changes nothing. After a crash, the next open
// finds either the damaged copy or the repaired one.
func Repair(ctx context.Context, config NodeConfig, aside string) (report RepairReport, err error) {
	dir := filepath.Clean(config.Dir)
	old, err := openWreck(dir)
	if err != nil {
		return report, err
	}
	defer func() { _ = old.closeFiles() }() // it is damaged, and only read
	if config, err = config.withDefaults(); err != nil {
		return report, err
	}
	config.Dir = dir + repairingSuffix
	defer func() {
		if err != nil && exists(dir) {
			err = errors.Join(err, dropRepair(dir))
		}
	}()
	if report, err = rebuild(ctx, config, old); err != nil {
		return report, fmt.Errorf("repairing %s: %w", dir, err)
	}
	if err := copyKey(dir, config.Dir); err != nil {
		return report, err
	}
	if err := errors.Join(disk.SyncFolder(config.Dir), disk.Move(config.Dir, dir+repairedSuffix)); err != nil {
		return report, err
	}
	_ = old.closeFiles()
	return report, swapIn(dir, aside)
}

// wreck is what can still be read of a damaged folder. Its journal or store may be nil.
type wreck struct {
	folder
	genesis   *protocol.Event
	addresses protocol.AddressBook
}

func openWreck(dir string) (w *wreck, err error) {
	w = &wreck{}
	if err := finishRepair(dir); err != nil {
		return nil, err
	}
	if !eventlog.Exists(dir) {
		return nil, fmt.Errorf("%w: there is no database in %s", ErrNotFound, dir)
	}
	if w.lock, err = lockFolder(dir); err != nil {
		return nil, err
	}
	var first *core.Entry
	if w.log, err = eventlog.Open(dir); err == nil {
		first, err = w.log.At(core.Dot{Seq: 1})
	}
	if err == nil {
		err = w.log.Setting(addressesSetting, &w.addresses)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("too little of %s can be read to find its members: move it away, and join again with a new invite: %w", dir, err), w.closeFiles())
	}
	w.genesis = first.Event
	w.journal, _ = eventlog.OpenJournal(dir)
	w.store, _ = store.Open(context.Background(), filepath.Join(dir, doltFolder))
	return w, nil
}

func (w *wreck) closeFiles() error {
	open := w.folder
	w.folder = folder{lock: open.lock}
	return open.closeFiles()
}

// members lists the devices that the wreck has exchanged addresses with, less those it knows to be removed.
func (w *wreck) members() (devices []DeviceID) {
	removed := map[DeviceID]bool{}
	entries, _ := w.log.Preloaded() // a removed device that is asked in vain still refuses or is refused
	for _, entry := range entries {
		if change := entry.Member; change != nil && (change.Action == protocol.Admit || change.Action == protocol.Remove) {
			removed[change.Device] = change.Action == protocol.Remove
		}
	}
	for device := range w.addresses {
		if !removed[device] {
			devices = append(devices, device)
		}
	}
	return devices
}

func rebuild(ctx context.Context, config NodeConfig, old *wreck) (report RepairReport, err error) {
	sponsors := old.members()
	if len(sponsors) == 0 {
		return report, errors.New("no other member has a copy to fetch from: restore a backup, or export what can still be read")
	}
	config.Repo = old.genesis.Genesis.Repo
	n, err := newNode(config)
	if err != nil {
		return report, err
	}
	n.link.sponsors.Store(&sponsors)
	if _, err = n.rememberAddresses(n.self, old.addresses); err == nil {
		err = n.start(old.genesis)
	}
	if err != nil {
		return report, errors.Join(err, n.release())
	}
	defer func() { err = errors.Join(err, n.Close()) }()
	if err := n.copyFrom(ctx, DeviceID{}, nil); err != nil {
		return report, err
	}
	// The member list is here now, and may show that a sponsor has been removed.
	n.link.sponsors.Store(new([]DeviceID))
	n.followMembers()
	if report, err = n.rescue(ctx, old); err != nil {
		return report, err
	}
	_, err = n.Check(ctx)
	return report, err
}

// rescue adds the wreck's events that the node lacks, then its commits if they can all be read.
func (n *Node) rescue(ctx context.Context, old *wreck) (report RepairReport, err error) {
	source := store.NewSwarmChunkStore(func(DeviceID) []Provider { return []Provider{old} })
	arrivals, unreadable := old.events()
	var events []*protocol.Event
	seen := map[EventCID]bool{}
	for _, arrival := range arrivals {
		event := arrival.event
		if known, err := n.entry(n.view.Load(), event.ID); err != nil {
			return report, err
		} else if known != nil || seen[event.ID] {
			continue
		}
		seen[event.ID] = true
		complete, err := n.store.Put(ctx, arrival.chunks, arrival.roots())
		if err == nil && !complete {
			err = n.store.Fetch(ctx, source, n.self, arrival.roots(), func(int64) {})
		}
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		if err == nil {
			events = append(events, event)
		} else {
			report.Lost = append(report.Lost, describeLost(event))
		}
	}
	commits := n.rescueCommits(ctx, old, source)
	err = n.update(func(replica *core.Replica) error {
		for _, event := range events {
			if err := n.addEvent(event, nil); errors.Is(err, core.ErrNotReady) {
				report.Lost = append(report.Lost, describeLost(event))
			} else if err != nil {
				return err
			} else {
				report.Rescued++
			}
		}
		for _, id := range unreadable {
			if entry, err := replica.Clock().GetEvent(id); err != nil {
				return err
			} else if entry == nil {
				report.Lost = append(report.Lost, "event "+id.Short()+", whose record is damaged")
			}
		}
		if len(report.Lost) > 0 {
			return nil
		}
		return replica.Heal(commits)
	})
	return report, err
}

func describeLost(event *protocol.Event) string {
	return fmt.Sprintf("event %s, %q: %q", event.ID.Short(), event.Message, event.Statements)
}

// rescueCommits returns nil if any is damaged. The rescued events then get new steps.
func (n *Node) rescueCommits(ctx context.Context, old *wreck, source *store.SwarmChunkStore) []*protocol.Commit {
	var saved meta
	held, err := n.log.Samples()
	if err != nil || old.log.Setting(metaSetting, &saved) != nil {
		return nil
	}
	commits, err := core.MissingCommits(saved.Tip, held, old.log.NewestFirst())
	hashes := make([]Hash, len(commits))
	for i, commit := range commits {
		hashes[i] = commit.ID
	}
	if err != nil || n.store.Fetch(ctx, source, n.self, hashes, func(int64) {}) != nil {
		return nil
	}
	return commits
}

// events returns, parents first, the events whose signatures hold, and the ids of the others.
func (w *wreck) events() (intact []*arrival, unreadable []EventCID) {
	for id, sealed := range w.log.Salvage() {
		if event, err := protocol.OpenEvent(sealed); err == nil {
			intact = append(intact, &arrival{event: event})
		} else {
			unreadable = append(unreadable, id)
		}
	}
	if w.journal != nil {
		records, _ := w.journal.Records() // whatever it has is a gain
		for _, record := range records {
			if pushed, err := openPush(record); err == nil {
				intact = append(intact, pushed)
			}
		}
	}
	return intact, unreadable
}

// Device and Open make the wreck a provider of its own chunks, so that they are checked like a peer's.
func (w *wreck) Device() DeviceID { return DeviceID{} }

func (w *wreck) Open(context.Context, transport.Service) (transport.Stream, error) {
	if w.store == nil {
		return nil, transport.ErrUnreachable
	}
	ours, theirs := net.Pipe()
	go func(damaged *store.Store) {
		_ = damaged.ServeChunks(context.Background(), theirs) // the reader sees the stream end
		_ = theirs.Close()
	}(w.store)
	return ours, nil
}
