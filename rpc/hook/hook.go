// Package hook answers the events that coding agents send to their hooks.
//
// An agent runs the call when its hook crashes or is late, so every path here ends in an answer, in time.
// Each agent has a file that says how its events, tools and answers map onto ours.
package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"automode-ls/approval"
)

// MaxEvent is the size past which an event is not read.
const MaxEvent = 64 << 20

// ErrNoEditor says that no editor took a request.
var ErrNoEditor = errors.New("no editor has this workspace open")

// Options is what a hook needs from its process.
type Options struct {
	// Timeout is how long the agent waits for the answer. Zero means the agent's Timeout.
	Timeout time.Duration
	// Engine judges when no editor does, and carries what one event leaves for the next.
	Engine *approval.Engine
	// Forward gives a request to an editor, or fails with ErrNoEditor.
	Forward func(Request) (Reply, error)
}

// Run reads one event and returns what to print, which is nothing for no opinion.
// It returns before the timeout, and may leave work running that the process's exit ends.
func (a *Agent) Run(input io.Reader, options Options) []byte {
	timeout := cmp.Or(options.Timeout, a.Timeout)
	// Waiting for the model or a person ends one margin before the last resort, which is one before the agent's.
	margin := min(timeout/8, 3*time.Second)
	lastResort := time.Now().Add(timeout - margin)

	e := &event{}
	read, err := within(lastResort, func() (*event, error) { return readEvent(input) })
	if read != nil {
		e = read
	}
	h := &handler{Options: options, agent: a, event: e, deadline: lastResort.Add(-margin)}
	if err != nil {
		// An event that gave no name may be a call, and every agent has this way to stop one.
		e.Name = cmp.Or(e.Name, a.CallEvents[0])
	}
	if a.isForeign != nil && err == nil && a.isForeign(e) {
		return nil
	}
	if e.Name == a.MessageEvent {
		if err == nil {
			// A lost message only makes the classifier stricter, so it is not worth holding up the user.
			_, _ = within(time.Now().Add(min(timeout-margin, messageTimeout)), h.message)
		}
		return nil
	}
	stage, ok := a.stage(e)
	if !ok {
		return nil
	}
	var reply Reply
	if err == nil {
		reply, err = within(lastResort, func() (Reply, error) { return h.call(stage) })
	}
	if err != nil {
		reply = Request{OwnPrompt: stage.ownPrompt}.failed(err)
	}
	if reply.Decision == approval.Allow && (e.Mode == "plan" || !stage.approves) {
		return nil
	}
	return stage.format(reply)
}

const messageTimeout = 20 * time.Second

// within runs work, and turns a panic or a missed deadline into an error.
func within[T any](deadline time.Time, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{err: fmt.Errorf("internal error: %v", cause)}
			}
		}()
		value, err := work()
		done <- outcome{value, err}
	}()
	select {
	case result := <-done:
		return result.value, result.err
	case <-time.After(time.Until(deadline)):
		return *new(T), errLate
	}
}
