package replay

import (
	"bytes"
	"encoding/hex"
	"math"
	"reflect"
	"strings"

	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/val"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/vt/proto/query"
	"github.com/shopspring/decimal"
)

// codec reads and writes single cells of one encoding.
type codec struct {
	encoding val.Encoding
	desc     *val.TupleDesc
}

func newCodec(encoding val.Encoding) codec {
	return codec{encoding, val.NewTupleDescriptor(val.Type{Enc: encoding, Nullable: true})}
}

// decode loads a cell's whole value, so that nothing computed from it can fail on I/O.
func (j *job) decode(c codec, cell []byte) any {
	if cell == nil {
		return nil
	}
	value := must(tree.GetField(j.ctx, c.desc, 0, val.NewTuple(buffers, cell), j.nodes))
	if document, ok := value.(sql.JSONWrapper); ok {
		return types.NewLazyJSONDocument(must(types.MarshallJson(j.ctx, document)))
	}
	return must(sql.UnwrapAny(j.ctx, value))
}

func (j *job) encode(c codec, value any) []byte {
	if value == nil {
		return nil
	}
	builder := val.NewTupleBuilder(c.desc, j.nodes)
	err := tree.PutField(j.ctx, j.nodes, builder, 0, value)
	if c.encoding == val.StringEnc || c.encoding == val.ByteStringEnc {
		accept(err) // Stored in line, so only the length can be at fault.
	}
	check(err)
	return must(builder.BuildPermissive(buffers)).GetField(0)
}

// equal compares values exactly, whatever the collation and however they came to be encoded.
func (j *job) equal(c *column, a, b []byte) bool {
	switch {
	case bytes.Equal(a, b):
		return true
	case a == nil || b == nil:
		return false
	case c.encoding == val.DecimalEnc:
		return j.decode(c.codec, a).(decimal.Decimal).Equal(j.decode(c.codec, b).(decimal.Decimal))
	case c.encoding == val.JSONAddrEnc:
		return reflect.DeepEqual(j.document(c, a), j.document(c, b))
	}
	return false
}

// store encodes a value as the column's type, and reports whether the type takes it.
func (j *job) store(c *column, value any) ([]byte, bool) {
	if value == nil {
		return nil, true
	}
	if _, isTimeOfDay := value.(types.Timespan); isTimeOfDay && types.IsTime(c.kind) {
		return nil, false // Dolt would supply today's date.
	}
	// Dolt converts a decimal to an integer by way of a float, which loses digits.
	if number, ok := value.(decimal.Decimal); ok && types.IsInteger(c.kind) && number.IsInteger() {
		if whole := number.BigInt(); whole.IsInt64() {
			value = whole.Int64()
		} else if whole.IsUint64() {
			value = whole.Uint64()
		}
	}
	converted, fit, err := c.kind.Convert(j.sql(), value)
	if err != nil || fit != sql.InRange {
		return nil, false
	}
	if document, ok := converted.(sql.JSONWrapper); ok {
		text, err := types.MarshallJson(j.ctx, document)
		if err != nil {
			return nil, false
		}
		converted = types.NewLazyJSONDocument(text)
	}
	return j.encode(c.codec, converted), true
}

func sameType(a, b *column) bool {
	return a == b || (a.kind.Equals(b.kind) && a.kind.String() == b.kind.String())
}

// retype moves a cell to a column of another type, and reports whether the value is unchanged.
func (j *job) retype(from, to *column, cell []byte) ([]byte, bool) {
	if cell == nil {
		return nil, true
	}
	moved, ok := j.store(to, j.portable(from, to, cell))
	if !ok || (types.IsJSON(to.kind) && types.IsTextOnly(from.kind)) {
		return moved, ok // A document that parses has lost only its spacing.
	}
	back, ok := j.store(from, j.portable(to, from, moved))
	return moved, ok && j.equal(from, cell, back)
}

// portable is a cell's value as another column should read it: the number behind an ENUM or SET means nothing there.
func (j *job) portable(from, to *column, cell []byte) any {
	if types.IsEnum(from.kind) || types.IsSet(from.kind) || (types.IsTextOnly(to.kind) && !isBinary(from)) {
		return *j.text(from, cell)
	}
	return j.decode(from.codec, cell)
}

