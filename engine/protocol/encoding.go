package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"
)

// MaxFrame is the size limit of one message on a stream. Larger transfers are
// sent as several frames.
const MaxFrame = 16 << 20

// ErrMalformed marks bytes that are not a valid message.
var ErrMalformed = errors.New("malformed message")

var (
	encoder = must(cbor.CoreDetEncOptions().EncMode())
	// SQL text may hold binary literals, so strings need not be UTF-8.
	decoder = must(cbor.DecOptions{MaxArrayElements: 1 << 20, UTF8: cbor.UTF8DecodeInvalid}.DecMode())
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Encode returns the canonical CBOR of a message. It panics on a Go type that
// CBOR cannot hold, which no input can cause.
func Encode(message any) []byte { return must(encoder.Marshal(message)) }

// Decode reads what Encode wrote.
func Decode(data []byte, message any) error {
	if err := decoder.Unmarshal(data, message); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return nil
}

// WriteFrame writes one message, after its length, in a single Write.
func WriteFrame(w io.Writer, message any) error {
	body := Encode(message)
	if len(body) > MaxFrame {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", len(body), MaxFrame)
	}
	frame := binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(body)), uint32(len(body)))
	_, err := w.Write(append(frame, body...))
	return err
}

// ReadFrame reads one message, and refuses one of more than limit bytes before
// allocating for it. It returns io.EOF at a clean end of the stream.
func ReadFrame(r io.Reader, limit int, message any) error {
	var header [4]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return err
	}
	size := int64(binary.BigEndian.Uint32(header[:]))
	if size > int64(limit) {
		return fmt.Errorf("%w: a frame of %d bytes is over the limit of %d", ErrMalformed, size, limit)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		return err
	}
	return Decode(body, message)
}
