package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/val"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Breach is a row that breaks a constraint.
type Breach struct {
	protocol.Clash
	// ForeignKey is the key's name, if that is the constraint.
	ForeignKey string

	// These say where the search for rows that break the key can go on.
	base   protocol.Hash
	design hash.Hash
	key    val.Tuple
}

// Verify returns a row of root that breaks a constraint, given that base has
// none, or nil. Its cost follows the difference between the two. If base does
// break a foreign key, pass what Verify said of it as known.
func Verify(ctx context.Context, roots Roots, base, root protocol.Hash, known *Breach) (*Breach, error) {
	return ask(ctx, roots, func(j *job) *Breach {
		from, to := j.open(base), j.open(root)
		changed := changedNames(from, to)
		for _, name := range changed {
			if t := to.table(name); t != nil && !doltdb.HasDoltPrefix(name) && !doltdb.IsFullTextTable(name) {
				if clash := t.verifyRows(from.table(name)); clash != nil {
					return &Breach{Clash: *clash}
				}
			}
		}
		if known != nil {
			if breach := known.resume(to); breach != nil {
				return breach
			}
			from = j.open(known.base)
			changed = changedNames(from, to)
		}
		return verifyReferences(from, to, changed)
	})
}

// verifyRows tests a table's own constraints on the rows that are new since old, which may be nil.
func (t *table) verifyRows(old *table) *protocol.Clash {
	var unique []*index
	if old != nil && old.id != t.id {
		l := mapColumns(old.design, t.design)
		unique = slices.DeleteFunc(slices.Clone(t.indexes), func(x *index) bool { return !x.IsUnique() || l.keptIndex(x) != nil })
		if len(unique) > 0 || !l.sameLayout() || l.tightens() {
			old = nil
		}
	}
	var rules []string
	for _, rule := range t.checks {
		// The SQL engine alone can judge a rule that depends on when or where it is tested.
		if e := t.expression(t.design, rule.Expression()); rule.Enforced() && e.err == nil && !e.clock && !e.volatile {
			rules = append(rules, rule.Expression())
		}
	}
	if len(rules)+len(unique) == 0 && !slices.ContainsFunc(t.columns, func(c *column) bool { return c.required && !c.IsPartOfPK }) {
		return nil
	}
	for _, r := range t.changesFrom(old) {
		if r == nil {
			continue
		}
		r, _ = t.generate(t.design, r, false)
		if clash := t.checkRules(r, rules); clash != nil {
			return clash
		}
		for _, x := range unique {
			if fields := t.indexed(x, r)[:x.Count()]; !hasNull(fields) {
				if clash := t.checkUnique(x, fields, r); clash != nil {
					return clash
				}
			}
		}
	}
	return nil
}

func verifyReferences(from, to *database, changed []string) *Breach {
	before := sync.OnceValue(from.referencesByName)
	for _, r := range to.references() {
		if from.keysAddress == to.keysAddress && !slices.ContainsFunc(changed, func(name string) bool {
			return strings.EqualFold(name, r.TableName.Name) || strings.EqualFold(name, r.ReferencedTableName.Name)
		}) {
			continue
		}
		if r.bind().child.table == nil {
			continue
		}
		if orphan := r.newOrphan(before()[strings.ToLower(r.Name)]); orphan != nil {
			return r.breach(from.address, orphan)
		}
	}
	return nil
}

// newOrphan finds a row that breaks the key, given that none broke old, which may be nil.
func (r *reference) newOrphan(old *reference) *row {
	var children *table
	if old != nil && r.child.continues(old.bind().child) && r.parent.continues(old.parent) {
		children = old.child.table
		for before, after := range r.parent.changesFrom(old.parent.table) {
			if r.parent.gained(after, before) && r.parent.holding(r.parent, before) == nil {
				if orphan := r.child.holding(r.parent, before); orphan != nil {
					return orphan
				}
			}
		}
	}
	orphaned := r.orphanTest()
	for before, after := range r.child.changesFrom(children) {
		if after != nil && (before == nil || r.child.gained(before, after)) && orphaned(after) {
			return after
		}
	}
	return nil
}

// continues reports whether an end's rows can be compared with those of an earlier one.
func (e end) continues(old end) bool {
	if e.table == nil || old.table == nil {
		return false
	}
	l := mapColumns(old.design, e.design)
	return l.sameLayout() && slices.Equal(l.follow(old.positions), e.positions)
}

// orphanTest returns a test of child rows. While the parent table is missing, every row fails.
func (r *reference) orphanTest() func(*row) bool {
	const remembered = 1 << 16
	found := map[string]bool{}
	return func(child *row) bool {
		cells := child.pick(r.child.positions)
		if r.parent.table == nil || hasNull(cells) {
			return r.parent.table == nil
		}
		value := val.NewTuple(buffers, cells...)
		if found[string(value)] {
			return false
		}
		if len(found) == remembered {
			clear(found)
		}
		found[string(value)] = r.parent.holding(r.child, child) != nil
		return !found[string(value)]
	}
}

func (r *reference) breach(base protocol.Hash, orphan *row) *Breach {
	missing := "a row of %s that is not there"
	if r.parent.table == nil {
		missing = "a table or column that is not there, in %s"
	}
	clash := r.child.clash(protocol.ClashNoParent, orphan, r.child.columns[r.child.positions[0]], "%s breaks the foreign key %s, which refers to %s",
		r.child.phrase(orphan), r.Name, fmt.Sprintf(missing, r.ReferencedTableName.Name))
	return &Breach{Clash: *clash, ForeignKey: r.Name, base: base, design: r.child.id, key: r.child.keyOf(orphan)}
}

// resume searches on from a row that broke a key, so that a long repair does not read the mended rows again and again.
func (b *Breach) resume(db *database) *Breach {
	r := db.referencesByName()[strings.ToLower(b.ForeignKey)]
	if r == nil || r.bind().child.table == nil || r.child.id != b.design {
		return nil
	}
	rows, orphaned := must(r.child.saved.IterKeyRange(db.ctx, b.key, nil)), r.orphanTest()
	for {
		key, value, err := rows.Next(db.ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		check(err)
		if child := r.child.decodeRow(entry{key, value}); orphaned(child) {
			return r.breach(b.base, child)
		}
	}
}
