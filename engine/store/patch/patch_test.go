package patch

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/val"
	"github.com/stretchr/testify/require"
)

func TestReplaceGivesTheTreeThatDoltWould(t *testing.T) {
	ctx, nodes, random := t.Context(), tree.NewTestNodeStore(), rand.New(rand.NewPCG(1, 2))
	keys := val.NewTupleDescriptor(val.Type{Enc: val.Int32Enc})
	values := val.NewTupleDescriptor(val.Type{Enc: val.StringEnc}, val.Type{Enc: val.BytesAddrEnc, Nullable: true}, val.Type{Enc: val.StringEnc}, val.Type{Enc: val.Int64Enc})
	_, blob, err := tree.SerializeBytesToAddr(ctx, nodes, strings.NewReader("blob"), 4)
	require.NoError(t, err)
	row := func(id int) (key, value val.Tuple) {
		k, v := val.NewTupleBuilder(keys, nodes), val.NewTupleBuilder(values, nodes)
		k.PutInt32(0, int32(id))
		require.NoError(t, v.PutString(0, strings.Repeat("a", 60+random.IntN(2))))
		if address := []hash.Hash{blob, blob, blob, {}}[random.IntN(4)]; random.IntN(8) > 0 {
			v.PutBytesAddr(1, address)
		}
		require.NoError(t, v.PutString(2, strings.Repeat("b", 60+random.IntN(2))))
		v.PutInt64(3, random.Int64())
		key, err := k.Build(nodes.Pool())
		require.NoError(t, err)
		value, err = v.Build(nodes.Pool())
		require.NoError(t, err)
		return key, value
	}
	for _, size := range []int{0, 5, 200, 10_000} {
		var tuples []val.Tuple
		for id := range size {
			key, value := row(id)
			tuples = append(tuples, key, value)
		}
		rows, err := prolly.NewMapFromTuples(ctx, nodes, keys, values, tuples...)
		require.NoError(t, err)
		for range 500 {
			key, value := row(random.IntN(size + 3))
			edits := rows.Mutate()
			if random.IntN(10) == 0 {
				value = nil
			}
			require.NoError(t, edits.Put(ctx, key, value))
			want, err := edits.Map(ctx)
			require.NoError(t, err)
			before := rows.HashOf()
			got, err := Replace(ctx, rows, key, value)
			require.NoError(t, err)
			require.Equal(t, want.HashOf(), got.HashOf())
			require.Equal(t, before, rows.HashOf())
			rows = got
		}
	}
}
