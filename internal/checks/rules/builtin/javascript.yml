language: [javascript, typescript]
rules:
  - id: js-eval
    severity: MEDIUM
    category: injection
    message: 'Text is run as code'
    fix: 'Parse the data, or look the name up in a table.'
    when: '\beval\b'
    query: |
      (call_expression function: (_) @_f arguments: (arguments . (_) @_a)
        (#match? @_f "^((window|globalThis|global|self)[.])?eval$") (#not-match? @_a "^([\"'][^+]*|`[^$`]*`)$")) @match
    examples:
      bad: 'eval(input)'
      good: 'eval("1")'

  - id: js-function-constructor
    severity: LOW
    category: injection
    message: 'Text is run as code'
    fix: 'Parse the data, or look the name up in a table.'
    when: '\bFunction *\('
    query: |
      ([(new_expression constructor: (identifier) @_f arguments: (arguments (_) @_a .))
        (call_expression function: (identifier) @_f arguments: (arguments (_) @_a .))] @match
        (#eq? @_f "Function") (#not-match? @_a "^([\"'][^+]*|`[^$`]*`)$"))
    examples:
      bad: 'new Function("a", body)'
      good: 'new Function("return this")'

  - id: js-sql-template
    severity: MEDIUM
    category: injection
    message: 'A query is built from strings'
    fix: 'Pass the values as parameters.'
    when: '(?i)select|insert|update|delete|where|\b(and|or) '
    query: |
      (call_expression function: (_) @_f arguments: (arguments . [(template_string) (binary_expression)] @match)
        (#match? @_f "(^|[.])(query|execute|exec|raw|prepare|run|get|all|[$](query|execute)RawUnsafe)$")
        (#match? @match "(?is)(select|insert|update|delete)\\s")
        (#match? @match "(?i)((=|like|\\s[<>]) *'?|[(,<>] *')%?([$][{]|[\"'`] *[+]\\s*[a-z])"))
      (call_expression function: (_) @_f arguments: (arguments . [(template_string) (binary_expression)] @match)
        (#match? @_f "([wW]here|having)Raw$") (#match? @match "(?i)(=|like) *'%?([$][{]|[\"`] *[+]\\s*[a-z])"))
      ([(variable_declarator value: [(template_string) (binary_expression)] @match)
        (assignment_expression right: [(template_string) (binary_expression)] @match)
        (pair value: [(template_string) (binary_expression)] @match)
        (return_statement [(template_string) (binary_expression)] @match)]
        (#match? @match "(?is)^\\W*(select\\s.*from|insert into|update .*set|delete from)\\s")
        (#match? @match "(?i)((=|like|\\s[<>]) *'?|[(,<>] *')%?([$][{]|[\"'`] *[+]\\s*[a-z])"))
      (augmented_assignment_expression right: [(template_string) (binary_expression)] @match
        (#match? @match "^\\W*(AND|OR|WHERE)\\s.*(=|LIKE) *'%?([$][{]|[\"`] *[+]\\s*[a-z])"))
    examples:
      bad: 'db.query(`SELECT a FROM t WHERE id = ${id}`)'
      good: 'db.query(sql`SELECT a FROM t WHERE id = ${id}`)'

  - id: js-shell-command
    severity: MEDIUM
    category: injection
    message: 'A shell command is built from strings'
    fix: 'Run the program with a list of arguments, and no shell.'
    when: '(exec|spawn)(Sync|Async)?\('
    query: |
      (call_expression function: (_) @_f arguments: (arguments . (_) @_a)
        (#match? @_f "^((child_?[pP]rocess|cp|shell|require[(].(node:)?child_process.[)])[.])?exec(Sync|Async)?$")
        (#match? @_a "(req|request)[.](query|body|params)")) @match
      (call_expression function: (_) @_f arguments: (arguments) @_a (#match? @_f "(^|[.])spawn(Sync)?$")
        (#match? @_a "(?s)(req|request)[.](query|body|params).*shell: *true")) @match
    examples:
      bad: 'exec(`ping ${req.query.host}`)'
      good: 'execFile("ping", [req.query.host])'

  - id: js-tls-unchecked
    severity: MEDIUM
    category: crypto
    message: 'Certificates are not checked'
    fix: 'Leave the check on, and trust the private authority if there is one.'
    when: 'rejectUnauthorized'
    query: |
      ([(pair key: (_) @_k value: (false)) (assignment_expression left: (_) @_k right: (false))] @match
        (#match? @_k "\\brejectUnauthorized\\W*$"))
    examples:
      bad: 'connect({ rejectUnauthorized: false })'
      good: 'connect({ rejectUnauthorized: true })'

  - id: js-tls-off-everywhere
    severity: HIGH
    category: crypto
    message: 'Certificates are not checked anywhere in the process'
    fix: 'Leave the check on, and trust the private authority if there is one.'
    when: 'NODE_TLS_REJECT'
    query: |
      (assignment_expression left: (_) @_k right: (_) @_v (#match? @_k "NODE_TLS_REJECT_UNAUTHORIZED")
        (#match? @_v "0")) @match
    examples:
      bad: 'process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"'
      good: 'process.env.NODE_TLS_REJECT_UNAUTHORIZED = "1"'

  - id: js-weak-random-secret
    severity: MEDIUM
    category: crypto
    message: 'A secret comes from a guessable generator'
    fix: 'Use crypto.getRandomValues or crypto.randomBytes.'
    when: 'Math\.random'
    query: |
      ([(variable_declarator name: (identifier) @_n value: (_) @_v) (assignment_expression left: (_) @_n
        right: (_) @_v)
        (augmented_assignment_expression left: (_) @_n right: (_) @_v) (pair key: (_) @_n value: (_) @_v)] @match
        (#match? @_n "(?i)secret|passw|nonce|salt|otp|api_?key|(auth|access|reset|session|csrf)_?token|(^|[.])token$")
        (#match? @_v "Math[.]random"))
    examples:
      bad: 'const resetToken = Math.random().toString(36)'
      good: 'const jitter = Math.random()'

  - id: js-inner-html
    severity: MEDIUM
    category: injection
    message: 'Built text is written as HTML'
    fix: 'Set textContent, or sanitise the values.'
    when: 'HTML|html|document\.write'
    query: |
      ([(assignment_expression left: (_) @_to right: (_) @_v)
        (augmented_assignment_expression left: (_) @_to right: (_) @_v)
        (pair key: (_) @_to value: (_) @_v)
        (call_expression function: (_) @_to arguments: (arguments (_) @_v .))] @match
        (#match? @_to "([.\"'](inner|outer)HTML\\W*|AdjacentHTML|^document[.]write(ln)?|^__html|^[$].*[.]html)$")
        (#match? @_v "(?s)`[^`]*[$][{]|[\"'`]\\s*[+]\\s*[\\w$(]|[\\w$)\\]]\\s*[+]\\s*[\"'`]|[\"'][.]concat[(]")
        (#not-match? @_v "(?i)escape|saniti"))
    examples:
      bad: 'el.innerHTML = `<b>${name}</b>`'
      good: 'el.innerHTML = `<b>${escapeHtml(name)}</b>`'

  - id: js-wildcard-cors
    severity: MEDIUM
    category: exposure
    message: 'Any origin may read the responses, with the user''s cookies'
    fix: 'List the origins.'
    when: 'credentials'
    query: |
      ((call_expression arguments: (arguments (object) @match)) @_call
        (#match? @_call "^(cors[(]|[\\w.]+[.](enableCors[(]|register[(]\\w*[cC]ors,))")
        (#match? @match "origin.?: *(true|.[*].)") (#match? @match "credentials.?: *true"))
    examples:
      bad: 'cors({ origin: true, credentials: true })'
      good: 'cors({ origin: site, credentials: true })'

  - id: js-empty-catch
    severity: LOW
    category: error-handling
    message: 'An error is swallowed'
    fix: 'Handle it, or say in a comment why it does not matter.'
    when: 'catch'
    query: |
      (catch_clause parameter: (identifier) @_e body: (_) @_b (#not-match? @_e "^_")
        (#match? @_b "^[{]\\s*[}]$")) @match
      (call_expression function: (member_expression property: (_) @_m) arguments: (arguments . (_) @match)
        (#eq? @_m "catch") (#match? @match "^(function *)?[(]?[a-z]\\w*[)]? *(=>)? *[{]\\s*[}]$")
        (#not-match? @match "^function *[(][)]"))
    examples:
      bad: 'try { a() } catch (e) {}'
      good: 'try { a() } catch (e) { /* optional */ }'

  - id: js-constant-condition
    severity: LOW
    category: logic
    message: 'The condition is a constant'
    fix: 'Remove the dead branch, or restore the condition.'
    when: 'if\s*\(\s*(true|false|0|1)\b'
    query: |
      (if_statement condition: (parenthesized_expression [(true) (false) (number)] @match))
    examples:
      bad: 'if (false) a()'
      good: 'while (true) a()'

  - id: js-self-comparison
    severity: MEDIUM
    category: logic
    message: 'A value is compared with itself'
    fix: 'One side is most likely meant to be something else.'
    when: '==|[<>]'
    query: |
      (binary_expression left: [(member_expression) (subscript_expression)] @_a
        operator: ["==" "===" "<" ">" "<=" ">="]
        right: (_) @_b (#eq? @_a @_b)) @match
    examples:
      bad: 'a.id === a.id'
      good: 'a.id === b.id'

  - id: js-nan-comparison
    severity: HIGH
    category: logic
    message: 'Nothing equals NaN, so the result is always the same'
    fix: 'Use Number.isNaN.'
    when: 'NaN'
    query: |
      ([(binary_expression operator: ["==" "===" "!=" "!=="] right: (_) @_n)
        (binary_expression left: (_) @_n operator: ["==" "===" "!=" "!=="])] @match (#any-of? @_n "NaN" "Number.NaN"))
    examples:
      bad: 'x === NaN'
      good: 'Number.isNaN(x)'

  - id: js-duplicate-key
    severity: MEDIUM
    category: logic
    message: 'A key is given twice'
    fix: 'Only one value is kept; remove or rename the other.'
    when: ':'
    query: |
      (object (pair key: [(property_identifier) (string)] @repeated))
    examples:
      bad: 'x = { a: 1, b: 2, a: 3 }'
      good: 'x = { a: 1, b: { a: 3 } }'

  - id: js-async-filter
    severity: HIGH
    category: logic
    message: 'An async callback gives a promise, which is always true'
    fix: 'Await the results first, and then filter.'
    when: '\basync\b'
    query: |
      (call_expression function: (member_expression property: (_) @_m) arguments: (arguments . (_) @_f .)
        (#any-of? @_m "filter" "some" "every" "findIndex" "findLast") (#match? @_f "^async[ (]")) @match
    examples:
      bad: 'users.filter(async (u) => await allowed(u))'
      good: 'users.map(async (u) => await allowed(u))'

  - id: js-focused-test
    severity: MEDIUM
    category: tests
    tests: true
    message: 'A focused test keeps the others from running'
    fix: 'Remove .only.'
    when: '\.only\b|\bf(it|describe)\('
    query: |
      (call_expression function: (member_expression) @match
        (#match? @match "^(it|test|describe|context|suite)([.](describe|concurrent|serial))*[.]only([.]each)?$"))
      (call_expression function: (identifier) @match arguments: (arguments . [(string) (template_string)] . (_))
        (#any-of? @match "fit" "fdescribe"))
    examples:
      bad: 'it.only("a", f)'
      good: 'it("a", f)'

  - id: js-debugger
    severity: MEDIUM
    category: leftover
    tests: true
    message: 'A debugger call is left in'
    fix: 'Remove it.'
    when: 'debugger'
    query: |
      (debugger_statement) @match
    examples:
      bad: 'debugger;'
      good: 'log("debugger")'

  - id: js-stub
    severity: LOW
    category: stub
    message: 'A stub is left in'
    fix: 'Finish it before it is merged.'
    when: 'throw'
    query: |
      ((throw_statement) @match (#match? @match "(?i)(Error[(]\\s*|^throw )[\"'`](todo|implement me)"))
    examples:
      bad: 'throw new Error("TODO")'
      good: 'throw new Error("no such user")'

  - id: ts-impossible-nullish
    severity: MEDIUM
    category: logic
    language: typescript
    message: 'The left of ?? is never null, so the default is never used'
    fix: 'Put the default in brackets with the value that may be missing.'
    when: '\?\?'
    query: |
      (binary_expression
        left: [(unary_expression operator: "!") (binary_expression operator: ["===" "!==" "<" ">" "+" "-" "*" "/"])]
        operator: "??") @match
    examples:
      bad: 'const off: boolean = !options.on ?? true'
      good: 'const off: boolean = !(options.on ?? true)'

  - id: ts-asserted-optional
    severity: LOW
    category: logic
    language: typescript
    message: 'An optional chain is asserted never to be undefined'
    fix: 'Drop the ?. or handle undefined.'
    when: '\?\.'
    query: |
      (non_null_expression [(member_expression (optional_chain)) (subscript_expression (optional_chain))
        (call_expression function: (member_expression (optional_chain)))]) @match
    examples:
      bad: 'use(user?.name!)'
      good: 'use(user!.name)'
