package app

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// When two copies of a data folder share a key, one of them takes a new one. The
// network and every database use the key, so it changes only at a start. Each
// database then follows when it is next opened, which needs the former keys.
const (
	formerKeysFolder = "former-keys"
	nextKeyFile      = "next.key"
)

func (d *Device) loadKeys() (err error) {
	if d.signer, err = engine.LoadSigner(filepath.Join(d.dir, keyFile)); err != nil {
		return err
	}
	if d.settings.get().SharedKey == d.signer.Device() {
		if err := d.replaceKey(); err != nil {
			d.log.Warn("cannot give this copy a key of its own yet", "error", err)
		}
		if d.signer, err = engine.LoadSigner(filepath.Join(d.dir, keyFile)); err != nil {
			return err
		}
	}
	paths, err := os.ReadDir(filepath.Join(d.dir, formerKeysFolder))
	for _, path := range paths {
		// A file that is no key, such as a temporary one that a crash left, holds no role.
		if former, err := engine.LoadSigner(filepath.Join(d.dir, formerKeysFolder, path.Name())); err == nil {
			d.formerSigners = append(d.formerSigners, former)
		}
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}

// replaceKey takes effect with its last rename. Up to there it can be run again.
func (d *Device) replaceKey() error {
	current, next, formers := filepath.Join(d.dir, keyFile), filepath.Join(d.dir, scratchFolder, nextKeyFile), filepath.Join(d.dir, formerKeysFolder)
	key, err := os.ReadFile(current)
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(formers, 0o700), disk.SyncFolder(d.dir)); err != nil {
		return err
	}
	if err := writeFile(filepath.Join(formers, d.signer.Device().String()+".key"), key); err != nil {
		return err
	}
	if _, err := engine.LoadSigner(next); err != nil {
		return err
	}
	return disk.Move(next, current)
}

// hasHeld reports whether a key is this device's, or was before it took one of its own.
func (d *Device) hasHeld(key protocol.DeviceID) bool {
	return key == d.signer.Device() || slices.ContainsFunc(d.formerSigners, func(former protocol.Signer) bool { return former.Device() == key })
}

// noteSharedKey asks for a new key at the next start, if a database has met another copy of this folder.
func (d *Device) noteSharedKey(node *engine.Node) {
	if !node.MustMove() {
		return
	}
	if err := d.settings.update(func(s *settings) { s.SharedKey = node.Device() }); err != nil {
		d.log.Warn("cannot note that this copy needs a key of its own", "error", err)
	}
}
