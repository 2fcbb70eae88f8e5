package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/store"
)

// Node is one device's copy of one database. It is safe for concurrent use.
type Node struct {
	config NodeConfig
	info   Info
	self   DeviceID
	run    uint32
	clock  *clock
	folder
	sql      *sqlserver.Engine
	swarm    *store.SwarmChunkStore
	link     link
	writes   writeQueue
	inbox    inbox
	staged   stagedDraft
	catchUps catchUps
	turns    *turns
	// preview is set while a join shows data whose history is still arriving.
	preview atomic.Pointer[preview]
	// disputes is about removals that the removed device has not replayed.
	disputes disputes

	// view is what readers see. They take no lock.
	view     atomic.Pointer[view]
	problems problems
	// hasAside is cleared once the folder is known to hold nothing that was set aside.
	hasAside   atomic.Bool
	creators   creators
	knownForks atomic.Pointer[knownForks]
	counters   struct{ syncPasses, imports atomic.Uint64 }
	// inviting guards the saved invites.
	inviting sync.Mutex
	// noting is held while the address book is saved.
	noting sync.Mutex

	// saving is held through a checkpoint or a reload, and is taken before mu.
	saving sync.Mutex
	saved  savedState
	// poked asks for a checkpoint soon.
	poked chan struct{}

	// appending is held from when writes are recorded until they are durable. It is taken after saving and before mu.
	appending sync.Mutex

	// mu guards the fields below.
	mu      sync.Mutex
	replica *core.Replica
	// broken is the error that spoiled the replica, until reload makes a new one.
	broken    error
	connected bool
	// heldBack is set while the replica has writes that are not durable, and closed once they are shown or have failed.
	heldBack chan struct{}
	// journaled is the Arrival of the last event that would survive a crash.
	journaled uint64
	// pushes holds the unsaved events that came with all their chunks, as journal records.
	// The record is nil for an event that was journaled ahead.
	pushes map[EventCID][]byte
	// added lists the events added since the last view, which stay "expected" until readers can see them.
	added []EventCID
	// holdings is the most that each member has been heard to hold.
	holdings map[DeviceID]holding

	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	closing sync.Once
}

// OpenNode opens the copy in config.Dir. In an empty folder it founds a new
// database, with this device as its owner. The node works at once, offline; it
// uses the network only during Run and Sync. A folder that cannot be written, or
// whose log is damaged, opens ReadOnly.
func OpenNode(config NodeConfig) (*Node, error) {
	n, err := newNode(config)
	if err != nil {
		return openStandIn(config, err)
	}
	var genesis *protocol.Event
	if n.info.Database.IsZero() {
		genesis, err = n.found()
	} else if n.info.Repo != config.Repo {
		err = fmt.Errorf("%w: %s holds %q, not %q", ErrWrongDatabase, config.Dir, n.info.Repo, config.Repo)
	}
	if err == nil {
		err = n.start(genesis)
	}
	if err != nil {
		return openStandIn(config, errors.Join(err, n.release()))
	}
	return n.takeOverRole()
}

// newNode opens the folder. The node is of no use until start.
func newNode(config NodeConfig) (*Node, error) {
	if config.Dir == "" || config.Repo.RepoName == "" {
		return nil, errors.New("a node needs a folder and a database name: set Dir and Repo.RepoName")
	}
	folder, err := openFolder(config.Dir)
	if err != nil {
		return nil, err
	}
	n := &Node{folder: folder, run: mathrand.Uint32() | 1, poked: make(chan struct{}, 1), turns: newTurns()}
	if n.config, err = config.withDefaults(); err == nil {
		n.info, err = readInfo(folder.log)
	}
	if err != nil {
		return nil, errors.Join(err, folder.closeFiles())
	}
	n.self, n.clock = n.config.Signer.Device(), newClock(n.config.Clock)
	n.ctx, n.stop = context.WithCancel(context.Background())
	n.swarm = store.NewSwarmChunkStore(n.chunkProviders)
	n.hasAside.Store(true)
	n.link.init()
	n.writes.init()
	n.inbox.init()
	n.catchUps.init()
	return n, nil
}

func (n *Node) found() (*protocol.Event, error) {
	if _, root, err := n.store.Published(n.ctx); err != nil || root != n.store.EmptyRoot() {
		return nil, cmp.Or(err, errors.New("the event log is missing"))
	}
	return n.firstEvent(n.store.EmptyRoot(), "Created the database")
}

func (n *Node) firstEvent(root Hash, message string) (*protocol.Event, error) {
	now := n.clock.now()
	genesis := &protocol.Event{
		Author:  n.self,
		HLC:     HLC{Wall: now.Wall},
		Change:  protocol.Change{Base: root, Root: root, At: now.Wall},
		Message: message,
		Member:  &protocol.Membership{Action: protocol.Admit, Device: n.self, Name: n.config.DeviceName, Role: Owner},
		Genesis: &protocol.Genesis{Repo: n.config.Repo},
	}
	_, _ = rand.Read(genesis.Genesis.Nonce[:]) // documented never to fail
	return genesis, genesis.Seal(n.config.Signer)
}

// start loads the saved replica, or begins one from genesis, and starts the workers.
func (n *Node) start(genesis *protocol.Event) (err error) {
	if genesis != nil {
		err = n.begin(genesis)
	} else {
		err = n.reload()
	}
	if n.view.Load() == nil || (genesis != nil && err != nil) {
		return err
	}
	// From here on the data is readable, and any fault shows in Status.
	if n.sql, err = sqlserver.New(n.ctx, n.store, n.config.Alias, sqlHost{n}); err != nil {
		return err
	}
	if err := errors.Join(n.loadAddresses(), n.loadRemover()); err != nil {
		return err
	}
	_ = n.flush() // reported as a problem: a full disk must not stop reading
	n.workers.Go(n.keepHouse)
	n.workers.Go(n.receiveEvents)
	n.workers.Go(n.runCatchUps)
	n.workers.Go(n.collectGarbage)
	n.workers.Go(n.announceRemovals)
	return nil
}

// Name is the database's name in SQL on this device.
func (n *Node) Name() string { return n.config.Alias }

// Info identifies the database.
func (n *Node) Info() Info { return n.info }

// Device is this device's key.
func (n *Node) Device() DeviceID { return n.self }

// DB returns the database as plain database/sql. Every commit is an event. The node closes it.
func (n *Node) DB() *sql.DB { return n.sql.DB() }

// Close tells the other members that this one is leaving, saves all and closes
// the folder. A staged draft is dropped. Calling it again does nothing.
func (n *Node) Close() (err error) {
	n.closing.Do(func() {
		_ = n.changeLink(func(l *link) { l.closed = true }) // going down cannot fail
		n.stop()
		n.workers.Wait()
		n.Discard()
		sqlErr := n.sql.Close()
		n.saving.Lock()
		n.saved.metaDue = true
		n.saving.Unlock()
		_, err = n.checkpoint((*core.Replica).Tick)
		// Not under the locks below, which a Run that is returning takes after the link's.
		err = errors.Join(err, sqlErr, n.link.closeTransport())

		n.saving.Lock()
		defer n.saving.Unlock()
		n.appending.Lock()
		defer n.appending.Unlock()
		n.mu.Lock()
		defer n.mu.Unlock()
		n.broken = ErrClosed
		err = errors.Join(err, n.closeFiles())
	})
	return err
}

// release undoes newNode, and as much of start as was done, when start fails or is never called.
func (n *Node) release() error {
	n.stop()
	var err error
	if n.sql != nil {
		err = n.sql.Close()
	}
	return errors.Join(err, n.link.closeTransport(), n.closeFiles())
}
