// Package langserver is the table of language servers, to which the user's file can add.
package langserver

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// Server is a row of the table of language servers.
type Server struct {
	Name string
	// Command is the program and its arguments. A row with none is turned off.
	Command []string
	// Files lists the extensions and whole file names that it reads. An entry ends in ":ID" if the protocol's id for
	// the language differs from the extension.
	Files []string
	// Markers lists file names or globs. The nearest folder that has one is the server's root, or else the repository's
	// root is.
	Markers []string

	// Install says how to get it.
	Install string
	// NeedsMarker limits the server to files that have a marker above them. Beside runs it in addition to a file's main
	// server.
	NeedsMarker, Beside bool
	// Options is the JSON for the initializationOptions of the initialize request.
	Options string
	// Settings is the JSON of an object that answers the server's questions about its configuration, by section.
	Settings string
	Env      []string
	// TSServer marks a server that pushes diagnostics in parts, without saying which is the last. We ask tsserver for
	// them instead.
	TSServer bool
	// Scans marks a server that gives incomplete answers until it has loaded the project, which its first diagnostics
	// signal.
	Scans bool
	// OnlyNews marks a server that pushes a file's diagnostics only when they or its text have changed, so that its
	// silence would have to stand for "no problems".
	OnlyNews bool
	// ReportsStatus marks a server that answers "no problems" while it loads the project, and says when it has done so.
	ReportsStatus bool
}

func row(command, files, markers, install string) Server {
	words := strings.Fields(command)
	return Server{
		Name: strings.Replace(words[0], "pyright-langserver", "pyright", 1), Command: words,
		Files: strings.Fields(files), Markers: strings.Fields(markers), Install: install,
	}
}

func (s Server) with(change func(*Server)) Server {
	change(&s)
	return s
}

