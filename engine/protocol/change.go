package protocol

// Change is what one transaction did to the data: all that replay needs.
type Change struct {
	// Base and Root are the Dolt roots just before and just after the transaction.
	Base Hash `cbor:"10,keyasint"`
	Root Hash `cbor:"11,keyasint"`
	// Tables lists every table that differs between Base and Root, sorted by name.
	Tables []TableChange `cbor:"12,keyasint,omitempty"`
	// Hints says how the rows were changed. Whatever it leaves out is derived.
	Hints []Hint `cbor:"13,keyasint,omitempty"`
	// At is the author's wall clock in microseconds since 1970.
	At int64 `cbor:"14,keyasint"`
}

// TableChange names a table that a transaction touched.
type TableChange struct {
	Name string `cbor:"1,keyasint"`
	// Schema is set when the table was created, altered, renamed or dropped.
	Schema bool `cbor:"2,keyasint,omitempty"`
	// Created is set when Root has a table of this name and Base has none.
	Created bool `cbor:"3,keyasint,omitempty"`
	// Rows holds a digest of each changed row's key, so that a row's events can
	// be found without reading every change. It is empty when they are not listed.
	Rows []uint64 `cbor:"4,keyasint,omitempty"`
	// From is the name that a renamed table had in Base.
	From string `cbor:"5,keyasint,omitempty"`
}

// Hint says how a transaction's statements changed one table. Dolt compares
// values only, so without hints two equal changes would pass for one. Names are
// in lower case, and each claim holds for every statement of the transaction.
type Hint struct {
	Table string `cbor:"1,keyasint"`
	// Literal lists the columns that updates only ever set to a constant. Here and in
	// Additive, a name followed by a zero byte and a digest of a key stands for one cell.
	Literal []string `cbor:"2,keyasint,omitempty"`
	// Additive lists the columns that updates only ever moved by a constant, on
	// rows picked without looking at non-key columns.
	Additive []string `cbor:"3,keyasint,omitempty"`
	// LiteralInserts is set when every inserted row was spelled out, key included.
	LiteralInserts bool `cbor:"4,keyasint,omitempty"`
	// PlainDeletes is set when no deletion depended on an earlier read.
	PlainDeletes bool `cbor:"5,keyasint,omitempty"`
}

// ClashKind is a stable code for why a change cannot be applied.
type ClashKind string

// The reasons for which replay parks an event.
const (
	ClashCell       ClashKind = "cell"        // both sides changed one cell
	ClashRowDeleted ClashKind = "row-deleted" // the change edits a row that is gone
	ClashRowEdited  ClashKind = "row-edited"  // the change deletes a row that was edited
	ClashRowExists  ClashKind = "row-exists"  // the change inserts a key that is taken
	ClashUnique     ClashKind = "unique"
	ClashNoParent   ClashKind = "no-parent" // the change refers to a row that is gone
	ClashHasChild   ClashKind = "has-child" // the change removes a row that another refers to
	ClashCheck      ClashKind = "check"
	ClashNotNull    ClashKind = "not-null"
	ClashRange      ClashKind = "range"    // a value does not fit its column
	ClashSchema     ClashKind = "schema"   // the table's design changed in a way that does not merge
	ClashRefused    ClashKind = "refused"  // Dolt's merge failed or panicked
	ClashFollower   ClashKind = "follower" // the change builds on one that was not applied
	ClashSettled    ClashKind = "settled"  // a resolution came second
	ClashMembership ClashKind = "membership"
)

// Clash says why a change cannot be applied. It is for people, and no hash depends on it.
type Clash struct {
	Kind ClashKind `cbor:"1,keyasint" json:"kind"`
	// Table and Key name the first row at fault in the current data or in the
	// change, where there is one. Key values are spelled as MySQL prints them.
	Table  string   `cbor:"2,keyasint,omitempty" json:"table,omitempty"`
	Key    []string `cbor:"3,keyasint,omitempty" json:"key,omitempty"`
	Column string   `cbor:"4,keyasint,omitempty" json:"column,omitempty"`
	// OtherTable and OtherKey name the second row of a unique or foreign key clash.
	OtherTable string   `cbor:"5,keyasint,omitempty" json:"otherTable,omitempty"`
	OtherKey   []string `cbor:"6,keyasint,omitempty" json:"otherKey,omitempty"`
	// Detail is a clause in plain words, such as "column note was removed from customer".
	Detail string `cbor:"7,keyasint,omitempty" json:"detail,omitempty"`
}
