package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
)

// State sums up how a node stands with the other members.
type State string

// The states, from the one that most needs attention.
const (
	StateFaulty     State = "faulty"
	StatePaused     State = "paused"
	StateAlone      State = "alone" // there is no other member
	StateOffline    State = "offline"
	StateCatchingUp State = "catching-up"
	StatePartial    State = "partial" // some members are online
	StateSynced     State = "synced"
)

// Status is a node at one moment.
type Status struct {
	Name     string     `json:"name"`
	Database DatabaseID `json:"database"`
	Device   DeviceID   `json:"device"`
	// Root is the hash of the current data, and Commit that of the finalized
	// history. Members that are connected and idle agree on both.
	Root   Hash `json:"root"`
	Commit Hash `json:"commit"`
	// Events counts all events, Tentative those not yet finalized and Parked those that wait for review.
	Events    int `json:"events"`
	Tentative int `json:"tentative"`
	Parked    int `json:"parked"`
	// Conflicts counts a parked event and its followers as one.
	Conflicts int `json:"conflicts"`
	// Unshared counts this device's events that no other member is known to hold.
	Unshared int   `json:"unshared"`
	State    State `json:"state"`
	// Summary says the state in a few words.
	Summary string `json:"summary"`
	// LastSync is when this device was last known to have everyone's writes. It
	// is zero if some member has never been heard from.
	LastSync time.Time      `json:"lastSync"`
	Members  []MemberStatus `json:"members"`
	Problems []Problem      `json:"problems"`
	Counters Counters       `json:"counters"`
}

