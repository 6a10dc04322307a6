// Package wire frames LSP messages. Unlike the library's framing, it bounds what a peer can make us
// allocate, and it keeps no large buffer once a large message is done.
package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"go.lsp.dev/jsonrpc2"
)

// MaxMessage is the size of the largest message that a Stream reads.
const MaxMessage = 64 << 20

// BufferSize bounds a header line, and the messages that are read and written without allocating.
const BufferSize = 64 << 10

const (
	lengthHeader = "Content-Length"
	// headerRoom fits the header of any message.
	headerRoom = 40
)

// ErrMalformed is wrapped by the error for bytes that are not a frame.
var ErrMalformed = errors.New("malformed frame")

// Stream is a jsonrpc2.Stream. Any goroutine may write, and one at a time may read.
type Stream struct {
	in  *bufio.Reader
	out io.Writer
	// turn holds the write buffer while nobody writes. Waiting for it, unlike for a mutex, can be cancelled.
	turn chan []byte
}

// NewStream returns a stream over in and out, which stay the caller's to close.
func NewStream(in io.Reader, out io.Writer) *Stream {
	s := &Stream{in: bufio.NewReaderSize(in, BufferSize), out: out, turn: make(chan []byte, 1)}
	s.turn <- make([]byte, headerRoom, 1024)
	return s
}

// ReadFrame returns the next message's JSON, which is valid until the next read.
// A message over MaxMessage is answered with an error and skipped.
func (s *Stream) ReadFrame(ctx context.Context) ([]byte, int64, error) {
	for {
		size, err := s.readHeader()
		if err != nil {
			return nil, 0, err
		}
		var body []byte
		if size > MaxMessage {
			err = s.refuse(ctx, size)
		} else {
			body, err = s.readBody(int(size))
		}
		if err != nil {
			return nil, 0, fmt.Errorf("%w: %s", ErrMalformed, "the input ends inside a message")
		}
		if body != nil {
			return body, size, nil
		}
	}
}

func (s *Stream) readHeader() (size int64, err error) {
	for {
		line, err := s.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return 0, fmt.Errorf("%w: a header line is over %d KiB", ErrMalformed, BufferSize>>10)
		}
		if err != nil {
			return 0, err
		}
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			break
		}
		name, value, found := bytes.Cut(line, []byte(":"))
		if !found || line[0] == '{' {
			return 0, fmt.Errorf("%w: expected a %s header", ErrMalformed, lengthHeader)
		}
		if bytes.EqualFold(name, []byte(lengthHeader)) {
			if size, err = strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64); err != nil {
				return 0, fmt.Errorf("%w: %s is not a number", ErrMalformed, lengthHeader)
			}
		}
	}
	if size <= 0 {
		return 0, fmt.Errorf("%w: no positive %s", ErrMalformed, lengthHeader)
	}
	return size, nil
}

func (s *Stream) readBody(size int) ([]byte, error) {
	if size > BufferSize {
		body := make([]byte, size)
		_, err := io.ReadFull(s.in, body)
		return body, err
	}
	body, err := s.in.Peek(size)
	_, _ = s.in.Discard(len(body))
	return body, err
}

// Read returns the next message, which owns its bytes.
func (s *Stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	frame, size, err := s.ReadFrame(ctx)
	if err != nil {
		return nil, 0, err
	}
	message, err := jsonrpc2.DecodeMessage(bytes.Clone(frame))
	return message, size, err
}

// Write sends a message in one write.
func (s *Stream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	return s.write(ctx, func(frame []byte) []byte { return jsonrpc2.AppendMessage(frame, message) })
}

// WriteFrame sends JSON as it is.
func (s *Stream) WriteFrame(ctx context.Context, body []byte) (int64, error) {
	return s.write(ctx, func(frame []byte) []byte { return append(frame, body...) })
}

func (s *Stream) write(ctx context.Context, appendBody func([]byte) []byte) (int64, error) {
	var buffer []byte
	select {
	case buffer = <-s.turn:
	default:
		// Only a writer that has to wait asks for Done, which allocates.
		select {
		case buffer = <-s.turn:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	frame := appendBody(buffer[:headerRoom])
	header := append(make([]byte, 0, headerRoom), lengthHeader+": "...)
	header = append(strconv.AppendInt(header, int64(len(frame)-headerRoom), 10), "\r\n\r\n"...)
	start := headerRoom - len(header)
	copy(frame[start:], header)
	n, err := s.out.Write(frame[start:])
	if cap(frame) <= BufferSize {
		buffer = frame
	}
	s.turn <- buffer
	return int64(n), err
}

// Close does nothing.
func (s *Stream) Close() error { return nil }
