package wire

import (
	"context"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
)

// refuse answers a message over the limit as soon as its id has gone by, and skips the rest.
// What turns out not to be a request gets an error with a null id.
func (s *Stream) refuse(ctx context.Context, size int64) error {
	var scan envelopeScanner
	left := size
	for ; left > 0 && !scan.isRequest(); left-- {
		c, err := s.in.ReadByte()
		if err != nil {
			return err
		}
		scan.next(c)
	}
	var id jsonrpc2.ID
	if scan.isRequest() {
		id, _ = ParseID(scan.ID)
	}
	refusal := jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a message of %d bytes is over the limit of %d MiB", size, MaxMessage>>20)
	// A peer may read nothing until it has written everything.
	written := make(chan struct{})
	go func() {
		defer close(written)
		_, _ = s.Write(ctx, jsonrpc2.NewResponse(id, nil, refusal))
	}()
	_, err := io.CopyN(io.Discard, s.in, left)
	<-written
	return err
}

// ParseID reads a request's id.
func ParseID(value jsontext.Value) (jsonrpc2.ID, error) {
	if value.Kind() == '"' {
		var text string
		err := json.Unmarshal(value, &text)
		return jsonrpc2.NewStringID(text), err
	}
	var number int64
	err := json.Unmarshal(value, &number)
	return jsonrpc2.NewNumberID(number), err
}

// maxMember is room for any plausible id or method, with its name.
const maxMember = 512

// envelopeScanner picks the id and method out of a JSON object in constant memory.
// A JSON decoder would buffer each string whole.
type envelopeScanner struct {
	ID     jsontext.Value `json:"id"`
	Method string         `json:"method"`

	depth             int
	inString, escaped bool
	// member holds the start of the top-level member being read, after a brace.
	member []byte
}

func (e *envelopeScanner) isRequest() bool { return e.ID != nil && e.Method != "" }

func (e *envelopeScanner) next(c byte) {
	switch {
	case e.escaped:
		e.escaped = false
	case e.inString:
		e.escaped, e.inString = c == '\\', c != '"'
	case c == '"':
		e.inString = true
	case e.depth == 1 && (c == ',' || c == '}'):
		if len(e.member) < maxMember {
			_ = json.Unmarshal(append(e.member, '}'), e)
		}
		e.member = append(e.member[:0], '{')
		return
	case c == '{' || c == '[':
		e.depth++
	case c == '}' || c == ']':
		e.depth--
	}
	if len(e.member) < maxMember {
		e.member = append(e.member, c)
	}
}
