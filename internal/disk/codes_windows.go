package disk

import (
	"syscall"

	"golang.org/x/sys/windows"
)

var (
	fullCodes     = []syscall.Errno{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED}
	readOnlyCodes = []syscall.Errno{windows.ERROR_WRITE_PROTECT}
)
