package sqlserver

import (
	"encoding/binary"
	"errors"
	"net"
	"os"
	"time"
)

// watchDelay spares quick statements the cost of watching for a hang-up.
const watchDelay = 50 * time.Millisecond

type watchedListener struct{ net.Listener }

func (l watchedListener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &watchedSocket{Conn: socket}, nil
}

// watchedSocket notices a client that goes away while its statement runs.
type watchedSocket struct {
	net.Conn
	// early holds what the client sent while it was being watched.
	early []byte
	// ending, if set, is the payload to send in place of the next packet's.
	ending []byte
	// gathered is set while the packets of an answer wait to go out together.
	gathered []byte
}

// gather holds back what is written until flush or the next read. The library
// would make a system call for each column and parameter of a prepared statement.
func (s *watchedSocket) gather() {
	if s.gathered == nil {
		s.gathered = make([]byte, 0, 1024)
	}
}

func (s *watchedSocket) flush() (err error) {
	if s.gathered != nil {
		_, err = s.Conn.Write(s.gathered)
		s.gathered = nil
	}
	return err
}

func (s *watchedSocket) Write(packet []byte) (int, error) {
	if s.gathered != nil {
		s.gathered = append(s.gathered, packet...)
		return len(packet), nil
	}
	if s.ending == nil {
		return s.Conn.Write(packet)
	}
	const sequenceAt = 3 // after the length, in a packet's header
	header := binary.LittleEndian.AppendUint32(nil, uint32(len(s.ending)))
	header[sequenceAt] = packet[sequenceAt]
	replaced := append(header, s.ending...)
	s.ending = nil
	_, err := s.Conn.Write(replaced)
	return len(packet), err
}

func (s *watchedSocket) Read(buffer []byte) (int, error) {
	if err := s.flush(); err != nil {
		return 0, err
	}
	if len(s.early) == 0 {
		return s.Conn.Read(buffer)
	}
	n := copy(buffer, s.early)
	s.early = s.early[n:]
	return n, nil
}

// watch calls gone if the client hangs up before stop is called. Nothing else may read meanwhile.
func (s *watchedSocket) watch(gone func()) (stop func()) {
	done := make(chan struct{})
	timer := time.AfterFunc(watchDelay, func() {
		defer close(done)
		// There is room for a last COM_QUIT before the hang-up, and for some pipelining.
		buffer := make([]byte, 512)
		for len(s.early) < 4*len(buffer) {
			n, err := s.Conn.Read(buffer)
			if s.early = append(s.early, buffer[:n]...); err != nil {
				if !errors.Is(err, os.ErrDeadlineExceeded) {
					gone()
				}
				return
			}
		}
	})
	return func() {
		if !timer.Stop() {
			// A deadline fails only on a closed socket, whose read has ended too.
			_ = s.SetReadDeadline(time.Unix(1, 0))
			<-done
			_ = s.SetReadDeadline(time.Time{})
		}
	}
}
