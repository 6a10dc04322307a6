package classifier

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"automode-ls/classifier/mask"
	"automode-ls/settings"
)

// refusal is an endpoint's error reply.
type refusal struct {
	status           int
	body, retryAfter string
}

func (r *refusal) Error() string { return fmt.Sprintf("HTTP %d", r.status) }

// mentions looks for any of these lower-case phrases.
func (r *refusal) mentions(phrases ...string) bool {
	return containsAny(strings.ToLower(r.body), phrases...)
}

func (r *refusal) isOverflow() bool {
	return r.status == http.StatusRequestEntityTooLarge ||
		r.mentions("context length", "context_length", "context size", "context window", "range of input length", "prompt is too long", "maximum model length")
}

func (r *refusal) isUnknownModel() bool {
	return r.mentions("model_not_found", "invalid model", "unknown model", "valid model") || r.mentions("model") && r.mentions("not exist", "not found")
}

func (r *refusal) isWrongKey() bool {
	return r.status == http.StatusUnauthorized || r.mentions("invalid_api_key", "valid api key", "api key not valid", "incorrect api key")
}

// message finds the text for people in the shapes of error that endpoints use.
func (r *refusal) message() string {
	var body struct {
		Error   any `json:"error"`
		Message any `json:"message"`
		Detail  any `json:"detail"`
	}
	_ = json.Unmarshal([]byte(r.body), &body)
	if nested, ok := body.Error.(map[string]any); ok {
		body.Error = nested["message"]
	}
	for _, member := range []any{body.Error, body.Message, body.Detail} {
		if text, ok := member.(string); ok {
			return text
		}
	}
	return ""
}

// explain says what went wrong and which setting to look at. It wraps nothing, since the cause may hold the key.
func explain(err error, endpoint settings.Endpoint) error {
	address := "the endpoint"
	if parsed, err := url.Parse(endpoint.BaseURL); err == nil && parsed.Host != "" {
		address = showable(parsed.Host, endpoint.Key)
	}
	checkURL := "check " + cmp.Or(endpoint.BaseURLFrom, "the base URL")
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s (%s); %s", address, showable(unreachable.Err.Error(), endpoint.Key), checkURL)
	}
	if errors.Is(err, errNotCompletion) {
		return fmt.Errorf("the reply from %s is not a chat completion; %s", address, checkURL)
	}
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		return errors.New(showable(err.Error(), endpoint.Key))
	}
	key, model := cmp.Or(endpoint.KeyFrom, "the API key"), showable(endpoint.Model, endpoint.Key)
	detail := r.Error()
	if message := r.message(); message != "" {
		if len(endpoint.Key) >= 4 {
			message = strings.ReplaceAll(message, endpoint.Key, mask.Placeholder)
		}
		detail += ": " + showable(message, endpoint.Key)
	}
	switch {
	case r.isWrongKey(): // Its message is left out, since providers quote part of the key in it.
		return fmt.Errorf("%s rejected the key (HTTP %d); check %s", address, r.status, key)
	case r.isOverflow():
		return fmt.Errorf("the prompt does not fit the context window of %s (%s)", model, detail)
	case r.isUnknownModel():
		return fmt.Errorf("%s has no model %s (%s); check %s", address, model, detail, cmp.Or(endpoint.ModelFrom, "the model's name"))
	case r.status == http.StatusForbidden:
		return fmt.Errorf("%s denied access (%s); check %s", address, detail, key)
	case r.status == http.StatusTooManyRequests:
		return fmt.Errorf("%s is limiting requests (%s)", address, detail)
	case r.status >= 300 && r.status < 400:
		return fmt.Errorf("%s redirects (HTTP %d), and the key is sent nowhere else; %s", address, r.status, checkURL)
	case r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed:
		return fmt.Errorf("%s has no chat completions at that path (%s); %s, which usually ends in /v1", address, detail, checkURL)
	}
	return fmt.Errorf("%s failed (%s)", address, detail)
}

// showable makes an endpoint's text one short line, with no secret in it and no word that holds part of the key.
func showable(text, key string) string {
	const maxRunes, keyPart = 300, 12
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' })
	words = words[:min(len(words), maxRunes)]
	for i, word := range words {
		// A short key, such as "ollama", is a stand-in for none, and an ordinary word.
		for at := 0; at+keyPart <= len(key); at++ {
			if strings.Contains(word, key[at:at+keyPart]) {
				words[i] = mask.Placeholder
				break
			}
		}
	}
	line := []rune(mask.Secrets(strings.Join(words, " ")))
	if len(line) > maxRunes {
		return string(line[:maxRunes]) + "…"
	}
	return string(line)
}
