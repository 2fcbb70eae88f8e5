package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// Problem is something that a person should know about, and what to do.
type Problem struct {
	// Code is stable: storage, network, signer, version, removed, clock or copied.
	Code    string `json:"code"`
	Message string `json:"message"`
	// Stops is set when syncing cannot go on until the problem is gone.
	Stops bool `json:"stops"`
}

const (
	problemStorage = "storage"
	problemNetwork = "network"
	problemSigner  = "signer"
	problemVersion = "version"
	problemRemoved = "removed"
	problemClock   = "clock"
	problemCopied  = "copied"
)

// wrongClock is how far two devices' clocks may differ before we name them.
const wrongClock = 5 * time.Minute

// problems holds the faults that last until the same action works again.
type problems struct {
	mu     sync.Mutex
	faults map[string]error
}

// report sets a fault, or clears it when err is nil.
func (n *Node) report(code string, err error) {
	if errors.Is(err, ErrClosed) || errors.Is(err, ErrReadOnly) {
		return
	}
	n.problems.mu.Lock()
	defer n.problems.mu.Unlock()
	if (err == nil) != (n.problems.faults[code] == nil) {
		defer n.wakeWatchers()
	}
	if err == nil {
		delete(n.problems.faults, code)
		return
	}
	if n.problems.faults[code] == nil {
		n.config.Logger.Error("syncing has stopped", "database", n.info.Database.Short(), "problem", code, "error", err)
	}
	if n.problems.faults == nil {
		n.problems.faults = map[string]error{}
	}
	n.problems.faults[code] = err
}

func (n *Node) fault(code string) error {
	n.problems.mu.Lock()
	defer n.problems.mu.Unlock()
	return n.problems.faults[code]
}

func faultMessage(code string, err error) string {
	switch {
	case disk.Full(err):
		return "The disk is full, so changes cannot be saved. Free some space, and syncing goes on by itself."
	case code == problemStorage:
		return fmt.Sprintf("Saving has stopped: %v. The data can still be read and exported. Check the disk and the folder.", err)
	case code == problemNetwork:
		return fmt.Sprintf("The network could not be started: %v. Pause and resume to try again.", err)
	default:
		return fmt.Sprintf("Syncing has stopped: %v.", err)
	}
}

// listProblems returns the faults, then what the view shows to be amiss.
func (n *Node) listProblems(v *view) []Problem {
	n.problems.mu.Lock()
	faults := maps.Clone(n.problems.faults)
	n.problems.mu.Unlock()
	list := []Problem{}
	if n.standIn != nil {
		list = append(list, Problem{Code: problemStorage, Stops: true, Message: "This database can only be read and exported, because " + n.standIn.reason + "."})
	}
	for _, code := range slices.Sorted(maps.Keys(faults)) {
		message := faultMessage(code, faults[code])
		if newer, ok := errors.AsType[*protocol.NewerVersionError](faults[code]); ok {
			if !v.state.Members.Has(newer.Device) {
				continue
			}
			message = fmt.Sprintf("%s runs a newer DoltSwarm, so the two cannot sync. Update DoltSwarm on this device. Changes made meanwhile are kept.",
				v.state.Members.Name(newer.Device))
		}
		list = append(list, Problem{Code: code, Message: message, Stops: true})
	}
	list = append(list, n.asideProblem()...)
	if !v.state.Members.Has(n.self) && n.link.sponsors.Load() == nil {
		list = append(list, Problem{Code: problemRemoved, Stops: true,
			Message: "This device is not a member. Its copy can be read and exported. To write again, ask an owner for an invite."})
	}
	if remover := n.disputes.remover.Load(); remover != nil && v.state.Members.Has(n.self) {
		list = append(list, Problem{Code: problemRemoved, Stops: true, Message: fmt.Sprintf(
			"%s has removed this device, so its changes stay here. Its copy can be read and exported. To sync again, ask an owner for an invite.",
			v.state.Members.Name(*remover))})
	}
	for _, member := range v.state.Members.Current() {
		if progress := v.progress[member.Device]; progress.Active && progress.ClockOffset.Abs() > wrongClock {
			direction := "ahead of"
			if progress.ClockOffset < 0 {
				direction = "behind"
			}
			list = append(list, Problem{Code: problemClock, Message: fmt.Sprintf(
				"The clock of %s is %s %s this device's. Correct the wrong one, so that changes get the right dates.",
				member.Name, roughly(progress.ClockOffset.Abs().Round(time.Minute)), direction)})
		}
		list = append(list, n.copyProblems(v, member)...)
	}
	return list
}
