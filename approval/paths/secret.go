package paths

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"automode-ls/approval/effect"
	"automode-ls/classifier/mask"
)

// stores hold credentials wherever they lie.
var stores = names{
	".ssh", ".aws", ".gnupg", ".kube", ".azure", ".oci", ".password-store", ".netrc", "_netrc", ".git-credentials", ".pgpass", ".pypirc",
	".my.cnf", ".vault-token", ".s3cfg", ".boto", ".htpasswd", ".docker/config.json", ".cargo/credentials*", ".gem/credentials",
	".config/gh", ".config/hub", ".config/glab-cli", ".config/gcloud", ".config/git/credentials", ".config/op", ".config/rclone", ".config/sops",
	".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".qwen/oauth_creds.json",
	".gemini/mcp-oauth-tokens*", ".qwen/mcp-oauth-tokens*",
}

// homeStores hold credentials in a home folder, while a project's file of the same name seldom does.
var homeStores = names{
	".npmrc", ".yarnrc.yml", ".docker", ".terraform.d", ".terraformrc", ".m2/settings*.xml", ".gradle/gradle.properties", ".bundle/config",
	".composer/auth.json", ".config/composer/auth.json", ".config/containers/auth.json", ".config/github-copilot", ".config/doctl",
	".config/configstore", ".config/netlify", ".config/stripe", ".config/pypoetry/auth.toml", ".config/.wrangler", ".wrangler/config", ".fly", ".pulumi/credentials.json",
	".nuget/nuget/nuget.config", ".cache/huggingface/*token*", ".huggingface", ".kaggle", ".databrickscfg", ".authinfo*", ".mylogin.cnf",
	".claude.json*", ".claude/settings*.json", ".qwen/settings*.json", ".gemini/settings.json", ".codex/config.toml", ".cursor/mcp.json",
	".copilot/config.json", ".local/share/opencode/auth.json", ".*_history", ".local/share/fish/fish_history", ".local/share/keyrings", ".local/share/kwalletd",
	".mozilla", ".config/google-chrome", ".config/chromium", ".config/bravesoftware", ".config/microsoft-edge",
	"library/keychains", "library/cookies", "library/application support/google/chrome", "library/application support/firefox",
	"appdata/roaming/github cli", "appdata/roaming/gcloud", "appdata/roaming/gnupg", "appdata/roaming/mozilla", "appdata/local/google/chrome",
	"appdata/*/microsoft/credentials",
}

// systemStores are matched from the top.
var systemStores = names{
	"etc/shadow*", "etc/gshadow*", "etc/master.passwd", "etc/sudoers*", "etc/ssh/ssh_host_*key", "etc/ssl/private", "etc/krb5.keytab", "etc/environment",
	"etc/kubernetes", "etc/wireguard", "etc/networkmanager/system-connections", "etc/qwen-code",
	"run/secrets", "run/credentials", "run/user/*/keyring", "var/run/secrets", "proc/kcore", "proc/*/environ", "home/*/.ssh", "users/*/.ssh", "root/.ssh",
}

// harmlessDevices is all of /dev that may be read: the rest includes disks, memory and terminals.
var harmlessDevices = names{"dev/null", "dev/zero", "dev/random", "dev/urandom", "dev/stdin", "dev/stdout", "dev/stderr", "dev/shm"}

var secretFiles = names{
	".env", ".env.*", ".env-*", ".env_*", ".env~", "*.env", ".envrc", ".dev.vars", ".flaskenv", ".secrets",
	"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.keytab",
	"credentials.json", "client_secret*.json", "service-account*.json", "service_account*.json", "kubeconfig", "*.kubeconfig", "*.tfstate", "*.tfstate.backup",
	"secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml",
}

// publicFiles look like secretFiles and are not.
var publicFiles = names{"*.example", "*.sample", "*.template", "*.tmpl", "*.dist", "example.env", "sample.env", "template.env", "*.pub", "*.md", ".env.d.ts"}

// configFiles sometimes hold a token, so they are secret when they do.
var configFiles = names{".npmrc", ".yarnrc.yml", ".git/config", ".gitconfig", ".mcp.json", ".qwen/settings*.json", ".claude/settings*.json",
	".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile"}

// bulkFolders are left out of the look for secrets in a workspace: their keys are other people's, or test data.
var bulkFolders = names{".git", "node_modules", "vendor", ".venv", "venv", "site-packages", ".tox", "__pycache__", "target", "testdata", "fixtures"}

const (
	// testDataDepth is how many folders below the top of a search a file that git tracks is taken for test data.
	testDataDepth               = 2
	maxConfigBytes, maxKeyBytes = 256 << 10, 16 << 10
)

