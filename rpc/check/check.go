// Package check judges calls from the command line and explains each decision. It runs nothing and stores nothing.
package check

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"

	"automode-ls/approval"
	"automode-ls/rpc/wire"
	"automode-ls/settings"
)

// Outcome is the worst thing that a run saw.
type Outcome uint8

// The outcomes, from best to worst.
const (
	Allowed Outcome = iota
	Asked
	Denied
	Failed
)

// Checker judges calls with one workspace's settings.
type Checker struct {
	Engine   *approval.Engine
	Settings *settings.Snapshot
	// Dir and Shell apply to calls that name none.
	Dir, Shell string
	// User is the user's request, with which each session starts.
	User string
	JSON bool
	Out  io.Writer

	// Outcome grows as calls are judged.
	Outcome Outcome
	count   int
	started map[string]bool
}

// Command judges one shell command, in a session of its own.
func (c *Checker) Command(ctx context.Context, command string) error {
	input, err := json.Marshal(map[string]string{"command": command})
	if err != nil {
		return c.fail(errors.New("the command is not valid UTF-8"))
	}
	return c.judge(ctx, approval.Call{Tool: "run_shell_command", Input: input})
}

// Lines judges a call on each line, in the form that automode/approve takes. Calls with the same
// sessionId share a history. A bad line is reported, and the rest are still judged.
func (c *Checker) Lines(ctx context.Context, in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, wire.MaxMessage+len("\r\n"))
	for number := 1; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var call approval.Call
		err := json.Unmarshal(lines.Bytes(), &call)
		if err != nil {
			err = c.fail(fmt.Errorf(`line %d is not a call such as {"tool": "read_file", "input": {"file_path": "a.go"}}: %w`, number, err))
		} else {
			err = c.judge(ctx, call)
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is over the limit of %d MiB", wire.MaxMessage>>20)
	}
	if lines.Err() == nil && c.count == 0 {
		return errors.New("nothing to check: give commands as arguments, or calls as JSON lines on stdin")
	}
	return lines.Err()
}

func (c *Checker) judge(ctx context.Context, call approval.Call) error {
	if call.Session == "" {
		call.Session = "\x00" + strconv.Itoa(c.count)
		c.Engine.UserMessage(call.Session, c.User)
	} else if !c.started[call.Session] {
		if c.started == nil {
			c.started = map[string]bool{}
		}
		c.started[call.Session] = true
		c.Engine.UserMessage(call.Session, c.User)
	}
	if call.Dir == "" {
		call.Dir = c.Dir
	}
	if call.Shell == "" {
		call.Shell = c.Shell
	}
	result, err := c.Engine.Decide(ctx, []*settings.Snapshot{c.Settings}, call)
	if errors.Is(err, approval.ErrInvalid) {
		return c.fail(fmt.Errorf("call %d: %w", c.count+1, err))
	} else if err != nil {
		return err
	}
	switch result.Decision {
	case approval.Allow:
	case approval.Deny:
		c.Outcome = max(c.Outcome, Denied)
	default:
		c.Outcome = max(c.Outcome, Asked)
	}
	return c.print(reportOf(&result))
}

func (c *Checker) fail(cause error) error {
	c.Outcome = Failed
	return c.print(report{Error: cause.Error()})
}
