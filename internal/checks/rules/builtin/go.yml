language: go
rules:
  - id: go-sql-format
    severity: MEDIUM
    category: injection
    message: 'A query is built from strings'
    fix: 'Pass the values as parameters.'
    when: 'Sprintf'
    query: |
      (call_expression function: (selector_expression field: (_) @_m) arguments: (argument_list
        (call_expression function: (_) @_f arguments: (argument_list . (_) @_s)) @match)
        (#match? @_m "^((Query|QueryRow|Exec|Prepare)x?(Context)?|MustExec|Raw|Where)$")
        (#eq? @_f "fmt.Sprintf") (#match? @_s "(?i)((=|like) *'?|[(,<>] *')%?%[sv]"))
      (expression_list (call_expression function: (_) @_f arguments: (argument_list . (_) @_s)) @match
        (#eq? @_f "fmt.Sprintf") (#match? @_s "(?is)^\\W*(select .*from|insert into|update .*set|delete from)\\s")
        (#match? @_s "(?i)((=|like) *'?|[(,<>] *')%?%[sv]"))
      (call_expression function: (selector_expression field: (_) @_m)
        arguments: (argument_list (call_expression) @match)
        (#match? @_m "^(Get|Select)(Context)?$") (#match? @match "(?is)^fmt.Sprintf\\W*select\\s.*(=|like) *'?%[sv]"))
      (expression_list (call_expression) @match
        (#match? @match "^fmt.Sprintf\\W*(AND|OR|WHERE)\\s.*(=|LIKE) *'(%%)?%[sv]"))
    examples:
      bad: 'func f() { db.Query(fmt.Sprintf("SELECT a FROM t WHERE n = ''%s''", n)) }'
      good: 'func f() { db.Query(fmt.Sprintf("SELECT a FROM %s WHERE n = ?", table), n) }'

  - id: go-sql-concatenation
    severity: MEDIUM
    category: injection
    message: 'A query is built from strings'
    fix: 'Pass the values as parameters.'
    when: '\+'
    query: |
      (call_expression function: (selector_expression field: (_) @_m)
        arguments: (argument_list (binary_expression) @match)
        (#match? @_m "^((Query|QueryRow|Exec|Prepare)x?(Context)?|MustExec|Raw|Where)$")
        (#match? @match "(?i)((=|like) *'?|[(,<>] *')%?[\"`] *[+]\\s*[a-z]"))
      (expression_list (binary_expression) @match
        (#match? @match "(?is)^\\W*(select .*from|insert into|update .*set|delete from)\\s")
        (#match? @match "(?i)((=|like) *'?|[(,<>] *')%?[\"`] *[+]\\s*[a-z]"))
      (call_expression function: (selector_expression field: (_) @_m)
        arguments: (argument_list (binary_expression) @match)
        (#match? @_m "^(Get|Select)(Context)?$")
        (#match? @match "(?is)^\\W*select\\s.*(=|like) *'?[\"`] *[+]\\s*[a-z]"))
      (expression_list (binary_expression) @match
        (#match? @match "^\\W*(AND|OR|WHERE)\\s.*(=|LIKE) *'%?[\"`] *[+]\\s*[a-z]"))
    examples:
      bad: 'func f() { db.Exec("DELETE FROM t WHERE id = " + id) }'
      good: 'func f() { db.Exec("DELETE FROM t " + "WHERE id = ?", id) }'

  - id: go-shell-command
    severity: MEDIUM
    category: injection
    message: 'A shell command is built from strings'
    fix: 'Run the program with a list of arguments, and no shell.'
    when: 'exec\.Command'
    query: |
      (call_expression function: (_) @_f
        arguments: (argument_list (_) @_sh . (_) @_c . [(binary_expression) (call_expression)] @_a)
        (#match? @_f "^exec.Command") (#match? @_sh "(sh|cmd([.]exe)?)\"$") (#match? @_c "^\"(-[a-z]*c|/[cC])\"$")
        (#match? @_a "^fmt.Sprintf|^strings.Join|[+]\\s*[a-z]|^[a-z][\\w.]* *[+]")) @match
    examples:
      bad: 'func f() { exec.Command("sh", "-c", "cat " + name) }'
      good: 'func f() { exec.Command("cat", "--", name) }'

  - id: go-tls-unchecked
    severity: MEDIUM
    category: crypto
    message: 'Certificates are not checked'
    fix: 'Leave the check on, and trust the private authority if there is one.'
    when: 'InsecureSkipVerify'
    query: |
      ([(keyed_element) (assignment_statement)] @match (#match? @match "^(\\S+[.])?InsecureSkipVerify *[:=] *true$"))
    examples:
      bad: 'func f() { _ = tls.Config{InsecureSkipVerify: true} }'
      good: 'func f() { _ = tls.Config{InsecureSkipVerify: opts.Insecure} }'

  - id: go-weak-random-secret
    severity: MEDIUM
    category: crypto
    message: 'A secret comes from a guessable generator'
    fix: 'Use crypto/rand.'
    when: 'rand\.'
    query: |
      ([(short_var_declaration left: (_) @_n right: (_) @_v) (assignment_statement left: (_) @_n right: (_) @_v)
        (var_spec name: (_) @_n value: (_) @_v) (keyed_element . (_) @_n . (_) @_v)] @match
        (#match? @_n "(?i)secret|passw|nonce|salt|otp|api_?key|(auth|access|reset|session|csrf)_?token|(^|[.])token$")
        (#match? @_v "rand[.](Int[nN]|Int(31|32|63|64)[nN]?|Uint(32|64)N?)[(]"))
    examples:
      bad: 'func f() { otp := rand.Intn(999999) }'
      good: 'func f() { delay := rand.Intn(100) }'

  - id: go-unescaped-html
    severity: LOW
    category: injection
    message: 'Built text is marked as safe HTML'
    fix: 'Let the template escape the values.'
    when: 'template\.HTML'
    query: |
      (call_expression function: (_) @_f arguments: (argument_list [(binary_expression) (call_expression)] @_a)
        (#eq? @_f "template.HTML") (#match? @_a "^fmt.Sprintf|[+]\\s*[a-z]|^[a-z][\\w.]* *[+]")
        (#not-match? @_a "Escape")) @match
    examples:
      bad: 'func f() { _ = template.HTML("<b>" + name) }'
      good: 'func f() { _ = template.HTML("<br>") }'

  - id: go-wildcard-cors
    severity: LOW
    category: exposure
    message: 'Any origin may read the responses'
    fix: 'List the origins, unless the data is public.'
    when: '(?i)Allow(ed|All|-)?Origin'
    query: |
      ((argument_list (_) @_k . (_) @_v) @match (#match? @_k "(?i)^\"Access-Control-Allow-Origin\"$")
        (#eq? @_v "\"*\""))
      ([(keyed_element) (assignment_statement)] @match
        (#match? @match "^(\\S+[.])?Allow((ed)?Origins *[:=] *(..string[{])?\"[*]\"|AllOrigins *[:=] *true)"))
    examples:
      bad: 'func f() { h.Set("Access-Control-Allow-Origin", "*") }'
      good: 'func f() { h.Set("Access-Control-Allow-Origin", site) }'

  - id: go-empty-error-branch
    severity: MEDIUM
    category: error-handling
    message: 'An error is swallowed'
    fix: 'Handle it, or say in a comment why it does not matter.'
    when: '[eE]rr != nil \{\s*\}'
    query: |
      (if_statement condition: (_) @_c consequence: (_) @_b !alternative
        (#match? @_c "^\\w*[eE]rr != nil$") (#match? @_b "^[{]\\s*[}]$")) @match
    examples:
      bad: 'func f() { if err != nil {} }'
      good: 'func f() { if err != nil { return } }'

  - id: go-constant-condition
    severity: LOW
    category: logic
    message: 'The condition is a constant'
    fix: 'Remove the dead branch, or restore the condition.'
    when: 'if (true|false)'
    query: |
      (if_statement condition: [(true) (false)] @match)
    examples:
      bad: 'func f() { if false { a() } }'
      good: 'func f() { if debug { a() } }'

  - id: go-self-comparison
    severity: MEDIUM
    category: logic
    message: 'A value is compared with itself'
    fix: 'One side is most likely meant to be something else.'
    when: '==|&&|\|\||[<>]'
    query: |
      (binary_expression left: [(identifier) (selector_expression) (index_expression)] @_a
        operator: ["==" "&&" "||" "<" ">" "<=" ">="] right: (_) @_b (#eq? @_a @_b)) @match
    examples:
      bad: 'func f() { _ = a.id == a.id }'
      good: 'func f() { _ = a.id == b.id }'

  - id: go-defer-in-loop
    severity: LOW
    category: resource-leak
    message: 'An unlock is deferred inside a loop'
    fix: 'It runs only when the function ends; unlock in the loop, or move the body into a function.'
    when: 'defer \S+Unlock'
    query: |
      (for_statement body: (block (defer_statement) @match) (#match? @match "Unlock[(][)]$"))
    examples:
      bad: 'func f() { for range xs { mu.Lock(); defer mu.Unlock() } }'
      good: 'func f() { mu.Lock(); defer mu.Unlock(); for range xs {} }'

  - id: go-deferred-lock
    severity: HIGH
    category: deadlock
    message: 'Lock is deferred where Unlock was meant'
    fix: 'Defer the unlock.'
    when: 'defer \S+\.R?Lock'
    query: |
      ((expression_statement) @_a . (defer_statement (_) @_b) @match (#eq? @_a @_b) (#match? @_b "[.]R?Lock[(][)]$"))
    examples:
      bad: 'func f() { mu.Lock(); defer mu.Lock() }'
      good: 'func f() { mu.Unlock(); defer mu.Lock() }'

  - id: go-stub
    severity: LOW
    category: stub
    message: 'A stub is left in'
    fix: 'Finish it before it is merged.'
    when: 'panic\('
    query: |
      ((call_expression) @match (#match? @match "(?i)^panic[(]((errors.New|fmt.Errorf)[(])?[\"`](todo|implement me)"))
    examples:
      bad: 'func f() { panic("TODO") }'
      good: 'func f() { panic("unreachable") }'
