package app

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// maxDatabaseName leaves room within MySQL's 64 for a number to be added.
const maxDatabaseName = 60

var (
	// A database's name is also that of a folder, and part of a URL.
	notInNames    = regexp.MustCompile(`[^\pL\pM\pN_ -]+`)
	brackets      = strings.NewReplacer("(", "", ")", "", "[", "", "]", "")
	reservedNames = []string{"information_schema", "mysql", "performance_schema", "sys"}
)

// tidyName makes a database name of any text, such as a file's name.
func tidyName(text string) string {
	letters := []rune(strings.TrimLeft(notInNames.ReplaceAllString(brackets.Replace(text), "_"), " -"))
	name := cmp.Or(strings.TrimSpace(string(letters[:min(len(letters), maxDatabaseName)])), "database")
	if slices.Contains(reservedNames, strings.ToLower(name)) {
		return name + "_db"
	}
	return name
}

func checkDatabaseName(name string) error {
	if tidy := tidyName(name); tidy != name {
		return fmt.Errorf("%q cannot name a database: use up to %d letters, digits, spaces, _ and -, such as %q", name, maxDatabaseName, tidy)
	}
	return nil
}
