package protocol

// Verdict is what replay did with an event.
type Verdict uint8

// An event is applied, parked, or void: a resolution that came second and
// asked for nothing that was not already so.
const (
	Applied Verdict = iota
	Parked
	Void
)

// String names the verdict as commit messages do.
func (v Verdict) String() string {
	switch v {
	case Parked:
		return "parked"
	case Void:
		return "void"
	default:
		return "applied"
	}
}

// Outcome is the result of replaying one event.
type Outcome struct {
	Event   EventCID `cbor:"1,keyasint"`
	Verdict Verdict  `cbor:"2,keyasint,omitempty"`
	Clash   *Clash   `cbor:"3,keyasint,omitempty"`
	// Behind is the unapplied event that a parked follower was written on.
	Behind EventCID `cbor:"4,keyasint,omitzero"`
}

// Commit describes one Dolt commit of the finalized history: a step, which
// records one event, or a join of steps that were made apart.
type Commit struct {
	ID Hash `cbor:"1,keyasint"`
	// Parents has one entry for a step. For a join it has the steps in rank order.
	Parents []Hash `cbor:"2,keyasint,omitempty"`
	Root    Hash   `cbor:"3,keyasint"`
	// Event is unset for a join.
	Event EventCID `cbor:"4,keyasint,omitzero"`
	// Outcomes holds, in replay order, every outcome but those of plainly applied data changes.
	Outcomes []Outcome `cbor:"5,keyasint,omitempty"`
}

// IsJoin reports whether the commit merges several steps.
func (c *Commit) IsJoin() bool { return len(c.Parents) > 1 }

// CommitSpec is all that goes into a Dolt commit, so equal specs give equal
// hashes on every member.
type CommitSpec struct {
	// Parents is empty for a database's first commit.
	Parents []Hash
	Root    Hash
	Name    string
	Email   string
	Message string
	// At is in microseconds since 1970, and stands for both of Dolt's timestamps.
	At int64
}
