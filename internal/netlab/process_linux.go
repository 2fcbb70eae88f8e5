package netlab

import (
	"os/exec"
	"syscall"
)

// dieWithParent keeps a test that times out or is killed from leaving processes behind.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
