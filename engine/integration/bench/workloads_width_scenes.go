package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/api"
	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/app/grid"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/transfer"
)

func widthScenes() []scene {
	rows, conflicts := [2]int{1000, 100_000}, [2]int{10, 1000}
	var exports, imports []work
	for _, format := range []string{"csv", "xlsx", "sqlite", "sql"} {
		exports = append(exports, work{name: "export." + format, title: "export to ." + format, ways: exporting(format)})
		imports = append(imports, work{name: "import." + format, title: "import from ." + format, ways: importing("."+format, transfer.Append),
			expect: func(c *cluster, a attempt) { c.expectRows(a.Size) }})
	}
	return []scene{
		{sizes: [2]int{10, 500}, of: "columns", setUp: withWideRows, works: []work{
			{name: "wide.open", title: "open a table", ways: opening("wide")},
			{name: "wide", title: "edit a cell, and read 100 rows", ways: editAndRead("wide")},
		}},
		{sizes: [2]int{2, 200}, of: "tables", setUp: withManyTables, works: []work{
			{name: "tables.open", title: "open a table", ways: opening("t0")},
			{name: "tables", title: "edit a cell, and read 100 rows", ways: editAndRead("t0")},
		}},
		{sizes: [2]int{10, 10_000}, of: "KB", setUp: withBlobTable, works: []work{
			{name: "blob.write", title: "store a blob", ways: storingBlob, shared: true},
			{name: "blob.read", title: "read a blob", ways: readingBlob},
			{name: "blob.page", title: "show a page with 4 blobs", ways: pageOfBlobs},
		}},
		{sizes: [2]int{1000, 1_000_000}, of: "rows", setUp: withItems, works: []work{
			{name: "search", title: "search every column", ways: searching},
			{name: "sort", title: "sort by a column with no index", ways: sorting},
		}},
		{sizes: rows, of: "rows", setUp: withItemsAndPeer, works: []work{
			{name: "update", title: "UPDATE every row", ways: func(attempt) ways { return ways{sql: "UPDATE items SET qty = qty + 1"} }, expect: oneMoreOfEach, shared: true},
			{name: "alter", title: "add a column with a default", ways: addingColumn, shared: true},
		}},
		{sizes: rows, of: "rows", setUp: withItems, works: exports},
		// These read the files above, so the digest of items checks both directions.
		{sizes: rows, of: "rows", setUp: func(*cluster, attempt) {}, spent: true, works: imports},
		{sizes: rows, of: "rows", setUp: withItemsAndCounts, spent: true, works: []work{
			{name: "import.update", title: "update one column from .csv", ways: importing("-counts.csv", transfer.Update), expect: oneMoreOfEach},
		}},
		{sizes: [2]int{100, 20_000}, of: "events", setUp: withHistory, works: []work{
			{name: "history.row", title: "a row's history, all the events being its own", ways: browsing(engine.EventQuery{Table: "counter", Row: []string{"0"}})},
			{name: "history.table", title: "a table's history", ways: browsing(engine.EventQuery{Table: "counter"})},
		}},
		{sizes: conflicts, of: "conflicts", setUp: withConflicts, works: []work{
			{name: "conflicts.list", title: "list the conflicts", ways: listingConflicts},
			{name: "conflicts.open", title: "open a table", ways: opening("t0")},
			{name: "conflicts.edit", title: "edit a cell, and read 100 rows", ways: editAndRead("t0")},
		}},
		{sizes: conflicts, of: "conflicts", setUp: withConflicts, spent: true, works: []work{
			{name: "keep", title: "resolve all: keep", ways: resolving(engine.Keep, 1)},
			{name: "take", title: "resolve all: take", ways: resolving(engine.Take, 2)},
			{name: "rerun", title: "resolve all: rerun", ways: resolving(engine.Rerun, 2)},
		}},
	}
}

func series(count int, format string) []string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return items
}

func (c *cluster) loadItems(rows int) {
	c.members[0].exec(createItems)
	c.members[0].call(request{Op: "import", Text: c.writeItems(rows)})
	c.expectRows(rows)
}

func withItems(c *cluster, a attempt) { c.loadItems(a.Size) }

func withItemsAndPeer(c *cluster, a attempt) {
	c.loadItems(a.Size)
	c.admit()
}

func withItemsAndCounts(c *cluster, a attempt) {
	c.loadItems(a.Size)
	counts := []byte("id,qty\n")
	for i, qty := range c.qty {
		counts = fmt.Appendf(counts, "%d,%d\n", i+1, qty+1)
	}
	c.ok(os.WriteFile(a.File+"-counts.csv", counts, 0o600))
}

func oneMoreOfEach(c *cluster, _ attempt) {
	for i := range c.qty {
		c.qty[i]++
	}
}

func withWideRows(c *cluster, a attempt) {
	c.loadItems(1)
	c.members[0].exec("CREATE TABLE wide (id INT PRIMARY KEY, n INT, "+strings.Join(series(a.Size-2, "c%d VARCHAR(20)"), ", ")+")",
		"INSERT INTO wide VALUES "+strings.Join(series(pageSize, "(%d, 0"+strings.Repeat(", 'text %[1]d'", a.Size-2)+")"), ", "))
}

