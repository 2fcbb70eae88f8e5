package cli

import (
	"context"
	"errors"
	"io"
)

// interruptible lets Ctrl-C end a command that is waiting for input.
type interruptible struct {
	ctx    context.Context
	source io.Reader
	pipe   *io.PipeReader
}

func (i *interruptible) Read(buffer []byte) (int, error) {
	if i.pipe == nil {
		reader, writer := io.Pipe()
		i.pipe = reader
		context.AfterFunc(i.ctx, func() { writer.CloseWithError(i.ctx.Err()) })
		go func() {
			_, err := io.Copy(writer, i.source)
			writer.CloseWithError(errors.Join(err, i.ctx.Err()))
		}()
	}
	return i.pipe.Read(buffer)
}
