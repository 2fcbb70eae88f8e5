package replay

import (
	"slices"
	"strings"
	"sync"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/pool"
	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/dolt/go/store/val"
	"github.com/dolthub/go-mysql-server/sql"
)

var buffers = pool.NewBuffPool()

// design is a table's schema, prepared for reading and writing rows. It is shared between jobs.
type design struct {
	// id is the hash of the schema.
	id      hash.Hash
	schema  schema.Schema
	columns []*column
	// key and valued list the columns in a row's key tuple and value tuple, in order.
	key, valued        []int
	keyDesc, valueDesc *val.TupleDesc
	indexes            []*index
	checks             []schema.Check
	generated          []*column

	// mu guards expressions and their evaluation, since some keep state.
	mu          sync.Mutex
	expressions map[string]*expression
}

type column struct {
	schema.Column
	codec
	position int
	lower    string
	kind     sql.Type
	required bool
}

type index struct {
	schema.Index
	// fields lists the columns in an entry: the indexed ones, then the rest of the primary key.
	fields []int
	codecs []codec
	layout schema.Schema
	desc   *val.TupleDesc
}

// columns lists the indexed columns.
func (x *index) columns() []int { return x.fields[:x.Count()] }

// prefix is how many bytes of a field the index keeps, or 0 for all.
func (x *index) prefix(field int) uint16 {
	if lengths := x.PrefixLengths(); field < len(lengths) {
		return lengths[field]
	}
	return 0
}

func (j *job) designOf(stored *doltdb.Table) *design {
	address := must(stored.GetSchemaHash(j.ctx))
	d, ok := designs.Get(address)
	if !ok {
		d = newDesign(address, must(stored.GetSchema(j.ctx)))
		designs.Add(address, d)
	}
	return d
}

func newDesign(address hash.Hash, sch schema.Schema) *design {
	d := &design{id: address, schema: sch, checks: sch.Checks().AllChecks(), expressions: map[string]*expression{}}
	// Only Doltgres's column types make use of the value store.
	d.keyDesc, d.valueDesc = sch.GetMapDescriptors(nil)
	for position, source := range sch.GetAllCols().GetColumns() {
		kind := source.TypeInfo.ToSqlType()
		c := &column{
			Column: source, codec: newCodec(val.Encoding(schema.EncodingFromSqlType(kind))),
			position: position, lower: strings.ToLower(source.Name), kind: kind, required: !source.IsNullable(),
		}
		d.columns = append(d.columns, c)
		if !c.IsPartOfPK && !c.Virtual {
			d.valued = append(d.valued, position)
		}
		if c.Generated != "" {
			d.generated = append(d.generated, c)
		}
	}
	d.key = d.positions(sch.GetPKCols().Tags)
	for field, position := range d.key {
		d.columns[position].codec = newCodec(d.keyDesc.Types[field].Enc)
	}
	for _, source := range sch.Indexes().AllIndexes() {
		x := &index{Index: source, fields: d.positions(source.AllTags()), layout: source.Schema()}
		x.desc = x.layout.GetKeyDescriptor(nil)
		for _, field := range x.desc.Types {
			x.codecs = append(x.codecs, newCodec(field.Enc))
		}
		if d.keyless() {
			x.desc = prolly.AddHashToSchema(x.desc)
		}
		d.indexes = append(d.indexes, x)
	}
	return d
}

func (d *design) keyless() bool { return len(d.key) == 0 }

// positions finds columns by tag, with -1 for one that is absent.
func (d *design) positions(tags []uint64) []int {
	return mapSlice(tags, func(tag uint64) int {
		if position, ok := d.schema.GetAllCols().TagToIdx[tag]; ok {
			return position
		}
		return -1
	})
}

// named finds a column, or returns -1.
func (d *design) named(name string) int {
	return slices.IndexFunc(d.columns, func(c *column) bool { return strings.EqualFold(c.Name, name) })
}

func (d *design) names(positions []int) []string {
	return mapSlice(positions, func(position int) string { return d.columns[position].Name })
}

// identity lists the columns that tell rows apart for people.
func (d *design) identity() []int {
	if d.keyless() {
		return d.valued
	}
	return d.key
}

// row holds encoded cells in column order, with nil for NULL and for virtual
// columns. A nil *row is a row that does not exist. Rows are never edited once shared.
type row struct {
	cells [][]byte
	// count is how many equal rows a keyless table holds, and 1 otherwise.
	count uint64
}

func (r *row) clone() *row { return &row{slices.Clone(r.cells), r.count} }

func (r *row) copies() uint64 {
	if r == nil {
		return 0
	}
	return r.count
}

func (r *row) pick(positions []int) [][]byte {
	return mapSlice(positions, func(position int) []byte { return r.cells[position] })
}

func (d *design) decodeRow(e entry) *row {
	if e.key == nil {
		return nil
	}
	r := &row{cells: make([][]byte, len(d.columns)), count: 1}
	for field, position := range d.key {
		r.cells[position] = val.Tuple(e.key).GetField(field)
	}
	first := 0
	if d.keyless() {
		first, r.count = 1, val.ReadKeylessCardinality(e.value)
	}
	for field, position := range d.valued {
		r.cells[position] = val.Tuple(e.value).GetField(first + field)
	}
	return r
}

func (d *design) keyOf(r *row) val.Tuple {
	if d.keyless() {
		return val.HashTupleFromValue(buffers, d.valueOf(r))
	}
	return val.NewTuple(buffers, r.pick(d.key)...)
}

func (d *design) valueOf(r *row) val.Tuple {
	fields := r.pick(d.valued)
	if !d.keyless() {
		return val.NewTuple(buffers, fields...)
	}
	uncounted := val.NewTuple(buffers, slices.Insert(fields, 0, make([]byte, 8))...)
	counted, _ := val.ModifyKeylessCardinality(buffers, uncounted, int64(r.count))
	return counted
}

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// either returns the first row that exists.
func either(a, b *row) *row {
	if a != nil {
		return a
	}
	return b
}
