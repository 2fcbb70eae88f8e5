package direct

import (
	"slices"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/globalstate"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
)

// Planner plans direct writes for one session.
type Planner struct {
	Database string
	Analyzer *analyzer.Analyzer
	IDs      globalstate.AutoIncrementTracker
	// Bind resolves the names of a statement in a catalog.
	Bind func(ctx *sql.Context, catalog sql.Catalog, tree ast.Statement, text string, args []ast.Expr) (sql.Node, *sql.QueryFlags, error)
}

// Write is a planned statement, which can run once.
type Write struct {
	// Node is the plan, ready for the SQL engine's executor.
	Node sql.Node
	// Rows is how many rows the statement names.
	Rows   int
	target *target
}

// Plan takes a write for which Target named this table, which must have no
// triggers. It returns nil to decline, also if the statement is at fault.
func (p *Planner) Plan(ctx *sql.Context, table designs.Table, keys designs.ForeignKeys, tree ast.Statement, text string, args []ast.Expr) *Write {
	if !plainTable(table.Design, keys) {
		return nil
	}
	w := &Write{Rows: 1, target: &target{table: table, planner: p}}
	if tree = w.narrow(ctx, keys, tree, args); tree == nil {
		return nil
	}
	node, flags, err := p.Bind(ctx, &catalog{Catalog: p.Analyzer.Catalog, target: w.target}, tree, text, args)
	if err != nil || !w.accept(node, keys) {
		return nil
	}
	for _, rule := range finishingRules {
		if node, _, err = rule.Apply(ctx, p.Analyzer, node, nil, analyzer.DefaultRuleSelector, flags); err != nil {
			return nil
		}
	}
	w.Node = node
	return w
}

// finishingRules are all that the analyzer has to do for such a write.
var finishingRules = slices.DeleteFunc(slices.Clone(analyzer.OnceAfterAll), func(rule analyzer.Rule) bool {
	return rule.Id.String() != "assignExecIndexes" && rule.Id.String() != "resolveInsertRows"
})

// Aim gives the write the root that it is to change. The table, its foreign keys and its triggers must be as planned.
func (w *Write) Aim(root doltdb.RootValue, table designs.Table) {
	w.target.root, w.target.table = root, table
}

// Root is the data as the write has left it.
func (w *Write) Root() doltdb.RootValue { return w.target.root }

// Sound reports whether the rows as stored are sure to meet every constraint. A
// CHECK is tested before its values are rounded, so it has to be tested again.
func (w *Write) Sound() bool { return w.target.table.Schema.Checks().Count() == 0 }

func plainTable(design *designs.Design, keys designs.ForeignKeys) bool {
	unresolved := func(key doltdb.ForeignKey) bool { return !key.IsResolved() }
	return !design.Columns.HasVirtualColumns() && !slices.ContainsFunc(keys.Declared, unresolved) && !slices.ContainsFunc(keys.Referring, unresolved) &&
		!design.Schema.Indexes().ContainsFullTextIndex() && !doltdb.IsFullTextTable(design.Name)
}

// narrow returns the statement without the terms that pick its row, or nil.
func (w *Write) narrow(ctx *sql.Context, keys designs.ForeignKeys, tree ast.Statement, args []ast.Expr) ast.Statement {
	t := w.target
	switch s := tree.(type) {
	case *ast.Insert:
		w.Rows = len(s.Rows.(*ast.AliasedValues).Values)
		if overwrites := s.Action == ast.ReplaceStr || len(s.OnDup) > 0; len(keys.Declared) == 0 && (!overwrites || len(keys.Referring) == 0) {
			return s
		}
	case *ast.Update:
		narrowed := *s
		if t.wanted, narrowed.Where = splitWhere(ctx, t.table.Design, s.Where, args); t.wanted != nil && !assignsAny(t.table.Design, s, keys) {
			return &narrowed
		}
	case *ast.Delete:
		narrowed := *s
		if t.wanted, narrowed.Where = splitWhere(ctx, t.table.Design, s.Where, args); t.wanted != nil && len(keys.Referring) == 0 {
			return &narrowed
		}
	}
	return nil
}

// assignsAny spots most updates of a foreign key before any time goes into binding them.
func assignsAny(design *designs.Design, update *ast.Update, keys designs.ForeignKeys) bool {
	return slices.ContainsFunc(update.Exprs, func(assignment *ast.AssignmentExpr) bool {
		at := position(design, assignment.Name)
		return at < 0 || inForeignKey(design.Schema.GetAllCols().Tags[at], keys)
	})
}

func inForeignKey(tag uint64, keys designs.ForeignKeys) bool {
	return slices.ContainsFunc(keys.Declared, func(key doltdb.ForeignKey) bool { return slices.Contains(key.TableColumns, tag) }) ||
		slices.ContainsFunc(keys.Referring, func(key doltdb.ForeignKey) bool { return slices.Contains(key.ReferencedTableColumns, tag) })
}

// accept looks over a bound statement, in which generated columns are assigned too.
func (w *Write) accept(node sql.Node, keys designs.ForeignKeys) bool {
	switch node := node.(type) {
	case *plan.InsertInto:
		values, ok := node.Source.(*plan.Values)
		if !ok || needsAnalyzer(node.OnDupExprs) {
			return false
		}
		// The binder takes NULL and TRUE for expressions that need analyzing.
		node.LiteralValueSource = !slices.ContainsFunc(values.ExpressionTuples, func(row []sql.Expression) bool { return slices.ContainsFunc(row, isComputed) })
		if !node.LiteralValueSource && slices.ContainsFunc(values.ExpressionTuples, needsAnalyzer) {
			return false
		}
		SpellDefaults(node)
		return true
	case *plan.Update:
		source, ok := node.Child.(*plan.UpdateSource)
		return ok && !needsAnalyzer(source.UpdateExprs) && plainFilter(source.Child) && w.noteAssigned(source.UpdateExprs, keys)
	case *plan.DeleteFrom:
		return plainFilter(node.Child)
	default:
		return false
	}
}

func (w *Write) noteAssigned(assignments []sql.Expression, keys designs.ForeignKeys) bool {
	design := w.target.table.Design
	w.target.cellsOnly = true
	for _, assignment := range assignments {
		field, ok := assignment.Children()[0].(*expression.GetField)
		if !ok {
			return false
		}
		column, ok := design.Schema.GetAllCols().GetByNameCaseInsensitive(field.Name())
		if !ok || inForeignKey(column.Tag, keys) {
			return false
		}
		if column.IsPartOfPK || isIndexed(design.Schema, column.Tag) {
			w.target.cellsOnly = false
		}
	}
	return true
}

func isIndexed(design schema.Schema, tag uint64) bool {
	return design.Indexes().Count() > 0 && len(design.Indexes().IndexesWithTag(tag)) > 0
}

func isComputed(value sql.Expression) bool {
	_, constant := value.(*expression.Literal)
	return !constant
}

func plainFilter(node sql.Node) bool {
	filter, ok := node.(*plan.Filter)
	return !ok || !needsAnalyzer([]sql.Expression{filter.Expression})
}

// needsAnalyzer looks for the expressions that the analyzer plans, rewrites or refuses.
func needsAnalyzer(expressions []sql.Expression) bool {
	return slices.ContainsFunc(expressions, func(whole sql.Expression) bool {
		return transform.InspectExpr(whole, func(part sql.Expression) bool {
			switch part.(type) {
			case *plan.Subquery, *plan.ExistsSubquery, expression.Tuple, *expression.MatchAgainst, *expression.Star, sql.Aggregation, sql.WindowAggregation:
				return true
			default:
				return false
			}
		})
	})
}
