// Package docs_test follows the README, the manual and ddolt's help as a new user would.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	makeCommand = regexp.MustCompile("(?m)(?:^|`)make ([a-z-]+)(?:$|`|  | [A-Z]+=)")
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// pages has the text of every page, by its path.
func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, "../README.md", "../CONTRIBUTING.md") {
		texts[path] = read(t, path)
	}
	return texts
}

func anchors(page string) (all []string) {
	for _, title := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
			target, anchor := path, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); assert.NoError(t, err, path) && anchor != "" {
				assert.Contains(t, anchors(read(t, target)), anchor, "%s links to %s", path, target)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	all := pages(t)
	for path := range all {
		if filepath.Dir(path) == "." {
			assert.True(t, strings.Contains(all["../README.md"], "(docs/"+path+")"), path)
		}
	}
}

func TestMakeHasTheTargetsThatThePagesName(t *testing.T) {
	makefile := read(t, "../Makefile")
	for path, page := range pages(t) {
		for _, match := range makeCommand.FindAllStringSubmatch(page, -1) {
			assert.True(t, strings.Contains(makefile, "\n"+match[1]+":"), "%s names make %s", path, match[1])
		}
	}
}
