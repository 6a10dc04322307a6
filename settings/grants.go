package settings

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"automode-ls/settings/jsonc"
	"automode-ls/settings/rule"
)

// Grant is what trust in a workspace puts in force for one key or file.
type Grant struct {
	Name string
	// Values holds the workspace's own text, which may act on a terminal. It holds no key and no variable's value.
	Values []string
}

// Grants returns what trusting the workspace would put in force, whether or not it is trusted now.
func Grants(options Options) ([]Grant, error) {
	l := newLoader(options)
	l.assumeTrust = true
	s := l.load()
	index := slices.IndexFunc(s.Files, func(file File) bool { return file.Scope == Workspace })
	if index < 0 {
		return nil, nil
	}
	doc := s.Files[index].saved
	if doc.broken() {
		return nil, errors.New(doc.cause())
	}
	untrusted := s.ingredients
	untrusted.trusted, untrusted.ofWorkspace = false, nil
	var grants []Grant
	for id := range keyCount {
		grant := Grant{Name: keys[id].path}
		for _, node := range doc.values[id] {
			if i := (item{id, doc, node}); untrusted.isHeldBack(i) {
				grant.Values = append(grant.Values, describeGrant(i)...)
			}
		}
		if len(grant.Values) > 0 {
			grants = append(grants, grant)
		}
	}
	for _, set := range s.ingredients.ofWorkspace {
		grants = append(grants, Grant{set.file, slices.Sorted(maps.Keys(parseDotenv(l.reads[set.file].Text)))})
	}
	if e := s.Endpoint; e != newMerger(untrusted).endpoint() && e.Problem == "" {
		with := "no key"
		if e.Key != "" {
			with = "the key from " + e.KeyFrom
		}
		grants = append(grants, Grant{"the classifier", []string{fmt.Sprintf("your requests and the agent's calls go to %s, with %s", serverOf(e.BaseURL), with)}})
	}
	return grants, nil
}

func describeGrant(i item) []string {
	var values []string
	switch text, span := i.node.Text(), i.node.Span(); {
	case i.id == keyProviders:
		for list := range i.node.Children {
			for entry := range list.Children {
				values = append(values, strings.TrimSpace(fmt.Sprintf("%s at %s %s",
					entry.Get("id").Text(), serverOf(entry.Get("baseUrl").Text()), keyNote(entry.Get("envKey").Text()))))
			}
		}
	case i.node.Kind() == jsonc.Object:
		for member := range i.node.Children {
			values = append(values, member.Key())
		}
	case i.id == keyAPIKey:
		return []string{"a key"}
	case keys[i.id].is(secret):
		return []string{serverOf(text)}
	case i.node.Kind() != jsonc.String:
		return []string{string(i.doc.text[span.Start:span.End])}
	default:
		if r, _ := rule.Parse(text); keys[i.id].shape == ruleList && r.OverBroad() {
			text += "  (over-broad: applies only outside Auto Mode)"
		}
		return []string{text}
	}
	return values
}

func keyNote(variable string) string {
	if variable == "" {
		return ""
	}
	return "(with your key in $" + variable + ")"
}

// serverOf leaves out of a URL the parts that may hold a password.
func serverOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return "an endpoint set elsewhere"
	}
	return parsed.Scheme + "://" + parsed.Host
}
