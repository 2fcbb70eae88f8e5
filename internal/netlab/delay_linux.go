package netlab

import (
	"encoding/binary"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Delay holds back each packet that the host sends, until undo is called. Many
// kernels lack netem, so the test itself carries the packets between cable and switch.
func (h *Host) Delay(delay time.Duration) (undo func()) {
	l, near, far := h.lab, h.port+"a", h.port+"b"
	l.t.Helper()
	l.ip("link", "add", near, "up", "master", bridge, "type", "veth", "peer", "name", far)
	l.ip("link", "set", far, "up")
	cable, socket := l.tap(h.port), l.tap(far)
	h.Cut()
	var carrying sync.WaitGroup
	carrying.Go(func() { carry(socket, cable, delay) })
	carrying.Go(func() { carry(cable, socket, 0) })
	undo = sync.OnceFunc(func() {
		h.Restore()
		require.NoError(l.t, cable.Close())
		require.NoError(l.t, socket.Close())
		carrying.Wait()
		l.ip("link", "delete", near)
	})
	l.t.Cleanup(undo)
	return undo
}

// tap reads the frames that arrive at one of the switch's interfaces, and sends frames out of it.
func (l *Lab) tap(name string) *os.File {
	l.t.Helper()
	link, err := net.InterfaceByName(name)
	require.NoError(l.t, err)
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		l.t.Skipf("packet sockets are unavailable: %v", err)
	}
	// The header keeps what a virtual cable leaves undone: checksums, and cutting large segments up.
	require.NoError(l.t, unix.SetsockoptInt(fd, unix.SOL_PACKET, unix.PACKET_VNET_HDR, 1))
	require.NoError(l.t, unix.SetsockoptInt(fd, unix.SOL_PACKET, unix.PACKET_IGNORE_OUTGOING, 1))
	require.NoError(l.t, unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 4<<20))
	everyProtocol := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_ALL))
	require.NoError(l.t, unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: everyProtocol, Ifindex: link.Index}))
	return os.NewFile(uintptr(fd), name)
}

func carry(to, from *os.File, delay time.Duration) {
	type frame struct {
		data []byte
		due  time.Time
	}
	frames := make(chan frame, 4096)
	go func() {
		defer close(frames)
		buffer := make([]byte, 128<<10)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			frames <- frame{slices.Clone(buffer[:n]), time.Now().Add(delay)}
		}
	}()
	for next := range frames {
		time.Sleep(time.Until(next.due))
		_, _ = to.Write(next.data) // a cable may lose a packet
	}
}
