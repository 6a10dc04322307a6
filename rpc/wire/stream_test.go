package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"go.lsp.dev/jsonrpc2"
)

func TestReadsFramesHoweverTheyArrive(t *testing.T) {
	large := strings.Repeat("x", BufferSize+1)
	input := "Content-Length: 2\r\n\r\n{}" + "content-type: a; b\r\ncontent-length:3\n\n[1]" + fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(large), large)
	stream := NewStream(iotest.OneByteReader(strings.NewReader(input)), io.Discard)
	for _, want := range []string{"{}", "[1]", large} {
		if got, _, err := stream.ReadFrame(t.Context()); string(got) != want || err != nil {
			t.Fatalf("got %.20q, %v; want %.20q", got, err, want)
		}
	}
	if _, _, err := stream.ReadFrame(t.Context()); !errors.Is(err, io.EOF) {
		t.Errorf("got %v at the end", err)
	}
}

func TestMalformedFrames(t *testing.T) {
	for _, input := range []string{
		"hello\r\n", `{"jsonrpc":"2.0"}` + "\n", "\r\n", "Content-Length: x\r\n\r\n", "Content-Length: -1\r\n\r\n", "Content-Length: 0\r\n\r\n",
		"Content-Length: 99999999999999999999\r\n\r\n", "Content-Length: 5\r\n\r\n{}", strings.Repeat("a", BufferSize+1),
	} {
		if _, _, err := NewStream(strings.NewReader(input), io.Discard).ReadFrame(t.Context()); !errors.Is(err, ErrMalformed) {
			t.Errorf("%.40q: got %v", input, err)
		}
	}
}

type letters struct{}

func (letters) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'a'
	}
	return len(p), nil
}

func TestAnOversizeMessageIsRefusedByIDAndNotKept(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          jsonrpc2.ID
	}{
		{`{"jsonrpc":"2.0","id":7,"method":"m","params":["`, `"]}`, jsonrpc2.NewNumberID(7)},
		{`{"method":"m","params":{"id":1,"text":"\",\"id\":2,}`, `"}, "id" : "last"}`, jsonrpc2.NewStringID("last")},
		{`{"id":7,"result":"`, `"}`, jsonrpc2.ID{}},
	} {
		header := fmt.Sprintf("Content-Length: %d\r\n\r\n", len(c.before)+MaxMessage+len(c.after))
		var out bytes.Buffer
		stream := NewStream(io.MultiReader(strings.NewReader(header+c.before), io.LimitReader(letters{}, MaxMessage),
			strings.NewReader(c.after+"Content-Length: 2\r\n\r\n{}")), &out)

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		next, _, err := stream.ReadFrame(t.Context())
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; string(next) != "{}" || err != nil || allocated > 1<<20 {
			t.Fatalf("got %q, %v, with %d bytes allocated", next, err, allocated)
		}
		written := out.String()
		message, _, _ := NewStream(&out, io.Discard).Read(t.Context())
		if reply, ok := message.(*jsonrpc2.Response); !ok || reply.ID() != c.want ||
			!errors.Is(reply.Err(), jsonrpc2.ErrInvalidRequest) || !strings.Contains(written, "64 MiB") {
			t.Errorf("got %s, want id %v", written, c.want)
		}
	}
}

func FuzzReadFrame(f *testing.F) {
	f.Add([]byte("Content-Length: 2\r\n\r\n{}"))
	f.Add([]byte("Content-Length: 99999999\r\n\r\n{\"id\":\"a\",\"x\":[{}],\"method\":\"m\","))
	f.Fuzz(func(t *testing.T, input []byte) {
		stream := NewStream(bytes.NewReader(input), io.Discard)
		for {
			frame, _, err := stream.ReadFrame(t.Context())
			if err != nil {
				return
			}
			if len(frame) == 0 || !bytes.Contains(input, frame) {
				t.Fatalf("read %q", frame)
			}
		}
	})
}
