// Package guard lists what user SQL may do. Whatever is not listed is refused,
// so a new version of Dolt cannot open a way to the history, to local files or
// to the network.
package guard

import (
	"fmt"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
)

// Refusal says what was refused and why.
type Refusal struct {
	What, Why string
	// Database is set when the statement might be allowed in that database.
	Database string
}

func refuse(what, why string) *Refusal { return &Refusal{What: what, Why: why} }

func (r *Refusal) Error() string { return fmt.Sprintf("%s is refused: %s", r.What, r.Why) }

const (
	whyFiles   = "SQL may not read or write this device's files; use import and export"
	whyHistory = "DoltSwarm keeps the history itself; every COMMIT is recorded and shared"
)

// Function refuses a function that is not on the list. The name is in lower case.
func Function(name string) error {
	switch {
	case functions[name], reachingFunctions[name]:
		return nil
	case name == "load_file":
		return refuse("LOAD_FILE", whyFiles)
	default:
		return refuse("function "+name, "DoltSwarm has no function of that name")
	}
}

// SelfContained reports whether a function is on the list, and neither waits nor looks at the history or the snapshot.
func SelfContained(name string) bool { return functions[strings.ToLower(name)] }

// TableFunction reports whether a table function, named in lower case, is on the list.
func TableFunction(name string) bool { return tableFunctions[name] }

// Node checks a step of a plan just before it runs, when names in a trigger or
// procedure are known to mean system variables.
func Node(node sql.Node) error {
	switch node := node.(type) {
	case *plan.Set:
		for _, assignment := range node.Exprs {
			if variable, ok := assignment.Children()[0].(*expression.SystemVar); ok {
				if err := systemVariable(variable); err != nil {
					return err
				}
			}
		}
	case *plan.Into:
		if node.Outfile != "" || node.Dumpfile != "" {
			return refuse("SELECT INTO a file", whyFiles)
		}
	case *plan.StartTransaction, *plan.Commit, *plan.Rollback,
		*plan.CreateSavepoint, *plan.RollbackSavepoint, *plan.ReleaseSavepoint:
		// Sessions carry these out themselves, so only a trigger can have planned one.
		return ErrTransactionInTrigger
	}
	return nil
}

// ErrTransactionInTrigger refuses a statement that would end a transaction in the middle of a write.
var ErrTransactionInTrigger = refuse("starting or ending a transaction in a trigger", "a trigger is part of the statement that fired it")

func systemVariable(variable *expression.SystemVar) error {
	name := strings.ToLower(variable.Name)
	if scope, ok := variable.Scope.(*sql.MysqlScope); !ok || scope.Type != sql.SystemVariableScope_Session {
		return refuse("setting "+name+" globally", "only a session's own variables may be set")
	}
	if !variables[name] {
		return refuse("setting "+name, "it is not one of the variables that a session may change")
	}
	return nil
}
