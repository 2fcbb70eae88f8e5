package script

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSplit(t *testing.T) {
	procedure := "CREATE PROCEDURE p(begin INT) BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN END; " +
		"IF a THEN SELECT CASE WHEN b THEN IF(c,1,2) END, t.end; ELSE x: LOOP LEAVE x; END LOOP; END IF; " +
		"REPEAT SELECT 1; UNTIL a END REPEAT; CASE a WHEN 1 THEN SELECT end FROM t; END CASE; END"
	trigger := "create trigger g before insert on t for each row if new.a then set new.b = 1; end if"
	for text, want := range map[string][]Statement{
		"\uFEFFa;;b":                             {{"a", 1}, {"b", 1}},
		"-- x;\n# y;\n/* z;\n*/ a -- b;\n c;":    {{"a -- b;\n c", 4}},
		"a ';\\';''\n', \";\", `;\\`; 1--1;":     {{"a ';\\';''\n', \";\", `;\\`", 1}, {"1--1", 2}},
		"/*M!999999\\- x */\n/*!40101 SET a */;": {{"/*!40101 SET a */", 2}},
		"DELIMITER $$\na; b$$\ndelimiter ;\nc;":  {{"a; b", 2}, {"c", 4}},
		"BEGIN; a; COMMIT":                       {{"BEGIN", 1}, {"a", 1}, {"COMMIT", 1}},
		"CREATE TABLE event (begin INT); a":      {{"CREATE TABLE event (begin INT)", 1}, {"a", 1}},
		"--it's\na\n --b;\n;":                    {{"a\n --b;", 2}},
		procedure + ";\na":                       {{procedure, 1}, {"a", 2}},
		trigger + ";a":                           {{trigger, 1}, {"a", 1}},
	} {
		var got []Statement
		for statement, err := range Split(strings.NewReader(text)) {
			require.NoError(t, err, text)
			got = append(got, statement)
		}
		require.Equal(t, want, got, text)
	}
}

func TestSplitNamesAnOpenQuote(t *testing.T) {
	var last error
	for _, err := range Split(strings.NewReader("a;\nb 'c;\nd;")) {
		last = err
	}
	require.ErrorContains(t, last, "line 2")
}
