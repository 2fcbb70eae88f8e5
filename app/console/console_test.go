package console

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADroppedResultGivesBackItsRoom(t *testing.T) {
	var c collector
	for range 3 * maxResults {
		c.add("SELECT 1", Result{bytes: 1000})
	}
	require.Len(t, c.results, maxResults)
	require.Equal(t, 1000*maxResults, c.bytes)
}
