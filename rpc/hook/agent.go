package hook

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval"
	"automode-ls/rpc/inert"
)

// The events that most agents share.
const (
	userPromptSubmit  = "UserPromptSubmit"
	preToolUse        = "PreToolUse"
	permissionRequest = "PermissionRequest"
)

// Agent adapts one coding agent.
type Agent struct {
	// Name is the word on our command line, and Title the product's name.
	Name, Title string
	// Timeout is how long the agent waits for a hook by default.
	Timeout time.Duration
	// MessageEvent carries what the user typed.
	MessageEvent string
	// CallEvents carry tool calls. The first is raised for every call.
	CallEvents []string

	// projectVariable names the environment variable in which the agent announces its project folder.
	projectVariable string
	// stage says how to treat an event, or false if it is not one of CallEvents.
	stage func(*event) (stage, bool)
	// translate puts the event's tool call in our terms.
	translate func(*translation)
	// isForeign, if set, spots the events of other products that run this agent's hooks.
	isForeign func(*event) bool
	// typed, if set, returns the user's words in a MessageEvent in place of its prompt.
	typed func(*handler) string
}

// Agents returns the agents that have an adapter.
func Agents() []*Agent { return []*Agent{&qwen, &claude, &codex, &gemini, &copilot} }

// Names returns the names of Agents.
func Names() []string {
	var names []string
	for _, agent := range Agents() {
		names = append(names, agent.Name)
	}
	return names
}

// Find returns the agent with this name.
func Find(name string) (*Agent, error) {
	for _, agent := range Agents() {
		if agent.Name == name {
			return agent, nil
		}
	}
	return nil, fmt.Errorf("unknown agent %q: choose one of %s", name, strings.Join(Names(), ", "))
}

// stage is what an agent can do with the answer to one event.
type stage struct {
	// approves says that an allow skips the agent's prompt. Elsewhere we print nothing for it.
	approves bool
	// ownPrompt says that an ask reaches a person.
	ownPrompt bool
	// rulesOnly leaves all but the hard rules to a later event.
	rulesOnly bool
	// first and second are set on the two events that one call may raise.
	first, second bool
	format        func(Reply) []byte
}

// preToolUseAnswer has no member that Codex does not know, since one would void a deny.
func preToolUseAnswer(reply Reply) []byte {
	if reply.Decision == "" {
		return nil
	}
	return encode(object{"hookSpecificOutput": object{
		"hookEventName": preToolUse, "permissionDecision": reply.Decision, "permissionDecisionReason": reply.inertText(),
	}})
}

// permissionAnswer prints nothing for an ask, which leaves the call to the agent's prompt.
func permissionAnswer(reply Reply) []byte {
	decision := object{"behavior": reply.Decision}
	switch reply.Decision {
	case approval.Allow:
	case approval.Deny:
		decision["message"] = reply.inertText()
	default:
		return nil
	}
	return encode(object{"hookSpecificOutput": object{"hookEventName": permissionRequest, "decision": decision}})
}

// inertText is for agents, which show the text in a terminal or a chat view.
func (r Reply) inertText() string {
	if r.Decision == approval.Ask {
		return inert.Line(r.Text)
	}
	return inert.Block(r.Text)
}

type object = map[string]any

// encode cannot fail on the strings, booleans and decoded values that this package gives it.
func encode(value any) []byte {
	text, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return text
}
