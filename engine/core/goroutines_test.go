package core

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The linter keeps the clock, the disk and the network out of this package, but cannot see a go statement.
func TestCoreStartsNoGoroutine(t *testing.T) {
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	positions := token.NewFileSet()
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if _, starts := node.(*ast.GoStmt); starts {
				t.Errorf("%s starts a goroutine, so a seed would no longer tell one story", positions.Position(node.Pos()))
			}
		}
	}
}
