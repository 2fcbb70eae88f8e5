package replay_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

// TestCases runs testdata/*.txt. Each case has a setup and two changes made on it:
//
//	a HINTS: SQL       and likewise b
//	a,b: OUTCOME       b replayed after a; also "b,a", "both", and "take" for b forced over a
//	then: SQL => ROWS  run on the last result
//
// An outcome is "parks KIND", "in turn" (as if the second's SQL ran after the
// first's), "first" (nothing changes), "like SQL" (as if that ran on the setup) or "applies".
func TestCases(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	shared := newLab(t)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, block := range strings.Split("\n"+string(text), "\n== ")[1:] {
			lines := strings.Split(strings.TrimSpace(block), "\n")
			t.Run(lines[0], func(t *testing.T) { runCase(shared.in(t), lines[1:]) })
		}
	}
}

func runCase(l *lab, lines []string) {
	base, last := l.EmptyRoot(), store.Hash{}
	scripts, changes := map[string]string{}, map[string]*protocol.Change{}
	expect := func(first, second, outcome string, result store.Hash, clash *protocol.Clash) {
		order := first + " then " + second
		verb, rest, _ := strings.Cut(outcome, " ")
		if verb == "parks" {
			require.NotNil(l, clash, order)
			require.EqualValues(l, rest, clash.Kind, "%s: %s", order, clash.Detail)
			require.Equal(l, changes[first].Root, result)
			l.Log(clash.Detail)
			return
		}
		require.Nil(l, clash, order)
		last = result
		switch verb {
		case "in":
			require.Equal(l, l.dump(l.run(changes[first].Root, scripts[second])), l.dump(result), order)
		case "first":
			require.Equal(l, l.dump(changes[first].Root), l.dump(result), order)
		case "like":
			require.Equal(l, l.dump(l.run(base, rest)), l.dump(result), order)
		default:
			require.Equal(l, "applies", verb)
		}
	}
	replay := func(first, second, outcome string) {
		state, c := changes[first].Root, changes[second]
		result, clash := l.replay(state, c)
		expect(first, second, outcome, result, clash)
		requireQuestionsAnswered(l, state, c, result, clash)
	}
	for _, line := range lines {
		head, body, _ := strings.Cut(line, ": ")
		switch step, hints, _ := strings.Cut(head, " "); step {
		case "setup":
			base = l.run(base, body)
		case "a", "b":
			scripts[step], changes[step] = body, l.change(base, body, hints)
		case "a,b", "b,a":
			replay(step[:1], step[2:], body)
		case "both":
			replay("a", "b", body)
			replay("b", "a", body)
		case "take":
			result, clash, err := l.Take(l.ctx, changes["a"].Root, changes["b"], store.TakeOptions{})
			require.NoError(l, err)
			expect("a", "b", body, result, clash)
		case "then":
			script, rows, _ := strings.Cut(body, " => ")
			require.Equal(l, rows, l.query(last, script))
		default:
			l.Fatalf("unknown step %q", line)
		}
	}
}

// requireQuestionsAnswered puts every case through the other entry points too.
func requireQuestionsAnswered(l *lab, state store.Hash, c *protocol.Change, result store.Hash, clash *protocol.Clash) {
	run := l.NewRun(l.ctx, state)
	runClash, err := run.Apply(c)
	require.NoError(l, err)
	require.Equal(l, clash, runClash)
	runResult, err := run.Root()
	require.NoError(l, err)
	require.Equal(l, result, runResult)

	tables, _, err := l.Describe(l.ctx, c.Base, c.Root)
	require.NoError(l, err)
	require.NotEmpty(l, tables)
	diffs, err := l.Compare(l.ctx, state, c, 10)
	require.NoError(l, err)
	require.NotEmpty(l, diffs)
	agrees, err := l.Agrees(l.ctx, c.Base, c.Root, []*protocol.Change{c})
	require.NoError(l, err)
	require.False(l, agrees)
}
