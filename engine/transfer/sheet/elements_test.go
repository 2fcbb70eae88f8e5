package sheet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func readCell(markup string) (storedCell, error) {
	x := newElements(strings.NewReader(markup))
	start, _, err := x.next()
	if err != nil {
		return storedCell{}, err
	}
	return x.cell(start)
}

func TestCellsAreReadFromTheirXML(t *testing.T) {
	for markup, want := range map[string]storedCell{
		`<c r="B2" s="3" t="n"> <v>1.5</v> </c>`: {Reference: "B2", Style: 3, Type: "n", Saved: true, Value: "1.5"},
		`<x:c><x:f>A1</x:f><x:v/></x:c>`:         {Formula: true, Saved: true},
		`<c/>`:                                   {},
		`<c><is><r><rPr><b/></rPr><t>a &amp; </t></r> <r><t><![CDATA[<b>]]>_x000D_</t></r><rPh><t>said</t></rPh></is></c>`: {Inline: "a & <b>\r"},
	} {
		got, err := readCell(markup)
		require.NoError(t, err, markup)
		require.Equal(t, want, got, markup)
	}
	for _, damaged := range []string{`<c><v>1</v>`, `<c><v>1</c></v>`, `<c>` + strings.Repeat("<a>", 2*maxDepth)} {
		_, err := readCell(damaged)
		require.ErrorIs(t, err, errNotWorkbook)
	}
}
