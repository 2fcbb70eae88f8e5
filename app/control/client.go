package control

import (
	"context"
	"errors"
	"io"
	"net"
)

// ErrStopped is returned when the serving process goes away during a command.
var ErrStopped = errors.New("the process that had the folder open stopped during this command, which may or may not have taken effect")

// Client runs one command in the process that serves a data folder.
type Client struct{ link link }

// Dial fails when no process serves the folder.
func Dial(dataDir string) (*Client, error) {
	client := &Client{}
	err := withShortPath(socketFolder(dataDir), func(path string) (err error) {
		client.link.Conn, err = net.Dial("unix", path)
		return err
	})
	if err != nil {
		return nil, err
	}
	return client, nil
}

// Close ends the connection, which cancels a command that is still running.
func (c *Client) Close() error { return c.link.Close() }

// Run returns the command's exit status. When ctx ends it cancels the command
// and waits for it to stop.
func (c *Client) Run(ctx context.Context, request Request, stdio Stdio) (int, error) {
	if c.link.send(request) != nil {
		return 0, ErrStopped
	}
	// A failed send shows as a failed receive below.
	defer context.AfterFunc(ctx, func() { _ = c.link.send(message{Kind: cancel}) })()
	for {
		var next message
		if c.link.receive(&next) != nil {
			return 0, ErrStopped
		}
		var err error
		switch next.Kind {
		case stdout:
			_, err = stdio.Out.Write(next.Data)
		case stderr:
			_, err = stdio.Err.Write(next.Data)
		case wantInput:
			go func() { _ = c.link.send(readInput(stdio.In)) }()
		default:
			return next.Status, nil
		}
		if err != nil {
			return 0, err
		}
	}
}

func readInput(in io.Reader) message {
	block := make([]byte, blockSize)
	n, err := io.ReadAtLeast(in, block, 1)
	switch {
	case err == nil:
		return message{Kind: input, Data: block[:n]}
	case errors.Is(err, io.EOF):
		return message{Kind: endOfInput}
	default:
		return message{Kind: inputFailed, Data: []byte(err.Error())}
	}
}
