package app

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnExportedResultIsTheOneShown(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	_, err := db.Console.Run(t.Context(), "SET @most = 1; BEGIN; UPDATE item SET name = 'unsaved'; SELECT name, X'00ff' AS data, NULL AS none FROM item WHERE id <= @most")
	require.NoError(t, err)
	dir := t.TempDir()
	for _, name := range []string{"r.xlsx", "r.sqlite", "r.sql", "r.csv"} {
		report, err := db.ExportResult(t.Context(), 3, filepath.Join(dir, name), nil)
		require.NoError(t, err)
		require.EqualValues(t, 1, report.Rows)
	}
	text, err := os.ReadFile(filepath.Join(dir, "r.csv"))
	require.NoError(t, err)
	require.Contains(t, string(text), "name,data,none\r\nunsaved,\\x00ff,\r\n")
	_, err = db.ExportResult(t.Context(), 0, filepath.Join(dir, "r.csv"), nil)
	require.ErrorContains(t, err, "no columns")
}

func TestTheConsoleSaysWhenWorkIsNotSaved(t *testing.T) {
	db := create(t, open(t, t.TempDir()), shop...)
	run, err := db.Console.Run(t.Context(), "SET foreign_key_checks = 0; UPDATE item SET supplier = 9")
	require.NoError(t, err)
	require.NotEmpty(t, run.Error)
	run, err = db.Console.Run(t.Context(), "INSERT INTO supplier (id) VALUES (9)")
	require.NoError(t, err)
	require.Empty(t, run.Error)
	require.Equal(t, "4", query(t, db, "SELECT COUNT(*) FROM item WHERE supplier = 9"))
}