// MemberStatus is one member as this device sees it.
type MemberStatus struct {
	Device DeviceID `json:"device"`
	Name   string   `json:"name"`
	Role   Role     `json:"role"`
	Self   bool     `json:"self"`
	Online bool     `json:"online"`
	// LastSeen is the latest news of the member, also through others. LastSync is
	// when this device was last known to have all its writes. Zero means never.
	LastSeen time.Time `json:"lastSeen"`
	LastSync time.Time `json:"lastSync"`
	// Outstanding counts the events here that the member is not known to hold.
	Outstanding int `json:"outstanding"`
	// Unconfirmed is set while a copy of the member's folder waits for ConfirmMember.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// Counters count a node's work since it was opened.
type Counters struct {
	// SyncPasses counts pulls from a member, and Imports the events that came from others.
	SyncPasses uint64 `json:"syncPasses"`
	Imports    uint64 `json:"imports"`
	// FastForwards counts histories adopted whole, and Joins those that had to be merged with ours.
	FastForwards uint64 `json:"fastForwards"`
	Joins        uint64 `json:"joins"`
	// Merges counts replays of an event on data other than its base.
	Merges uint64 `json:"merges"`
	// ProviderRetries counts moves to another member for chunks, and RetriesExhausted the times that none had them.
	ProviderRetries  uint64 `json:"providerRetries"`
	RetriesExhausted uint64 `json:"retriesExhausted"`
}

// holding is how many events a member has been heard to hold: of all ours, and of those we wrote.
type holding struct{ Events, OwnEvents uint64 }

// withProgress returns holdings brought up to date. It copies on change, since views share the map.
func withProgress(holdings map[DeviceID]holding, progress map[DeviceID]core.Progress, events uint64) map[DeviceID]holding {
	for device, heard := range progress {
		if now := (holding{Events: events - heard.Lacks, OwnEvents: heard.OwnEvents}); now != holdings[device] {
			updated := map[DeviceID]holding{}
			maps.Copy(updated, holdings)
			updated[device], holdings = now, updated
		}
	}
	return holdings
}

// Status returns at once, whatever the node is busy with.
func (n *Node) Status() Status {
	v, now, swarm := n.view.Load(), n.clock.now(), n.swarm.Stats()
	vector := v.vector(n.self, now)
	status := Status{
		Name: n.Name(), Database: n.info.Database, Device: n.self,
		Root: v.state.Root, Commit: v.tip.ID,
		Events:    int(v.known.Count()),
		Tentative: int(v.known.Count() - v.tip.Covered.Count()),
		Parked:    v.state.ParkedCount,
		Conflicts: len(v.state.Conflicts()),
		Unshared:  n.unshared(v),
		LastSync:  vector.Earliest(),
		Problems:  n.listProblems(v),
		Counters: Counters{
			SyncPasses: n.counters.syncPasses.Load(), Imports: n.counters.imports.Load(),
			FastForwards: v.counters.FastForwards, Joins: v.counters.Joins, Merges: v.counters.Merges,
			ProviderRetries: swarm.Retries, RetriesExhausted: swarm.Exhausted,
		},
	}
	for _, member := range v.state.Members.Current() {
		status.Members = append(status.Members, n.memberStatus(v, member, vector[member.Device].At, now))
	}
	status.State, status.Summary = n.sumUp(status, timeOf(now.Elapsed, now))
	return status
}

func (n *Node) unshared(v *view) int {
	var written, shared uint64
	for _, chain := range v.chainsBy(n.self) {
		written += v.known[chain]
	}
	if v.chains[0].Author == n.self {
		shared = 1 // founding the database is not a change that could be lost
	}
	if len(v.holdings) == 0 && len(v.state.Members.Lineage(n.self)) > 0 {
		written++ // the move to this key, which may have more behind it
	}
	for device, held := range v.holdings {
		if v.state.Members.Has(device) {
			shared = max(shared, held.OwnEvents)
		}
	}
	return int(written - min(written, shared))
}

func (n *Node) memberStatus(v *view, member core.Member, lastSync time.Time, now core.Now) MemberStatus {
	status := MemberStatus{Device: member.Device, Name: member.Name, Role: member.Role, LastSeen: lastSync, LastSync: lastSync}
	status.Unconfirmed = n.unconfirmed(v, member)
	if member.Device == n.self {
		status.Self, status.Online = true, n.link.session.Load() != nil
		return status
	}
	status.Outstanding = int(v.known.Count() - min(v.known.Count(), v.holdings[member.Device].Events))
	if progress, heard := v.progress[member.Device]; heard {
		if seen := timeOf(progress.Heard, now); seen.After(status.LastSeen) {
			status.LastSeen = seen
		}
		// The transport notices a dead link sooner than the protocol's timeout does.
		n.link.mu.Lock()
		lost, wasLost := n.link.lost[member.Device]
		n.link.mu.Unlock()
		status.Online = progress.Active && now.Elapsed-progress.Heard < n.config.timing().Timeout && (!wasLost || progress.Heard > lost)
	}
	return status
}

func (n *Node) sumUp(status Status, now time.Time) (State, string) {
	others := slices.DeleteFunc(slices.Clone(status.Members), func(member MemberStatus) bool { return member.Self })
	away := slices.DeleteFunc(slices.Clone(others), func(member MemberStatus) bool { return member.Online })
	switch ahead := n.preview.Load(); {
	case slices.ContainsFunc(status.Problems, func(problem Problem) bool { return problem.Stops }):
		return StateFaulty, "Syncing has stopped"
	case ahead != nil:
		return StateCatchingUp, fmt.Sprintf("Read-only while the history arrives (%d%%)", min(99, 100*uint64(status.Events)/max(1, ahead.events)))
	case n.link.paused.Load() && len(others) == 0:
		return StatePaused, "Paused"
	case n.link.paused.Load():
		return StatePaused, "Paused. " + lastSeen(others, now)
	case len(others) == 0:
		return StateAlone, "Only on this device"
	case n.catchUps.busy.Load() > 0:
		return StateCatchingUp, "Catching up"
	case len(away) == len(others):
		return StateOffline, "Offline. " + lastSeen(away, now)
	case len(away) > 0:
		return StatePartial, lastSeen(away, now)
	case n.catchUps.failing(), now.Sub(status.LastSync) > n.config.timing().Timeout:
		return StateCatchingUp, "Catching up"
	default:
		return StateSynced, "Up to date with everyone"
	}
}

// lastSeen names the member that has been away longest, which bounds how stale the data may be.
func lastSeen(members []MemberStatus, now time.Time) string {
	longest := slices.MinFunc(members, func(a, b MemberStatus) int { return a.LastSeen.Compare(b.LastSeen) })
	if longest.LastSeen.IsZero() {
		return longest.Name + " not seen yet"
	}
	return fmt.Sprintf("%s last seen %s ago", longest.Name, roughly(now.Sub(longest.LastSeen)))
}

// roughly spells a duration in its largest unit.
func roughly(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", max(1, d/time.Second))
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	default:
		return fmt.Sprintf("%d days", d/day)
	}
}