func withManyTables(c *cluster, a attempt) {
	c.loadItems(1)
	c.members[0].exec(counterTable("t0", pageSize)...)
	for i := 2; i < a.Size; i++ {
		c.members[0].exec(fmt.Sprintf("CREATE TABLE t%d (id INT PRIMARY KEY, name VARCHAR(50) UNIQUE, note TEXT, made DATE, link INT, FOREIGN KEY (link) REFERENCES items (id))", i))
	}
}

// opening is the window's first look at a database, for which it reads the design of every table.
func opening(table string) func(attempt) ways {
	return func(attempt) ways {
		return ways{window: reading(grid.RowQuery{Table: table}), mark: `"cells"`, marks: pageSize}
	}
}

// editAndRead is what a person does all day. The window asks for the schema again too.
func editAndRead(table string) func(attempt) ways {
	return func(a attempt) ways {
		value := fmt.Sprint(777_000 + slices.Index(interfaces, a.Via))
		return ways{
			sql: fmt.Sprintf("UPDATE %s SET n = %s WHERE id = 1;\nSELECT * FROM %[1]s LIMIT %[3]d", table, value, pageSize),
			window: func(b *api.Backend) (any, error) {
				_, errEdit := b.Edit("", databaseName, grid.EditRequest{Table: table, Force: true, Edits: []grid.Edit{{Kind: grid.Set, Key: grid.Key{new("1")}, Column: "n", Value: &value}}})
				_, errSchema := b.Schema(databaseName, engine.EventCID{})
				page, err := b.Rows("", databaseName, grid.RowQuery{Table: table, Limit: pageSize})
				return page, errors.Join(errEdit, errSchema, err)
			},
			mark: value, marks: 1,
		}
	}
}

func withBlobTable(c *cluster, _ attempt) {
	c.loadItems(1)
	c.members[0].exec("CREATE TABLE blobs (id INT PRIMARY KEY, data LONGBLOB)")
	c.admit()
}

// blob is an interface's own, and cannot be compressed.
func (a attempt) blob() (id string, data []byte) {
	data = make([]byte, 1000*a.Size)
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(a.Via))).Read(data) // never fails
	return fmt.Sprint(slices.Index(interfaces, a.Via)), data
}

func storingBlob(a attempt) ways {
	id, data := a.blob()
	spelled := fmt.Sprintf("0x%X", data)
	return ways{
		sql: "INSERT INTO blobs VALUES (" + id + ", " + spelled + ")",
		window: func(b *api.Backend) (any, error) {
			return b.Edit("", databaseName, grid.EditRequest{Table: "blobs", Edits: []grid.Edit{{Kind: grid.Insert, Values: map[string]cells.Cell{"id": &id, "data": &spelled}}}})
		},
		inGo: func(ctx context.Context, db *app.Database) (any, error) {
			_, err := db.DB().ExecContext(ctx, "INSERT INTO blobs VALUES (?, ?)", id, data)
			return nil, err
		},
		proof: fmt.Sprintf("SELECT SHA2(data, 256) = '%x' FROM blobs WHERE id = %s", sha256.Sum256(data), id),
	}
}

func readingBlob(a attempt) ways {
	id, data := a.blob()
	w := ways{sql: "SELECT data FROM blobs WHERE id = " + id, mark: string(data), marks: 1}
	w.window = func(b *api.Backend) (any, error) { return b.Row(databaseName, "blobs", grid.Key{&id}) }
	if a.Via == viaWindow || a.Via == viaDdolt {
		w.mark = fmt.Sprintf("0x%X", data)
	}
	return w
}

func pageOfBlobs(attempt) ways {
	return ways{window: reading(grid.RowQuery{Table: "blobs"}), mark: `"clipped"`, marks: len(interfaces)}
}

func reading(query grid.RowQuery) func(*api.Backend) (any, error) {
	query.Limit = pageSize
	return func(b *api.Backend) (any, error) { return b.Rows("", databaseName, query) }
}

func searching(a attempt) ways {
	name, _, note := item(a.Size / 2)
	return ways{
		sql:    fmt.Sprintf("SELECT * FROM items WHERE LOCATE('%s', name) > 0 OR LOCATE('%[1]s', note) > 0", name),
		window: reading(grid.RowQuery{Table: "items", Search: name}), mark: note, marks: 1,
	}
}

func sorting(a attempt) ways {
	_, _, note := item(min(a.Size, max(999, a.Size-(a.Size+1)%1000))) // the last row with the highest qty
	return ways{
		sql:    fmt.Sprint("SELECT * FROM items ORDER BY qty DESC, id DESC LIMIT ", pageSize),
		window: reading(grid.RowQuery{Table: "items", Sort: []grid.Sort{{Column: "qty", Descending: true}}}), mark: note, marks: 1,
	}
}

