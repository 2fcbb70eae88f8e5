package replay

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// TakeOptions adjusts what Take writes.
type TakeOptions struct {
	// Scope lists further changes. What they touched is set to its value in the taken change's Root.
	Scope []*protocol.Change `json:"-"`
	// Replaces lists applied changes that the taken one overrules. Amounts in Scope lose what these added.
	Replaces []*protocol.Change `json:"-"`
	// Cells overrides the taken change in single rows or cells.
	Cells []CellChoice `json:"cells"`
}

// CellChoice is a person's decision on one cell, or on a whole row if Column is empty.
// With neither Keep nor Set, the change is taken there as everywhere else.
type CellChoice struct {
	Table string `json:"table"`
	// Key is spelled as RowDiff.Key.
	Key    []string `json:"key"`
	Column string   `json:"column"`
	// Keep leaves the current value.
	Keep bool `json:"keep"`
	// Set writes Value, where nil is NULL.
	Set   bool    `json:"set"`
	Value *string `json:"value"`
}

func (c CellChoice) setsKey(authors *database) bool {
	t := authors.find(c.Table)
	return c.Set && t != nil && slices.Contains(t.key, t.named(c.Column))
}

type cellName struct{ table, key, column string }

func nameCell(table string, key []string, column string) cellName {
	return cellName{strings.ToLower(table), fmt.Sprintf("%q", key), strings.ToLower(column)}
}

// Take applies a change over whatever it clashes with. It returns a clash only
// if a constraint or the current design forbids the result.
func Take(ctx context.Context, roots Roots, state protocol.Hash, c *protocol.Change, options TakeOptions) (protocol.Hash, *protocol.Clash, error) {
	j := newJob(ctx, roots)
	result := state
	clash, err := j.do(func() {
		m := newMerger(j.open(state))
		m.force = true
		for _, scope := range slices.Backward(options.Scope) {
			m.restoreDesigns(scope, j.open(c.Root))
		}
		m.choices = map[cellName]CellChoice{}
		for _, choice := range options.Cells {
			if choice.Keep || choice.Set {
				m.choices[nameCell(choice.Table, choice.Key, choice.Column)] = choice
			}
		}
		taken := j.openChange(c)
		m.apply(taken)
		original := j.open(state)
		overruled := &overruling{original, taken, mapSlice(options.Replaces, j.openChange)}
		for _, scope := range options.Scope {
			m.copyTouched(j.openChange(scope), overruled)
		}
		// Choices name rows by their old keys, so new keys come last.
		for _, keys := range []bool{false, true} {
			for _, choice := range options.Cells {
				if choice.Column != "" && (choice.Keep || choice.Set) && choice.setsKey(taken.root) == keys {
					m.choose(choice, original, taken.root)
				}
			}
		}
		m.verify()
		result = m.state.save()
	})
	return result, clash, err
}

func (r *rowMerge) choice(authors *row, column string) CellChoice {
	if len(r.choices) == 0 {
		return CellChoice{}
	}
	key := r.spellKey(r.latest().design, authors)
	if choice, ok := r.choices[nameCell(r.name(), key, column)]; ok {
		return choice
	}
	return r.choices[nameCell(r.into.name, key, column)]
}

// kept reports whether the person chose to leave a row as it is.
func (r *rowMerge) kept(authors *row) bool { return r.choice(authors, "").Keep }

// chosen reports whether the person gave a cell a value, so that the author's no longer matters.
func (r *rowMerge) chosen(authors *row, column string) bool {
	choice := r.choice(authors, column)
	return column != "" && (choice.Keep || choice.Set)
}

