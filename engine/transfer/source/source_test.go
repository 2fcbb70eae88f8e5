package source

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

func inspect(t *testing.T, name, content string, opts Options) (*Preview, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	file, err := Open(t.Context(), path, opts, func(float64) {})
	if err != nil {
		return nil, err
	}
	defer func() { require.NoError(t, file.Close()) }()
	return file.Preview(t.Context())
}

// show spells a table's columns, with a star on the key, and then its rows.
func show(table TablePreview) string {
	var cells []string
	for _, c := range table.Columns {
		cells = append(cells, c.Name+" "+strings.TrimSuffix(c.Type, "(255)")+map[bool]string{true: "*"}[c.Key])
	}
	text := strings.Join(cells, "|")
	for _, row := range table.Sample {
		for i, value := range row {
			if cells[i] = "NULL"; value != nil {
				cells[i] = *value
			}
		}
		text += "\n" + strings.Join(cells, "|")
	}
	return text
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const plain = "sku,name,price,received\n007,Café,1234.5,2024-01-31\n008,Nut,2,2024-02-01\n"
	const want = "sku VARCHAR*|name VARCHAR|price DECIMAL(18,2)|received DATE\n007|Café|1234.50|2024-01-31\n008|Nut|2.00|2024-02-01"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, ",", "\t"))
	require.NoError(t, err)
	for name, content := range map[string]string{
		"plain":         plain,
		"BOM and CRLF":  "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"old Mac":       strings.ReplaceAll(plain, "\n", "\r"),
		"Windows":       strings.ReplaceAll(plain, "é", "\xe9"),
		"UTF-16":        utf16,
		"late accent":   strings.Replace(plain, "\n", strings.Repeat("\n", 100_000), 1),
		"German":        "sep=;\nsku;name;price;received\n007;Café;1.234,5;31.01.2024\n008;Nut;2;01.02.2024",
		"title":         "Stock list,,,\nExported:,3 March\n\n" + plain + ",,,\n  \n",
		"quoted":        `"sku", "name","price","received",` + "\n" + `"007","Café","1,234.50","1/31/2024",` + "\n\n" + `008 , Nut,2,2/1/2024,,`,
		"group headers": "Item,,Cost,\n" + plain,
	} {
		preview, err := inspect(t, "Stock.CSV", content, Options{})
		require.NoError(t, err, name)
		assert.Equal(t, "Stock", preview.Tables[0].Name)
		assert.Equal(t, want, show(preview.Tables[0]), name)
		assert.Empty(t, preview.Questions, name)
	}
}

func TestHeadersAndKeys(t *testing.T) {
	for _, c := range [][3]string{
		{"a,A,,b\n1,2,3\n", "a BIGINT|A_2 BIGINT|column_3 BIGINT|b VARCHAR\n1|2|3|NULL", "id"},
		{"x,1\ny,2\n", "column_1 VARCHAR|column_2 BIGINT\nx|1\ny|2", "id"},
		{",name\n0,x\n", "column_1 BIGINT|name VARCHAR\n0|x", "id"},
		{"site,2023,2024\nx,1,2\n", "site VARCHAR|2023 BIGINT|2024 BIGINT\nx|1|2", "id"},
		{"id,n\n1,a\n1,b\n", "id BIGINT|n VARCHAR\n1|a\n1|b", "row_id"},
		{"n,ID\na,1\nb,2\n", "n VARCHAR|ID BIGINT*\na|1\nb|2", ""},
		{"note\n\"a, b\"\n\"\"\n'=1\n'x\n", "note VARCHAR\na, b\n\n=1\n'x", "id"},
	} {
		preview, err := inspect(t, "t.csv", c[0], Options{})
		require.NoError(t, err, c[0])
		assert.Equal(t, c[1], show(preview.Tables[0]))
		assert.Equal(t, c[2], preview.Tables[0].GeneratedKey, c[0])
	}
}

func TestTypesComeFromTheWholeFile(t *testing.T) {
	preview, err := inspect(t, "t.csv", "a,b\n"+strings.Repeat("1,1\n", 30_000)+"0.125,n/a\n", Options{})
	require.NoError(t, err)
	assert.Contains(t, show(preview.Tables[0]), "a DECIMAL(18,3)|b VARCHAR\n")
	assert.Equal(t, []string{`Column b of t is kept as text, since "n/a" on line 30002 is not a plain number.`}, preview.Notes)
}

