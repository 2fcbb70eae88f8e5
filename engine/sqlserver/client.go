package sqlserver

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/mysql_db"

	"github.com/doltswarm/doltswarm/engine/sqlserver/functions"
	"github.com/doltswarm/doltswarm/engine/sqlserver/guard"
)

// client is the part of a connection that outlasts a change of database: its
// variables and prepared statements. Dolt's session is built around it, so it
// sees whatever a statement reads or sets there.
type client struct {
	*sql.BaseSession
	session *session
	// port is set for a connection that came over the wire.
	port port

	autocommit   bool
	readOnly     bool
	requireFresh float64
	// selectsNothing is set while sql_select_limit is 0.
	selectsNothing bool
	safeUpdates    bool
	// queryLimit is max_execution_time.
	queryLimit time.Duration
	insertID   uint64
	settings   settings
	// customized is set once the connection differs from a new one.
	customized bool

	// derived lists the user variables that may hold something read from the data.
	derived map[string]bool
	named   map[string]*statement
	parsed  map[string]*statement
	// parameters are those of the procedures that the running statement has called.
	parameters map[string]*sql.StoredProcParam
}

// port is the listener, as one of its connections sees it.
type port interface {
	sql.ProcessList
	databases() []string
	// use moves the connection to another database, if the port has it, and
	// begins a transaction there if asked.
	use(name string, begin bool) (bool, error)
	disconnect(id uint32) error
	localFile(name string) (io.ReadCloser, error)
}

// settings holds the variables that change what a write means, as SQL literals.
// One that is empty has its default.
type settings [len(settingNames)]string

var settingNames = [...]string{"foreign_key_checks", "sql_mode", "time_zone"}

const foreignKeySetting = 0

var lastClientID atomic.Uint32

func newClient(id uint32, identity sql.Client) *client {
	c := &client{
		BaseSession: sql.NewBaseSessionWithClientServer("", identity, id),
		autocommit:  true,
		derived:     map[string]bool{},
		named:       map[string]*statement{},
		parsed:      map[string]*statement{},
		parameters:  map[string]*sql.StoredProcParam{},
	}
	// Without these information_schema hides views, triggers and procedures. The guard is what limits a user.
	c.SetPrivilegeSet(mysql_db.NewPrivilegeSetWithAllPrivileges(), 1)
	return c
}

// SetTransaction ignores the engine's attempts to end Dolt's transaction, as
// around a CALL. The next one would start on Dolt's working set, not on ours.
func (c *client) SetTransaction(tx sql.Transaction) {
	if tx != nil {
		c.BaseSession.SetTransaction(tx)
	}
}

func (c *client) SetSessionVariable(ctx *sql.Context, name string, value any) error {
	name = strings.ToLower(name)
	if dsess.IsReadOnlyVersionKey(name) || strings.HasSuffix(name, dsess.HeadRefKeySuffix) {
		return nil // Dolt sets these after every write, and they would describe only this session's scratch root
	}
	if text, _ := value.(string); strings.HasSuffix(name, "_isolation") && strings.EqualFold(text, "serializable") {
		return errSerializable
	}
	if err := c.BaseSession.SetSessionVariable(ctx, name, value); err != nil {
		return err
	}
	value, err := c.GetSessionVariable(ctx, name)
	if err != nil {
		return err
	}
	switch name {
	case "autocommit":
		c.autocommit = value == int8(1)
	case "transaction_read_only", "tx_read_only":
		c.readOnly = value == int8(1)
	case requireFreshVariable:
		c.requireFresh, _ = value.(float64)
	case "insert_id":
		id, _ := value.(int64)
		c.insertID = uint64(max(id, 0))
	case "sql_safe_updates":
		c.safeUpdates = value == int8(1)
	case "max_execution_time":
		milliseconds, _ := value.(int64)
		c.queryLimit = time.Duration(min(milliseconds, math.MaxUint32)) * time.Millisecond
	case "sql_select_limit":
		c.selectsNothing = value == int64(0)
	case "sql_mode":
		clear(c.parsed)
	}
	if at := slices.Index(settingNames[:], name); at >= 0 {
		c.settings[at], err = settingLiteral(name, value)
	}
	return err
}

var errSerializable = &guard.Refusal{What: "SERIALIZABLE", Why: "transactions have snapshot isolation; ask for REPEATABLE READ"}

func settingLiteral(name string, value any) (string, error) {
	if variable, _, _ := sql.SystemVariables.GetGlobal(name); variable.GetDefault() == value {
		return "", nil
	}
	argument, err := argumentOf(value)
	if err != nil {
		return "", sql.ErrInvalidSystemVariableValue.New(name, value)
	}
	return literalOf(argument), nil
}

func (c *client) SetUserVariable(ctx *sql.Context, name string, value any, kind sql.Type) error {
	name = strings.ToLower(strings.TrimPrefix(name, "@")) // SELECT INTO in a procedure leaves it on
	c.customized, c.derived[name] = true, true
	c.session.variables.noteAssigned(name)
	value, kind = functions.Signed(value, kind)
	return c.BaseSession.SetUserVariable(ctx, name, value, kind)
}

func (c *client) GetUserVariable(ctx *sql.Context, name string) (sql.Type, any, error) {
	kind, value, err := c.BaseSession.GetUserVariable(ctx, name)
	c.session.variables.noteRead(strings.ToLower(name), kind, value, c.derived)
	return kind, value, err
}

// The engine would keep a procedure's parameters for the whole session, where
// they hide the columns of those names from later procedures.

func (c *client) NewStoredProcParam(name string, parameter *sql.StoredProcParam) *sql.StoredProcParam {
	name = strings.ToLower(name)
	if c.parameters[name] == nil {
		c.parameters[name] = parameter
	}
	return c.parameters[name]
}

func (c *client) GetStoredProcParam(name string) *sql.StoredProcParam {
	return c.parameters[strings.ToLower(name)]
}

func (c *client) SetStoredProcParam(name string, value any) error {
	if strings.HasPrefix(name, "@") {
		return nil // a user variable, which has been set already
	}
	parameter := c.GetStoredProcParam(name)
	if parameter == nil {
		return fmt.Errorf("variable %s could not be found", name)
	}
	parameter.SetValue(value)
	return nil
}
