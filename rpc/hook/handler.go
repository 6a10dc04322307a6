package hook

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"

	"automode-ls/approval"
	"automode-ls/settings"
)

// handler deals with one event.
type handler struct {
	Options
	*event
	agent    *Agent
	deadline time.Time

	workspace string
	// alone is set once no editor has taken a request.
	alone *alone
}

// locate checks the event's session and directory, and finds its workspace.
func (h *handler) locate() error {
	e := h.event
	if e.Dir == "" {
		e.Dir, _ = os.Getwd()
	}
	switch {
	case e.Session == "":
		return errors.New("the event has no session_id")
	case !filepath.IsAbs(e.Dir):
		return errors.New("the event's cwd is not an absolute path")
	}
	if h.workspace = os.Getenv(h.agent.projectVariable); !filepath.IsAbs(h.workspace) {
		h.workspace = h.Engine.FirstDir(e.Session, e.Dir)
	}
	return nil
}

func (h *handler) message() (Reply, error) {
	// A subagent's prompt is written by a model.
	if err := h.locate(); err != nil || h.Subagent != "" {
		return Reply{}, err
	}
	if h.agent.typed != nil {
		h.say(h.agent.typed(h))
	} else {
		h.say(typedPart(h.Prompt))
	}
	return Reply{}, nil
}

func (h *handler) say(text string) {
	if text == "" {
		return
	}
	if _, err := h.Forward(h.complete(Request{Message: text})); err != nil {
		h.Engine.UserMessage(h.Session, text)
	}
}

func (h *handler) call(stage stage) (Reply, error) {
	if err := h.locate(); err != nil {
		return Reply{}, err
	}
	t := translate(h)
	if stage.second && t.settled() {
		return Reply{Decision: approval.Allow}, nil
	}
	var reply Reply
	if t.err == nil {
		reply = h.judge(t.requests, stage)
	} else {
		reply = Request{OwnPrompt: stage.ownPrompt}.failed(t.err)
	}
	if stage.first {
		t.noteFirst(stage, reply)
	}
	if reply.Decision == approval.Allow && (t.interactive || t.guessed && !reply.ByPerson) {
		return Reply{}, nil
	}
	return reply, nil
}

// judge returns the first deny among the requests that make up one call, else the first ask,
// else the answer to the last, which is the one that stands for the whole call.
func (h *handler) judge(requests []Request, stage stage) Reply {
	strictest := Reply{}
	for _, request := range requests {
		request.RulesOnly = request.RulesOnly || stage.rulesOnly
		request.OwnPrompt = stage.ownPrompt
		switch reply := h.send(h.complete(request)); {
		case reply.Decision == approval.Deny:
			return reply
		case strictest.Decision != approval.Ask:
			strictest = reply
		}
	}
	return strictest
}

func (h *handler) complete(request Request) Request {
	request.Agent, request.Workspace, request.Deadline = h.agent.Name, h.workspace, h.deadline
	request.Call.Session = h.Session
	request.Call.Dir = cmp.Or(request.Call.Dir, h.Dir)
	return request
}

func (h *handler) send(request Request) Reply {
	if h.alone == nil {
		reply, err := h.Forward(request)
		if err == nil {
			return reply
		}
		if !errors.Is(err, ErrNoEditor) {
			return request.failed(err)
		}
		h.alone = &alone{h.Engine, settings.Load(settings.Options{Root: h.workspace}), !request.OwnPrompt}
	}
	return Serve(context.Background(), h.alone, request)
}

// alone is the hook process as an Editor: it has one folder and no prompts.
type alone struct {
	engine   *approval.Engine
	folder   *settings.Snapshot
	headless bool
}

func (a *alone) Engine() *approval.Engine      { return a.engine }
func (a *alone) Folders() []*settings.Snapshot { return []*settings.Snapshot{a.folder} }

func (a *alone) Decide(ctx context.Context, call approval.Call) (approval.Result, error) {
	call.Headless = a.headless
	return a.engine.Decide(ctx, a.Folders(), call)
}

func (a *alone) Ask(context.Context, approval.Call, approval.Result) (bool, error) {
	return false, ErrNoEditor
}

// digest stands for a value in the journal, which must not hold what the classifier may not see.
func digest(values ...any) string {
	sum := sha256.Sum256(encode(values))
	return hex.EncodeToString(sum[:16])
}
