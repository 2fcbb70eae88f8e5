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
	renumbered, wanted := map[string]string{}, ""
	for _, text := range statements {
		id, asks := strings.CutPrefix(text, setInsertID)
		if !asks {
			var err error
			if text, err = renumber(text, renumbered); err != nil {
				return err
			}
			id = ""
		}
		result, err := conn.ExecContext(ctx, text)
		if err != nil {
			return err
		}
		if wanted != "" {
			drawn, err := drawnID(ctx, conn, result)
			if err != nil {
				return err
			}
			if drawn != "" && drawn != wanted {
				renumbered[wanted] = drawn
			}
		}
		wanted = id
	}
	return nil
}

// drawnID returns the first id that a statement generated for its own table, or "".
func drawnID(ctx context.Context, conn *sql.Conn, result sql.Result) (string, error) {
	reported, err := result.LastInsertId()
	if err != nil || reported == 0 {
		return "", err
	}
	// An id that was spelled out is reported too.
	var last string
	if err := conn.QueryRowContext(ctx, "SELECT LAST_INSERT_ID()").Scan(&last); err != nil || last != strconv.FormatInt(reported, 10) {
		return "", err
	}
	return last, nil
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
