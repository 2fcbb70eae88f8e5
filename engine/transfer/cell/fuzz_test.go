package cell

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// The type that is inferred for a cell must hold it, and the value must survive being written and read again.
func FuzzCell(f *testing.F) {
	for _, seed := range []string{
		"12", "-1.50", "1.234,5", "1e300", "007", "18446744073709551616", "yes", "2024-02-29", "3/4/2024", "2024-01-02T03:04:05.678Z", "23:59:60", `\x00ff`, `{"a":1}`, "née",
	} {
		f.Add(seed, "DECIMAL(12,2)")
		f.Add(seed, "datetime(3)")
	}
	f.Add("a", "ENUM('a','b')")
	f.Fuzz(func(t *testing.T, text, spelled string) {
		c := Cell{Text: text, Kind: Loose}
		if !utf8.ValidString(text) || c.Blank() {
			return // files are decoded before they are cut into cells
		}
		var profile Profile
		profile.Add(c, 1)
		style := profile.Style(Style{Mark: ".", Order: "dmy"})
		inferred := profile.Infer(style)
		_, err := Convert(c, inferred, style)
		require.NoError(t, err, inferred.SQL)

		types := []Type{inferred}
		if given, err := ParseType(spelled); err == nil {
			types = append(types, given)
		}
		for _, typ := range types {
			if value, err := Convert(c, typ, style); err == nil && value != nil {
				again, err := Convert(Cell{Text: Spell(value, typ), Kind: Loose}, typ, Style{Mark: ".", Order: "ymd"})
				require.NoError(t, err, "%s as %s", Spell(value, typ), typ.SQL)
				require.Equal(t, Spell(value, typ), Spell(again, typ), typ.SQL)
			}
		}
	})
}
