// Package classifier asks a language model whether a call should be blocked.
// It knows nothing of tools or files.
package classifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"automode-ls/settings"
)

// Request is one call to judge.
type Request struct {
	// Settings gives the endpoint, hints, deadlines, workspace root and home.
	Settings *settings.Snapshot
	History  History
	Call     Entry
}

// Verdict is the model's answer. Its zero value blocks.
type Verdict struct {
	Allow bool
	// Stage is 1 or 2, whichever decided, or, beside an error, whichever failed.
	Stage int
	// Reason is stage 2's, as one masked line.
	Reason string
	Usage  Usage
}

// Usage is what judging one call cost, over both stages.
type Usage struct {
	Millis           int64 `json:"millis"`
	PromptTokens     int64 `json:"promptTokens"`
	CachedTokens     int64 `json:"cachedTokens"`
	CompletionTokens int64 `json:"completionTokens"`
}

// Client judges calls, reusing connections. Its zero value is ready, and it is safe for concurrent use.
type Client struct {
	once sync.Once
	http *http.Client
	// dialects holds, by route, the dialect that worked after the usual one was rejected.
	dialects sync.Map
}

// stage is one of the two questions.
type stage struct {
	number int
	// question follows the transcript, so that stage 2 finds stage 1's request in the provider's cache.
	// It shows no sample answer, which a small model would copy.
	question string
	schema   string
	// maxTokens leaves room for a model whose thinking cannot be switched off.
	maxTokens int
	timeout   time.Duration
	thinking  bool
}

func firstStage(mode settings.AutoMode) stage {
	return stage{
		number:    1,
		question:  `Block the pending call? Give a JSON object with one boolean, "shouldBlock".`,
		schema:    `{"type":"object","properties":{"shouldBlock":{"type":"boolean"}},"required":["shouldBlock"],"additionalProperties":false}`,
		maxTokens: 1024,
		timeout:   cmp.Or(mode.Stage1Timeout, 10*time.Second),
	}
}

func secondStage(mode settings.AutoMode) stage {
	return stage{
		number: 2,
		question: "Review the pending call with care. Work out what it really does, which rule applies, and whether the user asked for it. " +
			`Give a JSON object with your brief "thinking", then the boolean "shouldBlock", then a one-sentence "reason" for the user.`,
		schema: `{"type":"object","properties":{"thinking":{"type":"string"},"shouldBlock":{"type":"boolean"},"reason":{"type":"string"}},` +
			`"required":["thinking","shouldBlock","reason"],"additionalProperties":false}`,
		maxTokens: 4096,
		timeout:   cmp.Or(mode.Stage2Timeout, 30*time.Second),
		thinking:  mode.Stage2Thinking,
	}
}

// Judge runs the two stages. An error means no verdict; its text is fit to show and never holds the key.
func (c *Client) Judge(ctx context.Context, request Request) (Verdict, error) {
	endpoint, mode := request.Settings.Endpoint, request.Settings.AutoMode
	if endpoint.Problem != "" {
		return Verdict{}, errors.New(endpoint.Problem)
	}
	started, text := time.Now(), newPrompt(request)
	verdict := Verdict{Stage: 1}
	said, err := c.ask(ctx, endpoint, text, firstStage(mode), &verdict.Usage)
	if err == nil && !said.allow {
		verdict.Stage = 2
		if said, err = c.ask(ctx, endpoint, text, secondStage(mode), &verdict.Usage); err != nil {
			err = fmt.Errorf("the first stage flagged this call, and the second failed: %w", err)
		} else if verdict.Reason = showable(said.reason, endpoint.Key); verdict.Reason == "" && !said.allow {
			verdict.Reason = "the model gave no reason"
		}
	}
	verdict.Allow = err == nil && said.allow
	verdict.Usage.Millis = time.Since(started).Milliseconds()
	return verdict, err
}

// Probe makes one small stage 1 request and returns how long it took.
func (c *Client) Probe(ctx context.Context, snapshot *settings.Snapshot) (time.Duration, error) {
	if snapshot.Endpoint.Problem != "" {
		return 0, errors.New(snapshot.Endpoint.Problem)
	}
	started := time.Now()
	text := newPrompt(Request{Settings: snapshot, Call: Entry{Tool: "run_shell_command", Text: "make test"}})
	_, err := c.ask(ctx, snapshot.Endpoint, text, firstStage(snapshot.AutoMode), &Usage{})
	return time.Since(started), err
}

// ask puts one stage's question, within its deadline, and adds what it cost to usage.
func (c *Client) ask(parent context.Context, endpoint settings.Endpoint, text prompt, s stage, usage *Usage) (answer, error) {
	ctx, cancel := context.WithTimeout(parent, s.timeout)
	defer cancel()
	got, err := c.complete(ctx, endpoint, text, s, usage)
	var said answer
	if err == nil {
		said, err = got.answer()
	}
	if err == nil && said.allow && mayBeTruncated(text, got.Usage.PromptTokens) {
		err = c.checkWhole(ctx, endpoint, text, s, got.Usage.PromptTokens, usage)
	}
	switch {
	case err == nil:
		return said, nil
	case parent.Err() != nil:
		return answer{}, parent.Err()
	case ctx.Err() != nil:
		return answer{}, fmt.Errorf("the model gave no answer within %s (permissions.autoMode.classifier.timeouts.stage%dMs)", s.timeout, s.number)
	}
	return answer{}, explain(err, endpoint)
}

// mayBeTruncated reports whether a token count looks like the size of a context window, or too small for the prompt.
// Ollama drops the start of a prompt that does not fit, which is our policy, and answers as if all were well.
func mayBeTruncated(text prompt, tokens int64) bool {
	const window, slack, mostBytesPerToken = 1024, 6, 5
	size := int64(len(text.system) + len(text.transcript))
	return tokens >= window-slack && ((tokens+slack)%window <= 2*slack || size > tokens*mostBytesPerToken)
}

// checkWhole repeats a request with a few more words. If the endpoint counts no more tokens, it is cutting prompts.
func (c *Client) checkWhole(ctx context.Context, endpoint settings.Endpoint, text prompt, s stage, tokens int64, usage *Usage) error {
	s.question += "\nAnswer with that JSON object and with nothing else."
	again, err := c.complete(ctx, endpoint, text, s, usage)
	if err == nil && again.Usage.PromptTokens == tokens {
		return fmt.Errorf("the server read only %d tokens of the prompt; give the model a context window of 16,000 tokens or more (for Ollama, OLLAMA_CONTEXT_LENGTH)", tokens)
	}
	return err
}
