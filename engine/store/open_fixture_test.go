package store_test

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb/durable"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema/typeinfo"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/types"
	"github.com/dolthub/dolt/go/store/val"
	sqltypes "github.com/dolthub/go-mysql-server/sql/types"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

// shelf is a store with one table, items(id, name, photo), which tests edit without SQL.
type shelf struct {
	*store.Store
	t   testing.TB
	ctx context.Context
	dir string
}

var shelfTable = doltdb.TableName{Name: "items"}

func newShelf(t testing.TB) *shelf { return openShelf(t, t.TempDir()) }

func openShelf(t testing.TB, dir string) *shelf {
	t.Helper()
	s, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return &shelf{Store: s, t: t, ctx: t.Context(), dir: dir}
}

func (s *shelf) reopen() *shelf {
	require.NoError(s.t, s.Close())
	return openShelf(s.t, s.dir)
}

// afterCrash opens a copy of the files as they are now.
func (s *shelf) afterCrash() *shelf { return openShelf(s.t, s.copyFiles()) }

func (s *shelf) copyFiles() string {
	dir := s.t.TempDir()
	require.NoError(s.t, os.CopyFS(dir, os.DirFS(s.dir)))
	return dir
}

// shelfRow is a row to write. An empty name deletes it.
type shelfRow struct {
	id    int
	name  string
	photo []byte
}

func shelfRows(from, to int) []shelfRow {
	rows := make([]shelfRow, 0, to-from)
	for id := from; id < to; id++ {
		rows = append(rows, shelfRow{id: id, name: fmt.Sprintf("item %d in bin %d", id, id*7919%10007)})
	}
	return rows
}

func shelfNoise(seed, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}).Read(data)
	return data
}

func (s *shelf) fill(rows int) store.Hash { return s.edit(s.EmptyRoot(), shelfRows(0, rows)...) }

func (s *shelf) rename(base store.Hash, id int, name string) store.Hash {
	return s.edit(base, shelfRow{id: id, name: name})
}

func (s *shelf) edit(base store.Hash, rows ...shelfRow) store.Hash {
	root, err := s.tryEdit(base, rows...)
	require.NoError(s.t, err)
	return root
}

func (s *shelf) tryEdit(base store.Hash, rows ...shelfRow) (none store.Hash, _ error) {
	root, err := s.ReadRoot(s.ctx, base)
	if err != nil {
		return none, err
	}
	table, ok, err := root.GetTable(s.ctx, shelfTable)
	if err == nil && !ok {
		table, err = s.emptyTable()
	}
	if err != nil {
		return none, err
	}
	index, err := table.GetRowData(s.ctx)
	if err != nil {
		return none, err
	}
	data, err := durable.ProllyMapFromIndex(index)
	if err != nil {
		return none, err
	}
	nodes, edits := s.DB().NodeStore(), data.Mutate()
	keys, values := val.NewTupleBuilder(data.KeyDesc(), nodes), val.NewTupleBuilder(data.ValDesc(), nodes)
	for _, row := range rows {
		keys.PutInt64(0, int64(row.id))
		key, err := keys.Build(nodes.Pool())
		if err != nil {
			return none, err
		}
		var value val.Tuple
		if row.name != "" {
			if err := values.PutString(0, row.name); err != nil {
				return none, err
			}
			if row.photo != nil {
				address, err := nodes.WriteBytes(s.ctx, row.photo)
				if err != nil {
					return none, err
				}
				values.PutBytesAddr(1, address)
			}
			if value, err = values.Build(nodes.Pool()); err != nil {
				return none, err
			}
		}
		if err := edits.Put(s.ctx, key, value); err != nil {
			return none, err
		}
	}
	if data, err = edits.Map(s.ctx); err != nil {
		return none, err
	}
	if table, err = table.UpdateRows(s.ctx, durable.IndexFromProllyMap(data)); err != nil {
		return none, err
	}
	if root, err = root.PutTable(s.ctx, shelfTable, table); err != nil {
		return none, err
	}
	return s.WriteRoot(s.ctx, root)
}

func (s *shelf) emptyTable() (*doltdb.Table, error) {
	photo := schema.NewColumn("photo", 3, types.BlobKind, false)
	var err error
	if photo.TypeInfo, err = typeinfo.FromSqlType(sqltypes.LongBlob); err != nil {
		return nil, err
	}
	design := schema.MustSchemaFromCols(schema.NewColCollection(
		schema.NewColumn("id", 1, types.IntKind, true, schema.NotNullConstraint{}),
		schema.NewColumn("name", 2, types.StringKind, false), photo))
	return doltdb.NewEmptyTable(s.ctx, s.DB().ValueReadWriter(), s.DB().NodeStore(), design)
}