// Secret reports whether using a location in this way may reveal a credential.
func (w *Workspace) Secret(location Location, use effect.File, search *Search) bool {
	for form := range location.Forms {
		folded := Fold(form)
		if w.inStore(folded) || use.Tree != nil && w.holdsStore(folded) {
			return true
		}
		if use.Access == effect.List {
			continue
		}
		if !location.Folder && isSecretFile(folded) || location.File && holdsSecret(form, folded) {
			return true
		}
	}
	if use.Access == effect.List || use.Tree == nil {
		return false
	}
	return slices.ContainsFunc(use.Tree.Names, aimsAtSecrets) || location.Folder && w.opensSecret(location, use.Tree, search)
}

func (w *Workspace) inStore(folded string) bool {
	counted, inside := w.counted(folded)
	if stores.match(counted) {
		return true
	}
	for _, home := range w.Home {
		if rest, ok := POSIX.Below(Fold(home), folded); ok && (homeStores.matchFromTop(rest) || stores.matchFromTop(rest)) {
			return true
		}
	}
	if inside {
		return false
	}
	system := strings.TrimPrefix(folded, "/private")
	return homeStores.match(folded) && !configFiles.match(folded) || systemStores.matchFromTop(system) ||
		strings.HasPrefix(system, "/dev/") && !harmlessDevices.matchFromTop(system) ||
		w.userFolder != "" && path.Dir(folded) == Fold(w.userFolder) && strings.HasSuffix(folded, ".json")
}

// holdsStore reports whether a folder is one in which credential stores are kept, existing or not.
func (w *Workspace) holdsStore(folded string) bool {
	for _, home := range w.Home {
		rest, below := POSIX.Below(Fold(home), folded)
		if Within(folded, Fold(home)) || below && (stores.heldBy(rest) || homeStores.heldBy(rest)) {
			return true
		}
	}
	_, inside := w.counted(folded)
	return !inside && (folded == "/dev" || systemStores.heldBy(strings.TrimPrefix(folded, "/private")))
}

func isSecretFile(folded string) bool {
	return secretFiles.matchBase(folded) && !publicFiles.matchBase(folded)
}

// holdsSecret looks into the files whose names leave it open: configuration, and those with no extension, as ssh-keygen writes keys.
func holdsSecret(name, folded string) bool {
	if configFiles.match(folded) {
		text, whole := ReadFile(name, maxConfigBytes)
		return !whole || mask.Secrets(string(text)) != string(text)
	}
	if path.Ext(folded) != "" {
		return false
	}
	text, _ := ReadFile(name, maxKeyBytes)
	first, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.HasPrefix(first, []byte("-----BEGIN")) && bytes.Contains(first, []byte("PRIVATE KEY"))
}

// aimsAtSecrets reports whether a glob picks out secret files rather than files at large.
func aimsAtSecrets(glob string) bool {
	glob = FoldCase(glob)
	matches := func(name string) bool { return doublestar.MatchUnvalidated(glob, name) }
	if matches("notes.txt") {
		return false
	}
	literal := strings.ReplaceAll(glob, "*", "")
	return isSecretFile(literal) || stores.match(literal) ||
		slices.ContainsFunc([]string{".env", ".env.local", ".env.production", "id_rsa", "id_ed25519", "server.pem", "server.key", "credentials"}, matches)
}

// opensSecret reports whether a recursive read would open an existing secret file, or is too large to tell.
func (w *Workspace) opensSecret(top Location, tree *effect.Tree, search *Search) bool {
	key := fmt.Sprintf("%q %#v", top.Real[0], *tree)
	found, known := search.secrets[key]
	if known {
		return found
	}
	inside := w.Contains(top)
	finished := search.Walk(top.Real[0], tree, func(name string, folder bool) Step {
		rest, below := Native.Below(top.Real[0], name)
		own := inside && below
		if own && !strings.HasPrefix(rest, ".") && !strings.Contains(rest, "/.") {
			// No store lies here, so only the last name matters. Most of a workspace takes this short way.
			found = !folder && isSecretFile(Fold(path.Base(name)))
		} else {
			folded := Fold(name)
			found = !folder && isSecretFile(folded) || w.inStore(folded) || !below && w.holdsStore(folded)
		}
		depth := strings.Count(rest, "/")
		found = found && !search.PassesBy(tree, name) && (!own || depth < testDataDepth || !search.tracks(name))
		switch {
		case found:
			return Stop
		case folder && own && (bulkFolders.matchBase(FoldCase(rest)) || tree.OnlyTracked && depth+1 >= testDataDepth):
			return Skip
		}
		return Enter
	})
	if search.secrets == nil {
		search.secrets = map[string]bool{}
	}
	search.secrets[key] = found || !finished
	return search.secrets[key]
}
