package core

import "slices"

// Dot is an event's place in this member's copy of the graph. A chain is a run
// of one author's events linked by Prev. Chains are numbered locally, in the
// order they were met, so dots and vectors never go on the wire.
type Dot struct {
	Chain int
	// Seq counts from 1 within the chain.
	Seq uint64
}

// Vector is a set of events that holds, of each chain, a prefix of the given
// length. Vectors are never changed once made.
type Vector []uint64

// At returns how many events of a chain the set holds.
func (v Vector) At(chain int) uint64 {
	if chain < len(v) {
		return v[chain]
	}
	return 0
}

// Has reports whether the set holds the event.
func (v Vector) Has(dot Dot) bool { return dot.Seq <= v.At(dot.Chain) }

// Covers reports whether the set holds all of other.
func (v Vector) Covers(other Vector) bool {
	for chain, length := range other {
		if v.At(chain) < length {
			return false
		}
	}
	return true
}

// Count returns the size of the set.
func (v Vector) Count() uint64 {
	var count uint64
	for _, length := range v {
		count += length
	}
	return count
}

// Union returns the events of both sets.
func (v Vector) Union(other Vector) Vector {
	union := make(Vector, max(len(v), len(other)))
	for chain := range union {
		union[chain] = max(v.At(chain), other.At(chain))
	}
	return union
}

func (v Vector) intersection(other Vector) Vector {
	common := slices.Clone(v)
	for chain := range common {
		common[chain] = min(v[chain], other.At(chain))
	}
	return common
}

func (v Vector) with(dot Dot) Vector {
	grown := make(Vector, max(len(v), dot.Chain+1))
	copy(grown, v)
	grown[dot.Chain] = max(grown[dot.Chain], dot.Seq)
	return grown
}
