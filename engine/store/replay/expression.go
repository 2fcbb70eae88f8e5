package replay

import (
	"fmt"

	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	sqlexpression "github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	"github.com/dolthub/go-mysql-server/sql/transform"
)

const scratchDatabase = "scratch"

// expression is a default, a generated column or a check, bound to one design.
type expression struct {
	sql.Expression
	err error
	// reads lists the columns that it uses.
	reads []int
	// clock is set when it reads the current time, and volatile when it reads anything else outside the row.
	clock, volatile bool
}

func (j *job) expression(d *design, source string) *expression {
	d.mu.Lock()
	defer d.mu.Unlock()
	e, ok := d.expressions[source]
	if !ok {
		e = &expression{}
		e.err = e.compile(j.sql(), d, source)
		d.expressions[source] = e
	}
	return e
}

func (e *expression) compile(ctx *sql.Context, d *design, source string) (err error) {
	defer recoverInto(&err)
	columns := mapSlice(d.columns, func(c *column) *sql.Column {
		return &sql.Column{Name: c.Name, Type: c.kind, Nullable: true, Source: "t", DatabaseSource: scratchDatabase}
	})
	database := memory.NewDatabase(scratchDatabase)
	database.AddTable("t", memory.NewLocalTable(database, "t", sql.NewPrimaryKeySchema(columns), nil))
	catalog := analyzer.NewCatalog(memory.NewDBProvider(database), sql.EngineOverrides{})
	catalog.AuthHandler = sql.NoopAuthorizationHandler{}
	node, _, _, _, err := planbuilder.New(ctx, catalog, nil).Parse("SELECT "+source+" FROM t", nil, false)
	if err != nil {
		return err
	}
	e.Expression, _, err = transform.Expr(node.(*plan.Project).Projections[0], func(part sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
		switch part := part.(type) {
		case *sqlexpression.Alias:
			return part.Child, transform.NewTree, nil
		case *sqlexpression.GetField:
			position := d.named(part.Name())
			e.reads = append(e.reads, position)
			return part.WithIndex(position), transform.NewTree, nil
		case *sqlexpression.UserVar, *sqlexpression.SystemVar:
			e.volatile = true
		default:
			if reading, ok := asClockReading(part); ok {
				e.clock = true
				return reading, transform.NewTree, nil
			}
			e.volatile = e.volatile || isVolatile(part)
		}
		return part, transform.SameTree, nil
	})
	return err
}

// recoverInto turns a panic in code that does no I/O into an error.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// evaluate computes source for a row. An error is the expression's own, never the disk's.
func (j *job) evaluate(d *design, source string, r *row) (value any, err error) {
	e := j.expression(d, source)
	if e.err != nil {
		return nil, e.err
	}
	if e.volatile {
		return nil, fmt.Errorf("%s differs each time it is computed", source)
	}
	values := make(sql.Row, len(d.columns))
	for _, position := range e.reads {
		values[position] = j.decode(d.columns[position].codec, r.cells[position])
	}
	ctx := j.sql()
	d.mu.Lock()
	defer d.mu.Unlock()
	defer recoverInto(&err)
	return e.Eval(ctx, values)
}

// compute evaluates source as a value for column c, and reports whether that worked.
func (j *job) compute(d *design, c *column, source string, r *row) ([]byte, bool) {
	value, err := j.evaluate(d, source, r)
	if err != nil {
		return nil, false
	}
	return j.store(c, value)
}

// generate returns r with its virtual columns computed, and its stored generated
// ones too if all is set. It also returns the first column that could not be computed.
func (j *job) generate(d *design, r *row, all bool) (*row, *column) {
	if r == nil || len(d.generated) == 0 {
		return r, nil
	}
	r = r.clone()
	var failed *column
	for _, c := range d.generated {
		if c.IsPartOfPK || (!all && !c.Virtual) {
			continue
		}
		var ok bool
		if r.cells[c.position], ok = j.compute(d, c, c.Generated, r); !ok && failed == nil {
			failed = c
		}
	}
	return r, failed
}
