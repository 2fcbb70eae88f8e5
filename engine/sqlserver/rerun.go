package sqlserver

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"

	"github.com/doltswarm/doltswarm/engine/sqlserver/script"
)

// setInsertID starts the line by which a recorded insert asks for the id that it drew before.
const setInsertID = "SET insert_id = "

// Rerun runs recorded statements again. Where a generated id has been taken since,
// LAST_INSERT_ID() follows the row to its new one, and a statement that may spell out the old one is refused.
func Rerun(ctx context.Context, conn *sql.Conn, statements []string) (err error) {
	if err := RunsScripts(conn); err != nil {
		return err
	}
	defer func() { err = endScript(conn, err) }()
	renumbered := map[string]string{}
	for _, text := range statements {
		if !strings.HasPrefix(text, setInsertID) {
			if text, err = renumber(text, renumbered); err != nil {
				return err
			}
		}
		if _, err := conn.ExecContext(ctx, text); err != nil {
			return err
		}
		if err := withSession(conn, func(s *session) {
			for old, drawn := range s.ids.Moved() {
				renumbered[strconv.FormatUint(old, 10)] = strconv.FormatUint(drawn, 10)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

func renumber(text string, renumbered map[string]string) (string, error) {
	if len(renumbered) == 0 {
		return text, nil
	}
	var out strings.Builder
	var back [2]script.Token
	copied, usesFunction, spelled := 0, false, ""
	for token := range script.Tokens(text) {
		usesFunction = usesFunction || token.Is("last_insert_id")
		if id, moved := renumbered[token.Text]; moved && back[0].Text == "(" && back[1].Is("last_insert_id") {
			out.WriteString(text[copied:token.Start] + id)
			copied = token.End()
		} else if moved {
			spelled = token.Text
		}
		back = [2]script.Token{token, back[0]}
	}
	if spelled != "" && !usesFunction {
		return "", fmt.Errorf("id %s is taken, so the new row would get %s, and a later statement may name it by the old id: give SQL in place of this change", spelled, renumbered[spelled])
	}
	return out.String() + text[copied:], nil
}
