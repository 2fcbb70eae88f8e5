package app

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/protocol"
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

func checkDeviceName(name string) error {
	if strings.TrimSpace(name) == "" || len(name) > protocol.MaxNameBytes {
		return fmt.Errorf("a device's name has 1 to %d characters", protocol.MaxNameBytes)
	}
	return nil
}

func defaultDeviceName() string {
	host, _ := os.Hostname() // there is a fallback
	host, _, _ = strings.Cut(host, ".")
	return cmp.Or(host, "Laptop")
}
