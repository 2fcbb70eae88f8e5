package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

const (
	// maxCounted bounds the rows that a summary counts in one table.
	maxCounted = 1000
	// maxClauses bounds the tables that a summary names.
	maxClauses = 3
)

// Describe lists the tables that differ between two roots, and sums the difference up in a sentence.
func Describe(ctx context.Context, roots Roots, base, root protocol.Hash) ([]protocol.TableChange, string, error) {
	tables := map[string]protocol.TableChange{}
	summary, err := ask(ctx, roots, func(j *job) string {
		c := j.openChange(&protocol.Change{Base: base, Root: root})
		var clauses []string
		renamed := map[string]string{}
		for _, p := range c.pairs {
			for _, t := range []*table{p.before, p.after} {
				if t != nil {
					created := c.base.table(t.name) == nil
					tables[t.name] = protocol.TableChange{Name: t.name, Created: created, Schema: p.redesigned() || created || c.root.table(t.name) == nil}
				}
			}
			if p.before != nil && p.before.name != p.name() {
				renamed[p.name()] = p.before.name
			}
			if change := tables[p.name()]; !change.Schema {
				change.Rows = p.rowPrints()
				tables[p.name()] = change
			}
			if len(clauses) < maxClauses {
				clauses = append(clauses, p.describe())
			}
		}
		if more := len(c.pairs) - len(clauses); more > 0 {
			clauses = append(clauses, "changed "+counted(more, "more table"))
		}
		for _, r := range c.changedReferences() {
			name := r.TableName.Name
			if c.root.table(name) != nil && !tables[name].Schema {
				tables[name] = protocol.TableChange{Name: name, Schema: true}
				if len(clauses) < maxClauses {
					clauses = append(clauses, "changed the links of "+name)
				}
			}
		}
		for name, from := range renamed {
			tables[name] = protocol.TableChange{Name: name, Created: tables[name].Created, Schema: true, From: from}
		}
		if len(clauses) == 0 {
			return "Changed no tables"
		}
		sentence := strings.Join(clauses, "; ")
		return strings.ToUpper(sentence[:1]) + sentence[1:]
	})
	return slices.SortedFunc(maps.Values(tables), func(a, b protocol.TableChange) int { return strings.Compare(a.Name, b.Name) }), summary, err
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func (p *pair) describe() string {
	name := p.name()
	switch {
	case p.before == nil && must(p.after.saved.Count()) > 0 && !p.after.keyless():
		return fmt.Sprintf("created table %s with %s", name, counted(must(p.after.saved.Count()), "row"))
	case p.before == nil:
		return "created table " + name
	case p.after == nil:
		return "removed table " + name
	case p.before.name != name:
		return fmt.Sprintf("renamed table %s to %s", p.before.name, name)
	case p.redesigned():
		return "changed the design of " + name
	}
	var added, changed, deleted, seen int
	var last *row
	for before, after := range p.rows() {
		if seen++; seen > maxCounted {
			break
		}
		last = either(after, before)
		grown := int(after.copies()) - int(before.copies())
		if added, deleted = added+max(grown, 0), deleted+max(-grown, 0); grown == 0 {
			changed++
		}
	}
	if p.after.keyless() {
		// An update shows as a row removed and a row added.
		changed = min(added, deleted)
		added, deleted = added-changed, deleted-changed
	}
	verb, place := "changed", "in"
	if added > 0 && changed+deleted == 0 {
		verb, place = "added", "to"
	} else if deleted > 0 && changed+added == 0 {
		verb, place = "deleted", "from"
	}
	amount := counted(added+changed+deleted, "row")
	switch {
	case seen == 0:
		return "changed the settings of " + name
	case holdsDefinitions(name) && seen == 1:
		return verb + " " + p.after.phrase(last)
	case holdsDefinitions(name):
		return verb + " views, triggers or procedures"
	case seen > maxCounted:
		amount = "over " + amount
		// A bulk load or purge is counted exactly by the sizes of the trees.
		if grown := must(p.after.saved.Count()) - must(p.before.saved.Count()); !p.after.keyless() && verb != "changed" && max(grown, -grown) > maxCounted {
			amount = counted(max(grown, -grown), "row")
		}
	}
	return fmt.Sprintf("%s %s %s %s", verb, amount, place, name)
}
