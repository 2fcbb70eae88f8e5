package integration

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
)

// The write builds on thousands of events that the log does not hold yet.
func TestAWriteJustAfterALongHealSurvivesAKill(t *testing.T) {
	t.Parallel()
	f := newFleet(t, nil, 2)
	victim, other := f.members[0], f.members[1]
	victim.Pause()
	f.write(victim)
	awaitStatus(t, victim, "a step", finalized)
	require.NoError(t, f.try(other, 2100))
	last := f.write(other)
	victim.Resume()
	victim.awaitEntry(last)
	f.write(victim)
	victim.kill()
	other.stop()

	requireHolds(victim.start(), f.written())
	require.NotEqual(t, engine.StateFaulty, victim.Status().State)
	other.start()
	f.requireNothingLost()
}
