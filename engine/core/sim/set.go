package sim

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
)

// maxEvents bounds the events of one run.
const maxEvents = 384

// set holds numbers of events or of devices. It is a plain value, so it can be copied and compared.
type set [maxEvents / 64]uint64

func (s set) has(i int) bool { return s[i/64]&(1<<(i%64)) != 0 }
func (s *set) add(i int)     { s[i/64] |= 1 << (i % 64) }
func (s *set) remove(i int)  { s[i/64] &^= 1 << (i % 64) }
func (s set) empty() bool    { return s == set{} }

func (s set) or(other set) set {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

func (s set) without(other set) set {
	for i := range s {
		s[i] &^= other[i]
	}
	return s
}

func (s set) and(other set) set { return s.without(s.without(other)) }

func (s set) covers(other set) bool { return other.without(s).empty() }

func (s set) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

func (s set) String() string { return fmt.Sprint(slices.Collect(s.all())) }
