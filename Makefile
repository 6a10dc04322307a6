export CGO_ENABLED = 0
export AUTOMODE_TOOLS ?= $(HOME)/.cache/automode-ls-tools

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS = -s -w -X main.version=$(VERSION)

.PHONY: build test lint

build:
	go build -ldflags '$(LDFLAGS)' -o bin/automode-ls ./cmd/automode-ls

test:
	go test ./...

lint:
	.ci/tools golangci-lint
	$(AUTOMODE_TOOLS)/golangci-lint/bin/golangci-lint run
