// Package control carries a command line, with its input and output, to the
// process that has a data folder open. It uses a socket file, so it works from
// any network namespace, in a folder that only the same OS user can enter.
package control

import (
	"io"
	"net"
	"path/filepath"
	"sync"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

const (
	socketName = "socket"
	// blockSize bounds the input or output in one message.
	blockSize = 64 << 10
)

// Request is a command line and where it was typed.
type Request struct {
	Args []string
	// WorkDir is what relative paths in Args start from.
	WorkDir string
	// Terminal is set when errors and progress go to a terminal.
	Terminal bool
}

// Stdio is a command's input and output.
type Stdio struct {
	In       io.Reader
	Out, Err io.Writer
}

type kind uint8

const (
	// From the server. Input is sent only when asked for, so that a command
	// which reads none leaves it to the rest of a shell script.
	stdout kind = iota + 1
	stderr
	wantInput
	exit
	// From the client.
	input
	endOfInput
	inputFailed
	cancel
)

type message struct {
	Kind   kind
	Data   []byte
	Status int
}

// link is one end of a command's connection.
type link struct {
	net.Conn
	sending sync.Mutex
}

func (l *link) send(m any) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	return protocol.WriteFrame(l, m)
}

func (l *link) receive(m any) error { return protocol.ReadFrame(l, protocol.MaxFrame, m) }

func socketFolder(dataDir string) string { return filepath.Join(dataDir, "control") }
