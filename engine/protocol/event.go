package protocol

import (
	"cmp"
	"crypto/sha256"
	"fmt"
)

// Limits on an event. Its data travels as chunks and has no limit.
const (
	// MaxEventBytes bounds an encoded event.
	MaxEventBytes = 8 << 20
	// MaxStatementBytes bounds the SQL that an event keeps for people to read and rerun.
	MaxStatementBytes = 64 << 10
	// MaxMessageBytes bounds an event's summary.
	MaxMessageBytes = 4 << 10
	// MaxNameBytes bounds a member's name.
	MaxNameBytes = 200
)

// Event is one committed transaction, or one change to the member list.
type Event struct {
	// Database is unset in the genesis event, whose id names the database.
	Database DatabaseID `cbor:"1,keyasint"`
	Author   DeviceID   `cbor:"2,keyasint"`
	HLC      HLC        `cbor:"3,keyasint"`
	// Parents are the newest events applied in Base, and those that Resolves names.
	Parents []EventCID `cbor:"4,keyasint,omitempty"`
	// Prev is the author's previous event, parked or not, so that a gap is always visible.
	Prev EventCID `cbor:"5,keyasint,omitzero"`
	// Unapplied lists the ancestors that were parked in Base but not in Prev's
	// base, and Reapplied those for which the reverse holds.
	Unapplied []EventCID `cbor:"6,keyasint,omitempty"`
	Reapplied []EventCID `cbor:"7,keyasint,omitempty"`

	Change

	Message    string   `cbor:"15,keyasint,omitempty"`
	Statements []string `cbor:"16,keyasint,omitempty"`
	// Truncated is set when Statements does not hold all that ran.
	Truncated bool         `cbor:"17,keyasint,omitempty"`
	Resolves  []Settlement `cbor:"18,keyasint,omitempty"`
	Member    *Membership  `cbor:"19,keyasint,omitempty"`
	Genesis   *Genesis     `cbor:"20,keyasint,omitempty"`

	// ID and Sealed are set by Seal, OpenEvent and LoadEvent.
	ID     EventCID `cbor:"-"`
	Sealed Sealed   `cbor:"-"`
}

// Settlement names a parked event that a resolution settles.
type Settlement struct {
	Event EventCID `cbor:"1,keyasint"`
	// Taken is set when the resolution holds the whole parked change, so that
	// later events written on it may apply.
	Taken bool `cbor:"2,keyasint,omitempty"`
}

// Genesis marks a database's first event.
type Genesis struct {
	Repo RepoID `cbor:"1,keyasint"`
	// Nonce keeps two databases of one name and founder apart.
	Nonce [16]byte `cbor:"2,keyasint"`
}

// Role is what a member may do.
type Role string

// Editors write. Owners also admit and remove members.
const (
	Owner  Role = "owner"
	Editor Role = "editor"
)

// Valid reports whether r is a known role.
func (r Role) Valid() bool { return r == Owner || r == Editor }

// MemberAction is a kind of change to the member list.
type MemberAction string

// The changes to a member list.
const (
	Admit   MemberAction = "admit"
	Rename  MemberAction = "rename"
	SetRole MemberAction = "role"
	Remove  MemberAction = "remove"
	// Move gives the author's role to the new key of a copy of its folder. The author stays a member.
	Move MemberAction = "move"
	// Confirm is an owner's acceptance of a member whose folder was copied.
	Confirm MemberAction = "confirm"
)

// Membership is a change to the member list.
type Membership struct {
	Action MemberAction `cbor:"1,keyasint"`
	Device DeviceID     `cbor:"2,keyasint"`
	Name   string       `cbor:"3,keyasint,omitempty"`
	Role   Role         `cbor:"4,keyasint,omitempty"`
}

// Admits reports whether the change brings its device onto the list.
func (m *Membership) Admits() bool { return m.Action == Admit || m.Action == Move }

// Compare puts events in the total order: by clock, then author, then id.
func (e *Event) Compare(other *Event) int {
	if order := e.HLC.Compare(other.HLC); order != 0 {
		return order
	}
	return cmp.Or(e.Author.Compare(other.Author), e.ID.Compare(other.ID))
}

// Needs lists the events that must be present before this one is ready.
func (e *Event) Needs() []EventCID {
	if e.Prev.IsZero() {
		return e.Parents
	}
	return append([]EventCID{e.Prev}, e.Parents...)
}

// Seal signs the event and gives it its id. It must not change afterwards.
func (e *Event) Seal(signer Signer) error {
	sealed, err := seal(signer, "event", e)
	if err != nil {
		return err
	}
	e.ID, e.Sealed = sha256.Sum256(sealed.Body), sealed
	return e.validate()
}

// OpenEvent checks and decodes an event that came from another device.
func OpenEvent(sealed Sealed) (*Event, error) {
	if err := sealed.verify("event"); err != nil {
		return nil, err
	}
	return openVerified(sealed)
}

// OpenEvents is OpenEvent for many, at less cost each.
func OpenEvents(sealed []Sealed) (events []*Event, err error) {
	err = verifyAll("event", sealed)
	events = make([]*Event, len(sealed))
	for i := 0; i < len(sealed) && err == nil; i++ {
		events[i], err = openVerified(sealed[i])
	}
	return events, err
}

func openVerified(sealed Sealed) (*Event, error) {
	event, err := LoadEvent(sealed)
	if err != nil {
		return nil, err
	}
	return event, event.validate()
}

// LoadEvent decodes an event that was checked before it was stored.
func LoadEvent(sealed Sealed) (*Event, error) {
	event := &Event{ID: sha256.Sum256(sealed.Body), Sealed: sealed}
	if err := Decode(sealed.Body, event); err != nil {
		return nil, err
	}
	return event, nil
}

func (e *Event) validate() error {
	problem := ""
	switch {
	case len(e.Sealed.Body) > MaxEventBytes:
		problem = fmt.Sprintf("it is over the limit of %d bytes", MaxEventBytes)
	case e.Author != e.Sealed.Signer:
		problem = "its author did not sign it"
	case e.HLC.Wall < 0 || e.HLC.Wall > MaxWall || e.At < 0 || e.At > MaxWall:
		problem = "its time is not between the years 1970 and 9999"
	case e.Base.IsZero() || e.Root.IsZero():
		problem = "it names no data"
	case len(e.Message) > MaxMessageBytes:
		problem = fmt.Sprintf("its message is over the limit of %d bytes", MaxMessageBytes)
	case (e.Genesis == nil) == e.Database.IsZero(), (e.Genesis == nil) == (len(e.Needs()) == 0):
		problem = "only the first event has no database and no parents"
	case e.Genesis != nil && (e.Member == nil || *e.Member != Membership{Admit, e.Author, e.Member.Name, Owner}):
		problem = "the first event must make its author an owner"
	case e.Member != nil && (e.Base != e.Root || !e.Member.valid()):
		problem = "its change to the member list is not valid"
	default:
		return nil
	}
	return fmt.Errorf("%w: event %s: %s", ErrMalformed, e.ID.Short(), problem)
}

func (m *Membership) valid() bool {
	named := m.Name != "" && len(m.Name) <= MaxNameBytes
	switch m.Action {
	case Admit:
		return named && m.Role.Valid()
	case Rename, Move:
		return named
	case SetRole:
		return m.Role.Valid()
	default:
		return m.Action == Remove || m.Action == Confirm
	}
}
