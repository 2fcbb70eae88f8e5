package sqlserver

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver/hints"
	"github.com/doltswarm/doltswarm/engine/store"
)

// journal is what a transaction tells the host of how it changed the data. Its
// statements make a script that does the same work in a new session anywhere.
type journal struct {
	hints      hints.Set
	statements []string
	size       int
	truncated  bool
	// settings and variables are those that the script has set so far. A variable
	// that the script computes itself is empty.
	settings  settings
	variables map[string]string
	// drewID is set once the script gives LAST_INSERT_ID() its value itself.
	drewID    bool
	restarted map[string]restart
}

// restart says why a table's AUTO_INCREMENT starts anew.
type restart uint8

const (
	emptied restart = iota + 1
	created
)

// clone shares the statements, which is safe because only the newest copy appends.
func (j journal) clone() journal {
	j.hints, j.variables, j.restarted = j.hints.Clone(), maps.Clone(j.variables), maps.Clone(j.restarted)
	return j
}

func (j *journal) restart(table string, how restart) {
	if j.restarted == nil {
		j.restarted = map[string]restart{}
	}
	table = strings.ToLower(table)
	j.restarted[table] = max(j.restarted[table], how)
}

func (j *journal) add(text string) {
	if j.size += len(text); j.size > protocol.MaxStatementBytes {
		j.truncated = true
		return
	}
	j.statements = append(j.statements, strings.Clone(text))
}

// addPart keeps, for people to read, a statement that would not repeat this transaction.
func (j *journal) addPart(text string) {
	j.add(text)
	j.truncated = true
}

func (j *journal) setVariable(name, literal string) {
	if j.variables == nil {
		j.variables = map[string]string{}
	}
	j.variables[name] = literal
}

func (j *journal) transaction(ctx context.Context, s *store.Store, base, root protocol.Hash, derived bool) (tx Transaction, err error) {
	tx = Transaction{Base: base, Root: root, Statements: slices.Clone(j.statements), Truncated: j.truncated}
	if !derived {
		tx.Hints, err = j.hints.Hints(ctx, s, root)
	}
	return tx, err
}

// variableUses is what one statement did with user variables.
type variableUses struct {
	read     []variableRead
	assigned []string
	// derived is set when one that it read may hold something read from the data.
	derived bool
}

type variableRead struct {
	name  string
	kind  sql.Type
	value any
}

func (u *variableUses) noteAssigned(name string) {
	if !slices.Contains(u.assigned, name) {
		u.assigned = append(u.assigned, name)
	}
}

func (u *variableUses) noteRead(name string, kind sql.Type, value any, derived map[string]bool) {
	u.derived = u.derived || derived[name]
	if !slices.Contains(u.assigned, name) && !slices.ContainsFunc(u.read, func(r variableRead) bool { return r.name == name }) {
		u.read = append(u.read, variableRead{name, kind, value})
	}
}

// record adds a statement to the journal, after whatever it needs of the session's state.
func (s *session) record(ctx *sql.Context, text string) {
	j := &s.tx.journal
	for i, name := range settingNames {
		if value := s.client.settings[i]; value != j.settings[i] {
			j.add("SET " + name + " = " + cmp.Or(value, "DEFAULT"))
		}
	}
	j.settings = s.client.settings
	for _, read := range s.variables.read {
		known, ok := j.variables[read.name]
		if ok && known == "" {
			continue
		}
		value, err := typedArgument(ctx, read.kind, read.value)
		if err != nil {
			j.truncated = true
		} else if literal := literalOf(value); literal != known {
			j.add("SET @" + variableName(read.name) + " = " + literal)
			j.setVariable(read.name, literal)
		}
	}
	if id := s.ids.First(); id != 0 {
		// Later statements and transactions may name the new rows by their ids.
		j.add(setInsertID + strconv.FormatUint(id, 10))
		j.drewID = j.drewID || uint64(s.client.GetLastQueryInfo().LastInsertId.Load()) == id
	}
	j.add(text)
	for _, name := range s.variables.assigned {
		j.setVariable(name, "")
	}
}

func variableName(name string) string {
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return name
	}
	return QuoteName(name)
}

// noteAssignments follows a statement that set user variables. A constant is
// spelled out when a write uses it. Anything else is computed again in a rerun.
func (s *session) noteAssignments(ctx *sql.Context, st *statement, args []ast.Expr) {
	if len(s.variables.assigned) == 0 {
		return
	}
	constant, unread, onlyUserVariables := false, false, true
	if set, ok := st.tree.(*ast.Set); ok {
		constant, unread = !s.variables.derived, !s.variables.derived
		for _, assignment := range set.Exprs {
			constant = constant && hints.Constant(assignment.Expr)
			unread = unread && (hints.Constant(assignment.Expr) || hints.Unread(assignment.Expr))
			onlyUserVariables = onlyUserVariables && assignment.Scope == ast.SetScope_User
		}
	}
	for _, name := range s.variables.assigned {
		s.client.derived[name] = !unread
	}
	if !constant && onlyUserVariables {
		s.record(ctx, s.portable(ctx, st, args))
		return
	}
	for _, name := range s.variables.assigned {
		delete(s.tx.journal.variables, name)
	}
}
