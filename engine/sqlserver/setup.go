package sqlserver

import (
	"io"
	"math"
	"sync"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/go-mysql-server/sql/variables"
	vitesslog "github.com/dolthub/vitess/go/vt/log"
	"github.com/sirupsen/logrus"

	"github.com/doltswarm/doltswarm/engine/sqlserver/functions"
)

const requireFreshVariable = "swarm_require_fresh"

// setUpProcess makes the settings that the SQL libraries keep in globals.
var setUpProcess = sync.OnceFunc(func() {
	// Their logs quote statements and rows. Every error also reaches the caller.
	logrus.SetOutput(io.Discard)
	quiet, quietf := func(...any) {}, func(string, ...any) {}
	vitesslog.Info, vitesslog.Warning, vitesslog.Error = quiet, quiet, quiet
	vitesslog.Infof, vitesslog.Warningf, vitesslog.Errorf = quietf, quietf, quietf

	// MySQL takes any punctuation in a date, and needs no leading zeros.
	for _, date := range []string{"2006/1/2", "2006.1.2"} {
		types.TimestampDatetimeLayouts = append(types.TimestampDatetimeLayouts, date, date+" 15:4:5.999999999", date+" 15:4")
	}
	functions.Register()
	variables.InitStatusVariables()
	// The file of LOAD DATA LOCAL is one that the client sends. The value is valid, so this cannot fail.
	_ = sql.SystemVariables.AssignValues(map[string]any{"local_infile": int8(1)})
	sql.SystemVariables.AddSystemVariables([]sql.SystemVariable{&sql.MysqlSystemVariable{
		Name: requireFreshVariable, Scope: sql.GetMysqlScope(sql.SystemVariableScope_Session), Dynamic: true,
		Type: types.NewSystemDoubleType(requireFreshVariable, 0, math.MaxInt32), Default: float64(0),
	}})
})
