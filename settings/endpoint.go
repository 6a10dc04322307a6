package settings

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"automode-ls/settings/jsonc"
)

const howToSetUp = "set OPENAI_BASE_URL, OPENAI_MODEL and, unless the server needs none, OPENAI_API_KEY, in the environment or in ~/.qwen/.env"

// A provider is one model of modelProviders.
type provider struct {
	protocol, id      string
	baseURL, envKey   sourced
	thinkingMandatory bool
}

func isCompatible(protocol string) bool {
	return protocol == "openai" || protocol == "openai-responses"
}

func isProtocol(name string) bool {
	return isCompatible(name) || slices.Contains([]string{"anthropic", "gemini", "vertex-ai", "qwen-oauth"}, name)
}

// A resolver finds the classifier's endpoint in Qwen Code's order of precedence.
type resolver struct {
	*merger
	// env holds every source of variables, the strongest first.
	env       variables
	providers []provider
	// protocol is the main model's.
	protocol string
}

// Endpoint returns the endpoint that the model gives, with its Problem if it is unusable.
func (m Model) Endpoint() Endpoint {
	return newEndpoint(
		sourced{value: m.BaseURL, name: "the editor's base URL"},
		sourced{value: m.Name, name: "the editor's model name"},
		sourced{value: m.Key, name: "the editor's key"})
}

func (m *merger) endpoint() Endpoint {
	switch {
	case m.model != nil:
		return m.model.Endpoint()
	case m.inherited != nil:
		return m.endpointWithout(m.inherited)
	}
	return m.resolveEndpoint()
}

func (m *merger) resolveEndpoint() Endpoint {
	r := resolver{merger: m, env: slices.Concat(m.own[:1], m.ofWorkspace, m.own[1:])}
	for _, i := range m.byStrength(keyEnv) {
		r.env = append(r.env, variableSet{i.origin(), func(name string) string { return m.expand(i.node.Get(name).Text()) }})
	}
	r.providers, r.protocol = r.readProviders(), cmp.Or(first(r.texts(keyAuthType)).value, "openai")
	return r.resolve()
}