// choose writes one cell as the person decided. Tables and columns go by the author's names, as Compare shows them.
func (m *merger) choose(choice CellChoice, original, authors *database) {
	named := authors.find(choice.Table)
	if named == nil || named.named(choice.Column) < 0 {
		named = m.state.find(choice.Table)
	}
	if named == nil || named.named(choice.Column) < 0 {
		parkDesign(choice.Table, choice.Column, "there is no column %s in %s", choice.Column, choice.Table)
	}
	like := m.parseKey(named.design, choice.Key)
	if like == nil {
		parkDesign(choice.Table, choice.Column, "a single value can be chosen only in a row that has a primary key")
	}
	cell := end{named, []int{named.named(choice.Column)}}
	into := cell.in(m.state)
	if into.table == nil {
		if choice.Keep {
			return
		}
		parkDesign(choice.Table, choice.Column, "column %s was removed from %s", choice.Column, choice.Table)
	}
	c := into.columns[into.positions[0]]
	current := into.locate(mapColumns(named.design, into.design), like)
	var previous *row
	if was := original.counterpart(into.table); was != nil {
		previous = m.carry(mapColumns(was.design, into.design), was.locate(mapColumns(named.design, was.design), like)).row
	}
	if choice.Keep && previous == nil {
		m.write(into.table, current, nil)
		return
	}
	if current == nil && previous == nil {
		park(named.clash(protocol.ClashRowDeleted, like, c, "%s was deleted", named.phrase(like)))
	}
	chosen := either(current, previous).clone()
	if choice.Keep {
		chosen.cells[c.position] = previous.cells[c.position]
	} else {
		var fits bool
		if chosen.cells[c.position], fits = m.parse(c, choice.Value); !fits || (c.IsPartOfPK && choice.Value == nil) {
			park(named.clash(protocol.ClashRange, like, c, "the value given for %s is not a valid %s", c.Name, c.kind))
		}
	}
	if current != nil && into.order(into.keyOf(current), into.keyOf(chosen)) != 0 {
		// A new key makes a new row, and the row that had the old key is as it was.
		if into.get(chosen) != nil {
			park(into.clash(protocol.ClashRowExists, chosen, c, "%s already exists", into.phrase(chosen)))
		}
		m.write(into.table, current, previous)
		current = nil
	}
	m.write(into.table, current, chosen)
}

// restoreDesigns makes or unmakes scope's changes to designs, whichever leaves them as in want.
func (m *merger) restoreDesigns(scope *protocol.Change, want *database) {
	c := m.openChange(scope)
	if c.designsAgree(m.state, want) {
		return
	}
	if !c.designsAgree(c.root, want) {
		c = m.openChange(&protocol.Change{Base: scope.Root, Root: scope.Base, At: scope.At})
	}
	m.apply(c)
	m.verify()
	m.state = m.open(m.state.save())
}

// copyTouched gives the rows and cells that scope touched the values that the taken change left them with.
func (m *merger) copyTouched(scope *change, overruled *overruling) {
	want := overruled.taken.root
	for _, p := range scope.pairs {
		into, source := p.in(m.state), p.in(want)
		if into == nil && source != nil && holdsDefinitions(p.name()) {
			into = m.state.put(source.name, m.state.emptied(source))
		}
		if source == nil && holdsDefinitions(p.name()) {
			source = want.emptied(p.after)
		}
		if into == nil || source == nil || p.after == nil {
			continue
		}
		toInto, toSource, across := mapColumns(p.after.design, into.design), mapColumns(p.after.design, source.design), mapColumns(source.design, into.design)
		for before, after := range p.rows() {
			current := into.locate(toInto, either(after, before))
			found := source.locate(toSource, either(after, before))
			wanted := m.carry(across, found)
			if len(wanted.unfit) > 0 || (found != nil && !across.sameKey()) {
				park(source.clash(protocol.ClashSchema, found, nil, "%s does not fit the table's new design", source.phrase(found)))
			}
			merged := wanted.row
			if current != nil && merged != nil && !into.keyless() {
				merged = current.clone()
				for _, edited := range p.after.edited(before, after) {
					position := toInto.forward[edited]
					if position < 0 || across.backward[position] < 0 {
						continue
					}
					if sum, ok := m.amount(overruled, p, either(after, before), p.after.columns[edited]); ok {
						merged.cells[position] = sum
					} else {
						merged.cells[position] = wanted.cells[position]
					}
				}
			}
			m.write(into, current, merged)
		}
		m.dropIfNoDefinitions(into)
	}
}
