package main

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	databaseName = "bench"
	createItems  = "CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, qty INT NOT NULL, note VARCHAR(60) NOT NULL)"
	// insertBatch is the number of rows in one INSERT statement.
	insertBatch = 1000
	// pollEvery is the gap between looks for a value, here and in pouchdb/peer.mjs.
	pollEvery = 5 * time.Millisecond
)

// sqlPeer does all that is the same SQL on our engine and on stock Dolt.
type sqlPeer struct {
	db *sql.DB
	// setup runs on each session that writes, before its first use.
	setup []string

	mu       sync.Mutex
	sessions []*sql.Conn
}

func (p *sqlPeer) operations() operations {
	return operations{
		"insert": p.insert, "write": p.write, "burst": p.burst, "exec": p.exec,
		"await": p.await, "digest": p.digest,
		"read": func(ctx context.Context, req request, r *reply) (err error) {
			r.Times, err = timeReads(ctx, p.db, req)
			return err
		},
	}
}

// session returns the connection of the nth writer.
func (p *sqlPeer) session(ctx context.Context, n int) (*sql.Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.sessions) <= n {
		conn, err := p.db.Conn(ctx)
		if err != nil {
			return nil, err
		}
		if err := execAll(ctx, conn, p.setup...); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
		p.sessions = append(p.sessions, conn)
	}
	return p.sessions[n], nil
}

func (p *sqlPeer) closeSessions() (err error) {
	for _, conn := range p.sessions {
		err = errors.Join(err, conn.Close())
	}
	p.sessions = nil
	return err
}

type execer interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
}

func execAll(ctx context.Context, on execer, statements ...string) error {
	for _, statement := range statements {
		if _, err := on.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%.80s: %w", statement, err)
		}
	}
	return nil
}

// exec runs each statement with autocommit.
func (p *sqlPeer) exec(ctx context.Context, req request, r *reply) error {
	conn, err := p.session(ctx, 0)
	if err != nil {
		return err
	}
	r.Began = now()
	return execAll(ctx, conn, req.SQL...)
}

// insert adds a range of rows in one transaction. Making up the rows is not timed.
func (p *sqlPeer) insert(ctx context.Context, req request, r *reply) error {
	statements := []string{"BEGIN"}
	for first, end := req.First, req.First+req.Count; first < end; first += insertBatch {
		var rows []string
		for id := first; id < min(end, first+insertBatch); id++ {
			name, qty, note := item(id)
			rows = append(rows, fmt.Sprintf("(%d,'%s',%d,'%s')", id, name, qty, note))
		}
		statements = append(statements, "INSERT INTO items (id, name, qty, note) VALUES "+strings.Join(rows, ","))
	}
	return p.exec(ctx, request{SQL: append(statements, "COMMIT")}, r)
}

func update(ctx context.Context, conn *sql.Conn, c cell) error {
	_, err := conn.ExecContext(ctx, "UPDATE items SET qty = ? WHERE id = ?", c.Qty, c.Row)
	return err
}

func updateConstrained(ctx context.Context, conn *sql.Conn, c cell) error {
	_, err := conn.ExecContext(ctx, "UPDATE items SET qty = ?, code = ?, shelf = ? WHERE id = ?", c.Qty, c.Qty, c.Qty%shelves, c.Row)
	return err
}

func (p *sqlPeer) write(ctx context.Context, req request, r *reply) error {
	conn, err := p.session(ctx, 0)
	if err != nil {
		return err
	}
	r.Began = now()
	return update(ctx, conn, req.Cells[0])
}

// burst runs the writers side by side, and counts the transactions of each.
func (p *sqlPeer) burst(ctx context.Context, req request, r *reply) error {
	if _, err := p.session(ctx, len(req.Writers)-1); err != nil {
		return err
	}
	r.Counts, r.Began = make([]int, len(req.Writers)), now()
	var group errgroup.Group
	for i, w := range req.Writers {
		write := update
		if w.Constrained {
			write = updateConstrained
		}
		group.Go(func() error {
			for began := r.Began; r.Counts[i] < w.Count && began < r.Began+req.Limit; r.Counts[i]++ {
				if err := write(ctx, p.sessions[i], w.cell(r.Counts[i])); err != nil {
					return err
				}
				ended := now()
				if req.Timed && i == 0 {
					r.Times = append(r.Times, ended-began)
				}
				began = ended
			}
			return nil
		})
	}
	return group.Wait()
}

func (p *sqlPeer) holds(ctx context.Context, c cell) (bool, error) {
	var qty int
	err := p.db.QueryRowContext(ctx, "SELECT qty FROM items WHERE id = ?", c.Row).Scan(&qty)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil && qty == c.Qty, err
}

// await returns once each of the cells has been read back.
func (p *sqlPeer) await(ctx context.Context, req request, _ *reply) error {
	for _, c := range req.Cells {
		if err := poll(func() (bool, error) { return p.holds(ctx, c) }); err != nil {
			return fmt.Errorf("row %d: %w", c.Row, err)
		}
	}
	return nil
}

func poll(done func() (bool, error)) error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(pollEvery) {
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
	return fmt.Errorf("still waiting after %s", patience)
}

// digest hashes the whole of items.
func (p *sqlPeer) digest(ctx context.Context, _ request, r *reply) error {
	rows, err := p.db.QueryContext(ctx, "SELECT id, name, qty, note FROM items ORDER BY id")
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	hash := sha256.New()
	for rows.Next() {
		var id, qty int
		var name, note string
		if err := rows.Scan(&id, &name, &qty, &note); err != nil {
			return err
		}
		_, _ = fmt.Fprintf(hash, digestLine, id, name, qty, note)
	}
	r.Text = hex.EncodeToString(hash.Sum(nil))
	return rows.Err()
}

// timeReads makes the reads that req.Writers[0] places, each of req.Count rows, and times each to its last row.
func timeReads(ctx context.Context, db *sql.DB, req request) (times []time.Duration, err error) {
	for n := range req.Writers[0].Count {
		first, began := req.Writers[0].cell(n).Row, now()
		if err := readRows(ctx, db, first, req.Count); err != nil {
			return nil, err
		}
		times = append(times, now()-began)
	}
	return times, nil
}

func readRows(ctx context.Context, db *sql.DB, first, count int) error {
	query, args := "SELECT id, name, qty, note FROM items WHERE id = ?", []any{first}
	if count > 1 {
		query, args = "SELECT id, name, qty, note FROM items WHERE id >= ? AND id < ?", []any{first, first + count}
	}
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	var id, qty, read int
	var name, note string
	for ; rows.Next(); read++ {
		if err := rows.Scan(&id, &name, &qty, &note); err != nil {
			return err
		}
	}
	if rows.Err() == nil && read != count {
		return fmt.Errorf("a read of %d rows from row %d gave %d", count, first, read)
	}
	return rows.Err()
}
