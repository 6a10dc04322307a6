package rule

import (
	"strings"
	"sync"
)

// A launcher says how a program's arguments choose the code that it runs.
type launcher uint8

const (
	// plain programs run no code that their operands name.
	plain launcher = iota
	// anything lets any argument choose code: one more target, a remote command, a package's install script.
	anything
	// interpreter runs the script that comes first, or else code from an option or standard input.
	interpreter
	// wrapper runs the command that follows its options.
	wrapper
	// wrapperAfterOperand is a wrapper that takes one operand first, as in `timeout 5 make`.
	wrapperAfterOperand
	// dispatcher has subcommands or named scripts, some of which launch code.
	dispatcher
	// dispatcherOrWrapper is a dispatcher that runs any other word as a program.
	dispatcherOrWrapper
)

// launchers lists programs, and subcommands as `program:sub`.
var launchers = [...]string{
	anything: `
		eval trap alias for select case function ssh mosh su runuser sg script watch parallel entr at batch
		tmux screen cmd start start-process invoke-expression iex invoke-command wsl nix-shell expect gdb lldb
		make gmake bmake nmake ninja just task rake invoke nox tox gradle gradlew mvn mvnw sbt ant lein mage
		nodemon concurrently watchexec hyperfine npm-run-all run-s run-p vim vi nvim ex emacs rundll32 mshta
		git:-c git:--config-env git:--exec-path git:filter-branch git:bisect:run git:submodule:foreach
		git:rebase:-x git:rebase:--exec
		npm:install npm:i npm:add npm:init npm:create npm:explore npm:link
		pnpm:install pnpm:i pnpm:add pnpm:create yarn:add yarn:create yarn:global yarn:workspaces
		bun:install bun:i bun:add bun:create bun:-e bun:--eval bun:-p bun:--print deno:eval deno:repl deno:install
		pip:install pip:download pip:wheel uv:add uv:pip:install uv:tool:install pipx:install pipx:inject
		poetry:add pdm:add pipenv:install gem:install gem:exec cargo:install cargo:run cargo:r cargo:watch
		composer:require composer:create-project dotnet:run dotnet:tool dotnet:msbuild
		docker:run docker:exec docker:create docker:container:run docker:container:exec docker:container:create
		docker:compose:run docker:compose:exec docker-compose:run docker-compose:exec
		podman:run podman:exec podman:create podman:container podman:compose nerdctl:run nerdctl:exec
		kubectl:exec kubectl:run kubectl:debug nix:run nix:shell nix:develop mise:exec mise:x direnv:exec
		rails:runner rails:r vagrant:ssh`,
	interpreter: `
		sh bash zsh fish csh tcsh dash ash ksh mksh nu xonsh elvish pwsh powershell source .
		python pythonw py pypy ipython node nodejs tsx ts-node vite-node zx qjs ruby jruby irb perl raku php lua luajit
		julia r rscript groovy java jshell kotlin scala clojure clj bb elixir erl escript runghc runhaskell ghci
		ocaml racket guile sbcl tclsh wish awk gawk mawk nawk osascript cscript wscript pdb cprofile runpy timeit
		go:run deno:run dotnet:exec dotnet:fsi dotnet:script dart:run swift:run zig:run coverage:run`,
	wrapper: `
		sudo doas pkexec run0 env xargs nohup nice ionice time command builtin exec setsid stdbuf unbuffer caffeinate
		busybox toybox strace ltrace valgrind unshare nsenter firejail bwrap systemd-run xvfb-run fakeroot proxychains
		arch xcrun call noglob nocorrect cross-env dotenv corepack
		do then else elif if while until coproc ! {
		npx pnpx bunx uvx dlx npm:exec npm:x pnpm:exec pnpm:dlx yarn:exec yarn:dlx bun:x
		uv:run uv:tool:run pipx:run poetry:run pipenv:run pdm:run hatch:run rye:run pixi:run conda:run mamba:run
		micromamba:run bundle:exec composer:exec rbenv:exec pyenv:exec asdf:exec volta:run stack:exec cabal:exec opam:exec`,
	wrapperAfterOperand: `timeout gtimeout chroot flock taskset chrt gosu rustup:run`,
	dispatcher: `
		npm npm:run npm:run-script deno deno:task go go:tool cargo rustup uv uv:pip uv:tool pip pipx poetry pipenv pdm
		hatch rye pixi conda mamba micromamba bundle gem composer composer:run composer:run-script dotnet dart swift zig
		mix mix:run stack cabal opam bazel bazel:run nix mise mise:run asdf rbenv pyenv volta direnv coverage rails vagrant
		docker docker:container docker:compose docker-compose podman nerdctl kubectl`,
	dispatcherOrWrapper: `yarn yarn:run pnpm pnpm:run bun bun:run`,
}

func launcherOf(name string) launcher { return launchersByName()[name] }

var launchersByName = sync.OnceValue(func() map[string]launcher {
	byName := make(map[string]launcher, 400)
	for kind, names := range launchers {
		for name := range strings.FieldsSeq(names) {
			byName[name] = launcher(kind)
		}
	}
	return byName
})
