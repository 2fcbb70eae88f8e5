package engine_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/transport/memory"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func exec(query string) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		_, err := tx.Exec(query)
		return err
	}
}

// twoDevices founds a database on one device and joins it from another. Real
// devices leave out Signer and Transport, and find each other on the LAN.
func twoDevices(ctx context.Context) (desk, van *engine.Node, cleanUp func()) {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	network := memory.NewNetwork()
	device := func(name string) engine.NodeConfig {
		signer, err := engine.LoadSigner(filepath.Join(dir, name+".key"))
		check(err)
		return engine.NodeConfig{
			Dir: filepath.Join(dir, name), Repo: engine.RepoID{Org: "depot", RepoName: "stockroom"},
			DeviceName: name, Signer: signer, Transport: network.Transport(signer.Device()),
		}
	}

	desk, err = engine.OpenNode(device("Front desk"))
	check(err)
	go func() { _ = desk.Run(ctx) }()
	check(desk.Stage(exec("CREATE TABLE stock (sku VARCHAR(20) PRIMARY KEY, qty INT, bin VARCHAR(9))")))
	check(desk.Stage(exec("INSERT INTO stock VALUES ('bolt', 50, 'A1')")))
	check(desk.Commit("Start the stock list"))

	code, err := desk.Invite(engine.InviteOptions{Role: engine.Editor})
	check(err)
	van, err = engine.Join(ctx, device("Van 2"), code, nil)
	check(err)
	return desk, van, func() { check(errors.Join(van.Close(), desk.Close(), os.RemoveAll(dir))) }
}

// Two devices work apart. Their counts add up, and the one real clash waits for a person.
func Example() {
	ctx := context.Background()
	desk, van, cleanUp := twoDevices(ctx)
	defer cleanUp()

	// The van is not running, so it is offline.
	check(desk.ExecAndCommit(exec("UPDATE stock SET qty = qty - 2 WHERE sku = 'bolt'"), "Sold two"))
	check(desk.ExecAndCommit(exec("UPDATE stock SET bin = 'B1' WHERE sku = 'bolt'"), "Moved the bolts"))
	check(van.ExecAndCommit(exec("UPDATE stock SET qty = qty - 2 WHERE sku = 'bolt'"), "Used two"))
	check(van.ExecAndCommit(exec("UPDATE stock SET bin = 'van' WHERE sku = 'bolt'"), "Took the bolts along"))
	check(van.Sync(ctx))

	conflicts, err := van.Conflicts(ctx)
	check(err)
	fmt.Println(len(conflicts), "conflict, in column", conflicts[0].Clash.Column)
	check(van.Resolve(ctx, engine.Resolution{ID: conflicts[0].ID, How: engine.BySQL, SQL: "UPDATE stock SET bin = 'B1, van'", Seen: conflicts[0].Seen}))
	check(van.Sync(ctx))

	var qty int
	var bin string
	check(desk.DB().QueryRow("SELECT qty, bin FROM stock").Scan(&qty, &bin))
	fmt.Println(qty, "in", bin)
	fmt.Println("same commit:", desk.Status().Commit == van.Status().Commit)
	// Output:
	// 1 conflict, in column bin
	// 46 in B1, van
	// same commit: true
}

// A snapshot knows how old it may be, and whether it is known to be out of date.
func ExampleNode_Snapshot() {
	ctx := context.Background()
	desk, van, cleanUp := twoDevices(ctx)
	defer cleanUp()
	check(van.Sync(ctx))

	bolts := engine.Row("stock", "bolt")
	snapshot, err := van.Snapshot(ctx)
	check(err)
	defer func() { check(snapshot.Close()) }()
	synced, err := snapshot.LastSync(bolts)
	check(err)
	vectors, err := snapshot.LastSyncDetail(bolts)
	check(err)
	fmt.Println("under an hour old:", time.Since(synced[0]) < time.Hour)

	check(desk.ExecAndCommit(exec("UPDATE stock SET qty = 10"), "Counted"))
	check(van.Sync(ctx))
	stale, err := snapshot.KnownStale(bolts)
	check(err)
	updates, err := van.HasNewUpdates([]engine.Object{bolts}, vectors[0])
	check(err)
	fmt.Println("known stale:", stale[0], "new updates:", updates[0])
	// Output:
	// under an hour old: true
	// known stale: true new updates: 1
}

// A transaction that must not act on old data fails instead.
func ExampleRequireFresh() {
	ctx := context.Background()
	_, van, cleanUp := twoDevices(ctx)
	defer cleanUp()

	sellAll := exec("UPDATE stock SET qty = 0 WHERE sku = 'bolt'")
	err := van.ExecAndCommit(sellAll, "Sold the rest", engine.RequireFresh(time.Nanosecond, engine.Table("stock")))
	fmt.Println("too old:", errors.Is(err, engine.ErrStale))

	check(van.Sync(ctx))
	fmt.Println(van.ExecAndCommit(sellAll, "Sold the rest", engine.RequireFresh(time.Minute, engine.Table("stock"))))
	// Output:
	// too old: true
	// <nil>
}

// Watch pushes each change, whoever made it.
func ExampleNode_Watch() {
	ctx := context.Background()
	desk, van, cleanUp := twoDevices(ctx)
	defer cleanUp()
	go func() { _ = van.Run(ctx) }()

	updates := van.Watch(ctx)
	check(desk.ExecAndCommit(exec("UPDATE stock SET qty = 10"), "Counted"))
	for update := range updates {
		if len(update.Tables) > 0 {
			fmt.Println(update.Events[0].AuthorName, "changed", update.Tables[0])
			break
		}
	}
	// Output:
	// Front desk changed stock
}
