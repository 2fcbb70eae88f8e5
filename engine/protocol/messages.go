package protocol

// Push carries a new event to the linked members, with its chunks when they are few.
type Push struct {
	_     struct{} `cbor:",toarray"`
	Event Sealed
	// Chunks holds what the event's base and root add to the roots of the events
	// it needs. Unless Complete is set, that is only a part or nothing.
	Chunks   []Patch
	Complete bool
}

// Patch spells a chunk in few bytes. An edit changes little of each tree node
// on its path, so most chunks differ only slightly from one that the receiver has.
type Patch struct {
	// Data is the chunk in S2 compression. If Like is set, the chunk was first XORed with that one, of the same length.
	Data []byte `cbor:"1,keyasint"`
	Like Hash   `cbor:"2,keyasint,omitzero"`
}

// Head names the newest event of one of a member's chains.
type Head struct {
	_      struct{} `cbor:",toarray"`
	Event  EventCID
	Author DeviceID
}

// PullRequest describes what a member holds, so that another can send the rest.
type PullRequest struct {
	Heads []Head `cbor:"1,keyasint"`
	// Commits samples the asker's history, densely near its tip.
	Commits []Hash `cbor:"2,keyasint"`
	// Steps names the step at the asker's tip, or those that its tip joins.
	Steps []Hash `cbor:"4,keyasint"`
	// Forked asks not to take an unknown head as a sign that the asker is ahead
	// on that author, which is wrong when the author has signed two chains.
	Forked bool `cbor:"3,keyasint,omitempty"`
}

// PullPage is one frame of the answer to a PullRequest. Events and commits come
// after those that they build on.
type PullPage struct {
	Events  []Sealed  `cbor:"1,keyasint,omitempty"`
	Commits []*Commit `cbor:"2,keyasint,omitempty"`
	// End is set in the last page only.
	End *PullEnd `cbor:"3,keyasint,omitempty"`
}

// PullEnd closes the answer to a PullRequest.
type PullEnd struct {
	// Heads lists the newest events that the asker must now hold.
	Heads []Head `cbor:"1,keyasint"`
	// Chunks spares a small answer the round trips of fetching. It may be incomplete.
	Chunks []Patch `cbor:"2,keyasint,omitempty"`
	// More is set when the answer is only the next lot of a long history.
	More bool `cbor:"3,keyasint,omitempty"`
	// Root and Events describe the sender's tip, whatever the answer reaches.
	Root   Hash   `cbor:"4,keyasint"`
	Events uint64 `cbor:"5,keyasint"`
}

// JoinRequest asks an owner to admit the device that sends it.
type JoinRequest struct {
	Version uint32 `cbor:"1,keyasint"`
	Secret  []byte `cbor:"2,keyasint"`
	Name    string `cbor:"3,keyasint"`
}

// JoinReply answers a JoinRequest with the database's first event, or with why not.
type JoinReply struct {
	Refusal string  `cbor:"1,keyasint,omitempty"`
	Genesis *Sealed `cbor:"2,keyasint,omitempty"`
}

// AddressBook says where members were last known to be.
type AddressBook map[DeviceID][]string

// RemovalReply answers a sealed event that removes the device it was sent to.
type RemovalReply struct {
	// Known is set when that event has been replayed there. Member then says
	// whether its author came out of the replay as a member.
	Known  bool `cbor:"1,keyasint,omitempty"`
	Member bool `cbor:"2,keyasint,omitempty"`
	// Counter is the event by which that device has removed the sender, if there is one.
	Counter *Sealed `cbor:"3,keyasint,omitempty"`
	// Side comes with a Counter.
	Side Side `cbor:"4,keyasint,omitempty"`
}

// Side is all that it takes to rank a history against another, and holds none of its data.
type Side struct {
	// Events counts each author's.
	Events map[DeviceTag]uint64 `cbor:"1,keyasint,omitempty"`
	Newest HLC                  `cbor:"2,keyasint"`
}
