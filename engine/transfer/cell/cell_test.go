package cell

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func profileOf(values []string) *Profile {
	var p Profile
	for i, text := range values {
		p.Add(Cell{Text: text, Kind: Loose}, i+1)
	}
	return &p
}

func TestInferredTypeHoldsEveryValue(t *testing.T) {
	for _, c := range []struct{ values, kind, stored string }{
		{"1|-2|9223372036854775807", "BIGINT", "1|-2|9223372036854775807"},
		{"1|18446744073709551615", "DECIMAL(24,0)", "1|18446744073709551615"},
		{"007|12", "VARCHAR(255)", "007|12"},
		{"+441234567890|+15551234567", "VARCHAR(255)", "+441234567890|+15551234567"},
		{"192.168.100.200|10.200.100.100", "VARCHAR(255)", "192.168.100.200|10.200.100.100"},
		{"12E3|4E5", "VARCHAR(255)", "12E3|4E5"},
		{"1.2.10|3.1.12", "VARCHAR(255)", "1.2.10|3.1.12"},
		{"1.5|1.234|.5", "DECIMAL(18,3)", "1.500|1.234|0.500"},
		{"1,5|1.234|1 000,25", "DECIMAL(18,2)", "1.50|1234.00|1000.25"},
		{"1,234.5|12,34,567|(3)|4-|−5|６", "DECIMAL(18,2)", "1234.50|1234567.00|-3.00|-4.00|-5.00|6.00"},
		{"£3.45|-£1|2", "DECIMAL(18,2)", "3.45|-1.00|2.00"},
		{"£3.45|$1", "VARCHAR(255)", "£3.45|$1"},
		{"1.5|2,5", "VARCHAR(255)", "1.5|2,5"},
		{"1.5e3|2.5E-1", "DECIMAL(18,2)", "1500.00|0.25"},
		{"0.30000000000000004|1e+300", "DOUBLE", "0.30000000000000004|1e+300"},
		{"0.123456789012345678901", "DECIMAL(26,21)", "0.123456789012345678901"},
		{"TRUE|false", "BOOLEAN", "1|0"},
		{"01/02/2024|31/01/2024", "DATE", "2024-02-01|2024-01-31"},
		{"1/2/2024|1/31/2024 2:05 PM", "DATETIME", "2024-01-02 00:00:00|2024-01-31 14:05:00"},
		{"13/01/2024|01/13/2024", "VARCHAR(255)", "13/01/2024|01/13/2024"},
		{"31 Jan 2024|Monday, September 2nd, 2024|5-Mar-99|1962/2/18", "DATE", "2024-01-31|2024-09-02|1999-03-05|1962-02-18"},
		{"2024-01-31T23:30:00.25-01:00", "DATETIME(6)", "2024-02-01 00:30:00.25"},
		{"2024-02-30", "VARCHAR(255)", "2024-02-30"},
		{"09:30|17:00:05", "TIME", "09:30|17:00:05"},
		{`\x00ff|\x`, "LONGBLOB", "0x00ff|0x"},
	} {
		values := strings.Split(c.values, "|")
		p := profileOf(values)
		style := p.Style(Style{})
		kind := p.Infer(style)
		assert.Equal(t, c.kind, kind.SQL, c.values)
		for i, text := range values {
			value, err := Convert(Cell{Text: text, Kind: Loose}, kind, style)
			require.NoError(t, err, text)
			values[i] = Spell(value, kind)
		}
		assert.Equal(t, c.stored, strings.Join(values, "|"))
	}
}

func TestAnyColumnConvertsToItsInferredType(t *testing.T) {
	pieces := []string{"0", "1", "12", "123", "2024", "31", "9999999999", ".", ".", ",", "-", "/", " ", "e", "+", ":", "(", ")", "€", "Jan", "T", "Z"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		values := make([]string, 1+random.IntN(2))
		for i := range values {
			for range 1 + random.IntN(5) {
				values[i] += pieces[random.IntN(len(pieces))]
			}
		}
		p := profileOf(values)
		style := p.Style(Style{Mark: []string{".", ","}[random.IntN(2)], Order: orders[random.IntN(3)]})
		kind := p.Infer(style)
		for _, text := range values {
			_, err := Convert(Cell{Text: text, Kind: Loose}, kind, style)
			if unclear, ok := err.(*UnclearError); !ok || !unclear.Date { //nolint:errorlint // never wrapped
				require.NoError(t, err, "%q as %s", values, kind.SQL)
			}
		}
	}
}

func TestConvertNeverRoundsOrCuts(t *testing.T) {
	for _, c := range [][3]string{
		{"1.5", "INT", "has too many decimal places for INT"},
		{"128", "TINYINT", "is out of range for TINYINT"},
		{"-1", "BIGINT UNSIGNED", "is out of range"},
		{"0.125", "DECIMAL(5,2)", "has too many decimal places"},
		{"1000", "DECIMAL(5,2)", "is out of range"},
		{"abcd", "VARCHAR(3)", "is too long"},
		{"2024-01-31 10:00", "DATE", "has a time of day"},
		{"2024-01-31 10:00:00.5", "DATETIME", "has too many decimal places"},
		{"{", "JSON", "is not JSON"},
		{"1.234", "DOUBLE", "can mean the decimal 1.234 or the whole number 1234"},
		{"01/02/2024", "DATE", "can mean 1 February 2024 or 2 January 2024"},
	} {
		_, err := Convert(Cell{Text: c[0], Kind: Loose}, MustType("%s", c[1]), Style{})
		assert.ErrorContains(t, err, c[2])
	}
}

func TestParseTypeRefusesAnythingElse(t *testing.T) {
	for _, text := range []string{"", "MONEY", "INT, x INT", "TEXT) --", "ENUM('a'), x ENUM('b')", "DECIMAL(70,2)", "DATETIME(9)"} {
		_, err := ParseType(text)
		assert.Error(t, err, text)
	}
}
