// Package script splits SQL scripts into statements, as the mysql client does.
package script

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
)

// MaxStatementBytes bounds one statement, like MySQL's largest max_allowed_packet.
const MaxStatementBytes = 1 << 30

// Statement is one statement, without its delimiter and leading comments.
type Statement struct {
	Text string
	// Line counts from 1.
	Line int
}

// Split reads the statements of a script one at a time. It knows comments,
// quotes, DELIMITER lines and the bodies of triggers and procedures. It stops
// at the first error.
func Split(r io.Reader) iter.Seq2[Statement, error] {
	return func(yield func(Statement, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, MaxStatementBytes)
		lines.Split(scanLineWithEnd)
		s := splitter{delimiter: []byte(";")}
		for lines.Scan() {
			line := lines.Bytes()
			if s.line++; s.line == 1 {
				line = bytes.TrimPrefix(line, []byte("\uFEFF"))
			}
			if s.setDelimiter(line) {
				continue
			}
			if s.closer == "" && bytes.HasPrefix(bytes.TrimSpace(line), []byte("--")) {
				line = s.keepIfStarted(line, len(line)) // here the dashes need no space after them
			}
			for len(line) > 0 {
				var ended bool
				if line, ended = s.read(line); ended && !s.emit(yield) {
					return
				}
			}
			if len(s.text) > MaxStatementBytes {
				yield(Statement{Line: s.start}, s.tooLong())
				return
			}
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(Statement{Line: s.line + 1}, s.tooLong())
		case err != nil:
			yield(Statement{Line: s.line}, err)
		case s.closer != "":
			yield(Statement{Line: s.opened}, fmt.Errorf("line %d: a quote or comment starts here and has no closing %s", s.opened, s.closer))
		default:
			s.emit(yield)
		}
	}
}

func scanLineWithEnd(data []byte, atEOF bool) (int, []byte, error) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1, data[:end+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

type splitter struct {
	delimiter []byte
	line      int
	text      []byte // the statement so far
	start     int    // the line on which it starts
	closer    string // what ends the open quote or comment
	opened    int    // the line on which that starts
	blocks    blocks
}

func (s *splitter) tooLong() error {
	return fmt.Errorf("line %d: a statement is over the limit of %d bytes: split it into smaller ones", s.line, MaxStatementBytes)
}

func (s *splitter) emit(yield func(Statement, error) bool) bool {
	statement := Statement{Text: string(bytes.TrimSpace(s.text)), Line: s.start}
	s.text, s.blocks = s.text[:0], blocks{}
	return statement.Text == "" || yield(statement, nil)
}

func (s *splitter) setDelimiter(line []byte) bool {
	if len(s.text) > 0 || s.closer != "" || len(line) > 200 {
		return false
	}
	words := bytes.Fields(line)
	if len(words) < 2 || !bytes.EqualFold(words[0], []byte("delimiter")) {
		return false
	}
	s.delimiter = bytes.Clone(words[1])
	return true
}

// read takes one token from the line, and reports whether it ends the statement.
func (s *splitter) read(line []byte) (rest []byte, ended bool) {
	if s.closer != "" {
		return s.readToCloser(line), false
	}
	first := line[0]
	switch {
	case bytes.HasPrefix(line, s.delimiter) && (string(s.delimiter) != ";" || !s.blocks.open()):
		return line[len(s.delimiter):], true
	case first <= ' ':
		return s.keepIfStarted(line, 1), false
	case first == '#', bytes.HasPrefix(line, []byte("--")) && (len(line) == 2 || line[2] <= ' '):
		return s.keepIfStarted(line, len(line)), false
	case bytes.HasPrefix(line, []byte("/*")) && !bytes.HasPrefix(line, []byte("/*!")):
		s.closer, s.opened = "*/", s.line
		return s.keepIfStarted(line, 2), false
	}

	if len(s.text) == 0 {
		s.start = s.line
	}
	size := 1
	switch {
	case first == '\'' || first == '"' || first == '`':
		s.closer, s.opened = string(line[:1]), s.line
	case isWordByte(first):
		for size < len(line) && isWordByte(line[size]) && !bytes.HasPrefix(line[size:], s.delimiter) {
			size++
		}
	}
	s.blocks.see(line[:size])
	s.text = append(s.text, line[:size]...)
	return line[size:], false
}

func (s *splitter) readToCloser(line []byte) []byte {
	escapes := s.closer == "'" || s.closer == `"`
	for i := 0; i < len(line); i++ {
		if escapes && line[i] == '\\' {
			i++
		} else if line[i] == s.closer[0] && bytes.HasPrefix(line[i:], []byte(s.closer)) {
			size := i + len(s.closer)
			s.closer = ""
			return s.keepIfStarted(line, size)
		}
	}
	return s.keepIfStarted(line, len(line))
}

// keepIfStarted drops the spaces and comments that come before a statement.
func (s *splitter) keepIfStarted(line []byte, size int) []byte {
	if len(s.text) > 0 {
		s.text = append(s.text, line[:size]...)
	}
	return line[size:]
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || ('0' <= b && b <= '9') || ('a' <= b|0x20 && b|0x20 <= 'z')
}
