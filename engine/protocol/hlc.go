package protocol

import (
	"cmp"
	"math"
)

// HLC is a reading of a hybrid logical clock. It follows the wall clock, but
// never goes back and always passes every reading that the device has seen.
type HLC struct {
	_ struct{} `cbor:",toarray"`
	// Wall is in microseconds since 1970, which JSON numbers hold exactly.
	Wall    int64  `json:"wall"`
	Logical uint32 `json:"logical"`
}

// MaxWall bounds HLC.Wall and event times to the year 9999, the last that SQL can show.
const MaxWall = 253402300799_000000

// Compare orders two readings.
func (h HLC) Compare(other HLC) int {
	return cmp.Or(cmp.Compare(h.Wall, other.Wall), cmp.Compare(h.Logical, other.Logical))
}

// Before reports whether h is the earlier reading.
func (h HLC) Before(other HLC) bool { return h.Compare(other) < 0 }

// Max returns the later of two readings.
func (h HLC) Max(other HLC) HLC {
	if h.Before(other) {
		return other
	}
	return h
}

// Next returns a reading after h, given the wall clock in microseconds.
func (h HLC) Next(wall int64) HLC {
	switch {
	case wall > h.Wall:
		return HLC{Wall: wall}
	case h.Logical == math.MaxUint32:
		return HLC{Wall: h.Wall + 1}
	default:
		return HLC{Wall: h.Wall, Logical: h.Logical + 1}
	}
}

// Previous returns the reading just before h.
func (h HLC) Previous() HLC {
	if h.Logical == 0 {
		return HLC{Wall: h.Wall - 1, Logical: math.MaxUint32}
	}
	return HLC{Wall: h.Wall, Logical: h.Logical - 1}
}
