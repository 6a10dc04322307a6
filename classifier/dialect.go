package classifier

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"

	"automode-ls/settings"
)

// dialect is the optional part of a request, on which providers differ. Its zero value asks for nothing optional.
type dialect struct {
	format format
	// tokenLimit names the parameter that bounds the answer.
	tokenLimit  string
	temperature bool
	thinking    thinkingSwitch
	// think says which way to set the switch.
	think bool
	// openRouter switches off its shortening of prompts that do not fit.
	openRouter bool
}

// thinkingSwitch is a parameter and its two values, as JSON.
type thinkingSwitch struct{ name, off, on string }

// format is how a structured answer is requested. The prompt asks for the same JSON in any case.
type format uint8

const (
	plainText format = iota
	jsonObject
	jsonSchema
)

// usualDialect is what a provider's documentation asks for.
func usualDialect(endpoint settings.Endpoint, think bool) dialect {
	d := dialect{format: jsonSchema, tokenLimit: "max_tokens", temperature: true, think: think}
	address, err := url.Parse(endpoint.BaseURL)
	if err != nil {
		return d
	}
	model := strings.ToLower(endpoint.Model)
	at := func(domain string) bool { return strings.HasSuffix("."+address.Hostname(), "."+domain) }
	switch {
	case at("aliyuncs.com"):
		d.format, d.thinking = jsonObject, thinkingSwitch{"enable_thinking", `false`, `true`}
	case at("deepseek.com"):
		d.format, d.thinking = jsonObject, thinkingSwitch{"thinking", `{"type":"disabled"}`, `{"type":"enabled"}`}
	case at("openrouter.ai"):
		d.openRouter, d.thinking = true, thinkingSwitch{"reasoning", `{"enabled":false}`, `{"enabled":true}`}
	case at("ollama.com") || address.Port() == "11434":
		d.thinking = thinkingSwitch{"reasoning_effort", `"none"`, `"medium"`}
	case leastEffort(model) != "":
		d.tokenLimit, d.temperature = "max_completion_tokens", false
		d.thinking = thinkingSwitch{"reasoning_effort", leastEffort(model), `"medium"`}
	case at("openai.com") || at("openai.azure.com"):
		d.tokenLimit = "max_completion_tokens"
	case containsAny(model, "qwen", "glm", "smollm3") || address.Scheme == "http": // vLLM and llama.cpp
		d.thinking = thinkingSwitch{"chat_template_kwargs", `{"enable_thinking":false}`, `{"enable_thinking":true}`}
	}
	if endpoint.ThinkingMandatory {
		d.thinking = thinkingSwitch{}
	}
	return d
}

// leastEffort returns, as JSON, the lowest reasoning_effort of one of OpenAI's reasoning models, or "" for another model.
func leastEffort(model string) string {
	version, isGPT := strings.CutPrefix(model, "gpt-")
	switch {
	case len(model) > 1 && model[0] == 'o' && '1' <= model[1] && model[1] <= '9':
		return `"low"`
	case !isGPT || version < "5" || version >= ":" || strings.Contains(version, "chat"):
		return ""
	case version == "5" || strings.HasPrefix(version, "5-"):
		return `"minimal"`
	}
	return `"none"`
}

// params builds the request.
func (d dialect) params(model string, text prompt, s stage) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{
		Model:    model,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(text.system), openai.UserMessage(text.transcript + s.question)},
	}
	switch d.format {
	case jsonSchema:
		// The schema goes as text to keep the order of its properties: the model must reason before it decides.
		params.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{
			Name: "verdict", Strict: openai.Bool(true), Schema: json.RawMessage(s.schema),
		}}
	case jsonObject:
		params.ResponseFormat.OfJSONObject = &openai.ResponseFormatJSONObjectParam{}
	}
	if d.temperature {
		params.Temperature = openai.Float(0)
	}
	extra := map[string]any{}
	if d.tokenLimit != "" {
		extra[d.tokenLimit] = s.maxTokens
	}
	if d.thinking.name != "" {
		extra[d.thinking.name] = json.RawMessage(d.thinking.off)
		if d.think {
			extra[d.thinking.name] = json.RawMessage(d.thinking.on)
		}
	}
	if d.openRouter {
		extra["plugins"] = json.RawMessage(`[{"id":"context-compression","enabled":false}]`)
	}
	params.SetExtraFields(extra)
	return params
}

// after returns the dialect to try after a refusal: without what the endpoint named, or, if it named nothing,
// with nothing optional. It returns d itself when no change can help.
func (d dialect) after(r *refusal) dialect {
	invalid := r.status == http.StatusBadRequest || r.status == http.StatusUnprocessableEntity
	if !invalid && r.status != http.StatusInternalServerError && r.status != http.StatusNotImplemented {
		return d
	}
	switch {
	case d.tokenLimit == "max_tokens" && r.mentions("max_tokens") && r.mentions("max_completion_tokens") && !r.isOverflow():
		d.tokenLimit = "max_completion_tokens"
	case d.tokenLimit != "" && r.mentions(d.tokenLimit):
		d.tokenLimit = ""
	case r.isOverflow():
	case d.format != plainText && r.mentions("response_format", "response format", "schema", "json_object", "json mode", "structured", "grammar"):
		d.format--
	case d.temperature && r.mentions("temperature"):
		d.temperature = false
	case d.thinking.name != "" && r.mentions(d.thinking.name, "think", "reasoning"):
		if !d.think {
			d.thinking = thinkingSwitch{}
		}
		d.think = false // Some of DashScope's models think only in a streamed request.
	case invalid && !r.isUnknownModel() && !r.isWrongKey():
		return dialect{openRouter: d.openRouter}
	}
	return d
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