func shelfSpec(root store.Hash, parents ...store.Hash) protocol.CommitSpec {
	return protocol.CommitSpec{Parents: parents, Root: root, Name: "Ana", Email: "ana@example.com", Message: "Edit items", At: 1_700_000_000_123_456}
}

func (s *shelf) commit(root store.Hash, parents ...store.Hash) store.Hash {
	commit, err := s.Commit(s.ctx, shelfSpec(root, parents...))
	require.NoError(s.t, err)
	return commit
}

// history saves one-row events on top of a table, and returns their roots and commits, oldest first.
func (s *shelf) history(base store.Hash, rows, events int) (hashes []store.Hash) {
	root, tip := base, s.commit(base)
	for i := range events {
		root = s.rename(root, i*7919%rows, fmt.Sprint("edit ", i))
		tip = s.commit(root, tip)
		hashes = append(hashes, root, tip)
	}
	require.NoError(s.t, s.Save(s.ctx, hashes, tip, root))
	return hashes
}

func (s *shelf) delta(want, have store.Hash) []protocol.Patch {
	data, complete, err := s.Delta(s.ctx, 1<<30, store.Difference{Want: want, Have: []store.Hash{have}})
	require.NoError(s.t, err)
	require.True(s.t, complete)
	return data
}

func (s *shelf) put(data []protocol.Patch, root store.Hash) bool {
	complete, err := s.Put(s.ctx, data, []store.Hash{root})
	require.NoError(s.t, err)
	return complete
}

func (s *shelf) has(address store.Hash) bool {
	missing, err := s.Missing(s.ctx, []store.Hash{address})
	require.NoError(s.t, err)
	return len(missing) == 0
}

func (s *shelf) keep(hashes ...store.Hash) { require.NoError(s.t, s.Keep(s.ctx, hashes)) }

func (s *shelf) requireWhole(hashes ...store.Hash) {
	s.t.Helper()
	require.NoError(s.t, s.Verify(s.ctx, hashes))
}

// reachable walks a root with Dolt's own walker.
func (s *shelf) reachable(root store.Hash) hash.HashSet {
	values := s.DB().ValueReadWriter().(*types.ValueStore)
	seen := hash.HashSet{}
	for queue := []hash.Hash{hash.Hash(root)}; len(queue) > 0; queue = queue[1:] {
		if seen.Has(queue[0]) {
			continue
		}
		seen.Insert(queue[0])
		chunk, err := values.ChunkStore().Get(s.ctx, queue[0])
		require.NoError(s.t, err)
		refs := hash.HashSet{}
		require.NoError(s.t, types.AddrsFromNomsValue(chunk, values.Format(), refs))
		queue = append(queue, refs.ToSlice()...)
	}
	return seen
}

const shelfJournal = ".dolt/noms/vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv"

func (s *shelf) files() map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	require.NoError(s.t, fs.WalkDir(os.DirFS(s.dir), ".dolt", func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			files[name], err = entry.Info()
		}
		return err
	}))
	return files
}

func (s *shelf) diskBytes() (total int64) {
	for _, info := range s.files() {
		total += info.Size()
	}
	return total
}

func (s *shelf) tableFiles() (names []string) {
	for name := range s.files() {
		if hash.IsValid(strings.TrimSuffix(filepath.Base(name), ".darc")) && name != shelfJournal {
			names = append(names, name)
		}
	}
	return names
}

const ownProcessVariable = "STORE_TEST_OWN_PROCESS"

// inOwnProcess reports whether the test runs in a process of its own. If not, it
// runs it in one, with no Dolt variable set, and the caller has nothing left to do.
func inOwnProcess(t *testing.T) bool {
	if os.Getenv(ownProcessVariable) != "" {
		return true
	}
	output, err := ownProcess(t, "1").CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
	return false
}

func ownProcess(t *testing.T, argument string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=2m", "-test.run=^"+t.Name()+"$")
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "DOLT_") {
			command.Env = append(command.Env, variable)
		}
	}
	command.Env = append(command.Env, ownProcessVariable+"="+argument, "HOME="+t.TempDir(), "TMPDIR="+t.TempDir())
	return command
}
