package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"automode-ls/rpc/testbed"
	"automode-ls/rpc/wire"
)

// connection is a client that adds as little as it can to a round trip: it reads and writes
// on the caller's goroutine, sends bytes encoded beforehand, and decodes nothing.
type connection struct {
	b      *testing.B
	stream *wire.Stream
	pid    int
	// stop ends the server and waits for it.
	stop func()
}

func connect(b *testing.B, w *testbed.World) *connection {
	command := w.Command("serve")
	input, _ := command.StdinPipe()
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	output.(*os.File).Fd() // Makes reads block in the kernel, not in Go's poller.
	c := &connection{b, wire.NewStream(output, input), command.Process.Pid, func() { input.Close(); _ = command.Wait() }}
	b.Cleanup(c.stop)
	c.exchange(request("initialize", object{"workspaceFolders": testbed.Folders(w.Project), "initializationOptions": object{"trusted": true}}), "capabilities")
	c.send(notification("initialized", object{}))
	return c
}

func request(method string, params object) []byte {
	encoded, _ := json.Marshal(params)
	return jsonrpc2.AppendCall(nil, jsonrpc2.NewNumberID(1), method, encoded)
}

func notification(method string, params object) []byte {
	encoded, _ := json.Marshal(params)
	return jsonrpc2.AppendNotification(nil, method, encoded)
}

func (c *connection) send(message []byte) {
	if _, err := c.stream.WriteFrame(c.b.Context(), message); err != nil {
		c.b.Fatal(err)
	}
}

// await returns the next message that has this start.
func (c *connection) await(start string) []byte {
	for {
		frame, _, err := c.stream.ReadFrame(c.b.Context())
		if err != nil {
			c.b.Fatal(err)
		}
		if bytes.HasPrefix(frame, []byte(start)) {
			return frame
		}
	}
}

const (
	aReply      = `{"jsonrpc":"2.0","id"`
	diagnostics = `{"jsonrpc":"2.0","method":"textDocument/publishDiagnostics"`
)

// exchange sends a request, whose reply must hold want.
func (c *connection) exchange(message []byte, want string) {
	c.send(message)
	if reply := c.await(aReply); !bytes.Contains(reply, []byte(want)) {
		c.b.Fatalf("got %.300s, want %s", reply, want)
	}
}

func approval(command string) []byte { return request("automode/approve", testbed.ShellCall(command)) }

// BenchmarkEmptyRoundTrip is the floor under every figure for the server.
func BenchmarkEmptyRoundTrip(b *testing.B) {
	c, nothing := connect(b, worldWith(b, 10)), request("automode/nothing", nil)
	measure(b, func() { c.exchange(nothing, "unknown method") })
}

func BenchmarkServe(b *testing.B) {
	eachLoad(b, func(b *testing.B, w *testbed.World, l load) {
		c, call := connect(b, w), approval(l.command())
		for range l.earlierCalls {
			c.exchange(call, "read-only-shell")
		}
		measure(b, func() { c.exchange(call, "read-only-shell") })
		_, peak := testbed.ResidentMiB(b, c.pid)
		b.ReportMetric(peak, "peak-MiB")
	})
}

// BenchmarkReview is our share of a reviewed call: the model answers at once.
func BenchmarkReview(b *testing.B) {
	c, n := connect(b, worldWith(b, 10)), 0
	measure(b, func() { n++; c.exchange(approval(fmt.Sprintf("./step%d.sh", n)), "classifier") })
	_, peak := testbed.ResidentMiB(b, c.pid)
	b.ReportMetric(peak, "peak-MiB")
}

func BenchmarkStartToFirstAnswer(b *testing.B) {
	w, call := worldWith(b, 100), approval("git status")
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		c := connect(b, w)
		c.exchange(call, "read-only-shell")
		times = append(times, time.Since(start))
		c.stop()
	}
	report(b, times)
}

func eachFileSize(b *testing.B, run func(b *testing.B, w *testbed.World, c *connection)) {
	for _, rules := range []int{10, 1_000, 10_000} {
		b.Run(fmt.Sprint("rules=", rules), func(b *testing.B) {
			w := worldWith(b, rules)
			run(b, w, connect(b, w))
		})
	}
}

// withRule adds a rule at the start of the deny list.
func withRule(settings, rule string) string {
	return strings.Replace(settings, `"deny": [`, `"deny": ["`+rule+`",`, 1)
}

// BenchmarkSaveInForce times from the start of a save to the first decision that obeys it.
func BenchmarkSaveInForce(b *testing.B) {
	eachFileSize(b, func(b *testing.B, w *testbed.World, c *connection) {
		settings, n := w.Read(w.UserFile), 0
		measure(b, func() {
			n++
			w.Put(w.UserFile, withRule(settings, fmt.Sprintf("Bash(echo %d)", n)))
			for call := approval(fmt.Sprint("echo ", n)); ; time.Sleep(200 * time.Microsecond) {
				if c.send(call); bytes.Contains(c.await(aReply), []byte("deny-rule")) {
					return
				}
			}
		})
	})
}

// open opens the user's settings, and returns the position of the first rule's first letter.
func (c *connection) open(w *testbed.World) object {
	file := uri.File(w.UserFile)
	c.send(notification("textDocument/didOpen", object{"textDocument": object{"uri": file, "languageId": "jsonc", "version": 1, "text": w.Read(w.UserFile)}}))
	return object{"textDocument": object{"uri": file}, "position": object{"line": 3, "character": 7}}
}

// BenchmarkDiagnostics times from an edit to the diagnostics for it.
func BenchmarkDiagnostics(b *testing.B) {
	eachFileSize(b, func(b *testing.B, w *testbed.World, c *connection) {
		c.open(w)
		var edits [2][]byte
		typos := [2]string{"Bsah", "Raed"}
		for i, typo := range typos {
			edits[i] = notification("textDocument/didChange", object{
				"textDocument": object{"uri": uri.File(w.UserFile), "version": 2}, "contentChanges": []object{{"text": withRule(w.Read(w.UserFile), typo+"(x)")}},
			})
		}
		n := 0
		measure(b, func() {
			n++
			c.send(edits[n%2])
			if published := c.await(diagnostics); !bytes.Contains(published, []byte(typos[n%2])) {
				b.Fatalf("got %.300s", published)
			}
		})
	})
}

func BenchmarkHover(b *testing.B) {
	eachFileSize(b, func(b *testing.B, w *testbed.World, c *connection) {
		hover := request("textDocument/hover", c.open(w))
		measure(b, func() { c.exchange(hover, "tool0") })
	})
}

func BenchmarkCompletion(b *testing.B) {
	eachFileSize(b, func(b *testing.B, w *testbed.World, c *connection) {
		completion := request("textDocument/completion", c.open(w))
		measure(b, func() { c.exchange(completion, "Bash") })
	})
}
