language: rust
rules:
  - id: rust-sql-format
    severity: MEDIUM
    category: injection
    message: 'A query is built from strings'
    fix: 'Pass the values as parameters.'
    when: 'format!'
    query: |
      (call_expression function: (_) @_f arguments: (arguments . (_) @match)
        (#match? @_f "(query(_as|_scalar|_row|_one)?|execute|prepare)(::<.*>)?$")
        (#match? @match "(?is)^&?format!.*(select|insert|update|delete) .*((=|like) *'?|[(,<>] *')%?[{]"))
      (let_declaration value: (macro_invocation) @match
        (#match? @match "(?is)^format![(]\\s*r?\\W*(select .*from|insert into|update .*set|delete from)\\s")
        (#match? @match "(?i)((=|like) *'?|[(,<>] *')%?[{]"))
    examples:
      bad: 'fn f() { query(&format!("SELECT a FROM t WHERE id = {}", id)); }'
      good: 'fn f() { query("SELECT a FROM t WHERE id = $1").bind(id); }'

  - id: rust-shell-command
    severity: MEDIUM
    category: injection
    message: 'A shell command is built from strings'
    fix: 'Run the program with a list of arguments, and no shell.'
    when: 'format!'
    query: |
      (call_expression function: (field_expression) @_f arguments: (arguments) @match
        (#match? @_f "sh\"[)]\\s*[.]arg[(]\"-c\"[)]\\s*[.]arg$") (#match? @match "format!"))
      (call_expression function: (field_expression) @_f arguments: (arguments) @match
        (#match? @_f "sh\"[)]\\s*[.]args$") (#match? @match "\"-c\",\\s*&?format!"))
    examples:
      bad: 'fn f() { Command::new("sh").arg("-c").arg(format!("cat {name}")); }'
      good: 'fn f() { Command::new("cat").arg(format!("{name}.txt")); }'

  - id: rust-tls-unchecked
    severity: MEDIUM
    category: crypto
    message: 'Certificates are not checked'
    fix: 'Leave the check on, and trust the private authority if there is one.'
    when: 'danger_accept'
    query: |
      (call_expression function: (field_expression field: (_) @match) arguments: (_) @_a
        (#match? @match "^danger_accept_invalid") (#match? @_a "^[(]\\s*true,?\\s*[)]$"))
    examples:
      bad: 'fn f() { b.danger_accept_invalid_certs(true); }'
      good: 'fn f() { b.danger_accept_invalid_certs(insecure); }'

  - id: rust-self-comparison
    severity: MEDIUM
    category: logic
    message: 'A value is compared with itself'
    fix: 'One side is most likely meant to be something else.'
    when: '==|[<>]'
    query: |
      (binary_expression left: [(field_expression) (index_expression)] @_a operator: ["==" "<" ">" "<=" ">="]
        right: (_) @_b (#eq? @_a @_b)) @match
    examples:
      bad: 'fn f() { a.id == a.id; }'
      good: 'fn f() { a.id == b.id; }'

  - id: rust-constant-condition
    severity: LOW
    category: logic
    message: 'The condition is a constant'
    fix: 'Remove the dead branch, or restore the condition.'
    when: 'if (true|false)'
    query: |
      (if_expression condition: (boolean_literal) @match)
    examples:
      bad: 'fn f() { if false { a(); } }'
      good: 'fn f() { if ready { a(); } }'

  - id: rust-guard-dropped
    severity: HIGH
    category: race
    message: 'A lock is released at once'
    fix: 'Bind the guard to a name, such as _guard.'
    when: 'let _ ='
    query: |
      ((let_declaration) @match
        (#match? @match "^let _ = .*[.](lock|read|write)[(][)]\\s*([.](unwrap[(][)]|expect[(].*[)]|await)|[?]);$")
        (#match? @match "(?i)lock|mutex"))
      ((let_declaration) @match (#match? @match "^let _ = .*[.]lock[(][)];$"))
    examples:
      bad: 'fn f() { let _ = m.lock().unwrap(); }'
      good: 'fn f() { let _guard = m.lock().unwrap(); }'

  - id: rust-stub
    severity: LOW
    category: stub
    message: 'A stub is left in'
    fix: 'Finish it before it is merged.'
    when: 'todo!'
    query: |
      (macro_invocation macro: (_) @_m (#any-of? @_m "todo" "std::todo" "core::todo")) @match
    examples:
      bad: 'fn f() { todo!() }'
      good: 'fn f() { unreachable!() }'

  - id: rust-dbg
    severity: LOW
    category: leftover
    message: 'Debug output is left in'
    fix: 'Remove it.'
    when: 'dbg!'
    query: |
      (macro_invocation macro: (_) @_m (#any-of? @_m "dbg" "std::dbg")) @match
    examples:
      bad: 'fn f() { dbg!(x); }'
      good: 'fn f() { debug!("{x}"); }'
