package hook

import "automode-ls/approval"

// pairing lets the second event of a call know what became of the first, so that the call is judged once.
// No agent gives both events the same id, so the key is the call itself, within one turn of one agent.
type pairing struct {
	*handler
	stage stage
	call  *translation
}

func newPairing(h *handler, stage stage, call *translation) pairing { return pairing{h, stage, call} }

func (p pairing) key() string {
	e := p.event
	// The mode is left out: answering "always" in the agent's dialog changes it between the two events.
	return "call:" + digest(p.agent.Name, e.Subagent, e.PromptID, e.TurnID, p.call.identity())
}

// settled reports whether the call's first event let it through.
func (p pairing) settled() bool {
	return p.stage.second && p.Engine.TakeMark(p.event.Session, p.key()) != ""
}

// record notes a first event that let the call through. After an ask, a second event comes
// only if the person approved. A mark that is lost costs a second review, never an approval.
func (p pairing) record(reply Reply) {
	if !p.stage.first || reply.Decision != approval.Allow && reply.Decision != approval.Ask {
		return
	}
	// The second event may bring what the first could not tell the classifier: a request to leave the sandbox.
	if p.stage.rulesOnly && p.call.mayEscalate && !reply.ByPerson {
		return
	}
	_ = p.Engine.Mark(p.event.Session, p.key(), string(reply.Decision))
}