// builtin is in order of preference.
var builtin = sync.OnceValue(func() []Server {
	const (
		script = ".ts:typescript .mts:typescript .cts:typescript .tsx:typescriptreact .js:javascript " +
			".mjs:javascript .cjs:javascript .jsx:javascriptreact"
		python  = ".py:python .pyi:python"
		project = "pyrightconfig.json pyproject.toml setup.py setup.cfg requirements.txt"
		ruby    = ".rb:ruby .rake:ruby"
		gradle  = "settings.gradle* pom.xml build.gradle*"
		many    = script + " " + python + " " + ruby + " .go .rs:rust .java .kt:kotlin .c .cpp .cs:csharp .php"
		npm     = "npm install -g "
		vscode  = npm + "vscode-langservers-extracted"
		// TypeScript 7 lacks the library that these servers load.
		compiler = " typescript@6"
	)
	marked := func(s *Server) { s.NeedsMarker = true }
	beside := func(s *Server) { s.NeedsMarker, s.Beside = true, true }
	scans := func(s *Server) { s.Scans = true }
	onlyNews := func(s *Server) { s.OnlyNews = true }
	return []Server{
		row("deno lsp", script, "deno.json deno.jsonc", "").with(marked).with(func(s *Server) {
			s.Options = `{"enable":true}`
		}),
		row("typescript-language-server --stdio", script, "tsconfig.json jsconfig.json package.json",
			npm+"typescript-language-server"+compiler).with(func(s *Server) {
			s.Options = `{"disableAutomaticTypingAcquisition":true,"tsserver":{"useSyntaxServer":"never"}}`
			s.TSServer = true
		}),
		row("pyright-langserver --stdio", python, project, npm+"pyright").with(scans),
		row("basedpyright-langserver --stdio", python, project, "").with(scans),
		row("jedi-language-server", python, project, ""),
		row("gopls", ".go", "go.work go.mod", "go install golang.org/x/tools/gopls@latest").with(func(s *Server) {
			s.Env = []string{"GOPROXY=off"}
		}),
		row("rust-analyzer", ".rs:rust", "Cargo.lock Cargo.toml", "rustup component add rust-analyzer").
			with(scans).with(func(s *Server) { s.Env, s.ReportsStatus = []string{"CARGO_NET_OFFLINE=true"}, true }),
		row("ruby-lsp", ruby, "Gemfile", "gem install ruby-lsp"),
		row("solargraph stdio", ruby, "Gemfile", ""),
		row("intelephense --stdio", ".php", "composer.json", npm+"intelephense"),
		row("csharp-ls", ".cs:csharp", "*.sln *.csproj", "dotnet tool install -g csharp-ls"),
		row("OmniSharp --languageserver", ".cs:csharp", "*.sln *.csproj", ""),
		row("fsautocomplete", ".fs:fsharp .fsi:fsharp .fsx:fsharp", "*.sln *.fsproj",
			"dotnet tool install -g fsautocomplete").
			with(func(s *Server) { s.Options = `{"AutomaticWorkspaceInit":true}` }),
		row("jdtls", ".java", gradle, ""),
		row("kotlin-lsp --stdio", ".kt:kotlin .kts:kotlin", gradle, ""),
		row("sourcekit-lsp", ".swift", "Package.swift", ""),
		row("dart language-server", ".dart", "pubspec.yaml", "").with(onlyNews),
		row("lua-language-server", ".lua", ".luarc.json .luarc.jsonc", "").with(onlyNews),
		// Without the build's flags clangd reports errors that are not there.
		row("clangd", ".c .h:cpp .cc:cpp .cpp .cxx:cpp .hh:cpp .hpp:cpp",
			"compile_commands.json build/compile_commands.json compile_flags.txt .clangd", "").
			with(marked).with(onlyNews),
		row("zls", ".zig", "build.zig", ""),
		row("haskell-language-server-wrapper --lsp", ".hs:haskell", "hie.yaml stack.yaml cabal.project *.cabal",
			"ghcup install hls"),
		row("elixir-ls", ".ex:elixir .exs:elixir", "mix.exs", ""),
		row("gleam lsp", ".gleam", "gleam.toml", "").with(onlyNews),
		row("ocamllsp", ".ml:ocaml .mli:ocaml", "dune-project", "opam install ocaml-lsp-server"),
		row("clojure-lsp", ".clj:clojure .cljs:clojure .cljc:clojure", "deps.edn project.clj", ""),
		row("terraform-ls serve", ".tf:terraform .tfvars:terraform-vars", ".terraform .terraform.lock.hcl", ""),
		row("nixd", ".nix", "flake.nix", ""),
		row("bash-language-server start", ".sh:shellscript .bash:shellscript", "",
			npm+"bash-language-server, and install shellcheck"),
		row("docker-langserver --stdio", "dockerfile .dockerfile", "", npm+"dockerfile-language-server-nodejs"),
		row("yaml-language-server --stdio", ".yaml .yml:yaml", "", npm+"yaml-language-server").
			with(func(s *Server) { s.Settings = `{"yaml":{"validate":true,"schemaStore":{"enable":false}}}` }),
		row("vscode-json-language-server --stdio", ".json .jsonc", "", vscode).
			with(func(s *Server) { s.Options = `{"handledSchemaProtocols":["file"]}` }),
		row("vscode-html-language-server --stdio", ".html .htm:html", "", vscode),
		row("vscode-css-language-server --stdio", ".css .scss .less", "", vscode),
		row("taplo lsp stdio", ".toml", "taplo.toml .taplo.toml", "").
			with(func(s *Server) { s.Settings = `{"evenBetterToml":{"schema":{"enabled":false,"catalogs":[]}}}` }),
		row("prisma-language-server --stdio", ".prisma", "package.json", npm+"@prisma/language-server"),
		row("vue-language-server --stdio", ".vue", "package.json", npm+"@vue/language-server"+compiler),
		row("svelteserver --stdio", ".svelte", "package.json", npm+"svelte-language-server"+compiler),
		row("opengrep lsp", many, ".opengrep.yml .semgrep.yml .semgrep", "").with(beside),
		row("ast-grep lsp", many, "sgconfig.yml", "").with(beside),
	}
})

// WithBuiltin returns the user's rows followed by the built-in ones. A user's row that has the name of a built-in one
// overrides that row's command, and its files and markers if it gives them.
func WithBuiltin(user []Server) (t []Server) {
	rest := slices.Clone(builtin())
	for _, u := range user {
		if i := slices.IndexFunc(rest, func(s Server) bool { return strings.EqualFold(s.Name, u.Name) }); i >= 0 {
			merged := rest[i]
			merged.Command = u.Command
			if u.Files != nil {
				merged.Files = u.Files
			}
			if u.Markers != nil {
				merged.Markers = u.Markers
			}
			u = merged
			rest = slices.Delete(rest, i, i+1)
		}
		t = append(t, u)
	}
	return slices.DeleteFunc(append(t, rest...), func(s Server) bool { return len(s.Command) == 0 })
}

// Language returns the protocol's id for a file, or "" for one that the server does not read.
func (s Server) Language(file string) string {
	for _, entry := range s.Files {
		name, id, named := strings.Cut(entry, ":")
		if !named {
			id = strings.TrimPrefix(name, ".")
		}
		if strings.EqualFold(name, path.Ext(file)) || strings.EqualFold(name, path.Base(file)) {
			return id
		}
	}
	return ""
}
