package console

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/doltswarm/doltswarm/app/cells"
)

// What one run may hold in memory, and send at once.
const (
	maxResults   = 200
	maxHeldBytes = 128 << 20
	cellOverhead = 32
	firstPage    = 200
	maxStatement = 500
)

// Run is the outcome of a script.
type Run struct {
	// Results has the last 200 statements that succeeded.
	Results []Result `json:"results"`
	// Error is empty if every statement ran.
	Error     string `json:"error"`
	ErrorLine int    `json:"errorLine"`
}

// Result is the outcome of one statement.
type Result struct {
	Statement string   `json:"statement"`
	Columns   []Column `json:"columns"`
	// Rows is the first page, of Total rows that are held.
	Rows  [][]cells.Cell `json:"rows"`
	Total int            `json:"total"`
	// Truncated is set when there were more rows than could be held.
	Truncated    bool    `json:"truncated"`
	Affected     int64   `json:"affected"`
	Milliseconds float64 `json:"milliseconds"`

	held  [][]cells.Cell
	types []*sql.ColumnType
	bytes int
}

// Column is one column of a Result.
type Column struct {
	Name string     `json:"name"`
	Kind cells.Kind `json:"kind"`
}

// Console is a Session that holds its latest results for paging. It is safe for concurrent use.
type Console struct {
	db *sql.DB

	running sync.Mutex
	session *Session

	mutex   sync.Mutex
	results []Result
}

// New returns a console that connects when it is first used.
func New(db *sql.DB) *Console { return &Console{db: db} }

// Run runs a script. A statement's failure is part of the outcome, not an error.
func (c *Console) Run(ctx context.Context, script string) (run Run, err error) {
	c.running.Lock()
	defer c.running.Unlock()
	if c.session == nil {
		if c.session, err = Connect(ctx, c.db); err != nil {
			return Run{}, err
		}
	}
	c.hold(nil)
	output := &collector{results: []Result{}, since: time.Now()}
	err = c.session.Run(ctx, strings.NewReader(script), output)
	if err == nil {
		err = c.session.Unsaved()
	}
	c.hold(output.results)
	run = Run{Results: output.results}
	var failed *StatementError
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return Run{}, ctx.Err()
	case errors.As(err, &failed):
		run.Error, run.ErrorLine = failed.Err.Error(), failed.Line
	default:
		run.Error = err.Error()
	}
	return run, nil
}

func (c *Console) hold(results []Result) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.results = results
}

// Result returns one result of the latest run.
func (c *Console) Result(result int) (Result, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if result < 0 || result >= len(c.results) {
		return Result{}, errors.New("that result is no longer held; run the query again")
	}
	return c.results[result], nil
}

// Page returns rows of one result of the latest run.
func (c *Console) Page(result, offset, limit int) ([][]cells.Cell, error) {
	found, err := c.Result(result)
	return page(found.held, offset, limit), err
}

func page(rows [][]cells.Cell, offset, limit int) [][]cells.Cell {
	rows = rows[max(0, min(offset, len(rows))):]
	return rows[:max(0, min(limit, len(rows)))]
}

// InTransaction reports whether a transaction is open, once any running script has ended.
func (c *Console) InTransaction() bool {
	c.running.Lock()
	defer c.running.Unlock()
	return c.session != nil && c.session.InTransaction()
}

type collector struct {
	results []Result
	bytes   int
	since   time.Time
}

var errFull = errors.New("too many rows to hold")

func (c *collector) Rows(statement string, reader *cells.Reader) error {
	result := Result{held: [][]cells.Cell{}, types: reader.Types}
	for i, name := range reader.Names {
		result.Columns = append(result.Columns, Column{Name: name, Kind: reader.Kinds[i]})
	}
	err := reader.Each(func(row []cells.Cell) error {
		if c.bytes+result.bytes > maxHeldBytes {
			return errFull
		}
		for _, cell := range row {
			result.bytes += cellOverhead + len(cells.Value(cell))
		}
		result.held = append(result.held, row)
		return nil
	})
	if result.Truncated = errors.Is(err, errFull); err != nil && !result.Truncated {
		return err
	}
	c.add(statement, result)
	return nil
}

func (c *collector) Done(statement string, affected int64) error {
	c.add(statement, Result{Columns: []Column{}, Affected: affected, held: [][]cells.Cell{}})
	return nil
}

func (c *collector) add(statement string, result Result) {
	if len(result.Columns) == 0 && len(statement) > maxStatement { // a query stays whole, to be exported
		statement = strings.ToValidUTF8(statement[:maxStatement], "") + "…"
	}
	result.Statement, result.Total, result.Rows = statement, len(result.held), page(result.held, 0, firstPage)
	result.Milliseconds, c.since = time.Since(c.since).Seconds()*1000, time.Now()
	if c.results, c.bytes = append(c.results, result), c.bytes+result.bytes; len(c.results) > maxResults {
		c.bytes -= c.results[0].bytes
		c.results = slices.Delete(c.results, 0, 1)
	}
}
