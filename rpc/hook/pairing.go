package hook

import "automode-ls/approval"

// pairKey lets the second event of a call find what became of the first, so that the call is judged once.
// No agent gives both events the same id, so the key is the call itself, within one turn of one agent.
// The mode is left out: answering "always" in the agent's dialog changes it between the two events.
func (t *translation) pairKey() string {
	subject := t.subject
	if subject == nil {
		input := t.Input.Clone()
		_ = input.Canonicalize()
		subject = []any{t.Dir, t.Tool, string(input)}
	}
	return "call:" + digest(t.agent.Name, t.Subagent, t.PromptID, t.TurnID, subject)
}

// settled reports whether the call's first event let it through.
func (t *translation) settled() bool {
	for key, text := t.pairKey(), digest(t.newText); ; {
		// A mark for another text was left by an edit that the person rejected.
		if mark := t.Engine.TakeMark(t.Session, key); mark == "" || mark == text || t.amended {
			return mark != ""
		}
	}
}

// noteFirst records a first event that let the call through. After an ask, a second event comes
// only if the person approved. A mark that is lost costs a second review, never an approval.
func (t *translation) noteFirst(stage stage, reply Reply) {
	switch {
	case reply.Decision != approval.Allow && reply.Decision != approval.Ask:
	case stage.rulesOnly && t.mayEscalate && !reply.ByPerson:
		// A second event would be a new question: the classifier was not told of leaving the sandbox.
	default:
		_ = t.Engine.Mark(t.Session, t.pairKey(), digest(t.newText))
	}
}
