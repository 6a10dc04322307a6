package classifier

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"automode-ls/settings"
)

const (
	// maxReply is many times the longest answer that a stage's token limit allows.
	maxReply = 1 << 20
	// A busy endpoint is tried once more, if it asks for no more than longestPause. Beyond that, a person is quicker.
	usualPause   = 250 * time.Millisecond
	longestPause = 2 * time.Second
	// idleConnections is how many sessions can be judged at once without a new handshake.
	idleConnections = 64
)

// route is a model at an endpoint, thinking or not.
type route struct {
	baseURL, model   string
	think, mustThink bool
}

// complete gets one reply, giving up optional parameters as the endpoint rejects them.
func (c *Client) complete(ctx context.Context, endpoint settings.Endpoint, text prompt, s stage, usage *Usage) (*reply, error) {
	key := route{endpoint.BaseURL, endpoint.Model, s.thinking, endpoint.ThinkingMandatory}
	d := usualDialect(endpoint, s.thinking)
	if known, ok := c.dialects.Load(key); ok {
		d = known.(dialect)
	}
	for learned, paused := false, false; ; {
		got, err := c.send(ctx, endpoint, d.params(endpoint.Model, text, s))
		if err == nil {
			if learned {
				c.dialects.Store(key, d)
			}
			got.addTo(usage)
			return got, nil
		}
		refused, ok := errors.AsType[*refusal](err)
		if !ok {
			return nil, err
		}
		if next := d.after(refused); next != d {
			d, learned = next, true
		} else if paused || !pause(ctx, refused) {
			return nil, err
		} else {
			paused = true
		}
	}
}

// pause waits for a busy endpoint, and reports whether there is still time to try it again.
func pause(ctx context.Context, r *refusal) bool {
	if r.status != http.StatusTooManyRequests && r.status != http.StatusServiceUnavailable {
		return false
	}
	wait := usualPause
	if r.retryAfter != "" {
		seconds, err := strconv.ParseUint(r.retryAfter, 10, 16)
		if err != nil {
			return false
		}
		wait = time.Duration(seconds) * time.Second
	}
	if deadline, _ := ctx.Deadline(); wait > min(longestPause, time.Until(deadline)/2) {
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

func (c *Client) send(ctx context.Context, endpoint settings.Endpoint, params openai.ChatCompletionNewParams) (*reply, error) {
	c.once.Do(func() {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.MaxIdleConnsPerHost = idleConnections
		c.http = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	})
	// Unlike openai.NewClient, a lone service takes no key or header from the environment.
	service := openai.NewChatCompletionService(option.WithBaseURL(endpoint.BaseURL), option.WithAPIKey(endpoint.Key),
		option.WithHTTPClient(boundedClient{c.http}), option.WithMaxRetries(0))
	var body []byte
	if _, err := service.New(ctx, params, option.WithResponseBodyInto(&body)); err != nil {
		return nil, err
	}
	var got reply
	if err := json.Unmarshal(body, &got); err != nil {
		return nil, errNotCompletion
	}
	if len(got.Error) > 0 && got.Error.Kind() != 'n' { // OpenRouter reports a provider's failure with status 200.
		return nil, &refusal{status: http.StatusOK, body: string(body)}
	}
	return &got, nil
}

// boundedClient reads no more of a reply than maxReply, and turns every other status than 200 into a refusal.
type boundedClient struct{ *http.Client }

func (b boundedClient) Do(request *http.Request) (*http.Response, error) {
	response, err := b.doOnLiveConnection(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	_ = response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, &refusal{status: response.StatusCode, body: string(body), retryAfter: response.Header.Get("Retry-After")}
	case err != nil:
		return nil, fmt.Errorf("the reply broke off: %w", err)
	case len(body) > maxReply:
		return nil, errors.New("the reply is over 1 MiB")
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// doOnLiveConnection repeats a request that met a connection which died while idle, as after a laptop's sleep.
// net/http does not do so for a POST.
func (b boundedClient) doOnLiveConnection(request *http.Request) (*http.Response, error) {
	var reused atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { reused.Store(info.Reused) }}
	response, err := b.Client.Do(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err == nil || !reused.Load() || request.Context().Err() != nil {
		return response, err
	}
	b.CloseIdleConnections()
	if request.Body, err = request.GetBody(); err != nil {
		return nil, err
	}
	return b.Client.Do(request)
}
