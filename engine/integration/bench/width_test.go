package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// Each attempt checks its answer, so a run without an error is a correct one.
func TestEveryFeatureWorksThroughEveryInterface(t *testing.T) {
	if os.Getenv("DDOLT_BIN") == "" {
		t.Skip("set DDOLT_BIN to the ddolt program, as make test-go does")
	}
	o := tinyOptions(t)
	o.only = []string{"width"}
	results, err := run(t.Context(), o)
	require.NoError(t, err)
	for _, w := range widthWorks() {
		require.NotEmpty(t, results["width."+w.name], w.name)
	}
	require.Regexp(t, `\| resolve all: take \| 10 / 1,000 conflicts( \| [\d.,]+ / [\d.,]+){4} \|\n`, widthMarkdown(results))
}