// add returns current + (after - before), and reports whether the column holds the sum.
func (j *job) add(c *column, current, before, after []byte) ([]byte, bool) {
	x, y, z := j.decode(c.codec, current), j.decode(c.codec, before), j.decode(c.codec, after)
	if types.IsFloat(c.kind) {
		float := func(value any) float64 { return reflect.ValueOf(value).Float() }
		sum := float(x) + (float(z) - float(y))
		if math.IsInf(sum, 0) || math.IsNaN(sum) {
			return nil, false
		}
		return j.store(c, sum)
	}
	sum := exact(x).Add(exact(z).Sub(exact(y)))
	cell, ok := j.store(c, sum)
	return cell, ok && exact(j.decode(c.codec, cell)).Equal(sum)
}

func exact(value any) decimal.Decimal {
	switch number := reflect.ValueOf(value); {
	case number.CanInt():
		return decimal.NewFromInt(number.Int())
	case number.CanUint():
		return decimal.NewFromUint64(number.Uint())
	default:
		return value.(decimal.Decimal)
	}
}

func isNumber(c *column) bool {
	return types.IsInteger(c.kind) || types.IsFloat(c.kind) || types.IsDecimal(c.kind)
}

func isBinary(c *column) bool {
	return !types.IsJSON(c.kind) && (types.IsBinaryType(c.kind) || c.kind.Type() == query.Type_VECTOR || types.IsBit(c.kind) || types.IsGeometry(c.kind))
}

// text spells a cell as MySQL prints it, with nil for NULL.
func (j *job) text(c *column, cell []byte) *string {
	if cell == nil {
		return nil
	}
	var spelled string
	switch value := j.decode(c.codec, cell).(type) {
	case string:
		spelled = value
	case sql.JSONWrapper:
		var err error
		spelled, err = types.JsonToMySqlString(j.ctx, value)
		accept(err)
	default:
		printed, err := c.kind.SQL(j.sql(), nil, value)
		accept(err)
		if spelled = printed.ToString(); isBinary(c) {
			spelled = "0x" + strings.ToUpper(hex.EncodeToString(printed.Raw()))
		}
		// Dolt prints six digits of a second whatever the column keeps.
		if moment, ok := c.kind.(sql.DatetimeType); ok && moment.Precision() > 0 {
			whole, fraction, _ := strings.Cut(spelled, ".")
			spelled = whole + "." + (fraction + "000000")[:moment.Precision()]
		}
	}
	return &spelled
}

// parse reads what text wrote, and reports whether the column takes it.
func (j *job) parse(c *column, spelled *string) ([]byte, bool) {
	if spelled == nil {
		return nil, true
	}
	if digits, found := strings.CutPrefix(*spelled, "0x"); found && isBinary(c) {
		raw, err := hex.DecodeString(digits)
		if err != nil {
			return nil, false
		}
		return j.store(c, raw)
	}
	if isNumber(c) {
		// Dolt would read "12 boxes" or "" as a number.
		number, err := decimal.NewFromString(strings.TrimSpace(*spelled))
		if err != nil || max(number.Exponent(), -number.Exponent()) > 400 || (types.IsInteger(c.kind) && !number.IsInteger()) {
			return nil, false
		}
		return j.store(c, number)
	}
	return j.store(c, *spelled)
}

// spellKey names a row for people.
func (j *job) spellKey(d *design, r *row) []string {
	return mapSlice(d.identity(), func(position int) string {
		if spelled := j.text(d.columns[position], r.cells[position]); spelled != nil {
			return *spelled
		}
		return "NULL"
	})
}

// parseKey returns a row that holds only a spelled primary key, or nil if no row could have it.
func (j *job) parseKey(d *design, key []string) *row {
	if d.keyless() || len(key) != len(d.key) {
		return nil
	}
	r := &row{cells: make([][]byte, len(d.columns)), count: 1}
	for field, position := range d.key {
		var ok bool
		if r.cells[position], ok = j.parse(d.columns[position], &key[field]); !ok {
			return nil
		}
	}
	return r
}
