package lenses

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Every table here is in lower case, and is matched against a path in lower case.
var (
	documentExtensions = strings.Fields(".md .markdown .mdx .rst .txt .adoc .asciidoc .org .rtf .pdf")
	dataExtensions     = strings.Fields(".csv .tsv .jsonl .ndjson .lock .sum .log .po .snap .golden")
	configExtensions   = strings.Fields(`.json .jsonc .json5 .yaml .yml .toml .ini .cfg .conf .properties .xml .plist
		.mod .env .editorconfig .gitignore .gitattributes .dockerignore`)
	imageExtensions = strings.Fields(".png .jpg .jpeg .gif .webp .avif .bmp .ico .svg .tif .tiff")

	// Inside a documentation folder, only these are code.
	documentFolders  = []string{"docs/", ".story/"}
	sourceExtensions = strings.Fields(`.go .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro .py .ipynb .rb .rs
		.java .kt .kts .scala .groovy .gradle .c .h .cc .cpp .cxx .hpp .m .mm .cs .fs .swift .dart .php .pl .lua .r .jl
		.ex .exs .erl .hs .ml .clj .zig .nix .sh .bash .zsh .fish .ps1 .bat .cmd .sql .tf .mk .cmake`)
	sourceNames = strings.Fields("makefile dockerfile rakefile justfile cmakelists.txt")

	lockGlobs = strings.Fields(`**/*.lock **/go.sum **/package-lock.json **/npm-shrinkwrap.json **/pnpm-lock.yaml
		**/packages.lock.json`)
	testGlobs = strings.Fields(`**/*{_test,.test,_spec,.spec}.* **/test_*.* **/conftest.py **/*{test,tests}.{java,kt,cs,swift,php}
		**/{test,tests,__tests__,spec,e2e}/**`)
	markupGlobs = strings.Fields(`**/*.{html,htm,xhtml,css,scss,sass,less,jsx,tsx,vue,svelte,astro,erb,haml,hbs,ejs,twig}
		**/*.{jinja,njk,liquid,gohtml,templ,heex,razor,cshtml,xaml,storyboard} **/*.blade.php **/*.component.ts **/res/layout/*.xml`)
	configGlobs = []string{"**/*{" + strings.Join(configExtensions, ",") + ",.tf}", "**/dockerfile*"}

	pipelineGlobs = strings.Fields(`{.github,.circleci,.buildkite}/** **/.gitlab-ci.yml **/jenkinsfile **/dockerfile*
		**/*.dockerfile **/containerfile {azure,bitbucket}-pipelines.yml .travis.yml`)
	deployGlobs = strings.Fields(`**/{docker-compose,compose}*.{yml,yaml} **/*.{tf,tfvars,tf.json,tfvars.json}
		**/{k8s,kubernetes,helm,charts,deploy,deployment,deployments,manifests}/**/*.{yml,yaml,json}
		**/{kustomization,chart,values,values-*,serverless}.{yml,yaml}`)
	manifestGlobs = strings.Fields(`**/{package.json,cargo.toml,pyproject.toml,setup.cfg,pipfile,gemfile,go.mod,pom.xml,composer.json}
		**/requirements* **/requirements/*.txt`)
	agentGlobs  = []string{"**/{agents,claude,skill}.md"}
	policyGlobs = []string{"{.lensreview,.shepherd}/**"}

	outputGlobs = strings.Fields(`**/*.{out,cov,lcov,gcov,prof,tsbuildinfo,tmp} **/{.coverage,.coverage.*,.eslintcache,lcov.info}
		**/{__pycache__,.pytest_cache,.mypy_cache,.ruff_cache,.gradle,htmlcov,lcov-report,node_modules}/** **/target/{debug,release}/**`)
)

// IsCode reports whether a path may hold code. Only known kinds of documentation, data, config and image do not.
func IsCode(name string) bool {
	name = strings.ToLower(name)
	ext := path.Ext(name)
	switch {
	case slices.Contains(sourceExtensions, ext), slices.Contains(sourceNames, path.Base(name)):
		return true
	case slices.ContainsFunc(documentFolders, func(dir string) bool { return strings.HasPrefix(name, dir) }):
		return false
	}
	for _, kind := range [][]string{documentExtensions, dataExtensions, configExtensions, imageExtensions} {
		if slices.Contains(kind, ext) {
			return false
		}
	}
	return true
}

// IsInert reports whether a path is known to hold nothing that a person wrote to be run or obeyed:
// it is a tool's report or cache, or else neither code nor what builds, deploys or reviews it.
func IsInert(name string) bool {
	steering := slices.Concat(pipelineGlobs, deployGlobs, manifestGlobs, agentGlobs, policyGlobs)
	return matchesTable(outputGlobs, name) || !IsCode(name) && !matchesTable(steering, name)
}

// IsTest reports whether a path is named like a test.
func IsTest(name string) bool { return matchesTable(testGlobs, name) }

// IsLock reports whether a path is a package manager's lock file.
func IsLock(name string) bool { return matchesTable(lockGlobs, name) }

func matchesTable(globs []string, name string) bool { return matches(globs, strings.ToLower(name)) }

func matches(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}
