package rpc

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval"
	"automode-ls/rpc/inert"
)

// asker is who puts an ask to a person. Its zero value is the editor.
type asker uint8

const (
	askEditor asker = iota
	askCaller
	askNobody
)

func (a *asker) UnmarshalText(text []byte) error {
	switch string(text) {
	case "editor":
		*a = askEditor
	case "caller":
		*a = askCaller
	case "nobody":
		*a = askNobody
	default:
		return fmt.Errorf(`%.40q is not "editor", "caller" or "nobody"`, text)
	}
	return nil
}

type approveParams struct {
	approval.Call
	Ask    asker  `json:"ask"`
	Caller string `json:"agent"`
}

type approveResult struct {
	ID       string            `json:"id"`
	Decision approval.Decision `json:"decision"`
	Via      approval.Via      `json:"via"`
	Message  string            `json:"message,omitzero"`
	Rule     string            `json:"rule,omitzero"`
}

func (s *server) approve(r *request) (any, error) {
	var params approveParams
	// Half an emoji in a file's new text is no reason to refuse an edit. The engine checks each field that it judges.
	if err := r.decode(&params, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, err
	}
	return s.settle(r, &params)
}

// settle judges a call and, when that is the editor's part, asks about it.
func (s *server) settle(r *request, params *approveParams) (reply *approveResult, err error) {
	defer func() {
		// The engine makes an ask of its own panics. After one of ours, only the caller can still ask.
		if cause := recover(); cause != nil {
			reply, err = &approveResult{Decision: approval.Deny, Via: approval.ViaInternalError, Message: panicked(cause)}, nil
			if params.Ask == askCaller {
				reply.Decision = approval.Ask
			}
		}
	}()
	call := params.Call
	call.Agent, call.Headless, call.BeforeWait = params.Caller, params.Ask == askNobody, r.detach
	result, err := s.Decide(r.ctx, call)
	if err != nil {
		return nil, err
	}
	reply = &approveResult{ID: result.ID, Decision: result.Decision, Via: result.Via, Message: result.Message}
	if result.Rule != nil {
		reply.Rule = result.Rule.Text
	}
	if result.Decision == approval.Ask && params.Ask == askEditor {
		r.detach()
		approved, err := s.Ask(r.ctx, call, result)
		if err != nil {
			_ = s.engine.Resolve(result.ID, approval.Rejected) // A rejection changes no count, so nothing is lost with it.
		}
		reply.Decision, reply.Message = approval.Deny, result.Refusal(err == nil)
		if approved {
			reply.Decision, reply.Message = approval.Allow, ""
		}
	}
	return reply, nil
}

// Decide implements hook.Editor.
func (s *server) Decide(ctx context.Context, call approval.Call) (approval.Result, error) {
	defer s.trimmer.after(len(call.Input))
	result, err := s.engine.Decide(ctx, s.workspace.snapshots(), call)
	if err != nil || result.Via == approval.ViaNone {
		return result, err
	}
	if result.Via == approval.ViaUnavailable {
		s.setFailedModel(new(result.Folder.Endpoint))
	}
	if !call.DryRun {
		s.activity.add(call, &result)
	}
	s.activityChanged()
	return result, nil
}

// answer records what a person said to an ask.
func (s *server) answer(id string, approved bool) error {
	answer, shown := approval.Rejected, answerRejected
	if approved {
		answer, shown = approval.Approved, answerApproved
	}
	err := s.engine.Resolve(id, answer)
	if err == nil {
		s.showAnswer(id, shown)
	}
	return err
}

func (s *server) resolve(r *request) (any, error) {
	var params struct {
		ID       string `json:"id"`
		Approved *bool  `json:"approved"`
	}
	if err := r.decode(&params); err != nil {
		return nil, err
	}
	if params.ID == "" || params.Approved == nil {
		return nil, invalid("id and approved are required")
	}
	return nil, s.answer(params.ID, *params.Approved)
}

func (s *server) userMessage(r *request) (any, error) {
	var params struct {
		Session string  `json:"sessionId"`
		Text    *string `json:"text"`
	}
	// Half an emoji must not cost the classifier what the user asked for.
	if err := r.decode(&params, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, err
	}
	if params.Session == "" || params.Text == nil {
		return nil, invalid("sessionId and text are required")
	}
	if err := approval.CheckNames(params.Session); err != nil {
		return nil, err
	}
	s.engine.UserMessage(params.Session, *params.Text)
	return nil, nil
}

type checkResult struct {
	Decision  approval.Decision `json:"decision"`
	Via       approval.Via      `json:"via"`
	Reason    string            `json:"reason"`
	Rule      placed            `json:"rule,omitzero"`
	Effects   []string          `json:"effects"`
	Suggested []string          `json:"suggestedRules"`
	Micros    int64             `json:"micros"`
}

func (s *server) check(r *request) (any, error) {
	var call approval.Call
	if err := r.decode(&call); err != nil {
		return nil, err
	}
	call.DryRun, call.BeforeWait = true, r.detach
	result, err := s.Decide(r.ctx, call)
	if err != nil {
		return nil, err
	}
	return &checkResult{
		Decision: result.Decision, Via: result.Via, Reason: inert.Line(result.Reason), Rule: decidingRule(&result).inert(),
		Effects: each(result.Describe(), inert.Line), Suggested: each(result.Suggested, inert.Line), Micros: result.Elapsed.Microseconds(),
	}, nil
}

// each converts every item.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
