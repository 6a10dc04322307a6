package hook

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// event holds the members that we read from any agent's payload.
type event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Dir        string `json:"cwd"`
	Mode       string `json:"permission_mode"`
	Transcript string `json:"transcript_path"`
	// Subagent is set on the events of a subagent.
	Subagent string `json:"agent_id"`
	// PromptID and TurnID name the user's turn.
	PromptID string `json:"prompt_id"`
	TurnID   string `json:"turn_id"`

	Prompt          string `json:"prompt"`
	SubmittedPrompt string `json:"submitted_prompt"`
	Source          string `json:"source"`

	Tool  string         `json:"tool_name"`
	Input jsontext.Value `json:"tool_input"`
	MCP   *struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`

	// These only tell callers apart.
	Timestamp     jsontext.Value `json:"timestamp"`
	CursorVersion jsontext.Value `json:"cursor_version"`
}

// readEvent decodes strictly: a duplicate member could show us one value and the agent another.
// With an error, the event holds what came before the fault.
func readEvent(input io.Reader) (*event, error) {
	e := &event{}
	limited := &io.LimitedReader{R: input, N: MaxEvent + 1}
	err := json.UnmarshalRead(limited, e, jsontext.AllowInvalidUTF8(true)) // A prompt may end in half an emoji.
	if err != nil || limited.N == 0 {
		_, _ = io.Copy(io.Discard, input) // Some agents take a closed pipe for a failed hook.
	}
	switch {
	case limited.N == 0:
		return e, fmt.Errorf("the event is over the limit of %d MiB", MaxEvent>>20)
	case err != nil:
		return e, fmt.Errorf("the event is not valid: %w", err)
	case e.Name == "":
		return e, errors.New("the event has no hook_event_name")
	}
	return e, nil
}
