package functions

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/transform"
)

func (t *total) NewBuffer() (sql.AggregationBuffer, error) {
	if !t.exact() {
		return t.Aggregation.NewBuffer()
	}
	// DISTINCT keeps its state in the expression, so each group needs a copy.
	argument, err := transform.Clone(t.argument())
	return &group{argument: argument, average: t.average}, err
}

type group struct {
	argument sql.Expression
	average  bool
	tally    tally
}

func (g *group) Update(ctx *sql.Context, row sql.Row) error { return g.tally.add(ctx, g.argument, row) }
func (g *group) Eval(*sql.Context) (any, error)             { return g.tally.result(g.average), nil }
func (g *group) Dispose()                                   { expression.Dispose(g.argument) }

func (t *total) NewWindowFunction() (sql.WindowFunction, error) {
	inner, err := t.Aggregation.NewWindowFunction()
	if err != nil || !t.exact() {
		return inner, err
	}
	argument, err := transform.Clone(t.argument())
	return &window{WindowFunction: inner, argument: argument, average: t.average}, err
}

// window takes its frames from the engine's function and computes their totals itself.
type window struct {
	sql.WindowFunction
	argument sql.Expression
	average  bool
	start    int
	// running holds the tally before each row of the partition, and after the last.
	running []tally
}

func (w *window) StartPartition(ctx *sql.Context, partition sql.WindowInterval, rows sql.WindowBuffer) error {
	expression.Dispose(w.argument)
	var sum tally
	w.start, w.running = partition.Start, append(w.running[:0], sum)
	for _, row := range rows[partition.Start:partition.End] {
		if err := sum.add(ctx, w.argument, row); err != nil {
			return err
		}
		w.running = append(w.running, sum)
	}
	return nil
}

func (w *window) Compute(_ *sql.Context, frame sql.WindowInterval, _ sql.WindowBuffer) (any, error) {
	if frame.End <= frame.Start {
		return nil, nil
	}
	from, to := w.running[frame.Start-w.start], w.running[frame.End-w.start]
	return tally{sum: to.sum.Sub(from.sum), small: to.small - from.small, count: to.count - from.count}.result(w.average), nil
}
