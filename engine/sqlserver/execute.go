package sqlserver

import (
	"slices"
	"strconv"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	"github.com/dolthub/go-mysql-server/sql/rowexec"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver/direct"
	"github.com/doltswarm/doltswarm/engine/sqlserver/functions"
)

// bound is a statement whose names are resolved.
type bound struct {
	node  sql.Node
	flags *sql.QueryFlags
	uses  tableUses
}

func bindIn(ctx *sql.Context, catalog sql.Catalog, tree ast.Statement, text string, args []ast.Expr) (sql.Node, *sql.QueryFlags, error) {
	binder := planbuilder.New(ctx, catalog, nil)
	if len(args) > 0 {
		bindings := make(map[string]ast.Expr, len(args))
		for i, value := range args {
			bindings["v"+strconv.Itoa(i+1)] = value
		}
		binder.SetBindings(bindings)
		for name, value := range binder.BindCtx().Bindings {
			if constant, ok := value.(*expression.Literal); ok && types.IsUnsigned(constant.Typ) {
				binder.BindCtx().Bindings[name] = expression.NewLiteral(functions.Signed(constant.Val, constant.Typ))
			}
		}
	}
	return binder.BindOnly(tree, text, nil)
}

func (s *session) bind(ctx *sql.Context, st *statement, args []ast.Expr) (bound, error) {
	if err := s.mendColumns(ctx, st.tree); err != nil {
		return bound{}, err
	}
	s.uses = tableUses{}
	node, flags, err := bindIn(ctx, s.engine.analyzer.Catalog, st.tree, st.text, args)
	if err != nil {
		return bound{}, err
	}
	b := bound{node, flags, s.uses}
	if s.client.requireFresh == 0 || len(b.uses.names) == 0 || describesOnly(st.tree) {
		return b, nil
	}
	var objects []protocol.Object
	for _, name := range slices.Compact(slices.Sorted(slices.Values(b.uses.names))) {
		objects = append(objects, protocol.Object{Table: name})
	}
	return b, s.snapshot.RequireFresh(ctx.Context, time.Duration(s.client.requireFresh*float64(time.Second)), objects)
}

// describesOnly reports whether a statement looks at designs and not at rows.
func describesOnly(tree ast.Statement) bool {
	switch tree.(type) {
	case *ast.Show, *ast.Explain:
		return true
	default:
		return false
	}
}

// start plans a bound statement and runs it.
func (s *session) start(ctx *sql.Context, b bound, stream bool) (*result, error) {
	node, err := s.analyze(ctx, b)
	if err != nil {
		return nil, err
	}
	return s.execute(ctx, node, stream)
}

func (s *session) analyze(ctx *sql.Context, b bound) (sql.Node, error) {
	if insert, ok := b.node.(*plan.InsertInto); ok && !s.engine.plain {
		direct.SpellDefaults(insert)
	}
	switch b.node.(type) {
	case *plan.InsertInto, *plan.Update, *plan.DeleteFrom:
		s.analyzingWrite = true
		defer func() { s.analyzingWrite = false }()
	}
	planned, err := s.engine.analyzer.Analyze(ctx, b.node, nil, b.flags)
	if err == nil && s.client.safeUpdates && isSweeping(b.node, planned) {
		err = errUnsafeUpdate
	}
	return planned, err
}

// execute returns a plan's result. Only a client's own query is left to stream.
func (s *session) execute(ctx *sql.Context, node sql.Node, stream bool) (*result, error) {
	iter, err := s.engine.analyzer.ExecBuilder.Build(ctx, node, nil)
	if err != nil {
		return nil, err
	}
	iter, schema := rowexec.AddAccumulatorIter(ctx, iter)
	if schema == nil {
		schema = node.Schema()
	}
	iter = rowexec.AddExpressionCloser(node, plan.AddTrackedRowIter(ctx, node, iter))
	res := &result{schema: schema, iter: iter, ctx: ctx, session: s}
	if stream && res.hasRows() {
		return res, nil
	}
	if s.defining {
		return res, onShortStack(res.drain)
	}
	return res, res.drain()
}

// onShortStack runs work on a goroutine of its own. For each row of a table that it rewrites,
// Dolt makes and drops an error with a stack trace, which under a deep stack is most of its time.
func onShortStack(work func() error) error {
	done := make(chan error)
	go func() { done <- work() }()
	return <-done
}

func (s *session) inRoutine() bool { return s.call != "" || s.writeContext != nil }

func (s *session) executeRead(ctx *sql.Context, st *statement, args []ast.Expr) (*result, error) {
	starts := s.tx == nil
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	tx := s.tx
	res, learnFor, err := s.readDirect(ctx, st, args)
	if res != nil || err != nil {
		return res, err
	}
	if err := s.catchUp(ctx); err != nil {
		return nil, err
	}
	b, err := s.bind(ctx, st, args)
	if err != nil {
		return nil, err
	}
	_, sets := st.tree.(*ast.Set)
	if sets && !s.inRoutine() {
		s.variables.read, s.variables.derived = nil, st.derived || (len(args) > 0 && s.variables.derived) // binding looks up the targets too
	}
	reads := len(b.uses.names) > 0 || b.uses.history || b.uses.temporary
	tx.derived = tx.derived || (reads && !describesOnly(st.tree))
	if res, err = s.start(ctx, b, !s.inRoutine()); err != nil || s.inRoutine() {
		return res, err
	}
	if learnFor != nil {
		st.learned = learnedColumns{learnFor, res.schema}
	}
	s.noteAssignments(ctx, st, args)
	if sets && starts && !reads {
		// Under autocommit = 0 the snapshot is taken when data is first used.
		s.tx, s.nextReadOnly = nil, tx.readOnly && !s.client.readOnly && s.draft == nil
	}
	return res, nil
}

// executeCall runs a stored procedure, whose statements come back through routineRunner.
func (s *session) executeCall(ctx *sql.Context, st *statement, args []ast.Expr) (res *result, err error) {
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	if err := s.catchUp(ctx); err != nil {
		return nil, err
	}
	tx := s.tx
	tx.derived = true
	if !s.inRoutine() {
		text, before := s.portable(ctx, st, args), savepoint{root: tx.root, journal: tx.journal.clone()}
		s.call = text
		defer func() {
			s.call = ""
			s.afterCall(ctx, tx, before, text, err)
		}()
	}
	defer recovered(&err)
	if s.callDepth++; s.callDepth > maxCallDepth {
		s.callDepth--
		return nil, newError(numberTooDeep, "procedures may call each other only %d deep", maxCallDepth)
	}
	defer func() { s.callDepth-- }()
	b, err := s.bind(ctx, st, args)
	if err != nil {
		return nil, err
	}
	return s.start(ctx, b, false)
}

func (s *session) afterCall(ctx *sql.Context, tx *transaction, before savepoint, text string, err error) {
	switch {
	case s.tx == nil:
	case err != nil && (s.tx != tx || isClash(err)):
		s.rollback()
	case err != nil:
		tx.journal = before.journal
		_ = s.reload(ctx, before.root) // failing that, it ends the transaction
	case s.tx != tx:
		s.tx.journal.addPart(text)
	case tx.root != before.root:
		s.record(ctx, text)
	}
}
