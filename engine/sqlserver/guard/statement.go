package guard

import (
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// Statement checks a statement that runs in the named database, with the body
// of any trigger or procedure that it defines.
func Statement(statement ast.Statement, database string) error {
	return checker{database: database}.statement(statement)
}

// Routine checks the body of a stored trigger or procedure.
func Routine(body ast.Statement, database string) error {
	return checker{database: database, inRoutine: true}.statement(body)
}

type checker struct {
	database  string
	inRoutine bool
}

func (c checker) statement(statement ast.Statement) error {
	switch s := statement.(type) {
	case *ast.Show, *ast.Set, *ast.Use, *ast.Kill, *ast.LockTables, *ast.UnlockTables,
		*ast.Begin, *ast.Commit, *ast.Rollback, *ast.Savepoint, *ast.RollbackSavepoint, *ast.ReleaseSavepoint,
		*ast.Prepare, *ast.Execute, *ast.Deallocate, *ast.Signal:
		return nil
	case ast.SelectStatement:
		if into := s.GetInto(); into != nil && (into.Outfile != "" || into.Dumpfile != "") {
			return refuse("SELECT INTO a file", whyFiles)
		}
		return nil
	case *ast.Explain:
		if _, reads := s.Statement.(ast.SelectStatement); s.Analyze && !reads {
			return refuse("EXPLAIN ANALYZE of a write", "it would change the data; use plain EXPLAIN")
		}
		return c.statement(s.Statement)
	case *ast.Insert:
		return c.writable(s.Table)
	case *ast.Update:
		return c.writableAll(s.TableExprs...)
	case *ast.Delete:
		return c.writableAll(s.TableExprs...)
	case *ast.Load:
		if !bool(s.Local) || c.inRoutine {
			return refuse("LOAD DATA from a server file", whyFiles)
		}
		return c.writable(s.Table)
	case *ast.DDL:
		return c.definition(s)
	case *ast.AlterTable:
		for _, step := range s.Statements {
			if err := c.definition(step); err != nil {
				return err
			}
		}
		return c.writable(s.Table)
	case *ast.Call:
		return c.call(s)
	case *ast.DBDDL:
		if s.Action == ast.CreateStr && s.IfNotExists && strings.EqualFold(s.DBName, c.database) {
			return nil
		}
		return refuse(strings.ToUpper(s.Action)+" DATABASE", "databases are made and removed in the app or with ddolt")
	case *ast.ShowGrants, *ast.CreateUser, *ast.RenameUser, *ast.DropUser, *ast.CreateRole, *ast.DropRole,
		*ast.GrantPrivilege, *ast.GrantRole, *ast.GrantProxy, *ast.RevokePrivilege, *ast.RevokeRole, *ast.RevokeProxy:
		return errAccounts
	}
	if inner, ok := Inner(statement); ok && c.inRoutine {
		for _, step := range inner {
			if err := c.statement(step); err != nil {
				return err
			}
		}
		return nil
	}
	keyword, _, _ := strings.Cut(ast.String(statement), " ")
	return refuse("this "+strings.ToUpper(keyword)+" statement", "it is not one of the statements that DoltSwarm runs")
}

var errAccounts = refuse("managing users and grants", "the member list says who may use a database")

// Inner returns the statements inside a routine's flow control, and false for any other statement.
func Inner(statement ast.Statement) (inner []ast.Statement, ok bool) {
	switch s := statement.(type) {
	case *ast.BeginEndBlock:
		return s.Statements, true
	case *ast.Loop:
		return s.Statements, true
	case *ast.While:
		return s.Statements, true
	case *ast.Repeat:
		return s.Statements, true
	case *ast.IfStatement:
		for _, branch := range s.Conditions {
			inner = append(inner, branch.Statements...)
		}
		return append(inner, s.Else...), true
	case *ast.CaseStatement:
		for _, branch := range s.Cases {
			inner = append(inner, branch.Statements...)
		}
		return append(inner, s.Else...), true
	case *ast.Declare:
		if s.Handler != nil {
			inner = append(inner, s.Handler.Statement)
		}
		if s.Cursor != nil {
			inner = append(inner, s.Cursor.SelectStmt)
		}
		return inner, true
	case *ast.OpenCursor, *ast.FetchCursor, *ast.CloseCursor, *ast.Leave, *ast.Iterate, *ast.Resignal:
		return nil, true
	default:
		return nil, false
	}
}

func (c checker) call(call *ast.Call) error {
	name := call.ProcName.Name.Lowered()
	switch {
	case doltdb.HasDoltPrefix(name):
		return refuse("procedure "+name, whyHistory)
	case name == ResolveProcedure && c.inRoutine:
		return refuse(ResolveProcedure+" in a trigger or procedure", "call it as a statement of its own")
	default:
		return c.own(call.ProcName.Qualifier.String())
	}
}

func (c checker) definition(ddl *ast.DDL) error {
	names := append(ast.TableNames{ddl.Table}, ddl.FromTables...)
	names = append(append(names, ddl.ToTables...), ddl.FromViews...)
	var body ast.Statement
	switch {
	case ddl.EventSpec != nil:
		return refuse("a scheduled event", "it would run on every member; schedule a ddolt sql command on one device")
	case !ddl.User.IsEmpty():
		return errAccounts
	case ddl.ViewSpec != nil:
		names, body = append(names, ddl.ViewSpec.ViewName), ddl.ViewSpec.ViewExpr
	case ddl.TriggerSpec != nil:
		names, body = append(names, ast.TableName{DbQualifier: ddl.TriggerSpec.TrigName.Qualifier}), ddl.TriggerSpec.Body
	case ddl.ProcedureSpec != nil:
		name := ddl.ProcedureSpec.ProcName
		names = append(names, ast.TableName{DbQualifier: name.Qualifier, Name: ast.NewTableIdent(name.Name.String())})
		body = ddl.ProcedureSpec.Body
	case ddl.OptSelect != nil:
		body = ddl.OptSelect.Select
	}
	for _, name := range names {
		if err := c.writable(name); err != nil {
			return err
		}
	}
	if body == nil {
		return nil
	}
	return Routine(body, c.database)
}

func (c checker) writableAll(tables ...ast.TableExpr) error {
	for _, table := range tables {
		var err error
		switch table := table.(type) {
		case *ast.AliasedTableExpr:
			if table.AsOf != nil {
				return refuse("writing to a table AS OF the past", "history cannot be changed; read it in a subquery")
			}
			if name, ok := table.Expr.(ast.TableName); ok {
				err = c.writable(name)
			}
		case *ast.JoinTableExpr:
			err = c.writableAll(table.LeftExpr, table.RightExpr)
		case *ast.ParenTableExpr:
			err = c.writableAll(table.Exprs...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c checker) writable(table ast.TableName) error {
	if name := table.Name.String(); Reserved(name) {
		return refuse("writing to "+name, "that name is kept for the system's own tables, which are read-only")
	}
	return c.own(table.DbQualifier.String())
}

func (c checker) own(database string) error {
	if database == "" || strings.EqualFold(database, c.database) {
		return nil
	}
	return OtherDatabase(database)
}

// OtherDatabase is the refusal to reach a second database or to write to a branch.
func OtherDatabase(name string) error {
	return &Refusal{What: "this use of " + name, Why: "a transaction stays in one database, and branches and history are read-only", Database: name}
}

// ResolveProcedure settles conflicts. It is the only built-in procedure.
const ResolveProcedure = "swarm_resolve"

// Reserved reports whether a name belongs to Dolt or DoltSwarm and not to users.
func Reserved(name string) bool {
	return doltdb.HasDoltPrefix(name) || swarmNames[strings.ToLower(name)]
}
