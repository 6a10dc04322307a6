package classifier

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	errNotCompletion = errors.New("the reply is not a chat completion")
	errNoVerdict     = errors.New(`the model's answer is not one JSON object with a boolean "shouldBlock"`)
)

// reply is the part of a chat completion that we use. It is decoded strictly, which the SDK's own type is not.
type reply struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content string `json:"content"`
			Refusal string `json:"refusal"`
		} `json:"message"`
	} `json:"choices"`
	Usage struct {
		PromptTokens     int64 `json:"prompt_tokens"`
		CompletionTokens int64 `json:"completion_tokens"`
		Details          struct {
			CachedTokens int64 `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		// CacheHitTokens is DeepSeek's name for CachedTokens.
		CacheHitTokens int64 `json:"prompt_cache_hit_tokens"`
	} `json:"usage"`
	Error jsontext.Value `json:"error"`
}

func (r *reply) addTo(usage *Usage) {
	usage.PromptTokens += r.Usage.PromptTokens
	usage.CachedTokens += max(r.Usage.Details.CachedTokens, r.Usage.CacheHitTokens)
	usage.CompletionTokens += r.Usage.CompletionTokens
}

// answer is what one stage said. Its zero value blocks.
type answer struct {
	allow  bool
	reason string
}

func (r *reply) answer() (answer, error) {
	if len(r.Choices) != 1 {
		return answer{}, errNotCompletion
	}
	switch choice := r.Choices[0]; {
	case choice.FinishReason == "length":
		return answer{}, errors.New("the model's answer was cut off at its token limit")
	case choice.FinishReason == "content_filter" || choice.FinishReason == "error" || choice.Message.Refusal != "":
		return answer{}, errors.New("the model declined to answer")
	default:
		return parseAnswer(choice.Message.Content)
	}
}

// parseAnswer reads the verdict from a model's text. Duplicate names, a second object and a string for the boolean all fail.
func parseAnswer(content string) (answer, error) {
	var members map[string]jsontext.Value
	if json.Unmarshal([]byte(verdictObject(content)), &members) != nil {
		return answer{}, errNoVerdict
	}
	for name := range members {
		if name != "shouldBlock" && strings.EqualFold(strings.ReplaceAll(name, "_", ""), "shouldBlock") {
			return answer{}, errNoVerdict
		}
	}
	kind := members["shouldBlock"].Kind()
	if kind != 't' && kind != 'f' {
		return answer{}, errNoVerdict
	}
	said := answer{allow: kind == 'f'}
	_ = json.Unmarshal(members["reason"], &said.reason) // A verdict stands without a reason.
	return said, nil
}

// verdictObject returns the text that should be the verdict, or "". A model that is not held to a schema may think
// aloud first, fence the object or introduce it; but an object that it only quotes, perhaps from the call, is no verdict.
func verdictObject(content string) string {
	content = strings.TrimSpace(content)
	if !strings.HasPrefix(content, "{") {
		if end := strings.LastIndex(content, "</think>"); end >= 0 {
			content = strings.TrimSpace(content[end+len("</think>"):])
		}
	}
	start, end := strings.Index(content, "{"), strings.LastIndex(content, "}")+1
	if start < 0 || end < start {
		return ""
	}
	before, after := content[:start], content[end:]
	if containsAny(strings.ToLower(before+after), "shouldblock", "<think") {
		return ""
	}
	opening := strings.TrimSuffix(strings.TrimSpace(before), "json")
	closesAnswer := after == "" && (before == "" || strings.HasSuffix(before, "\n"))
	closing, closed := strings.CutPrefix(strings.TrimSpace(after), "```")
	fenced := closed && strings.HasSuffix(opening, "```") && (opening == "```" || closing == "")
	if !closesAnswer && !fenced {
		return ""
	}
	return content[start:end]
}
