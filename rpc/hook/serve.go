package hook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"automode-ls/approval"
	"automode-ls/settings"
)

// Editor is whoever judges a hook's calls: an editor's server, or the hook process itself.
type Editor interface {
	Engine() *approval.Engine
	// Folders returns the settings of each open workspace folder.
	Folders() []*settings.Snapshot
	// Decide judges a call without asking anybody.
	Decide(ctx context.Context, call approval.Call) (approval.Result, error)
	// Ask puts an ask to a person and resolves it in the engine. An error means no answer:
	// the ask is left unresolved and its prompt is withdrawn.
	Ask(ctx context.Context, call approval.Call, result approval.Result) (approved bool, err error)
}

// Request is a user message or a tool call, in our terms.
type Request struct {
	Agent string `json:"agent"`
	// Workspace is the folder that the agent works in.
	Workspace string `json:"workspace"`
	// Message is what the user typed. When it is set, only the Session of Call is.
	Message       string        `json:"message,omitzero"`
	Call          approval.Call `json:"call"`
	RulesOnly     bool          `json:"rulesOnly,omitzero"`
	LeavesSandbox bool          `json:"leavesSandbox,omitzero"`
	// OwnPrompt says that the agent can put an ask to a person.
	OwnPrompt bool `json:"ownPrompt,omitzero"`
	// Deadline is when to stop waiting for the model or a person.
	Deadline time.Time `json:"deadline"`
}

// Reply is the answer to a Request. An empty Decision is no opinion.
type Reply struct {
	Decision approval.Decision `json:"decision,omitzero"`
	// Text is the message for the agent on a deny, and the reason for a person otherwise.
	Text string `json:"text,omitzero"`
	// ByPerson is set on an allow that a person gave.
	ByPerson bool `json:"byPerson,omitzero"`
}

// Serve answers a request. It never panics, and replies with an ask only if the agent has a prompt for it.
func Serve(ctx context.Context, editor Editor, request Request) (reply Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = request.failed(fmt.Errorf("internal error: %v", cause))
		}
	}()
	if request.Message != "" {
		editor.Engine().UserMessage(request.Call.Session, request.Message)
		return Reply{}
	}
	ctx, cancel := context.WithDeadline(ctx, request.Deadline)
	defer cancel()

	call := request.Call
	call.Agent, call.Workspace = request.Agent, request.Workspace
	call.RulesOnly, call.LeavesSandbox = request.RulesOnly, request.LeavesSandbox
	result, err := editor.Decide(ctx, call)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return request.failed(errLate)
	case errors.Is(err, context.Canceled):
		return request.failed(errors.New("the editor is closing"))
	case err != nil:
		return request.failed(err)
	case call.RulesOnly && result.Via == approval.ViaNone:
		return Reply{}
	case result.Decision == approval.Allow:
		return Reply{Decision: approval.Allow, Text: result.Reason}
	case result.Decision == approval.Deny:
		return Reply{Decision: approval.Deny, Text: result.Message}
	}

	// A failure to record the answer leaves the counts as they are, which only asks again.
	switch approved, err := editor.Ask(ctx, call, result); {
	case err == nil && approved:
		return Reply{Decision: approval.Allow, Text: "approved in the editor", ByPerson: true}
	case err == nil:
		return Reply{Decision: approval.Deny, Text: result.Refusal(true)}
	case request.OwnPrompt:
		_ = editor.Engine().Resolve(result.ID, approval.HandedOver)
		return Reply{Decision: approval.Ask, Text: result.Reason}
	default:
		_ = editor.Engine().Resolve(result.ID, approval.Rejected)
		return Reply{Decision: approval.Deny, Text: result.Refusal(false)}
	}
}

var errLate = errors.New("no decision before the agent's deadline")

// failed hands a call that could not be judged to a person, or denies it.
func (r Request) failed(cause error) Reply {
	text := "automode-ls could not judge this call: " + cause.Error()
	if r.OwnPrompt {
		return Reply{Decision: approval.Ask, Text: text}
	}
	return Reply{Decision: approval.Deny, Text: text + "\nIt was not run. Do not try another route to the same end; tell the user."}
}
