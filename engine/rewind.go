package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// No crash leaves the log or the journal ahead of the data. A program that copies
// a folder in use does, since it reaches the files at different times. Such a
// copy opens as of its oldest part, and what came later is set aside for people to read.
const (
	asideFolder = "set-aside"
	asideList   = "changes.txt"
)

// rewindLog takes the log back to what the data holds, if it is ahead. It keeps a copy of the whole.
func (n *Node) rewindLog() error {
	ctx := context.Background()
	var saved meta
	if err := n.log.Setting(metaSetting, &saved); err != nil {
		return err
	}
	absent, err := n.store.Missing(ctx, []Hash{saved.Tip})
	if len(absent) > 0 {
		saved.Tip, _, err = n.store.Published(ctx)
	}
	if err != nil {
		return err
	}
	tip, err := n.log.Node(saved.Tip)
	if tip == nil {
		return err // this is not an earlier state of the same data, and restoring will say what is missing
	}
	later, err := n.log.Arrivals(tip.Covered.Count(), math.MaxInt64)
	if err != nil {
		return err
	}
	lacking, err := n.store.Missing(ctx, reachable(later, nil))
	if err != nil || len(absent)+len(lacking) == 0 {
		return err
	}
	whole := slices.IndexFunc(later, func(entry *core.Entry) bool {
		return slices.Contains(lacking, entry.Base) || slices.Contains(lacking, entry.Root)
	})
	if whole < 0 {
		whole = len(later)
	}
	var dropped []*protocol.Event
	for _, entry := range later[whole:] {
		dropped = append(dropped, entry.Event)
	}
	if err := n.setAside(dropped, n.log.Backup); err != nil {
		return err
	}
	if err := n.store.Keep(ctx, reachable(later[:whole], nil)); err != nil {
		return err
	}
	// The old freshness would vouch for events that are gone.
	return n.log.Rewind(tip.Covered.Count()+uint64(whole), tip.ID, map[string]any{metaSetting: meta{Tip: tip.ID, HLC: saved.HLC}})
}

// setAside lists events with their SQL, and gives keep a new folder for the file that they came from.
func (n *Node) setAside(events []*protocol.Event, keep func(dir string) error) error {
	if len(events) == 0 {
		return nil
	}
	aside := filepath.Join(n.config.Dir, asideFolder)
	if err := os.MkdirAll(aside, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(aside, "")
	if err != nil {
		return err
	}
	if err := keep(dir); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	list, err := os.OpenFile(filepath.Join(aside, asideList), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, event := range events {
		fmt.Fprintf(&text, "-- event %s: %q\n", event.ID.Short(), event.Message)
		for _, statement := range event.Statements {
			text.WriteString(statement + ";\n")
		}
	}
	_, err = list.WriteString(text.String())
	n.hasAside.Store(true)
	return errors.Join(err, list.Sync(), list.Close())
}

// asideProblem lasts until a person deletes what was set aside.
func (n *Node) asideProblem() []Problem {
	if !n.hasAside.Load() {
		return nil
	}
	aside := filepath.Join(n.config.Dir, asideFolder)
	if _, err := os.Stat(aside); err != nil {
		n.hasAside.Store(false)
		return nil
	}
	return []Problem{{Code: problemCopied, Message: fmt.Sprintf(
		"This folder was copied while in use, so its newest changes were incomplete. Members that have them will send them again. "+
			"Check the list in %s, then delete that folder.", aside)}}
}
