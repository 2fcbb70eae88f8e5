package engine

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"

	"github.com/doltswarm/doltswarm/engine/transfer"
)

// importAttempts is how often an import starts again because another write clashed with it.
const importAttempts = 3

// Import reads a CSV, TSV, xlsx, SQLite or MySQL script file into the database,
// all or nothing, as one event. transfer.Inspect previews it.
func (n *Node) Import(ctx context.Context, path string, options transfer.Options) (report *transfer.Report, err error) {
	for range importAttempts {
		if report, err = n.importOnce(ctx, path, options); !isClash(err) {
			break
		}
	}
	return report, err
}

func (n *Node) importOnce(ctx context.Context, path string, options transfer.Options) (report *transfer.Report, err error) {
	at := n.moment()
	defer n.store.Pin(at.Root())()
	event, err := n.draft(ctx, at, func(conn *sql.Conn) error {
		report, err = transfer.Import(ctx, conn, path, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	event.Message = "Imported " + filepath.Base(path)
	if _, err := n.commit(ctx, event); err != nil {
		return nil, err
	}
	return report, nil
}

// Export writes tables or a query's result, from one snapshot, to a file of the format that its extension names.
func (n *Node) Export(ctx context.Context, path string, options transfer.ExportOptions) (*transfer.Report, error) {
	snapshot, err := n.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	report, err := transfer.Export(ctx, snapshot.reader.Conn(), path, options)
	return report, errors.Join(err, snapshot.Close())
}
