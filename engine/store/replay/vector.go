package replay

import (
	"errors"
	"io"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb/durable"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// checkVector parks a row that a vector index cannot hold. Dolt would report it
// as an error, which could not be told from one of the disk.
func (t *table) checkVector(x *index, r *row) {
	t.undoLog.giveUp() // Edits to a vector index cannot be undone.
	c := t.columns[x.fields[0]]
	length := func(cell []byte) int {
		if cell == nil {
			return 0
		}
		vector, err := sql.ConvertToVector(t.sql(), t.decode(c.codec, cell))
		if err != nil {
			return 0
		}
		return len(vector)
	}
	got := length(r.cells[c.position])
	if t.dimensions[x] == 0 {
		if t.dimensions == nil {
			t.dimensions = map[*index]int{}
		}
		t.dimensions[x] = got
		entries := durable.MapFromIndex(must(t.stored.GetIndexRowData(t.ctx, x.Name())))
		if key, _, err := must(entries.IterAll(t.ctx)).Next(t.ctx); !errors.Is(err, io.EOF) {
			check(err)
			t.dimensions[x] = length(key.GetField(0))
		}
	}
	if got == 0 || got != t.dimensions[x] {
		park(t.clash(protocol.ClashRange, r, c, "the %s of %s is not a vector of the same length as the others", c.Name, t.phrase(r)))
	}
}