func addingColumn(a attempt) ways {
	name := fmt.Sprint("added", slices.Index(interfaces, a.Via))
	return ways{
		sql: "ALTER TABLE items ADD COLUMN " + name + " BIGINT NOT NULL DEFAULT 7",
		window: func(b *api.Backend) (any, error) {
			return nil, b.AddColumn("", databaseName, "items", grid.ColumnDesign{Name: name, Kind: cells.Integer, Required: true, Default: new("7")})
		},
		proof: fmt.Sprintf("SELECT COUNT(*) = %d FROM items WHERE %s = 7", a.Size, name),
	}
}

func exporting(format string) func(attempt) ways {
	return func(a attempt) ways {
		path := a.File + "." + format
		return ways{
			window: func(b *api.Backend) (any, error) { return b.Export("", databaseName, path, transfer.ExportOptions{}) },
			ddolt:  []string{"export", databaseName, "-o", path},
			inGo: func(ctx context.Context, db *app.Database) (any, error) {
				return db.Export(ctx, path, transfer.ExportOptions{})
			},
		}
	}
}

// importing includes, for the window, the preview that it shows first.
func importing(ending string, mode transfer.Mode) func(attempt) ways {
	return func(a attempt) ways {
		path, options := a.File+ending, transfer.Options{Mode: mode}
		if strings.HasSuffix(ending, ".csv") {
			options.Table = "items"
		}
		return ways{
			window: func(b *api.Backend) (any, error) {
				_, errPreview := b.InspectFile("", path, options)
				report, err := b.Import("", databaseName, path, options)
				return report, errors.Join(errPreview, err)
			},
			ddolt: []string{"import", databaseName, path, "--table=" + options.Table, fmt.Sprint("--update=", mode == transfer.Update)},
			inGo:  func(ctx context.Context, db *app.Database) (any, error) { return db.Import(ctx, path, options) },
		}
	}
}

func withHistory(c *cluster, a attempt) {
	c.loadItems(1)
	c.members[0].exec(counterTable("counter", 1)...)
	c.members[0].exec(slices.Repeat([]string{"UPDATE counter SET n = n + 1 WHERE id = 0"}, a.Size)...)
}

func browsing(query engine.EventQuery) func(attempt) ways {
	return func(a attempt) ways {
		w := ways{
			window: func(b *api.Backend) (any, error) { return b.Events(databaseName, query) },
			inGo:   func(ctx context.Context, db *app.Database) (any, error) { return db.Events(ctx, query) },
			mark:   "Changed 1 row in counter", marks: min(pageSize, a.Size),
		}
		if query.Row == nil {
			w.ddolt = []string{"log", databaseName, "--table", query.Table, "-n", fmt.Sprint(pageSize)}
		}
		return w
	}
}

// withConflicts has two members set each row of a table apart, to 1 and to 2. The first writes more, so the 2s are parked.
func withConflicts(c *cluster, a attempt) {
	c.loadItems(1)
	c.members[0].exec(append(counterTable("contested", a.Size), counterTable("t0", pageSize)...)...)
	c.admit()
	c.settle()
	c.members[1].do("disconnect")
	waitAll(c.members[0].begin(request{Op: "exec", SQL: append(series(a.Size, "UPDATE contested SET n = 1 WHERE id = %d"), series(2, "UPDATE t0 SET n = 1 WHERE id = %d")...)}),
		c.members[1].begin(request{Op: "exec", SQL: series(a.Size, "UPDATE contested SET n = 2 WHERE id = %d")}))
	c.members[0].do("finalize")
	c.members[1].do("connect")
}

func listingConflicts(a attempt) ways {
	return ways{
		sql:    "SELECT * FROM swarm_conflicts",
		window: func(b *api.Backend) (any, error) { return b.Conflicts(databaseName) },
		ddolt:  []string{"conflicts", databaseName},
		inGo:   func(ctx context.Context, db *app.Database) (any, error) { return db.Conflicts(ctx) },
		mark:   "both changed n in row", marks: a.Size,
	}
}

// resolving must leave every row with the given value. The window lists the conflicts, and settles them one by one.
func resolving(how engine.How, value int) func(attempt) ways {
	return func(a attempt) ways {
		return ways{
			sql: fmt.Sprintf("CALL swarm_resolve('all', '%s')", how),
			window: func(b *api.Backend) (any, error) {
				conflicts, err := b.Conflicts(databaseName)
				for _, conflict := range conflicts {
					err = errors.Join(err, b.Resolve("", databaseName, engine.Resolution{ID: conflict.ID, How: how, Seen: conflict.Seen}))
				}
				return nil, err
			},
			ddolt: []string{"resolve", databaseName, "--all", "--" + string(how)},
			inGo: func(ctx context.Context, db *app.Database) (any, error) {
				return db.ResolveAll(ctx, engine.Resolution{How: how})
			},
			proof: fmt.Sprintf("SELECT (SELECT COUNT(*) FROM contested WHERE n = %d) = %d AND (SELECT COUNT(*) FROM swarm_conflicts) = 0", value, a.Size),
		}
	}
}
