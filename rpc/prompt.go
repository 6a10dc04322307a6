package rpc

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"automode-ls/approval"
	"automode-ls/rpc/inert"
	"automode-ls/rpc/preview"
	"automode-ls/settings"
)

// The titles of a prompt's actions.
const (
	actionReject  = "Reject"
	actionAllow   = "Allow once"
	actionSwitch  = "Switch to Default Mode and allow once"
	actionShowAll = "Show all"
)

// Widths, in UTF-16 units. VS Code silently cuts a message at 1,000, and a prompt's number takes a few.
const (
	promptWidth = 980
	reasonWidth = 320
	agentWidth  = 60
)

// prompt is a question about a call, and the params of automode/prompt.
type prompt struct {
	ID      string       `json:"id"`
	Session string       `json:"sessionId"`
	Agent   string       `json:"agent"`
	Via     approval.Via `json:"via"`
	Reason  string       `json:"reason"`
	Summary string       `json:"summary"`
	Message string       `json:"message"`
	Call    string       `json:"call"`
	Cut     bool         `json:"cut"`
	Actions []string     `json:"actions"`

	shown preview.Call
	// lead is the text that comes before the summary.
	lead string
}

func (s *server) newPrompt(call approval.Call, result *approval.Result) *prompt {
	// Only in a workspace of one folder does that folder go without saying.
	root := rootOf(result)
	if folders := s.workspace.snapshots(); len(folders) > 1 {
		call.Dir, root = shortName(cmp.Or(call.Dir, root), folders), ""
	}
	p := &prompt{
		ID: result.ID, Session: call.Session, Via: result.Via,
		Actions: []string{actionReject, actionAllow}, shown: preview.Of(call, root),
	}
	p.Agent, _ = preview.Fit(call.Agent, agentWidth)
	p.Reason, _ = preview.Fit(result.Reason, reasonWidth)
	if call.LeavesSandbox {
		p.Reason += " It would run outside the agent's sandbox."
	}
	if result.Via == approval.ViaUnavailable {
		p.Reason += " Default Mode is recommended until the classifier works."
		p.Actions = append(p.Actions, actionSwitch)
	}
	// The call comes last, so that its text cannot pose as ours.
	p.lead = fmt.Sprintf("%s Allow this call from %s? ▸ ", p.Reason, cmp.Or(p.Agent, "the agent"))
	p.Summary, p.Cut = p.shown.Summary(promptWidth - preview.Width(p.lead))
	return p
}

// shortName returns the name of the workspace folder at dir, if no other has that name, and else dir.
func shortName(dir string, folders []*settings.Snapshot) string {
	name := dir
	for _, folder := range folders {
		if folder.Root == dir {
			name = filepath.Base(dir)
		} else if filepath.Base(folder.Root) == filepath.Base(dir) {
			return dir
		}
	}
	return name
}

func rootOf(result *approval.Result) string {
	if result.Folder == nil {
		return ""
	}
	return result.Folder.Root
}

// Ask implements hook.Editor.
func (s *server) Ask(ctx context.Context, call approval.Call, result approval.Result) (approved bool, err error) {
	defer s.trimmer.after(len(call.Input))
	s.countPrompt(+1)
	defer s.countPrompt(-1)
	p := s.newPrompt(call, &result)
	var title string
	if s.client.wants.Prompt {
		p.Message, p.Call = s.numbered(p), p.shown.Whole()
		title, err = s.client.pressed(ctx, "automode/prompt", p)
	} else {
		title, err = s.askByMessage(ctx, p)
	}
	if err != nil {
		s.showAnswer(result.ID, answerWithdrawn)
		return false, err
	}
	approved = title != actionReject && slices.Contains(p.Actions, title)
	// The person's word stands even if the engine has forgotten so old an ask.
	_ = s.answer(result.ID, approved)
	if approved && title == actionSwitch {
		s.changeMode(call.Session, approval.Default)
	}
	return approved, nil
}

func (s *server) countPrompt(change int64) {
	s.waitingPrompts.Add(change)
	s.reporter.statusChanged()
}

// numbered returns text that no other prompt has: VS Code dismisses a message when an equal one arrives.
func (s *server) numbered(p *prompt) string {
	return fmt.Sprintf("#%d %s%s", s.promptCount.Add(1), p.lead, p.Summary)
}

// askByMessage prompts through standard LSP, again after each "Show all".
func (s *server) askByMessage(ctx context.Context, p *prompt) (string, error) {
	titles := p.Actions
	if p.Cut || p.Via == approval.ViaPolicyEdit {
		titles = append(slices.Clip(titles), actionShowAll)
	}
	var file string
	defer func() {
		if file != "" {
			_ = os.Remove(file)
		}
	}()
	for {
		// Any other type hides after a few seconds, and under Do Not Disturb never shows.
		title, err := s.client.choose(ctx, protocol.MessageTypeError, s.numbered(p), titles...)
		if title != actionShowAll || !slices.Contains(titles, title) {
			return title, err
		}
		if file == "" {
			if file, err = savePrivately(p.shown.Whole()); err != nil {
				s.inform(ctx, "The whole call cannot be shown: "+err.Error())
				continue
			}
		}
		params := &protocol.ShowDocumentParams{URI: uri.File(file), TakeFocus: new(true)}
		if shown, _ := call[protocol.ShowDocumentResult](ctx, &s.client, protocol.MethodWindowShowDocument, params); !shown.Success {
			s.inform(ctx, "Until you answer, the whole call is in "+file)
		}
	}
}

// inform shows a warning without waiting for the client to read it.
func (s *server) inform(ctx context.Context, text string) {
	if ctx.Err() == nil {
		go s.client.show(s.ctx, protocol.MessageTypeWarning, inert.Line(text))
	}
}

// savePrivately writes text to a new file that only this user can read.
func savePrivately(text string) (path string, err error) {
	file, err := os.CreateTemp("", "automode-call-*.txt")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}
