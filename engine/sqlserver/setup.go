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

	"github.com/doltswarm/doltswarm/engine/sqlserver/exact"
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
	exact.Register()
	variables.InitStatusVariables()
	sql.SystemVariables.AddSystemVariables([]sql.SystemVariable{
		sessionVariable(requireFreshVariable, types.NewSystemDoubleType(requireFreshVariable, 0, math.MaxInt32), float64(0)),
		// MariaDB's clients and dumps set these two. They have no effect.
		sessionVariable("max_statement_time", types.NewSystemDoubleType("max_statement_time", 0, math.MaxInt32), float64(0)),
		sessionVariable("note_verbosity", types.LongText, ""),
	})
})

func sessionVariable(name string, kind sql.Type, initial any) sql.SystemVariable {
	return &sql.MysqlSystemVariable{
		Name: name, Type: kind, Default: initial, Dynamic: true,
		Scope: sql.GetMysqlScope(sql.SystemVariableScope_Session),
	}
}
