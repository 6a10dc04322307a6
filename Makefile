export CGO_ENABLED = 0
# Where the editors, agents and linter that the tests use are installed.
export AUTOMODE_TOOLS ?= $(HOME)/.cache/automode-ls-tools

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
FUZZTIME ?= 2m

BINARY = bin/automode-ls$(shell go env GOEXE)
VSIX = bin/automode-ls.vsix
LDFLAGS = -s -w -X main.version=$(VERSION)
NODE_PATH_FIRST = PATH='$(AUTOMODE_TOOLS)/node/bin':"$$PATH"
NPM = $(NODE_PATH_FIRST) npm --prefix vscode-client --silent
E2E = $(NODE_PATH_FIRST) AUTOMODE_LS_BINARY='$(CURDIR)/$(BINARY)' AUTOMODE_VSIX='$(CURDIR)/$(VSIX)' .ci/isolated
# VS Code has its own names for systems and processors.
vscode_target = $(subst windows,win32,$(subst amd64,x64,$(1)))

.PHONY: build test lint cross vsix install dist e2e e2e-agents e2e-editors e2e-model bench soak fuzz clean

build:
	go build -ldflags '$(LDFLAGS)' -o $(BINARY) ./cmd/automode-ls

# RACE=1 adds the race detector, which needs a C compiler.
test:
	$(if $(RACE),CGO_ENABLED=1 go test -race,go test) ./...

vscode-client/node_modules: vscode-client/package-lock.json
	$(NPM) ci --no-audit --no-fund
	touch $@

# A cache shared between checkouts holds the paths of others, and lint fails once one of those is gone.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint: vscode-client/node_modules
	.ci/tools golangci-lint
	go mod tidy -diff
	'$(AUTOMODE_TOOLS)/golangci-lint/bin/golangci-lint' run
	$(NPM) run lint

cross:
	for system in linux darwin windows; do GOOS=$$system go build -o /dev/null ./cmd/automode-ls && GOOS=$$system go vet ./... || exit; done

vsix: build vscode-client/node_modules
	$(NPM) run package -- --target $(call vscode_target,$(shell go env GOOS)-$(shell go env GOARCH)) --server '$(CURDIR)/$(BINARY)' --out '$(CURDIR)/$(VSIX)'

install: build
	install -d '$(PREFIX)/bin'
	install $(BINARY) '$(PREFIX)/bin'
	@if command -v code >/dev/null; then $(MAKE) vsix && code --install-extension $(VSIX) --force; \
	else echo 'code is not on PATH, so the VS Code extension was not installed.'; fi

dist: vscode-client/node_modules
	rm -rf dist
	$(MAKE) $(addprefix dist-,$(PLATFORMS))
	cd dist && shasum -a 256 * >SHA256SUMS

dist-%: system = $(firstword $(subst -, ,$*))
dist-%: name = automode-ls-$(VERSION)-$*
dist-%: program = dist/$(name)/automode-ls$(if $(filter windows,$(system)),.exe)
dist-%:
	GOOS=$(system) GOARCH=$(lastword $(subst -, ,$*)) go build -trimpath -ldflags '$(LDFLAGS)' -o $(program) ./cmd/automode-ls
	$(NPM) run package -- --target $(call vscode_target,$*) --server '$(CURDIR)/$(program)' --out '$(CURDIR)/dist/$(name).vsix'
	cp -R README.md CHANGELOG.md LICENSE docs dist/$(name)
	cd dist && $(if $(filter windows,$(system)),zip -qr $(name).zip,tar -czf $(name).tar.gz) $(name)
	rm -r dist/$(name)

e2e: e2e-agents e2e-editors

e2e-agents: build
	.ci/tools agents
	$(E2E) go test -tags e2e -count 1 ./rpc/hook/e2e

e2e-editors: vsix
	.ci/tools agents code-server nvim
	$(NPM) test
	$(E2E) npm --prefix vscode-client run e2e

# ARGS=-short leaves out the scoring, which takes about an hour on two cores.
e2e-model:
	.ci/tools llama
	approval/eval/realmodel/run $(ARGS)

bench:
	go test -p 1 -run '^$$' -bench . -timeout 1h ./...

soak:
	go test -p 1 -tags soak -count 1 -timeout 1h ./approval ./rpc

fuzz:
	for package in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
	  go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package || exit; done; done

clean:
	rm -rf bin dist
