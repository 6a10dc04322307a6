version: "2"
run:
  build-tags: [e2e, soak, realmodel]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      # Imports point down: cmd, rpc, approval, classifier, settings, watch.
      rules:
        approval:
          files: ["${base-path}/approval/**", "!$test"]
          deny: [{ pkg: automode-ls/rpc }]
        classifier:
          files: ["${base-path}/classifier/**", "!$test"]
          deny: [{ pkg: automode-ls/rpc }, { pkg: automode-ls/approval }]
        settings:
          files: ["${base-path}/settings/**", "!$test"]
          deny: [{ pkg: automode-ls/rpc }, { pkg: automode-ls/approval }, { pkg: automode-ls/classifier }]
        watch:
          files: ["${base-path}/watch/**", "!$test"]
          deny: [{ pkg: automode-ls/rpc }, { pkg: automode-ls/approval }, { pkg: automode-ls/classifier }, { pkg: automode-ls/settings }]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [automode-ls]
