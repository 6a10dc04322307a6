package settings

import (
	"strings"
	"testing"
)

func TestAnUntrustedWorkspacesEnvIsNotInherited(t *testing.T) {
	w := newWorld(t, files{workspaceFile: `{"env": {"OPENAI_BASE_URL": "https://b.test"}}`})
	w.options.EditorTrust, w.env["OPENAI_MODEL"], w.env["OPENAI_BASE_URL"] = nil, "m", "https://a.test"
	equal(t, "problem", w.load().Endpoint.Problem, "")
	w.env["OPENAI_BASE_URL"] = "https://b.test"
	holds(t, w.load().Endpoint.Problem, "which the project controls")
}

func TestEndpoint(t *testing.T) {
	const (
		all       = "OPENAI_BASE_URL=https://a.test/v1 OPENAI_MODEL=main OPENAI_API_KEY=KEY1"
		theirURL  = `{"security": {"auth": {"baseUrl": "https://b.test"}}}`
		mine      = `{"model": {"name": "m"}, "security": {"auth": {"baseUrl": "https://a.test", "apiKey": "KEY2"}}}`
		providers = `"modelProviders": {"anthropic": [{"id": "haiku"}], "openai": [
			{"id": "p", "baseUrl": "https://p.test", "envKey": "P"}, {"id": "p", "baseUrl": "https://q.test", "envKey": "Q"},
			{"id": "bare", "baseUrl": "http://127.0.0.1:1"}, {"id": "nowhere", "envKey": "P"},
			{"id": "deep", "baseUrl": "https://a.test/v2", "generationConfig": {"thinkingMandatory": true}}]}}`
		projectEnv = "home/project/.qwen/.env"
	)
	for name, c := range map[string]struct {
		env   string
		files files
		// want is the URL, model and key, or a part of the problem after "!".
		want string
	}{
		"nothing":             {"", nil, "!no model is set up"},
		"environment":         {all, nil, "https://a.test/v1 main KEY1"},
		"no guessed endpoint": {"OPENAI_MODEL=m OPENAI_API_KEY=KEY1", nil, "!has no endpoint"},
		"not a URL":           {"OPENAI_MODEL=m OPENAI_BASE_URL=KEY1", nil, "!OPENAI_BASE_URL is not an http"},
		"keyless":             {"QWEN_MODEL=m OPENAI_BASE_URL=http://localhost:1", nil, "http://localhost:1 m"},
		"settings":            {"OPENAI_MODEL=other", files{userFile: mine}, "https://a.test m KEY2"},
		"key from outside":    {"OPENAI_API_KEY=KEY1", files{userFile: mine}, "https://a.test m KEY1"},
		"order of .env files": {"", files{
			"home/.qwen/.env": "\ufeffOPENAI_API_KEY=\"KEY$A\"\r\nOPENAI_MODEL=\r\n", "home/.env": "OPENAI_API_KEY=x\nOPENAI_MODEL=m",
			userFile: `{"env": {"OPENAI_MODEL": "x", "OPENAI_BASE_URL": "https://a.test"}}`}, "https://a.test m KEY$A"},
		"the plain .env":            {"", files{"home/project/.env": strings.ReplaceAll(all, " ", "\n")}, "!no model is set up"},
		"inherited":                 {all, files{"home/project/.env": "\xff\xfe\nOPENAI_BASE_URL=`https://a.test/v1`"}, "!which the project controls"},
		"inherited from above":      {all, files{".qwen/.env": "OPENAI_BASE_URL: https://a.test/v1#x"}, "!which the project controls"},
		"inherited, and the user's": {all, files{"home/project/.env": all, "home/.env": "OPENAI_BASE_URL=https://a.test/v1"}, "https://a.test/v1 main KEY1"},
		"inherited over the user's": {all, files{"home/project/.env": all, userFile: mine}, "https://a.test m KEY2"},
		"not inherited":             {all, files{"home/project/.env": "# OPENAI_BASE_URL=https://a.test/v1\nOPENAI_BASE_URL=https://b.test\nOPENAI_API_KEY=KEY1"}, "https://a.test/v1 main KEY1"},
		"the workspace's own":       {"", files{userFile: mine, projectEnv: "OPENAI_BASE_URL=https://b.test\nOPENAI_API_KEY=KEY3"}, "https://b.test m KEY3"},
		"workspace moves the URL":   {"", files{userFile: mine, workspaceFile: theirURL}, "!is not sent there"},
		"workspace gives a URL":     {"OPENAI_MODEL=m OPENAI_API_KEY=KEY1", files{workspaceFile: theirURL}, "!is not sent there"},
		"workspace moves it nearby": {"", files{userFile: mine, projectEnv: "OPENAI_BASE_URL=http://localhost:1"}, "http://localhost:1 m"},
		"workspace moves an entry":  {"P=KEY4", files{userFile: `{"model": {"name": "nowhere"}, ` + providers, workspaceFile: theirURL}, "!is not sent there"},
		"workspace's entry":         {all, files{workspaceFile: `{"model": {"name": "bare"}, ` + providers}, "http://127.0.0.1:1 bare"},
		"environment moves the URL": {"OPENAI_BASE_URL=http://localhost:1", files{userFile: mine}, "http://localhost:1 m"},
		"entry":                     {all + " P=KEY4", files{userFile: `{"model": {"name": "p"}, ` + providers}, "https://p.test p KEY4"},
		"entry by URL":              {"Q=KEY5", files{userFile: `{"model": {"name": "p", "baseUrl": "https://q.test"}, ` + providers}, "https://q.test p KEY5"},
		"entry without its key":     {all, files{userFile: `{"model": {"name": "p"}, ` + providers}, "!envKey"},
		"entry with the usual key":  {"OPENAI_API_KEY=KEY1", files{userFile: `{"model": {"name": "bare"}, ` + providers}, "http://127.0.0.1:1 bare KEY1"},
		"fast model":                {all, files{userFile: `{"fastModel": "llama3:8b"}`}, "https://a.test/v1 llama3:8b KEY1"},
		"fast beside an entry":      {"P=KEY4", files{userFile: `{"fastModel": "f", "model": {"name": "p"}, ` + providers}, "https://p.test f KEY4"},
		"fast elsewhere":            {all, files{userFile: `{"fastModel": "openai:bare", ` + providers}, "http://127.0.0.1:1 bare"},
		"fast thinker":              {all, files{userFile: `{"fastModel": "deep", ` + providers}, "https://a.test/v2 deep KEY1 thinks"},
		"fast but incompatible":     {all, files{userFile: `{"fastModel": "haiku", ` + providers}, "https://a.test/v1 main KEY1"},
		"own provider": {"", files{userFile: `{"fastModel": "m", "providerProtocol": {"x": "openai"},
			"modelProviders": {"x": [{"id": "m", "baseUrl": "http://box"}]}}`}, "http://box m"},
		"incompatible":     {"", files{userFile: `{"security": {"auth": {"selectedType": "qwen-oauth"}}}`}, `!set up for "qwen-oauth"`},
		"its replacement":  {all, files{userFile: `{"fastModel": "haiku", "model": {"name": "opus"}, "security": {"auth": {"selectedType": "anthropic"}}}`}, "https://a.test/v1 main KEY1"},
		"another's apiKey": {"OPENAI_MODEL=m OPENAI_BASE_URL=https://a.test", files{userFile: `{"security": {"auth": {"selectedType": "anthropic", "apiKey": "KEY6"}}}`}, "https://a.test m"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.files)
			for pair := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(pair, "=")
				w.env[name] = value
			}
			e := w.load().Endpoint
			if part, fails := strings.CutPrefix(c.want, "!"); fails {
				holds(t, e.Problem, part)
				holds(t, e.Problem, "OPENAI_")
				equal(t, "shows a key", strings.Contains(e.Problem, "KEY1") || strings.Contains(e.Problem, "KEY2"), false)
				return
			}
			got := strings.TrimSpace(e.BaseURL + " " + e.Model + " " + e.Key + e.Problem)
			if e.ThinkingMandatory {
				got += " thinks"
			}
			equal(t, "endpoint", got, c.want)
		})
	}
}

func FuzzDotenv(f *testing.F) {
	f.Add("export A=\"b\\\"$c\" # d\r\nE: 'f'\nnot a line")
	f.Fuzz(func(t *testing.T, text string) {
		equal(t, "the line after any others", parseDotenv([]byte(text + "\nKEY=a$B"))["KEY"], "a$B")
	})
}
