package sqlserver

// This file tells package ids when a table starts counting anew.

import (
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/ids"
)

// Slot picks the AUTO_INCREMENT range of a table.
func (s *session) Slot(table string) (slot int, restarted bool) {
	how := s.tx.journal.restarted[strings.ToLower(table)]
	if how == created {
		return 0, true
	}
	return s.engine.host.IDSlot(table), how == emptied
}

func (e *Engine) restartIDs(j journal) {
	for table := range j.restarted {
		e.counters.Forget(table)
	}
}

// noteRestarts marks the tables whose AUTO_INCREMENT a statement is about to start anew.
func (s *session) noteRestarts(ctx *sql.Context, tree ast.Statement) error {
	journal := &s.tx.journal
	if alter, ok := tree.(*ast.AlterTable); ok {
		if setsIDOption(alter) {
			journal.restart(alter.Table.Name.String(), emptied)
		}
		return nil
	}
	ddl := tree.(*ast.DDL)
	name := ddl.Table.Name.String()
	switch {
	case ddl.Action == ast.TruncateStr:
		journal.restart(name, emptied)
	case ddl.Action == ast.RenameStr:
		for i, from := range ddl.FromTables {
			if journal.restarted[strings.ToLower(from.Name.String())] == created {
				journal.restart(ddl.ToTables[i].Name.String(), created)
			}
		}
	case ddl.Action == ast.CreateStr && !ddl.Temporary && !definesStoredText(ddl):
		_, exists, err := s.tx.root.ResolveTableName(ctx, doltdb.TableName{Name: name})
		if !exists {
			journal.restart(name, created)
		}
		return err
	}
	return nil
}

func setsIDOption(alter *ast.AlterTable) bool {
	return slices.ContainsFunc(alter.Statements, func(step *ast.DDL) bool { return step.AutoIncSpec != nil })
}

func (s *session) keepIDOption(ctx *sql.Context, tree ast.Statement) error {
	alter, ok := tree.(*ast.AlterTable)
	if !ok || setsIDOption(alter) {
		return nil
	}
	root, err := s.WorkingRoot()
	if err != nil {
		return err
	}
	if root, err = ids.KeepOption(ctx, s.tx.root, root, alter.Table.Name.String()); err != nil {
		return err
	}
	return s.dolt.SetWorkingRoot(ctx, s.engine.name, root)
}
