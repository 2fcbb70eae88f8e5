package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// Handler runs a command and returns its exit status. ctx ends when the user
// interrupts it, the client goes away or the server closes.
type Handler func(ctx context.Context, request Request, stdio Stdio) int

// Server takes commands for a data folder.
type Server struct {
	listener *net.UnixListener
	folder   string
	stop     context.CancelFunc
	running  sync.WaitGroup
}

// Serve starts taking commands. The caller must hold the folder's lock.
func Serve(dataDir string, handler Handler) (*Server, error) {
	s := &Server{folder: socketFolder(dataDir)}
	if err := s.listen(); err != nil {
		return nil, fmt.Errorf("opening the control socket in %s: %w", s.folder, err)
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.running.Go(func() {
		for ctx.Err() == nil {
			conn, err := s.listener.Accept()
			if err == nil {
				s.running.Go(func() { serve(ctx, &link{Conn: conn}, handler) })
			} else if !errors.Is(err, net.ErrClosed) {
				time.Sleep(100 * time.Millisecond) // out of file handles, most likely
			}
		}
	})
	return s, nil
}

// listen makes the folder anew, so that neither a dead socket nor looser permissions remain.
func (s *Server) listen() error {
	if err := s.removeSocket(); err != nil {
		return err
	}
	if err := os.Mkdir(s.folder, 0o700); err != nil {
		return err
	}
	return withShortPath(s.folder, func(path string) (err error) {
		if s.listener, err = net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path}); err != nil {
			return err
		}
		s.listener.SetUnlinkOnClose(false) // the short path is gone by then
		return os.Chmod(path, 0o600)
	})
}

func (s *Server) removeSocket() error {
	for _, path := range []string{filepath.Join(s.folder, socketName), s.folder} {
		if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Close cancels the running commands and waits for them.
func (s *Server) Close() error {
	s.stop()
	err := s.listener.Close()
	s.running.Wait()
	return errors.Join(err, s.removeSocket())
}

func serve(server context.Context, client *link, handler Handler) {
	defer func() { _ = client.Close() }()
	// A client that has stopped reading must not hold up the server's Close.
	defer context.AfterFunc(server, func() { _ = client.SetDeadline(time.Now().Add(2 * time.Second)) })()
	var request Request
	if client.receive(&request) != nil {
		return
	}
	ctx, stop := context.WithCancel(server)
	defer stop()
	in := &remoteInput{ctx: ctx, client: client, replies: make(chan message, 1)}
	go func() {
		defer stop()
		for {
			var next message
			if client.receive(&next) != nil || next.Kind == cancel {
				return
			}
			select {
			case in.replies <- next:
			case <-ctx.Done():
				return
			}
		}
	}()
	status := handler(ctx, request, Stdio{In: in, Out: remoteOutput{client, stdout}, Err: remoteOutput{client, stderr}})
	_ = client.send(message{Kind: exit, Status: status}) // nobody is left to tell of a failure
}

type remoteOutput struct {
	client *link
	kind   kind
}

func (o remoteOutput) Write(data []byte) (written int, err error) {
	for block := range slices.Chunk(data, blockSize) {
		if err := o.client.send(message{Kind: o.kind, Data: block}); err != nil {
			return written, err
		}
		written += len(block)
	}
	return written, nil
}

type remoteInput struct {
	ctx     context.Context
	client  *link
	replies chan message
	unread  []byte
}

func (in *remoteInput) Read(buffer []byte) (int, error) {
	if len(in.unread) == 0 {
		if err := in.client.send(message{Kind: wantInput}); err != nil {
			return 0, err
		}
		select {
		case <-in.ctx.Done():
			return 0, in.ctx.Err()
		case reply := <-in.replies:
			switch reply.Kind {
			case input:
				in.unread = reply.Data
			case endOfInput:
				return 0, io.EOF
			default:
				return 0, errors.New(string(reply.Data))
			}
		}
	}
	n := copy(buffer, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}
