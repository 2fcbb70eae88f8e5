// Package chinook finds the Chinook sample database for tests. The files, by
// Luis Rocha (github.com/lerocha/chinook-database), are not part of this project.
package chinook

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the named Chinook file from $CHINOOK_DIR or from a data folder
// beside the checkout, and skips the test when it is absent.
func Path(t testing.TB, name string) string {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	beside := filepath.Join(filepath.Dir(source), "..", "..", "..", "shared", "data", "chinook")
	path := filepath.Join(cmp.Or(os.Getenv("CHINOOK_DIR"), beside), name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("set CHINOOK_DIR to a folder that holds %s", name)
	}
	return path
}
