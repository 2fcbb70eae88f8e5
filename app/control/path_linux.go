package control

import (
	"errors"
	"fmt"
	"os"
)

// withShortPath calls use with a path to the folder's socket that fits the
// 108 bytes of a socket address, however deep the folder is.
func withShortPath(folder string, use func(path string) error) error {
	handle, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(use(fmt.Sprintf("/proc/self/fd/%d/%s", handle.Fd(), socketName)), handle.Close())
}