// texts returns the values that files give a key, the strongest first.
func (r *resolver) texts(id keyID) []sourced {
	var texts []sourced
	for _, i := range r.byStrength(id) {
		if text := r.textOf(i.node, keys[id].path, i.origin()); text.value != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// ofMainModel is texts for a key that describes the main model, and so is of no use when that speaks another protocol.
func (r *resolver) ofMainModel(id keyID) []sourced {
	if !isCompatible(r.protocol) {
		return nil
	}
	return r.texts(id)
}

func (r *resolver) textOf(node jsonc.Node, name string, from origin) sourced {
	return sourced{strings.TrimSpace(r.expand(node.Text())), name, from}
}

func first(lists ...[]sourced) sourced {
	for _, list := range lists {
		if len(list) > 0 {
			return list[0]
		}
	}
	return sourced{}
}

// readProviders takes each provider's list from the strongest file that has one.
func (r *resolver) readProviders() []provider {
	protocols := map[string]string{}
	for _, i := range slices.Backward(r.byStrength(keyProviderProtocol)) {
		for member := range i.node.Children {
			protocols[member.Key()] = member.Text()
		}
	}
	var providers []provider
	taken := map[string]bool{}
	for _, i := range r.byStrength(keyProviders) {
		for _, list := range slices.Backward(slices.Collect(i.node.Children)) {
			if taken[list.Key()] {
				continue
			}
			taken[list.Key()] = true
			for entry := range list.Children {
				providers = append(providers, provider{
					protocol:          cmp.Or(protocols[list.Key()], list.Key()),
					id:                r.expand(entry.Get("id").Text()),
					baseURL:           r.textOf(entry.Get("baseUrl"), "modelProviders", i.origin()),
					envKey:            r.textOf(entry.Get("envKey"), "modelProviders", i.origin()),
					thinkingMandatory: entry.Get("generationConfig", "thinkingMandatory").Kind() == jsonc.True,
				})
			}
		}
	}
	return providers
}

// providerOf returns a model's entry: an OpenAI-compatible one if there is one, and of those the one at model.baseUrl.
func (r *resolver) providerOf(id string) (best provider) {
	preferred := first(r.texts(keyModelBaseURL)).value
	for _, p := range r.providers {
		switch {
		case p.id != id || id == "":
		case isCompatible(p.protocol) && p.baseURL.value == preferred && preferred != "":
			return p
		case best.id == "" || isCompatible(p.protocol) && !isCompatible(best.protocol):
			best = p
		}
	}
	return best
}

func (r *resolver) resolve() Endpoint {
	main := first(r.ofMainModel(keyModelName), r.env.all("OPENAI_MODEL"), r.env.all("QWEN_MODEL"))
	model, entry := main, r.providerOf(main.value)
	if !isCompatible(entry.protocol) {
		entry = provider{}
	}
	mainEntry := entry
	if fast, fastEntry, usable := r.fastModel(); usable {
		model, entry = fast, cmp.Or(fastEntry, mainEntry)
		entry.thinkingMandatory = fastEntry.thinkingMandatory
	}
	baseURL, key, missing := r.access(entry, entry.baseURL == mainEntry.baseURL)
	if !isCompatible(r.protocol) && (model.value == "" || baseURL.value == "") {
		return Endpoint{Problem: fmt.Sprintf("Qwen Code is set up for %q, and the classifier needs an OpenAI-compatible endpoint: %s", clip(r.protocol, 40), howToSetUp)}
	}
	endpoint := newEndpoint(baseURL, model, key)
	endpoint.ThinkingMandatory = entry.thinkingMandatory || model.value == main.value && r.flag(keyThinkingMandatory)
	if endpoint.Problem == "" && !isLocal(baseURL.value) {
		endpoint.Problem = missing
	}
	return endpoint
}

// fastModel is usable when it is set and is served over a protocol that the classifier speaks.
func (r *resolver) fastModel() (model sourced, entry provider, usable bool) {
	model = first(r.texts(keyFastModel))
	protocol, id, found := strings.Cut(model.value, ":")
	if found && isProtocol(protocol) {
		model.value = strings.TrimSpace(id)
	} else {
		protocol = cmp.Or(r.providerOf(model.value).protocol, r.protocol)
	}
	if entry = r.providerOf(model.value); !isCompatible(entry.protocol) {
		entry = provider{}
	}
	return model, entry, isCompatible(protocol) && !slices.Contains([]string{"", "inherit", "fast"}, model.value)
}

// access returns the base URL and the key that was configured for it. missing explains the lack of a key, if one seems to be needed.
func (r *resolver) access(entry provider, isMain bool) (baseURL, key sourced, missing string) {
	urls := append(r.env.all(baseURLVariable), r.ofMainModel(keyBaseURL)...)
	baseURL = first(urls)
	if entry.baseURL.value != "" {
		baseURL = entry.baseURL
		if isMain {
			urls = append(urls, baseURL)
		}
	}
	candidates := append(r.env.all("OPENAI_API_KEY"), r.ofMainModel(keyAPIKey)...)
	if name := entry.envKey.value; name != "" {
		candidates = r.env.all(name)
		// An entry that names its key says that the key is for it, unless the workspace has moved the user's entry.
		if len(candidates) > 0 && (!baseURL.ofWorkspace || entry.envKey.ofWorkspace) {
			return baseURL, candidates[0], ""
		}
		missing = fmt.Sprintf("the model's envKey in %s names a variable that is not set: set it, or OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY for another model", entry.envKey.file)
	}
	for _, key := range candidates {
		if sameServer(homeOf(key, urls), baseURL.value) {
			return baseURL, key, ""
		}
		missing = fmt.Sprintf("%s was configured for another endpoint than %s, and is not sent there: set OPENAI_API_KEY and OPENAI_BASE_URL in one place, or give the model a modelProviders entry with an envKey", key.from(), baseURL.from())
	}
	return baseURL, sourced{}, missing
}

// homeOf returns the base URL that a key was configured for: the one beside it, or else the strongest one.
// A workspace's URL is never the home of a user's key.
func homeOf(key sourced, urls []sourced) string {
	for _, u := range urls {
		if u.origin == key.origin {
			return u.value
		}
	}
	for _, u := range urls {
		if u.ofWorkspace == key.ofWorkspace {
			return u.value
		}
	}
	if key.ofWorkspace {
		return first(urls).value
	}
	return ""
}

func sameServer(a, b string) bool {
	x, errX := url.Parse(a)
	y, errY := url.Parse(b)
	return errX == nil && errY == nil && x.Host != "" && x.Scheme == y.Scheme && strings.EqualFold(x.Host, y.Host)
}

// isLocal reports whether a valid URL is on this machine or a private network, where servers often need no key.
func isLocal(baseURL string) bool {
	parsed, _ := url.Parse(baseURL)
	host := parsed.Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsPrivate() || address.IsUnspecified()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}

// newEndpoint checks the three values. Its messages quote none of them, since a key is easily put in the wrong place.
func newEndpoint(baseURL, model, key sourced) Endpoint {
	e := Endpoint{
		BaseURL: strings.TrimSpace(baseURL.value), Model: strings.TrimSpace(model.value), Key: strings.TrimSpace(key.value),
		BaseURLFrom: baseURL.from(), ModelFrom: model.from(), KeyFrom: key.from(),
	}
	parsed, err := url.Parse(e.BaseURL)
	switch {
	case e.BaseURL == "" && e.Model == "":
		e.Problem = "no model is set up: " + howToSetUp
	case e.BaseURL == "":
		e.Problem = "the model has no endpoint: " + howToSetUp
	case e.Model == "":
		e.Problem = "the endpoint has no model name: " + howToSetUp
	case err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		e.Problem = e.BaseURLFrom + " is not an http:// or https:// URL, as in OPENAI_BASE_URL=http://localhost:8080/v1"
	case strings.ContainsFunc(e.Key, unicode.IsControl):
		e.Problem = e.KeyFrom + " holds a line break or another control character"
	}
	return e
}
