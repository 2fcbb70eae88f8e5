// Package ids draws AUTO_INCREMENT values that do not collide between devices.
// A table's creator counts 1, 2, 3, and each other device has a range of its own.
package ids

import (
	"math"

	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"
)

// span is the ids from first to last, inclusive.
type span struct{ first, last uint64 }

func (s span) has(id uint64) bool { return s.first <= id && id <= s.last }

// layout divides a column type among devices: the creator has the ids up to
// creator, and each other device the next width, as far as limit.
type layout struct{ creator, width, limit uint64 }

// The round numbers keep ids readable, and BIGINT's within the 15 digits that
// spreadsheets hold. INT's share passes a billion, where people like to start.
var layouts = map[query.Type]layout{
	sqltypes.Int8:    {limit: math.MaxInt8},
	sqltypes.Uint8:   {limit: math.MaxUint8},
	sqltypes.Int16:   {16_000, 1_000, math.MaxInt16},
	sqltypes.Uint16:  {32_000, 1_000, math.MaxUint16},
	sqltypes.Int24:   {4_000_000, 40_000, 1<<23 - 1},
	sqltypes.Uint24:  {4_000_000, 40_000, 1<<24 - 1},
	sqltypes.Float32: {4_000_000, 40_000, 1<<24 - 1},
	sqltypes.Int32:   {1_100_000_000, 5_000_000, math.MaxInt32},
	sqltypes.Uint32:  {1_100_000_000, 5_000_000, math.MaxUint32},
	sqltypes.Float64: {1e14, 1e10, 1<<53 - 1},
	sqltypes.Int64:   {1e14, 1e10, math.MaxInt64},
	sqltypes.Uint64:  {1e14, 1e10, math.MaxUint64 - 1},
}

func (l layout) whole() span { return span{1, l.limit} }

// spanOf returns a slot's range, or the whole type when it has no room for one.
func (l layout) spanOf(slot int) span {
	switch {
	case l.width == 0 || slot < 0 || uint64(slot) > (min(l.limit, 1<<53-1)-l.creator)/l.width:
		return l.whole()
	case slot == 0:
		return span{1, l.creator}
	default:
		last := l.creator + uint64(slot)*l.width
		return span{last - l.width + 1, last}
	}
}
