package sqlserver

import (
	"database/sql"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/doltswarm/doltswarm/engine/sqlserver/script"
)

// Statement is one statement of a script, with the line on which it starts.
type Statement = script.Statement

// Split reads the statements of a script one at a time. It knows comments,
// quotes, DELIMITER lines and the bodies of triggers and procedures.
func Split(r io.Reader) iter.Seq2[Statement, error] { return script.Split(r) }

// QuoteName spells a table or column name for use in SQL.
func QuoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

var textEscapes = strings.NewReplacer(`'`, `''`, `\`, `\\`, "\x00", `\0`, "\n", `\n`, "\r", `\r`, "\x1a", `\Z`)

// QuoteText spells text as an SQL literal.
func QuoteText(text string) string { return "'" + textEscapes.Replace(text) + "'" }

// Text spells a scanned value as MySQL prints it. It returns nil for NULL.
func Text(value any, column *sql.ColumnType) *string {
	var text string
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		text = value
	case []byte:
		text = string(value)
	case int64:
		text = strconv.FormatInt(value, 10)
	case uint64:
		text = strconv.FormatUint(value, 10)
	case float64:
		text = floatText(value, 64)
	case float32:
		text = floatText(float64(value), 32)
	case time.Time:
		text = timeText(value, column)
	default:
		text = fmt.Sprint(value)
	}
	return &text
}

func floatText(value float64, bits int) string {
	if size := math.Abs(value); size == 0 || (size >= 1e-15 && size < 1e15) {
		return strconv.FormatFloat(value, 'f', -1, bits)
	}
	return strings.Replace(strconv.FormatFloat(value, 'e', -1, bits), "e+", "e", 1)
}

func timeText(value time.Time, column *sql.ColumnType) string {
	layout, zero := time.DateTime, "0000-00-00 00:00:00"
	if column.DatabaseTypeName() == "DATE" {
		layout, zero = time.DateOnly, "0000-00-00"
	} else if _, digits, _ := column.DecimalSize(); digits > 0 {
		fraction := "." + strings.Repeat("0", int(digits))
		layout, zero = layout+fraction, zero+fraction
	}
	if value.Equal(types.ZeroTime) {
		return zero
	}
	return value.Format(layout)
}
