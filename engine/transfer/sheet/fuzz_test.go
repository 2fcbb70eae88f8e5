package sheet

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

func scanAll(r io.Reader, separator byte) (rows [][]cell.Cell, err error) {
	records := newRecords(r, separator)
	for records.Scan() {
		rows = append(rows, slices.Clone(records.row().Cells))
	}
	return rows, records.failure()
}

// Any text is cut alike however it arrives, and as a cell it is read back as it was written.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"a,b\r\n1,\"x\"\"y\"\n", "sep=;\na;b\r1; \"\n\" ", "a\t\"b", "'=1+1", " -", "\"a\"b|c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		separator, _ := findSeparator([]byte(text), ',')
		whole, wholeErr := scanAll(strings.NewReader(text), separator)
		pieces, piecesErr := scanAll(iotest.OneByteReader(strings.NewReader(text)), separator)
		require.Equal(t, whole, pieces)
		require.Equal(t, wholeErr, piecesErr)

		var file bytes.Buffer
		writer := NewTextWriter(&file, ',')
		require.NoError(t, writer.Write([]cell.Cell{{}, {Text: text, Kind: cell.Text}}))
		require.NoError(t, writer.Flush())
		rows, err := scanAll(&file, ',')
		require.NoError(t, err)
		require.Len(t, rows, 1)
		require.Len(t, rows[0], 2)
		require.Equal(t, text, rows[0][1].Text)
		require.NotEqual(t, cell.Null, rows[0][1].Kind)
	})
}
