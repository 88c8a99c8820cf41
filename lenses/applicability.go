package lenses

import (
	"path"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
)

var (
	securityGlobs = slices.Concat(pipelineGlobs, manifestGlobs, lockGlobs, deployGlobs, agentGlobs, policyGlobs, []string{"**/*.svg"})

	// A Kubernetes manifest can have any name, so YAML is also judged by its keys.
	kubernetesKey = lazyPattern(`(?m)^[\s-]*(apiVersion|kind|containers|securityContext|serviceAccountName|hostNetwork|hostPath|privileged):`)

	concurrencyExtensions = strings.Fields(".go .js .jsx .mjs .cjs .ts .tsx .mts .cts .py .rb .rs .java .kt .cs .swift .c .h .cc .cpp .hpp")
	concurrencyWords      = strings.Fields(`lock locks locked locking unlock rlock runlock flock spinlock rwlock mutex rwmutex mu
		sync synchronized synchronize atomic atomics atomically interlocked volatile semaphore sem barrier latch cond condvar
		thread threads threading pthread goroutine goroutines chan channel channels waitgroup wg errgroup singleflight once
		async asyncio await promise promises future futures task tasks spawn fork coroutine coroutines suspend actor fiber
		concurrent concurrently concurrency parallel multiprocessing executor worker workers pool queue dispatch race
		tokio rayon arc mpsc omp timer ticker timeout interval deadline sleep wait notify signal cancel cancellation abort
		emit emitter listener subscribe transaction tx commit rollback global singleton`)
	concurrencySyntax = []string{"<-", "go func", "select {", ".then(", ".Done(", "context.With", "static mut", "nextTick", "setImmediate", "FOR UPDATE"}
	goStatement       = lazyPattern(`(^|[{;])\s*go\s+[\w.(]`)
)

// Applicability is the answer to whether a lens has anything to read.
type Applicability struct {
	Applies bool
	// Reason is the proof, when the lens does not apply.
	Reason string
	// Files lists the paths in the lens's domain. It is empty when no path is known, and the domain could not be ruled out.
	Files []string
}

// Applicable decides whether the named lens applies, over every path that the
// subject declares or its diff touches. Only a core lens is ever excused, and only on proof.
func Applicable(name string, s Subject) Applicability {
	union := s.union()
	if len(union) == 0 || !slices.Contains([]string{Correctness, Security, Concurrency}, name) {
		return Applicability{Applies: true, Files: union}
	}
	domain := slices.DeleteFunc(union, func(p string) bool {
		return !IsCode(p) && (name != Security || !s.bearsOnSecurity(p))
	})
	switch {
	case len(domain) == 0:
		return Applicability{Reason: "no code changed"}
	case name == Concurrency && s.provenSequential(domain):
		return Applicability{Reason: "no lock or task"}
	}
	return Applicability{Applies: true, Files: domain}
}

func (s Subject) bearsOnSecurity(name string) bool {
	return matchesTable(securityGlobs, name) || s.isKubernetes(name)
}

func (s Subject) isKubernetes(name string) bool {
	if !matchesTable([]string{"**/*.{yml,yaml}"}, name) {
		return false
	}
	if text, ok := s.read(name); ok && kubernetesKey().MatchString(text) {
		return true
	}
	if s.Diff == nil {
		return false
	}
	f := s.Diff.File(name)
	return f != nil && anyLine(f, func(l diffparse.Line) bool { return kubernetesKey().MatchString(l.Text) })
}

// provenSequential reports whether the diff shows enough of the code files to rule concurrency out.
func (s Subject) provenSequential(code []string) bool {
	shown := map[string]bool{}
	for _, f := range s.files() {
		if anyLine(&f, func(l diffparse.Line) bool { return l.Kind != diffparse.Context && hasConcurrencyToken(l.Text) }) {
			return false
		}
		if anyLine(&f, func(l diffparse.Line) bool { return l.Kind != diffparse.Removed }) {
			shown[f.NewPath] = true
		}
	}
	return !slices.ContainsFunc(code, func(p string) bool {
		return !shown[p] || !slices.Contains(concurrencyExtensions, strings.ToLower(path.Ext(p)))
	})
}

func hasConcurrencyToken(line string) bool {
	return hasWord(concurrencyWords, line) ||
		slices.ContainsFunc(concurrencySyntax, func(token string) bool { return strings.Contains(line, token) }) ||
		strings.Contains(line, "go") && goStatement().MatchString(line)
}

func hasWord(table []string, text string) bool {
	return slices.ContainsFunc(Words(text), func(word string) bool { return slices.Contains(table, word) })
}

// Tables holds the data behind [Applicable]. Paths are matched in lower case.
type Tables struct {
	// NonCodeExtensions are not code anywhere. Under a DocumentFolder, only SourceExtensions are.
	NonCodeExtensions, DocumentFolders, SourceExtensions []string
	// SecurityGlobs keep the security lens applicable though they are not code.
	SecurityGlobs []string
	// ConcurrencyExtensions are the languages that the concurrency tokens model.
	ConcurrencyExtensions []string
	// ConcurrencyWords match whole [Words]; ConcurrencySyntax matches anywhere, as does Go's go statement.
	ConcurrencyWords, ConcurrencySyntax []string
}

// ApplicabilityTables returns a copy of the tables.
func ApplicabilityTables() Tables {
	return Tables{
		NonCodeExtensions:     slices.Concat(documentExtensions, dataExtensions, configExtensions, imageExtensions),
		DocumentFolders:       slices.Clone(documentFolders),
		SourceExtensions:      slices.Clone(sourceExtensions),
		SecurityGlobs:         slices.Clone(securityGlobs),
		ConcurrencyExtensions: slices.Clone(concurrencyExtensions),
		ConcurrencyWords:      slices.Clone(concurrencyWords),
		ConcurrencySyntax:     slices.Clone(concurrencySyntax),
	}
}
