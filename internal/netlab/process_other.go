//go:build !linux

package netlab

import "os/exec"

// dieWithParent has nothing to do where every lab is skipped.
func dieWithParent(*exec.Cmd) {}
