package lex

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzTokens(f *testing.F) {
	for _, seed := range []string{
		"CREATE TABLE [a b] (`c``d` INT CHECK (c IN ('it''s', \"x\\\"\")), CHECK((1)", "/*!50001 a */ # b\n-- c\n/* d", "'\\", "1--1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, dialect := range []Dialect{MySQL, SQLite} {
			tokens := slices.Collect(Tokens(text, dialect))
			require.Equal(t, text, Join(tokens))
			for _, token := range tokens {
				require.NotEmpty(t, token.Text)
				require.LessOrEqual(t, len(token.Unquoted()), len(token.Text))
			}
			for _, check := range Checks(text, dialect) {
				require.Contains(t, text, Join(check))
				require.True(t, check[0].Is("(") && check[len(check)-1].Is(")"), Join(check))
			}
		}
	})
}
