package settings

import (
	"strings"
	"sync"

	"automode-ls/settings/jsonc"
)

// A keyID indexes keys.
type keyID uint8

const (
	keyAllow keyID = iota
	keyAsk
	keyDeny
	keyHintsAllow
	keySoftDeny
	keyHardDeny
	keyHintsDeny
	keyEnvironment
	keyClassifyAllShell
	keyStage1Ms
	keyStage2Ms
	keyStage2Thinking
	keyForwardArguments
	keyToolsAllowed
	keyToolsExclude
	keyContextFiles
	keyIncludeDirectories
	keyFastModel
	keyModelName
	keyModelBaseURL
	keyThinkingMandatory
	keyProviders
	keyProviderProtocol
	keyAuthType
	keyBaseURL
	keyAPIKey
	keyEnv
	keyAcknowledged
	keyCount
)

// A shape is the type of a key's value, in the words that messages use.
type shape string

const (
	ruleList     shape = "a list of rules"
	textList     shape = "a list of strings"
	textOrList   shape = "a string or a list of strings"
	plainText    shape = "a string"
	boolean      shape = "true or false"
	milliseconds shape = "a number"
	object       shape = "an object"
)

func (s shape) isList() bool { return s == ruleList || s == textList || s == textOrList }

func (s shape) admits(kind jsonc.Kind) bool {
	switch kind {
	case jsonc.List:
		return s.isList()
	case jsonc.String:
		return s == plainText || s == textOrList
	case jsonc.True, jsonc.False:
		return s == boolean
	case jsonc.Number:
		return s == milliseconds
	}
	return kind == jsonc.Object && s == object
}

type trait uint8

const (
	// guards marks a list that applies without trust, and whose wrong type breaks the file.
	guards trait = 1 << iota
	// restricts marks a list that a later duplicate of its key must not cancel.
	restricts
	// secret marks a value that is never shown.
	secret
	// deprecated marks a key that completion does not offer.
	deprecated
)

// A key is one setting. Loading, diagnostics, completion, hover and the reference in docs/ all come from here.
type key struct {
	path   string
	shape  shape
	traits trait
	// byDefault is the JSON of the value that applies when no file has the key.
	byDefault string
	// flatName is the top-level name that the key has in a file without $version.
	flatName string
	// doc is Markdown, on one line.
	doc string
}

func (k *key) is(traits trait) bool { return k.traits&traits != 0 }

var keys = [keyCount]key{
	keyAllow: {path: "permissions.allow", shape: ruleList,
		doc: "Calls that run without review. Deny and ask rules come first, writes to protected paths are still reviewed, and over-broad rules are suspended in Auto Mode."},
	keyAsk: {path: "permissions.ask", shape: ruleList, traits: guards | restricts,
		doc: "Calls that always need a person's approval."},
	keyDeny: {path: "permissions.deny", shape: ruleList, traits: guards | restricts,
		doc: "Calls that are refused in every mode. The classifier never sees them."},
	keyHintsAllow: {path: "permissions.autoMode.hints.allow", shape: textList,
		doc: "Actions, in plain language, that the classifier should approve. The first 50 count, each up to 200 characters."},
	keySoftDeny: {path: "permissions.autoMode.hints.softDeny", shape: textList, traits: restricts,
		doc: "Actions that the classifier should block unless the user's latest request asks for exactly that. The first 50 count, each up to 200 characters."},
	keyHardDeny: {path: "permissions.autoMode.hints.hardDeny", shape: textList, traits: restricts,
		doc: "Actions that the classifier must block whatever the user asks. Allow rules still pass; a deny rule stops those too. The first 50 count, each up to 200 characters."},
	keyHintsDeny: {path: "permissions.autoMode.hints.deny", shape: textList, traits: restricts | deprecated,
		doc: "Deprecated: use `softDeny`. Its entries follow those of `softDeny` and share their limit."},
	keyEnvironment: {path: "permissions.autoMode.environment", shape: textList,
		doc: "Facts about the project and the machine that the classifier should know. The first 20 count, each up to 200 characters."},
	keyClassifyAllShell: {path: "permissions.autoMode.classifyAllShell", shape: boolean, byDefault: "false",
		doc: "Send every shell command to the classifier, also read-only ones and those that an allow rule covers."},
	keyStage1Ms: {path: "permissions.autoMode.classifier.timeouts.stage1Ms", shape: milliseconds, byDefault: "10000",
		doc: "Milliseconds to wait for the classifier's quick verdict before asking a person. At least 1000."},
	keyStage2Ms: {path: "permissions.autoMode.classifier.timeouts.stage2Ms", shape: milliseconds, byDefault: "30000",
		doc: "Milliseconds to wait for the classifier's review of a block before asking a person. At least 1000."},
	keyStage2Thinking: {path: "permissions.autoMode.classifier.thinking.stage2Enabled", shape: boolean, byDefault: "false",
		doc: "Leave the model's thinking on while it reviews a block."},
	keyForwardArguments: {path: "permissions.autoMode.mcp.forwardArguments", shape: boolean, byDefault: "false",
		doc: "Show the classifier the arguments of MCP tools, not only their names."},
	keyToolsAllowed: {path: "tools.allowed", shape: ruleList, flatName: "allowedTools",
		doc: "More allow rules, after `permissions.allow`."},
	keyToolsExclude: {path: "tools.exclude", shape: ruleList, traits: guards | restricts, flatName: "excludeTools",
		doc: "More deny rules, after `permissions.deny`."},
	keyContextFiles: {path: "context.fileName", shape: textOrList, traits: restricts, flatName: "contextFileName",
		doc: "Names of files that instruct the agent. Writes to them are reviewed, like writes to `QWEN.md` and `AGENTS.md`."},
	keyIncludeDirectories: {path: "context.includeDirectories", shape: textList, flatName: "includeDirectories",
		doc: "More folders that count as the workspace. `~` is the home folder, a relative path starts at the workspace, and missing folders are skipped."},
	keyFastModel: {path: "fastModel", shape: plainText,
		doc: "The classifier's model, as `id` or `openai:id`. Without it the main model is used."},
	keyModelName: {path: "model.name", shape: plainText, flatName: "model",
		doc: "The main model. It comes before `OPENAI_MODEL` and `QWEN_MODEL`."},
	keyModelBaseURL: {path: "model.baseUrl", shape: plainText, traits: secret,
		doc: "Picks among entries of `modelProviders` that have the same `id`."},
	keyThinkingMandatory: {path: "model.generationConfig.thinkingMandatory", shape: boolean, byDefault: "false",
		doc: "The main model refuses requests that switch its thinking off."},
	keyProviders: {path: "modelProviders", shape: object, traits: secret,
		doc: "For each provider, such as `openai`, a list of models with `id`, `baseUrl`, `envKey` (the variable that holds the key) and `generationConfig.thinkingMandatory`."},
	keyProviderProtocol: {path: "providerProtocol", shape: object,
		doc: "Maps a provider of your own in `modelProviders` to its protocol, such as `openai`."},
	keyAuthType: {path: "security.auth.selectedType", shape: plainText, flatName: "selectedAuthType",
		doc: "The protocol of the main model. The classifier can share that model when this is `openai` or `openai-responses`, or is not set."},
	keyBaseURL: {path: "security.auth.baseUrl", shape: plainText, traits: secret,
		doc: "The endpoint, when neither the model's provider entry nor `OPENAI_BASE_URL` gives one."},
	keyAPIKey: {path: "security.auth.apiKey", shape: plainText, traits: secret,
		doc: "The key, when neither the model's provider entry nor `OPENAI_API_KEY` gives one."},
	keyEnv: {path: "env", shape: object, traits: secret,
		doc: "Values for the model's variables, used when neither the environment nor a `.env` file has them."},
	keyAcknowledged: {path: "ui.autoModeAcknowledged", shape: boolean, byDefault: "false",
		doc: "The first-run notice has been seen. It counts only in the user's file."},
}

