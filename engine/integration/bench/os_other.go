//go:build !linux

package main

import (
	"errors"
	"os/exec"
	"time"
)

// These only let the package compile: the benchmark refuses to start on anything but Linux.

func now() time.Duration        { return 0 }
func cpuTime() time.Duration    { return 0 }
func bytesSent() (int64, error) { return 0, errors.ErrUnsupported }
func dieWithParent(*exec.Cmd)   {}