func TestDoubtfulReadingsAreNoted(t *testing.T) {
	for content, note := range map[string]string{
		"item,received\nx,45306\ny,45323\n": "spreadsheet's day numbers",
		"item,qty\nx,1\nTotal,1\n":          "(line 3) looks like a total",
		"item,qty\nx,\"1,200\"\n":           `"1,200" on line 2 is read as 1200`,
		"item,cost\nx,€2\n":                 "the symbol is not stored",
		"List\n\nitem,qty\nx,1\n":           "starts on line 3",
	} {
		preview, err := inspect(t, "t.csv", content, Options{})
		require.NoError(t, err)
		require.Len(t, preview.Notes, 1, content)
		assert.Contains(t, preview.Notes[0], note)
	}
}

func TestQuestionsAndOverrides(t *testing.T) {
	const content = "day;weight;note\n03/03/2024;5;a\n01/02/2024;1.234;b\n"
	preview, err := inspect(t, "t.csv", content, Options{})
	require.NoError(t, err)
	require.Len(t, preview.Questions, 2)
	assert.EqualError(t, &preview.Questions[0], `line 3, column day: "01/02/2024" can mean 1 February 2024 or 2 January 2024: say which with --date-order=dmy or --date-order=mdy`)
	assert.Equal(t, "decimal", preview.Questions[1].Option)

	preview, err = inspect(t, "t.csv", content, Options{DateOrder: MonthFirst, Decimal: ",", Tables: []TableOptions{{
		Source: "t", Key: []string{"day"}, Columns: []ColumnOptions{{Source: "weight", Name: "grams", Type: "int"}},
	}}})
	require.NoError(t, err)
	assert.Empty(t, preview.Questions)
	assert.Equal(t, "day DATE*|grams INT|note VARCHAR\n2024-03-03|5|a\n2024-01-02|1234|b", show(preview.Tables[0]))
}

func TestBadFiles(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	part, err := archive.Create("xl/workbook.xml")
	require.NoError(t, err)
	_, err = part.Write(make([]byte, 32<<20))
	require.NoError(t, err)
	require.NoError(t, archive.Close())

	for _, c := range [][3]string{
		{"t.csv", "", "the file is empty"},
		{"t.csv", "\n,,\n", "holds no table"},
		{"t.csv", "a,b\n1,2\n\"x\ny\",\"open\n3,4\n", "line 3, column 2: a quote opens here and is never closed"},
		{"t.csv", "a,b\n\"x\ny\",2\nBolt, hex,3\n", `line 4, column 3: "3" lies beyond the last column`},
		{"t.csv", strings.Repeat("a,", 1001), "limit of 1000 columns"},
		{"t.csv", bomb.String(), "its real extension"},
		{"t.csv", `[{"a": 1}]`, "its real extension"},
		{"t.xlsx", "a,b\n", "not an xlsx workbook"},
		{"t.xlsx", bomb.String(), "unpacks to over the limit"},
		{"t.sqlite", strings.Repeat("a,b\n", 10), "not a SQLite database"},
		{"t.sqlite", "SQLite format 3\x00" + strings.Repeat("x", 200), "not a database"},
		{"t.pdf", "x", "must end in"},
	} {
		_, err := inspect(t, c[0], c[1], Options{})
		assert.ErrorContains(t, err, c[2])
	}
}

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	set := func(sheet, at string, values ...any) { require.NoError(t, book.SetSheetRow(sheet, at, &values)) }
	format := func(from, to, code string) {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", from, to, style))
	}
	set("Sheet1", "B1", "Stock at the depot")
	set("Sheet1", "B3", "Code", "Cost", "Double", "Day", "Checked", "Bin")
	set("Sheet1", "B4", 7, 1.234, nil, time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC), true, "12")
	set("Sheet1", "B6", 12, 0.1, nil, 45322, false, "13")
	format("B4", "B6", "000")
	format("E4", "E6", `[$-809]dd\/mm\/yyyy;@`)
	format("G4", "G6", "@")
	for _, row := range []int{4, 6} {
		require.NoError(t, book.SetCellFormula("Sheet1", fmt.Sprint("D", row), fmt.Sprintf("C%d*2", row)))
	}
	for _, name := range []string{"Empty", "Sites"} {
		_, err := book.NewSheet(name)
		require.NoError(t, err)
	}
	set("Sites", "A1", "name")
	set("Sites", "A2", "Leeds")
	content, err := book.WriteToBuffer()
	require.NoError(t, err)

	preview, err := inspect(t, "t.xlsx", content.String(), Options{})
	require.NoError(t, err)
	require.Len(t, preview.Tables, 2)
	assert.Equal(t, "Code VARCHAR*|Cost DECIMAL(18,3)|Double DECIMAL(18,3)|Day DATE|Checked BOOLEAN|Bin VARCHAR\n"+
		"007|1.234|2.468|2024-02-01|1|12\n012|0.100|0.200|2024-01-31|0|13", show(preview.Tables[0]))
	assert.Equal(t, "name VARCHAR\nLeeds", show(preview.Tables[1]))
	assert.Empty(t, preview.Questions)
}