// groupDocs describes the objects that hold keys. Only those under `permissions` hold no keys but ours.
var groupDocs = [][2]string{
	{"permissions", "Rules for tool calls, and the settings of Auto Mode."},
	{"permissions.autoMode", "How the classifier judges the calls that no rule or fast path decides."},
	{"permissions.autoMode.hints", "Your own policy for the classifier, in plain language. It adds to the built-in one."},
	{"permissions.autoMode.classifier", "Time limits and thinking of the classifier's two stages."},
	{"permissions.autoMode.classifier.timeouts", "How long each stage may take."},
	{"permissions.autoMode.classifier.thinking", "Whether the model may think before it answers."},
	{"permissions.autoMode.mcp", "What the classifier sees of MCP calls."},
}

// A branch is a key, or an object on the way to keys.
type branch struct {
	name, path string
	// id is keyCount for an object on the way.
	id       keyID
	children []*branch
}

func (b *branch) isKey() bool { return b.id != keyCount }

// isOurs reports whether every key below b is known to us.
func (b *branch) isOurs() bool { return strings.HasPrefix(b.path, "permissions") }

// child returns nil for an unknown name, and on a nil branch.
func (b *branch) child(name string) *branch {
	if b == nil {
		return nil
	}
	for _, child := range b.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

func (b *branch) shape() shape {
	if b.isKey() {
		return keys[b.id].shape
	}
	return object
}

func (b *branch) doc() string {
	if b.isKey() {
		return keys[b.id].doc
	}
	for _, group := range groupDocs {
		if group[0] == b.path {
			return group[1]
		}
	}
	return ""
}

var keyTree = sync.OnceValue(func() *branch {
	root := &branch{id: keyCount}
	for id := range keyCount {
		at := root
		for name := range strings.SplitSeq(keys[id].path, ".") {
			if at.child(name) == nil {
				path := strings.TrimPrefix(at.path+"."+name, ".")
				at.children = append(at.children, &branch{name: name, path: path, id: keyCount})
			}
			at = at.child(name)
		}
		at.id = id
	}
	return root
})

// find follows names from the top, and returns nil where they leave our keys.
func find(names ...string) *branch {
	at := keyTree()
	for _, name := range names {
		at = at.child(name)
	}
	return at
}

// steps returns a key's path as package jsonc takes it.
func (id keyID) steps() []any {
	var steps []any
	for name := range strings.SplitSeq(keys[id].path, ".") {
		steps = append(steps, name)
	}
	return steps
}

// offered returns the names below b that a person should use.
func (b *branch) offered() []string {
	var names []string
	for _, child := range b.children {
		if !child.isKey() || !keys[child.id].is(deprecated) {
			names = append(names, child.name)
		}
	}
	return names
}
