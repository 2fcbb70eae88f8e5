package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/internal/netlab"
)

var (
	// usesDatabase tells a user's commands from a contributor's, which are make's and go's own.
	usesDatabase  = regexp.MustCompile(`(?m)^(ddolt|mariadb)`)
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z-]+)  +\S`)
	helpExamples  = regexp.MustCompile(`(?s)\nExamples:\n(.*?)\n\n`)
)

func TestTheExamplesInThePagesWork(t *testing.T) {
	netlab.Run(t, func(lab *netlab.Lab) {
		stage, played := newStage(lab), map[string]int{}
		for path, page := range pages(t) {
			for i, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
				name, language, text := fmt.Sprint(filepath.Base(path), " ", i+1), block[1], block[2]
				switch {
				case language == "go":
					stage.play(name, func(s *scene) { s.goProgram(text) })
				case language == "sql" && strings.HasPrefix(text, "CALL swarm_resolve"):
					for line := range strings.Lines(text) { // each settles the one conflict
						stage.play(name, func(s *scene) { s.sql(line) })
					}
				case language == "sql":
					stage.play(name, func(s *scene) { s.sql(text) })
				case usesDatabase.MatchString(text):
					stage.play(name, func(s *scene) { s.shell(text) })
				default:
					continue
				}
				played[language]++
			}
		}
		for _, language := range []string{"sh", "sql", "go"} {
			require.NotZero(t, played[language], language)
		}
	})
}

func TestEveryCommandHasExamplesThatWork(t *testing.T) {
	netlab.Run(t, func(lab *netlab.Lab) {
		stage := newStage(lab)
		help := func(args ...string) (text, examples string) {
			output, err := exec.Command(stage.ddolt, append(args, "--help")...).Output()
			require.NoError(t, err)
			match := helpExamples.FindStringSubmatch(string(output))
			require.NotNil(t, match, "ddolt %s --help has no examples", args)
			return string(output), match[1]
		}
		overview, story := help()
		stage.play("ddolt", func(s *scene) { s.shell(story) })

		commands := listedCommand.FindAllStringSubmatch(overview, -1)
		require.Greater(t, len(commands), 20)
		for _, command := range commands {
			_, examples := help(command[1])
			for line := range strings.Lines(examples) {
				stage.play(command[1], func(s *scene) { s.shell(line) })
			}
		}
	})
}

// goProgram builds a whole program against this checkout, and runs it twice: the second run finds its data.
func (s *scene) goProgram(text string) {
	source := filepath.Join(s.files, "main.go")
	require.NoError(s.t, os.WriteFile(source, []byte(text), 0o600))
	output, err := exec.Command("go", "build", "-ldflags=-w", "-o", filepath.Join(s.files, "program"), source).CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	s.run(s.newComputer(), "./program && ./program")
}

func (s *scene) sql(script string) {
	s.serve(s.desk, "ddolt serve")
	s.run(s.desk, "ddolt sync stock")
	script = fmt.Sprintf("SET @id = '%s';\n%s", s.conflict, script)
	require.NoError(s.t, os.WriteFile(filepath.Join(s.files, "example.sql"), []byte(script), 0o600))
	s.run(s.desk, "ddolt sql stock < example.sql")
}

// The examples' stand-ins for what differs from one user to the next.
var (
	someEvent  = regexp.MustCompile(`((?:resolve|revert|log) \w+) [0-9a-f]{8}\b`)
	someMember = regexp.MustCompile(`(remove \w+) [0-9a-f]{8}\b`)
	addsStock  = regexp.MustCompile(`^ddolt (create|join|restore) `)
	serves     = regexp.MustCompile(`^ddolt serve\b[^&#]*`)
)

// shell types each line at the desk. From a command that adds a database on, it is at a new computer.
func (s *scene) shell(lines string) {
	at, inviter := s.desk, s.van
	for line := range strings.Lines(lines) {
		line = strings.NewReplacer("/media/usb", s.files, "192.168.1.20", s.van.IP()).Replace(strings.TrimSpace(line))
		line = someMember.ReplaceAllString(line, "$1 "+s.vanID[:8])
		if strings.Contains(line, " resolve ") {
			line = someEvent.ReplaceAllString(line, "$1 "+s.conflict[:8])
		} else {
			line = someEvent.ReplaceAllString(line, "$1 "+s.event[:8])
		}
		switch {
		case strings.HasPrefix(line, "ddolt invite "):
			inviter = at
		case strings.HasPrefix(line, "ddolt join CODE"):
			line = strings.Replace(line, "CODE", s.run(inviter, "ddolt invite stock"), 1)
		case strings.HasPrefix(line, "ddolt restore ") && !strings.Contains(lines, "ddolt backup "):
			s.run(s.desk, "ddolt backup stock "+strings.Fields(line)[2])
		case strings.HasPrefix(line, "mariadb"):
			line = s.mysqlVariables(at) + strings.Replace(line, " -p ", ` -p"$PASSWORD" `, 1)
		}
		if addsStock.MatchString(line) {
			at = s.newComputer()
		}
		if command := serves.FindString(line); command != "" {
			s.serve(at, command)
		} else if line != "" {
			s.run(at, line)
		}
	}
}
