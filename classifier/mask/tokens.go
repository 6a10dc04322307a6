package mask

import "strings"

// shape is a token that its provider marks with a prefix.
type shape struct {
	prefix string
	// shortest is the least length of what follows the prefix.
	shortest int
}

var shapes = [...]shape{
	{"ghp_", 20}, {"gho_", 20}, {"ghu_", 20}, {"ghs_", 20}, {"ghr_", 20}, {"github_pat_", 20}, // GitHub
	{"glpat-", 20}, {"gldt-", 20}, {"glrt-", 20}, {"glptt-", 20}, // GitLab
	{"sk-", 20},                                                                         // OpenAI, Anthropic, DashScope, DeepSeek, OpenRouter
	{"gsk_", 30}, {"xai-", 30}, {"pplx-", 30}, {"hf_", 30}, {"r8_", 30}, {"nvapi-", 30}, // other model hosts
	{"AKIA", 16}, {"ASIA", 16}, {"LTAI", 12}, // AWS, Alibaba Cloud
	{"AIza", 30}, {"ya29.", 20}, {"GOCSPX-", 20}, // Google
	{"xoxb-", 20}, {"xoxp-", 20}, {"xoxa-", 20}, {"xoxr-", 20}, {"xoxs-", 20}, {"xapp-", 20}, // Slack
	{"sk_live_", 16}, {"sk_test_", 16}, {"rk_live_", 16}, {"rk_test_", 16}, {"whsec_", 20}, // Stripe
	{"npm_", 36}, {"pypi-", 40}, {"rubygems_", 40}, {"dckr_pat_", 20}, // registries
	{"dop_v1_", 40}, {"doo_v1_", 40}, // DigitalOcean
	{"shpat_", 32}, {"shpss_", 32}, // Shopify
	{"SG.", 40},             // SendGrid
	{"hvs.", 24},            // Vault
	{"dapi", 32},            // Databricks
	{"glsa_", 32},           // Grafana
	{"lin_api_", 32},        // Linear
	{"ntn_", 40},            // Notion
	{"sbp_", 40},            // Supabase
	{"tskey-", 20},          // Tailscale
	{"ATATT", 40},           // Atlassian
	{"AGE-SECRET-KEY-", 40}, // age
	{"eyJ", 30},             // JSON Web Tokens
}

const (
	// shortestRun is how many letters and digits in a row tell a token from a hyphenated name.
	shortestRun = 10
	// shortestPart is the least length of a token's part after a dot. A shorter one may be a host or an extension.
	shortestPart = 16
)

// tokens hides what follows a provider's prefix. The prefix stays, to say what kind of secret it was.
func tokens(text string) string {
	r := redaction{text: text}
	for at := 0; at < len(text); {
		end, longest := tokenEnd(text, at)
		if longest >= shortestRun && end-at >= 16 {
			if start := secretStart(text, at, end); start >= 0 {
				r.hide(start, end)
			}
		}
		at = end + 1
	}
	return r.String()
}

// tokenEnd returns the end of the word at start, with any long parts after dots, and its longest run of letters and digits.
func tokenEnd(text string, start int) (end, longest int) {
	for end = start; ; end++ {
		runEnd := span(text, end, isAlnum)
		longest, end = max(longest, runEnd-end), runEnd
		if end == len(text) || !isWord(text[end]) && (text[end] != '.' || !isTokenPart(text[end+1:span(text, end+1, isWord)])) {
			return end, longest
		}
	}
}

func isTokenPart(part string) bool {
	return len(part) >= shortestPart && !only(part, func(c byte) bool { return isLower(c) || c == '-' })
}

// secretStart returns where the secret begins in text[start:end], or -1.
func secretStart(text string, start, end int) int {
	for at := start; at < end; at++ {
		if !startsWord(text, at) {
			continue
		}
		for i := range shapes {
			s := &shapes[i]
			if s.prefix[0] == text[at] && strings.HasPrefix(text[at:end], s.prefix) && end-at-len(s.prefix) >= s.shortest {
				return at + len(s.prefix)
			}
		}
	}
	return -1
}

// startsWord reports whether text[at] follows punctuation, an escape such as \n or %20, or an option such as -p.
func startsWord(text string, at int) bool {
	return at == 0 || !isAlnum(text[at-1]) ||
		at >= 2 && text[at-2] == '\\' ||
		at >= 3 && (text[at-3] == '%' || text[at-3:at-1] == " -")
}
