package replay

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/val"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// DesignDigest is the same for two roots whose tables, foreign keys and views are, whatever their rows.
func DesignDigest(ctx context.Context, roots Roots, root protocol.Hash) (protocol.Hash, error) {
	return ask(ctx, roots, func(j *job) (digest protocol.Hash) {
		db, sum := j.open(root), sha256.New()
		sum.Write(db.keysAddress[:])
		check(db.directory.IterAll(j.ctx, func(name string, address hash.Hash) error {
			if !holdsDefinitions(name) {
				stored, _, err := doltdb.GetTable(j.ctx, db.root, address)
				check(err)
				address = must(stored.GetSchemaHash(j.ctx))
			}
			_, err := fmt.Fprintf(sum, "%q %s", name, address[:])
			return err
		}))
		copy(digest[:], sum.Sum(nil))
		return digest
	})
}

// TablesDigest is the same for two roots in which these tables are.
func TablesDigest(ctx context.Context, roots Roots, root protocol.Hash, tables []string) (protocol.Hash, error) {
	return ask(ctx, roots, func(j *job) (digest protocol.Hash) {
		db, sum := j.open(root), sha256.New()
		for _, name := range tables {
			address := db.savedAddress(name)
			sum.Write(address[:])
		}
		copy(digest[:], sum.Sum(nil))
		return digest
	})
}

// Scan visits, in key order, some stored columns of every row of a table that has a primary key.
// Cells are spelled as MySQL prints them, with nil for NULL, and are valid only during the visit.
func Scan(ctx context.Context, roots Roots, root protocol.Hash, table string, columns []string, visit func(cells [][]byte)) error {
	_, err := ask(ctx, roots, func(j *job) bool {
		t := j.open(root).find(table)
		if t == nil || t.keyless() {
			check(fmt.Errorf("there is no table named %s with a primary key", table))
		}
		readers, cells := mapSlice(columns, t.cellReader), make([][]byte, len(columns))
		var walk func(node *tree.Node)
		walk = func(node *tree.Node) {
			check(j.ctx.Err())
			for i := range node.Count() {
				if !node.IsLeaf() {
					walk(must(j.nodes.Read(j.ctx, hash.New(node.GetValue(i)))))
					continue
				}
				key, value := val.Tuple(node.GetKey(i)), val.Tuple(node.GetValue(i))
				for at, read := range readers {
					cells[at] = read(key, value)
				}
				visit(cells)
			}
		}
		walk(t.saved.Node())
		return true
	})
	return err
}

// cellReader returns a function that spells one column of a stored row. It equals
// job.text, but takes the commonest types straight from their bytes.
func (t *table) cellReader(name string) func(key, value val.Tuple) []byte {
	position := t.named(name)
	inKey, inValue := slices.Index(t.key, position), slices.Index(t.valued, position)
	if inKey < 0 && inValue < 0 {
		check(fmt.Errorf("%s stores no column named %s", t.name, name))
	}
	c, spelled := t.columns[position], []byte{}
	return func(key, value val.Tuple) []byte {
		var cell []byte
		if inKey >= 0 {
			cell = key.GetField(inKey)
		} else {
			cell = value.GetField(inValue)
		}
		switch {
		case cell == nil:
			return nil
		case c.encoding == val.StringEnc:
			return cell[:len(cell)-1] // without the zero that ends it
		case c.encoding == val.Int32Enc:
			spelled = strconv.AppendInt(spelled[:0], int64(int32(binary.LittleEndian.Uint32(cell))), 10)
		case c.encoding == val.Int64Enc:
			spelled = strconv.AppendInt(spelled[:0], int64(binary.LittleEndian.Uint64(cell)), 10)
		default:
			spelled = append(spelled[:0], *t.text(c, cell)...)
		}
		return spelled
	}
}
