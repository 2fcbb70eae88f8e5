package engine

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// maxDeviceName leaves room for the number that tells two devices of one name apart.
const maxDeviceName = protocol.MaxNameBytes - len(" 999")

// TidyDeviceName returns a name as members will see it, in commits and terminals, or says why it cannot be one.
func TidyDeviceName(name string) (string, error) {
	name = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(name, " "), func(r rune) bool { return r <= ' ' || r == 0x7f }), " ")
	if name == "" || len(name) > maxDeviceName {
		return "", fmt.Errorf("a device's name must have 1 to %d bytes", maxDeviceName)
	}
	return name, nil
}

// DefaultDeviceName is the name of a device until someone chooses one: its host's, without the domain.
func DefaultDeviceName() string {
	host, _ := os.Hostname() // there is a fallback
	host, _, _ = strings.Cut(host, ".")
	return cmp.Or(host, "Device")
}
