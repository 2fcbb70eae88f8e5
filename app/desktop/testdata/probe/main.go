// Command probe is the real window around a page that tries what it must not.
// The page reports by asking for "report/NAME", which is written to $HOME/report.
package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"

	"github.com/doltswarm/doltswarm/app/cli"
	"github.com/doltswarm/doltswarm/app/desktop"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
	"github.com/doltswarm/doltswarm/engine/store/replay"
)

//go:embed page
var page embed.FS

type assets struct {
	fs.FS
	report *os.File
}

func (a assets) Open(name string) (fs.File, error) {
	if line, found := strings.CutPrefix(name, "report/"); found {
		if line == "merge" {
			line = merge()
		}
		must(fmt.Fprintln(a.report, line))
		name = "index.html"
	}
	return a.FS.Open(name)
}

// faultyStore follows a nil pointer in the middle of a merge.
type faultyStore struct {
	*store.Store
	root *doltdb.RootValue
}

func (s faultyStore) ReadRoot(context.Context, protocol.Hash) (doltdb.RootValue, error) {
	return *s.root, nil
}

func merge() string {
	ctx := context.Background()
	data := must(store.Open(ctx, filepath.Join(os.Getenv("HOME"), "data")))
	_, clash, err := replay.Replay(ctx, faultyStore{Store: data}, protocol.Hash{1}, &protocol.Change{Base: protocol.Hash{2}, Root: protocol.Hash{3}})
	return "parked: " + must(clash, err).Detail
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	report := must(os.Create(filepath.Join(os.Getenv("HOME"), "report")))
	must(0, desktop.Run(assets{must(fs.Sub(page, "page")), report}, cli.HostOptions{}))
}
