package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// settings is what a device remembers between runs.
type settings struct {
	// Name is empty until someone chooses one.
	Name    string  `json:"name,omitempty"`
	Paused  bool    `json:"paused,omitempty"`
	Network Network `json:"network,omitzero"`
	// Port stands in for port 0 in the listen addresses, so that invites and other members' notes stay good.
	Port int `json:"port,omitempty"`
	// AddedPeers were typed in the window, and outlive the flags in Network.
	AddedPeers    []string          `json:"addedPeers,omitempty"`
	MySQLAddress  string            `json:"mysqlAddress,omitempty"`
	MySQLPassword string            `json:"mysqlPassword,omitempty"`
	Preferences   map[string]string `json:"preferences,omitempty"`
	// SharedKey is a device key that another copy of this folder uses too.
	SharedKey protocol.DeviceID `json:"sharedKey,omitzero"`
}

// settingsStore keeps settings and their file alike.
type settingsStore struct {
	path    string
	mutex   sync.Mutex
	current settings
}

func loadSettings(path string) (*settingsStore, error) {
	store := &settingsStore{path: path}
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return store, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &store.current)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s, which holds no data and may be deleted: %w", path, err)
	}
	return store, nil
}

// get returns the settings, whose maps and slices must not be changed.
func (s *settingsStore) get() settings {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.current
}

// update changes a copy of the settings, which counts once it is saved.
func (s *settingsStore) update(change func(*settings)) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	before, err := json.MarshalIndent(s.current, "", "  ")
	if err != nil {
		return err
	}
	var next settings
	if err := json.Unmarshal(before, &next); err != nil {
		return err
	}
	change(&next)
	after, err := json.MarshalIndent(next, "", "  ")
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	if err := writeFile(s.path, after); err != nil {
		return fmt.Errorf("saving the settings: %w", err)
	}
	s.current = next
	return nil
}

// Preferences returns what the window has asked to remember.
func (d *Device) Preferences() map[string]string {
	preferences := map[string]string{}
	maps.Copy(preferences, d.settings.get().Preferences)
	return preferences
}

// SetPreference remembers a value for the window, or forgets it if it is empty.
func (d *Device) SetPreference(key, value string) error {
	const maxBytes = 1 << 20
	if len(key)+len(value) > maxBytes {
		return fmt.Errorf("a preference holds at most %d bytes", maxBytes)
	}
	return d.settings.update(func(s *settings) {
		if s.Preferences == nil {
			s.Preferences = map[string]string{}
		}
		if s.Preferences[key] = value; value == "" {
			delete(s.Preferences, key)
		}
	})
}
