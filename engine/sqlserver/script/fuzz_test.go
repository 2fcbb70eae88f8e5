package script

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{
		"\uFEFFa;;b", "-- x;\n# y;\n/* z;\n*/ a -- b;\n c;", "a ';\\';''\n', \";\", `;\\`; 1--1;", "DELIMITER $$\na; b$$\ndelimiter ;\nc;", "a 'b",
		"CREATE PROCEDURE p() BEGIN IF a THEN SELECT CASE WHEN b THEN 1 END; END IF; x: LOOP LEAVE x; END LOOP; END; /*!40101 SET a */",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		all := func(r io.Reader) (statements []Statement) {
			for statement, err := range Split(r) {
				if err == nil {
					statements = append(statements, statement)
				}
			}
			return statements
		}
		statements, rest, line := all(strings.NewReader(text)), text, 1
		require.Equal(t, statements, all(iotest.OneByteReader(strings.NewReader(text))))
		for _, statement := range statements {
			var found bool
			_, rest, found = strings.Cut(rest, statement.Text)
			require.True(t, found && statement.Text != "", "%q is not the script's next piece", statement.Text)
			require.True(t, line <= statement.Line && statement.Line <= 1+strings.Count(text, "\n"), "line %d", statement.Line)
			line = statement.Line
		}
	})
}
