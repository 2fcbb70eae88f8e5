package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
)

// scenario is one block of a file in testdata; scenarios.txt explains the steps.
type scenario struct {
	name  string
	steps []string
}

// player is a member as a scenario drives it.
type player interface {
	hasStatus
	Pause()
	Resume()
	try(script string) error
	rows(query string, args ...any) string
	resolveAll(how string)
	conflicts() []engine.Conflict
}

func loadScenarios(t *testing.T) []scenario {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	var scenarios []scenario
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if name, starts := strings.CutPrefix(line, "== "); starts {
				scenarios = append(scenarios, scenario{name: name})
			} else if line != "" && line[0] != '#' {
				last := &scenarios[len(scenarios)-1]
				last.steps = append(last.steps, line)
			}
		}
	}
	require.NotEmpty(t, scenarios)
	return scenarios
}

var namesC = regexp.MustCompile(`^((refused |resolve )?c:|meet\b.* c\b)`)

func (s scenario) members() []string {
	if slices.ContainsFunc(s.steps, namesC.MatchString) {
		return []string{"a", "b", "c"}
	}
	return []string{"a", "b"}
}

func (s scenario) play(t *testing.T, players map[string]player) {
	everyone, online := s.members(), s.members()
	pick := func(names []string) (picked []player) {
		for _, name := range names {
			picked = append(picked, players[name])
		}
		return picked
	}
	meet := func(names ...string) {
		for _, name := range online {
			if !slices.Contains(names, name) {
				players[name].Pause()
			}
		}
		for _, p := range pick(names) {
			p.Resume()
		}
		if online = names; len(names) > 0 {
			agree(t, pick(names)...)
		}
	}
	for _, step := range s.steps {
		head, body, _ := strings.Cut(step, ": ")
		switch words := strings.Fields(head); words[0] {
		case "setup":
			require.NoError(t, players["a"].try(body))
			meet(everyone...)
		case "apart":
			meet()
		case "meet":
			meet(words[1:]...)
		case "together":
			meet(everyone...)
		case "refused":
			require.Error(t, players[words[1]].try(body), step)
		case "resolve":
			players[words[1]].resolveAll(body)
			awaitStatus(t, players[words[1]], "the resolution to be finalized", finalized)
			meet(online...)
		case "parked":
			for _, p := range pick(everyone) {
				if got := strconv.Itoa(p.Status().Parked); got != body {
					t.Fatalf("%s, but %s are: %v", step, got, summaries(p.conflicts()))
				}
			}
		case "rows":
			query, want, _ := strings.Cut(body, " =>")
			for _, p := range pick(everyone) {
				require.Equal(t, strings.TrimSpace(want), p.rows(query), step)
			}
		default:
			require.Contains(t, everyone, head, "unknown step")
			require.NoError(t, players[head].try(body), step)
			awaitStatus(t, players[head], "the writes to be finalized", finalized)
		}
	}
	meet(everyone...)
	want := summaries(players["a"].conflicts())
	for _, p := range pick(everyone) {
		require.Equal(t, want, summaries(p.conflicts()))
	}
	for _, summary := range want {
		t.Log(summary)
	}
}

func summaries(conflicts []engine.Conflict) (lines []string) {
	for _, conflict := range conflicts {
		line := conflict.ID.Short() + " " + conflict.Summary
		for _, follower := range conflict.Followers {
			line += " " + follower.ID.Short()
		}
		lines = append(lines, line)
	}
	return lines
}

func TestScenarios(t *testing.T) {
	for _, s := range loadScenarios(t) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			players := map[string]player{}
			c := newCluster(t, s.members()...)
			for _, m := range c.members {
				players[m.name] = m
			}
			s.play(t, players)
			for _, m := range c.members {
				_, err := m.Check(bounded(t))
				require.NoError(t, err)
			}
		})
	}
}
