package sqlserver

// This file keeps an UPDATE from skipping a row whose text changes only in case or accent.

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// compareJoinedBytes does for an UPDATE with a join what compareBytes does for others, by retyping the join's columns.
func compareJoinedBytes(node sql.Node) (sql.Node, error) {
	children := slices.Clone(node.Children())
	join, isJoin := node.(*plan.UpdateJoin)
	if !isJoin {
		if len(children) == 0 {
			return nil, nil
		}
		var err error
		if children[0], err = compareJoinedBytes(children[0]); children[0] == nil || err != nil {
			return nil, err
		}
		return node.WithChildren(children...)
	}
	source, ok := join.Child.(*plan.UpdateSource)
	if !ok || !slices.ContainsFunc(source.Child.Schema(), comparesLoosely) {
		return nil, nil
	}
	retyped, err := source.WithChildren(bytewiseJoin{source.Child})
	if err != nil {
		return nil, err
	}
	return join.WithChildren(retyped)
}

// compareBytes makes an UPDATE tell 'ann' from 'Ann' when it decides whether a
// row has changed. The engine asks the column's collation, and skips the row.
// It returns nil when there is nothing to mend.
func compareBytes(update *plan.Update) sql.Node {
	table, err := plan.GetUpdatable(update.Child)
	if err != nil || !slices.ContainsFunc(table.Schema(), comparesLoosely) {
		return nil
	}
	if handler, ok := table.(*plan.ForeignKeyHandler); ok {
		counting := *handler // the count of changed rows goes by its schema
		counting.Sch = bytewise(handler.Sch)
		table = &counting
	}
	mended := *update
	mended.Child = bytewiseTarget{update.Child, table, bytewise(table.Schema())}
	return &mended
}

func bytewise(columns sql.Schema) sql.Schema {
	columns = columns.Copy()
	for _, column := range columns {
		if comparesLoosely(column) {
			text := column.Type.(sql.StringType)
			if column.Type = types.LongText; !types.IsTextBlob(text) {
				column.Type = types.MustCreateStringWithDefaults(text.Type(), text.MaxCharacterLength()) // IGNORE cuts text to this
			}
		}
	}
	return columns
}

func comparesLoosely(column *sql.Column) bool {
	text, ok := column.Type.(sql.StringType)
	return ok && text.Collation() != sql.Collation_Default && text.Collation() != sql.Collation_binary
}

// bytewiseTarget gives an UPDATE its rows and its table, under a schema that compares text by bytes.
type bytewiseTarget struct {
	sql.Node
	sql.UpdatableTable
	schema sql.Schema
}

func (t bytewiseTarget) Schema() sql.Schema { return t.schema }
func (t bytewiseTarget) String() string     { return t.Node.String() }

// bytewiseJoin is the same for the rows of a join.
type bytewiseJoin struct{ sql.Node }

func (j bytewiseJoin) Schema() sql.Schema   { return bytewise(j.Node.Schema()) }
func (j bytewiseJoin) Children() []sql.Node { return []sql.Node{j.Node} }

func (j bytewiseJoin) WithChildren(children ...sql.Node) (sql.Node, error) {
	return bytewiseJoin{children[0]}, nil
}
