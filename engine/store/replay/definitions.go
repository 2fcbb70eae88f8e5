package replay

import (
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Dolt keeps views, triggers, events and procedures as rows of two tables, which
// it creates for the first such row and drops after the last.
var definitionColumns = map[string]string{
	doltdb.SchemasTableName:    doltdb.SchemasTablesFragmentCol,
	doltdb.ProceduresTableName: doltdb.ProceduresTableCreateStmtCol,
}

func holdsDefinitions(table string) bool { return definitionColumns[table] != "" }

// bookkeeping reports whether a column holds the time at which a definition was made.
func (t *table) bookkeeping(c *column) bool {
	return holdsDefinitions(t.name) && slices.Contains([]string{
		doltdb.SchemasTablesExtraCol, doltdb.ProceduresTableCreatedAtCol, doltdb.ProceduresTableModifiedAtCol,
	}, c.lower)
}

// definitionName turns a row's key into words such as "view totals".
func definitionName(key []string) string {
	if len(key) == 1 {
		return "procedure " + key[0]
	}
	return strings.Join(key, " ")
}

// prepareDefinitions makes a change to definitions look like spelled-out edits to a table that always exists.
func (c *change) prepareDefinitions(p *pair) {
	if p.before == nil {
		p.before = c.base.emptied(p.after)
	}
	if p.after == nil {
		p.after = c.root.emptied(p.before)
	}
	p.hint = protocol.Hint{LiteralInserts: true, PlainDeletes: true}
	for _, position := range p.after.valued {
		p.hint.Literal = append(p.hint.Literal, p.after.columns[position].lower)
	}
}

// checkDefinitions parks if a definition from one side names a table or column that the other side took away.
func (m *merger) checkDefinitions(original *database) {
	for _, name := range []string{doltdb.SchemasTableName, doltdb.ProceduresTableName} {
		t := m.state.table(name)
		if t == nil {
			continue
		}
		source := t.columns[t.named(definitionColumns[name])]
		has := func(db *database, r *row) bool {
			other := db.table(name)
			if other == nil {
				return false
			}
			found := other.get(r)
			return found != nil && m.equal(source, found.cells[source.position], r.cells[source.position])
		}
		for r := range t.rows() {
			if key := m.spellKey(t.design, r); len(key) == 2 && key[0] == "view" && m.state.find(key[1]) != nil {
				parkDesign(key[1], "", "a table and a view are both named %s", key[1])
			}
			if has(m.change.base, r) {
				continue
			}
			for _, side := range []*database{original, m.change.root} {
				if has(side, r) {
					m.checkNames(side, t.phrase(r), t.wordsOf(r))
				}
			}
		}
		m.dropIfNoDefinitions(t)
	}
}

func (m *merger) dropIfNoDefinitions(t *table) {
	if !holdsDefinitions(t.name) {
		return
	}
	if t.flush(); must(t.saved.Count()) == 0 {
		m.state.put(t.name, nil)
	}
}

// wordsOf lists, in lower case, the names and keywords in a definition.
func (t *table) wordsOf(r *row) map[string]bool {
	source := t.columns[t.named(definitionColumns[t.name])]
	words := map[string]bool{}
	tokens := sqlparser.NewStringTokenizer(*t.text(source, r.cells[source.position]))
	for kind, word := tokens.Scan(); kind != 0 && kind != sqlparser.LEX_ERROR; kind, word = tokens.Scan() {
		if kind != sqlparser.STRING && kind != sqlparser.COMMENT {
			words[strings.ToLower(string(word))] = true
		}
	}
	return words
}

func (m *merger) checkNames(side *database, user string, words map[string]bool) {
	for _, name := range side.names() {
		if !words[strings.ToLower(name)] {
			continue
		}
		merged := m.state.find(name)
		if merged == nil {
			parkDesign(name, "", "%s needs table %s, which was removed or renamed", user, name)
		}
		for _, c := range side.table(name).columns {
			if words[c.lower] && merged.named(c.Name) < 0 {
				parkDesign(name, c.Name, "%s needs column %s of %s, which was removed or renamed", user, c.Name, name)
			}
		}
	}
}
