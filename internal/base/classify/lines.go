package classify

import (
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lazy"
	"github.com/lensreview/lensreview/internal/base/words"
)

// RoutePattern is a regular expression for a line that declares a route, a flag, a serialised field or a table.
const RoutePattern = `(?i)(\.|@)(get|post|put|patch|delete|route|handle|handlefunc|\w+mapping)\s*\(\s*["'` + "`" +
	`](\w+ )?/|\b(json|yaml):"|` +
	`\bflag\.\w+\(|flags\(\)\.|\badd_argument\(|\.option\(|\b(create|alter|drop)\s+table\b`

// The concurrency tokens, and the languages that they model. Words match whole, and syntax anywhere.
var (
	ConcurrencyExtensions = strings.Fields(
		".go .js .jsx .mjs .cjs .ts .tsx .mts .cts .py .rb .rs .java .kt .cs .swift .c .h .cc .cpp .hpp")
	ConcurrencyWords = strings.Fields(`lock locks locked locking unlock rlock runlock flock spinlock rwlock mutex
		rwmutex mu sync synchronized synchronize atomic atomics atomically interlocked volatile semaphore sem barrier
		latch cond condvar thread threads threading pthread goroutine goroutines chan channel channels waitgroup wg
		errgroup singleflight once async asyncio await promise promises future futures task tasks spawn fork
		coroutine coroutines suspend actor fiber concurrent concurrently concurrency parallel multiprocessing
		executor worker workers pool queue dispatch race tokio rayon arc mpsc omp timer ticker timeout interval
		deadline sleep wait notify signal cancel cancellation abort emit emitter listener subscribe transaction tx
		commit rollback global singleton`)
	ConcurrencySyntax = []string{
		"<-", "go func", "select {", ".then(", ".Done(", "context.With", "static mut", "nextTick", "setImmediate",
		"FOR UPDATE",
	}
)

var goStatement = lazy.Regexp(`(^|[{;])\s*go\s+[\w.(]`)

// HasConcurrencyToken reports whether a line of code may take part in anything concurrent.
func HasConcurrencyToken(line string) bool {
	return words.Any(line, ConcurrencyWords) ||
		slices.ContainsFunc(ConcurrencySyntax, func(token string) bool { return strings.Contains(line, token) }) ||
		strings.Contains(line, "go") && goStatement().MatchString(line)
}
