package rpc

import (
	"net/url"
	"slices"
	"sync"

	"automode-ls/approval"
	"automode-ls/rpc/inert"
	"automode-ls/settings"
)

// placed is a rule or hint, and where it was written.
type placed struct {
	Text string `json:"text"`
	settings.Source
}

func (p placed) inert() placed { return placed{inert.Line(p.Text), p.Source} }

func placeRule(r settings.Rule) placed { return placed{r.Text, r.Source}.inert() }

func placeEntry(e settings.Entry) placed { return placed{e.Text, e.Source}.inert() }

// decidingRule is zero when no rule decided.
func decidingRule(result *approval.Result) placed {
	if result.Rule == nil {
		return placed{}
	}
	return placed{result.Rule.Text, result.Rule.Source}
}

// suspendedRules finds the allow rules that Auto suspends, once for each change of the settings.
type suspendedRules struct {
	mu      sync.Mutex
	folders []*settings.Snapshot
	rules   []placed
}

// in returns them as written, each once. The caller must not change the result.
func (s *suspendedRules) in(folders []*settings.Snapshot) []placed {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Equal(folders, s.folders) {
		return s.rules
	}
	s.folders, s.rules = folders, nil
	seen := map[placed]bool{}
	for _, folder := range folders {
		for _, r := range folder.Allow {
			if p := (placed{r.Text, r.Source}); r.OverBroad() && !seen[p] {
				s.rules, seen[p] = append(s.rules, p), true
			}
		}
	}
	return s.rules
}

type policy struct {
	folderStatus
	autoMode[placed]
	Allow              []placed    `json:"allow"`
	Suspended          []placed    `json:"suspended"`
	Ask                []placed    `json:"ask"`
	Deny               []placed    `json:"deny"`
	IncludeDirectories []string    `json:"includeDirectories"`
	Model              modelPolicy `json:"model"`
}

// modelPolicy is an endpoint without its key.
type modelPolicy struct {
	Name        string `json:"name"`
	NameFrom    string `json:"nameFrom"`
	BaseURL     string `json:"baseUrl"`
	BaseURLFrom string `json:"baseUrlFrom"`
	KeyFrom     string `json:"keyFrom"`
	Problem     string `json:"problem,omitzero"`
}

func (s *server) getPolicy(*request) (any, error) {
	auto := s.engine.Status("").Mode == approval.Auto
	return map[string][]policy{
		"folders": each(s.workspace.snapshots(), func(folder *settings.Snapshot) policy { return policyOf(folder, auto) }),
	}, nil
}

func policyOf(folder *settings.Snapshot, auto bool) policy {
	endpoint := &folder.Endpoint
	p := policy{
		folderStatus: folderStatusOf(folder), autoMode: autoModeOf(&folder.AutoMode, placeEntry),
		Ask: each(folder.Ask, placeRule), Deny: each(folder.Deny, placeRule), IncludeDirectories: folder.IncludeDirectories,
		Model: modelPolicy{
			Name: inert.Line(endpoint.Model), NameFrom: inert.Line(endpoint.ModelFrom),
			BaseURL: withoutCredentials(endpoint.BaseURL), BaseURLFrom: inert.Line(endpoint.BaseURLFrom),
			KeyFrom: inert.Line(endpoint.KeyFrom), Problem: inert.Line(endpoint.Problem),
		},
	}
	for _, r := range folder.Allow {
		if auto && r.OverBroad() {
			p.Suspended = append(p.Suspended, placeRule(r))
		} else {
			p.Allow = append(p.Allow, placeRule(r))
		}
	}
	return p
}

// withoutCredentials drops the parts of a URL in which people put a key.
func withoutCredentials(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	parsed.User, parsed.RawQuery, parsed.Fragment = nil, "", ""
	return inert.Line(parsed.String())
}
