package engine

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// keyFile holds the device key of a node that was given no Signer.
const keyFile = "device.key"

// NodeConfig says which database a node holds and how it reaches the others.
// Only Dir and Repo are required.
type NodeConfig struct {
	// Dir is the folder that holds this copy. It is created if need be.
	Dir string
	// Repo names the database. Join takes it from the invite.
	Repo RepoID
	// Signer is the device's key. The default is one kept in Dir.
	Signer Signer
	// FormerSigners are keys that this device has given up: see Node.MustMove. If one
	// is a member and Signer never was, OpenNode has it pass on its role.
	FormerSigners []Signer
	// Identity narrows whom the node talks to. The default is the member list alone.
	Identity Identity
	// Transport reaches the other members, and may be shared by several nodes.
	// The default finds them on the LAN by mDNS.
	Transport Transport
	// HeartbeatInterval is the gap between an idle node's heartbeats, 2 s by default.
	HeartbeatInterval time.Duration
	// PeerTimeout is how long a silent member still counts as online. The
	// default is 10 s, or five heartbeat intervals if that is longer.
	PeerTimeout time.Duration
	// DeviceName is what the others call this device when it founds or joins a
	// database. The default is the host name.
	DeviceName string
	// Alias is the database's name in SQL on this device, Repo.RepoName by default.
	Alias string
	// Clock is the wall clock, time.Now by default.
	Clock func() time.Time
	// Logger defaults to slog.Default. It is never given row data.
	Logger *slog.Logger
}

// Identity is a directory of devices, such as a company's. A device must be both
// in it and on the member list for the node to talk to it, and joins under the
// name that it gives. Lookup must be quick and safe for concurrent use.
type Identity interface {
	Lookup(device DeviceID) (name string, known bool)
}

func (c NodeConfig) withDefaults() (NodeConfig, error) {
	c.Alias = cmp.Or(c.Alias, c.Repo.RepoName)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if c.Clock == nil {
		c.Clock = time.Now
	}
	var err error
	if c.DeviceName, err = TidyDeviceName(cmp.Or(c.DeviceName, DefaultDeviceName())); err == nil && c.Signer == nil {
		c.Signer, err = LoadSigner(filepath.Join(c.Dir, keyFile))
	}
	return c, err
}

func (c NodeConfig) timing() core.Timing {
	timing := core.DefaultTiming
	if c.HeartbeatInterval > 0 {
		timing.Keepalive = max(c.HeartbeatInterval, timing.MinGap)
	}
	timing.Timeout = max(cmp.Or(c.PeerTimeout, max(timing.Timeout, 5*timing.Keepalive)), 2*timing.Keepalive)
	return timing
}

func (c NodeConfig) trusts(device DeviceID) bool {
	if c.Identity == nil {
		return true
	}
	_, known := c.Identity.Lookup(device)
	return known
}

// LoadSigner reads the device key at path, and makes one there if there is none.
func LoadSigner(path string) (Signer, error) {
	seed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, key, _ := ed25519.GenerateKey(nil) // the system's random source cannot fail
		seed, err = key.Seed(), errors.Join(maybe.WriteFile(path, key.Seed(), 0o600), disk.SyncFolder(filepath.Dir(path)))
	}
	if err != nil {
		return nil, fmt.Errorf("loading the device key: %w", err)
	}
	if len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("the device key in %s is damaged: restore it from a backup, or delete it and ask for a new invite", path)
	}
	return protocol.KeySigner(ed25519.NewKeyFromSeed(seed)), nil
}
