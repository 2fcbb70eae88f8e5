package functions

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// MendOperator replaces, in a finished plan, a part of an expression that the planner never looks up by name.
func MendOperator(part sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
	switch e := part.(type) {
	case *expression.Arithmetic:
		if kind := e.Type(); types.IsInteger(kind) && types.IsInteger(e.LeftChild.Type()) && types.IsInteger(e.RightChild.Type()) {
			return exact{e, types.IsUnsigned(kind)}, transform.NewTree, nil
		}
		return wrapChildren(part, isReference, load)
	case *expression.Div, *expression.IntDiv, *expression.Mod, *expression.BitOp, *expression.UnaryMinus, *expression.Not, *expression.IsTrue:
		return wrapChildren(part, isReference, load)
	case *expression.Convert:
		return wrapChildren(part, func(value sql.Expression) bool {
			return isReference(value) || (isTime(value) && types.IsText(e.Type()))
		}, load)
	case *expression.Like:
		return wrapChildren(part, isTime, load)
	case *expression.SetField:
		if isTime(e.RightChild) && types.IsText(e.LeftChild.Type()) {
			return expression.NewSetField(e.LeftChild, load(e.RightChild)), transform.NewTree, nil
		}
		return part, transform.SameTree, nil
	case *aggregation.CountDistinct:
		several := len(e.Children()) > 1
		return wrapChildren(part, func(argument sql.Expression) bool { return needsDigest(argument, several) }, digest)
	default:
		return part, transform.SameTree, nil
	}
}

func wrapChildren(parent sql.Expression, needs func(sql.Expression) bool, wrap func(sql.Expression) sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
	if !slices.ContainsFunc(parent.Children(), needs) {
		return parent, transform.SameTree, nil
	}
	children := slices.Clone(parent.Children())
	for i, child := range children {
		if needs(child) {
			children[i] = wrap(child)
		}
	}
	mended, err := parent.WithChildren(children...)
	return mended, transform.NewTree, err
}

const digestName = "digest"

// needsDigest reports whether COUNT(DISTINCT) would fail on an argument, or miscount it. It
// compares values as short text, whatever their collation, and joins several with commas.
func needsDigest(argument sql.Expression, several bool) bool {
	if call, ok := argument.(*Call); ok && call.Name == digestName {
		return false
	}
	kind := argument.Type()
	text, ok := kind.(sql.StringType)
	return types.IsJSON(kind) || (ok && (several || types.IsTextBlob(kind) || text.Collation() != sql.Collation_Default))
}

func digest(argument sql.Expression) sql.Expression {
	return &Call{Name: digestName, Result: types.Text, Arguments: []sql.Expression{argument}, Evaluate: evaluateDigest}
}

func evaluateDigest(ctx *sql.Context, arguments []sql.Expression, row sql.Row) (any, error) {
	value, err := load(arguments[0]).Eval(ctx, row)
	if document, ok := value.(sql.JSONWrapper); ok && err == nil {
		value, err = types.JsonToMySqlString(ctx, document)
	}
	if value == nil || err != nil {
		return nil, err
	}
	sum := sha256.New()
	kind, isText := arguments[0].Type().(sql.StringType)
	if text, ok := value.(string); ok && isText && types.IsTextOnly(kind) {
		err = kind.Collation().WriteWeightString(sum, text)
	} else {
		_, err = fmt.Fprintf(sum, "%s", value)
	}
	return hex.EncodeToString(sum.Sum(nil)), err
}
