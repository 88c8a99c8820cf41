language: python
rules:
  - id: py-eval
    severity: MEDIUM
    category: injection
    message: 'Text is run as code'
    fix: 'Parse the data, or look the name up in a table.'
    when: '(eval|exec)\('
    query: |
      (call function: (_) @_f arguments: (argument_list) @_args (#match? @_f "^(builtins[.])?(eval|exec)$")
        (#match? @_args "request[.]|input[(]|argv|^[(]([fF][\"']|[\"'][^\"']*[\"']( *[+%] *[\\w(]|[.]format[(]))"))
        @match
    examples:
      bad: 'eval(request.args["x"])'
      good: 'ast.literal_eval(request.args["x"])'

  - id: py-sql-format
    severity: MEDIUM
    category: injection
    message: 'A query is built from strings'
    fix: 'Pass the values as parameters.'
    when: '(?i)select|insert|update|delete|where|\b(and|or) |execute'
    query: |
      (call function: (_) @_m arguments: (argument_list .
        [(string (interpolation)) (concatenated_string (string (interpolation))) (binary_operator)
          (call function: (attribute object: (string)))] @match)
        (#match? @_m "[.](execute(many|script)?|raw|read_sql(_query)?)$|conn\\w*[.]fetch|^((sa|sqlalchemy)[.])?text$")
        (#match? @match "(?i)((=|like|\\s[<>]) *'?|[(,<>] *')%?([{]|[\"'] *[+]\\s*[a-z])"))
      ([(assignment right:
          [(string (interpolation)) (concatenated_string (string (interpolation))) (binary_operator)
          (call function: (attribute object: (string)))] @match)
        (return_statement
          [(string (interpolation)) (concatenated_string (string (interpolation))) (binary_operator)
          (call function: (attribute object: (string)))] @match)
        (parenthesized_expression
          [(string (interpolation)) (concatenated_string (string (interpolation))) (binary_operator)
          (call function: (attribute object: (string)))] @match)]
        (#match? @match "(?is)^f?\\W*(select\\s.*from|insert into|update .*set|delete from)\\s")
        (#match? @match "(?i)((=|like|\\s[<>]) *'?|[(,<>] *')%?([{]|[\"'] *[+]\\s*[a-z])"))
      (augmented_assignment right: (_) @match
        (#match? @match "^f?\\W*(AND|OR|WHERE)\\s.*(=|LIKE) *'%?([{]|\" *[+]\\s*[a-z])"))
    examples:
      bad: 'db.execute(f"SELECT a FROM t WHERE id = {id}")'
      good: 'db.execute("SELECT a FROM t WHERE id = ?", [id])'

  - id: py-sql-percent
    severity: MEDIUM
    category: injection
    message: 'A query is built from strings'
    fix: 'Pass the values as parameters.'
    when: '%'
    query: |
      (call function: (_) @_m arguments: (argument_list . (binary_operator left: (_) @_s operator: "%") @match)
        (#match? @_m "[.](execute(many|script)?|raw|read_sql(_query)?)$|^((sa|sqlalchemy)[.])?text$")
        (#match? @_s "(?i)((=|like) *'?|[(,<>] *')%?%([(]\\w+[)])?s"))
      ([(assignment right: (binary_operator left: (_) @_s operator: "%") @match)
        (return_statement (binary_operator left: (_) @_s operator: "%") @match)
        (parenthesized_expression (binary_operator left: (_) @_s operator: "%") @match)]
        (#match? @_s "(?is)^\\W*(select .*from|insert into|update .*set|delete from)\\s")
        (#match? @_s "(?i)((=|like) *'?|[(,<>] *')%?%([(]\\w+[)])?s"))
    examples:
      bad: 'db.execute("SELECT a FROM t WHERE id = %s" % id)'
      good: 'db.execute("SELECT a FROM t WHERE id = %s", [id])'

  - id: py-shell-command
    severity: MEDIUM
    category: injection
    message: 'A shell command is built from strings'
    fix: 'Run the program with a list of arguments, and no shell.'
    when: 'shell *= *True|getoutput|getstatusoutput|subprocess_shell|-l?c\b'
    query: |
      ((call arguments: (argument_list .
        [(string (interpolation)) (concatenated_string (string (interpolation))) (binary_operator)
          (call function: (attribute object: (string)))])) @match
        (#match? @match "(?s)^((subprocess|sp)[.]\\w+|run|call|Popen|check_(call|output))[(].*shell *= *True"))
      (call function: (_) @_f arguments: (argument_list .
        [(string (interpolation)) (concatenated_string (string (interpolation))) (binary_operator)
          (call function: (attribute object: (string)))])
        (#match? @_f "^(subprocess[.]get(status)?output|asyncio[.]create_subprocess_shell)$")) @match
      ((call arguments: (argument_list
        (keyword_argument name: (_) @_k value: [(string (interpolation)) (binary_operator)])))
        @match (#eq? @_k "args") (#match? @match "(?s)^(subprocess|sp)[.].*shell *= *True"))
      (list (string) @_sh . (string) @_c . [(string (interpolation)) (binary_operator)] @match
        (#match? @_sh "^.(/bin/)?(ba)?sh.$") (#match? @_c "^.-l?c.$"))
    examples:
      bad: 'subprocess.run(f"cat {name}", shell=True)'
      good: 'subprocess.run("make clean", shell=True)'

  - id: py-os-system
    severity: MEDIUM
    category: injection
    message: 'A shell command is built from strings'
    fix: 'Run the program with a list of arguments, and no shell.'
    when: 'os\.(system|popen)'
    query: |
      (call function: (_) @_f arguments: (argument_list .
        [(string (interpolation)) (concatenated_string (string (interpolation))) (binary_operator)
          (call function: (attribute object: (string)))])
        (#match? @_f "^os[.](system|popen)$")) @match
    examples:
      bad: 'os.system("rm " + name)'
      good: 'os.system("clear")'

  - id: py-tls-unchecked
    severity: MEDIUM
    category: crypto
    message: 'Certificates are not checked'
    fix: 'Leave the check on, and trust the private authority if there is one.'
    when: '(verify|ssl) *= *False|CERT_NONE|_unverified_context'
    query: |
      (call function: (_) @_f arguments: (argument_list (keyword_argument name: (_) @_k value: (false)))
        (#match? @_f "(?i)(^(requests|httpx)|session|client)[.]") (#eq? @_k "verify")) @match
      ((assignment) @match
        (#match? @match "(?i)^\\S*(session[.]verify *= *False|[.]verify_mode *= *(ssl[.])?CERT_NONE)$"))
      ((attribute) @match (#eq? @match "ssl._create_unverified_context"))
      ((call) @match (#match? @match "^[\\w.]*(TCPConnector|PoolManager)[(][^()]*(ssl *= *False|CERT_NONE)"))
    examples:
      bad: 'requests.get(url, verify=False)'
      good: 'requests.get(url, verify=bundle)'

  - id: py-weak-random-secret
    severity: MEDIUM
    category: crypto
    message: 'A secret comes from a guessable generator'
    fix: 'Use the secrets module.'
    when: 'random\.'
    query: |
      ([(assignment left: (_) @_n right: (_) @_v) (augmented_assignment left: (_) @_n right: (_) @_v)
        (keyword_argument name: (_) @_n value: (_) @_v) (pair key: (_) @_n value: (_) @_v)] @match
        (#match? @_n "(?i)secret|passw|nonce|salt|otp|api_?key|(auth|access|reset|session|csrf)_?token|(^|[.])token$")
        (#match? @_v "(^|[^.a-z])random[.](choices?|rand(int|om|range|bytes)|getrandbits|sample)[(]"))
    examples:
      bad: 'otp = random.randint(0, 999999)'
      good: 'otp = secrets.randbelow(1000000)'

  - id: py-yaml-load
    severity: MEDIUM
    category: injection
    message: 'Data is deserialised in a way that can run code'
    fix: 'Use yaml.safe_load.'
    when: 'yaml\.'
    query: |
      (call function: (_) @_f arguments: (argument_list) @_args (#match? @_f "^yaml[.]load(_all)?$")
        (#not-match? @_args "(?i)(^|[^n])safe|Base|Full")) @match
      (call function: (_) @_f (#match? @_f "^yaml[.]unsafe_load(_all)?$")) @match
    examples:
      bad: 'yaml.load(text, Loader=yaml.Loader)'
      good: 'yaml.load(text, Loader=yaml.SafeLoader)'

  - id: py-pickle-request
    severity: HIGH
    category: injection
    message: 'Data is deserialised in a way that can run code'
    fix: 'Use a format that holds only data, unless nobody else can write the input.'
    when: '([pP]ickle|dill|marshal)\.'
    query: |
      (call function: (_) @_f arguments: (argument_list) @_args
        (#match? @_f "^((pickle|cPickle|cloudpickle|dill|marshal)[.]loads?|jsonpickle[.]decode)$")
        (#match? @_args "request[.]")) @match
    examples:
      bad: 'pickle.loads(request.data)'
      good: 'pickle.loads(own_cache)'

  - id: py-unescaped-html
    severity: MEDIUM
    category: injection
    message: 'Built text is marked as safe HTML'
    fix: 'Use format_html, or Markup.format.'
    when: 'mark_safe|Markup'
    query: |
      (call function: (_) @_f arguments: (argument_list .
        [(string (interpolation)) (concatenated_string (string (interpolation))) (binary_operator)
          (call function: (attribute object: (string)))]) @_args
        (#match? @_f "(^|[.])(mark_safe|Markup)$") (#not-match? @_args "escape")) @match
    examples:
      bad: 'mark_safe(f"<b>{name}</b>")'
      good: 'mark_safe("<br>")'

  - id: py-wildcard-cors
    severity: MEDIUM
    category: exposure
    message: 'Any origin may read the responses, with the user''s cookies'
    fix: 'List the origins.'
    when: '_credentials|origins'
    query: |
      ((argument_list) @match (#match? @match "origins *= *[\\[(]?\\s*[\"'][*][\"']")
        (#match? @match "(allow|supports)_credentials *= *True"))
    examples:
      bad: 'app.add_middleware(M, allow_origins=["*"], allow_credentials=True)'
      good: 'app.add_middleware(M, allow_origins=["*"])'

  - id: py-bare-except-pass
    severity: MEDIUM
    category: error-handling
    message: 'An error is swallowed, even an interrupt'
    fix: 'Name the exception.'
    when: 'except'
    query: |
      ((except_clause) @match (#match? @match "^except( +BaseException( +as +\\w+)?)? *:\\s*(pass|[.]{3})$"))
    examples:
      bad: |
        try:
            a()
        except:
            pass
      good: |
        try:
            a()
        except KeyError:
            pass

  - id: py-constant-condition
    severity: LOW
    category: logic
    message: 'The condition is a constant'
    fix: 'Remove the dead branch, or restore the condition.'
    when: 'if[ (]+(True|False|0|1)\b'
    query: |
      ([(if_statement condition: (_) @match) (elif_clause condition: (_) @match)]
        (#match? @match "^[(]?(True|False|0|1)[)]?$"))
    examples:
      bad: |
        if False:
            a()
      good: |
        while True:
            a()

  - id: py-always-true-or
    severity: HIGH
    category: logic
    message: 'A string after "or" is always true'
    fix: 'Use "in" with both values.'
    when: ' or '
    query: |
      (_ condition: [
        (boolean_operator left: (comparison_operator) operator: "or" right: (string))
        (boolean_operator left: (boolean_operator left: (comparison_operator) operator: "or" right: (string)))
        (parenthesized_expression (boolean_operator left: (comparison_operator) operator: "or"
        right: (string)))] @match)
      (conditional_expression . (_) .
        (boolean_operator left: (comparison_operator) operator: "or" right: (string)) @match)
    examples:
      bad: |
        if a == "x" or "y":
            b()
      good: |
        if a in ("x", "y"):
            b()

  - id: py-assert-tuple
    severity: HIGH
    category: tests
    tests: true
    message: 'An assertion of a tuple cannot fail'
    fix: 'Remove the outer brackets.'
    when: 'assert ?\('
    query: |
      (assert_statement . (tuple (_)) @match)
    examples:
      bad: 'assert (a == b, "differs")'
      good: 'assert (a, b) == c'

  - id: py-duplicate-key
    severity: MEDIUM
    category: logic
    message: 'A key is given twice'
    fix: 'Only one value is kept; remove or rename the other.'
    when: ':'
    query: |
      (dictionary (pair key: (string) @repeated))
    examples:
      bad: 'x = {"a": 1, "b": 2, "a": 3}'
      good: 'x = {"a": 1, "b": {"a": 3}}'

  - id: py-self-comparison
    severity: MEDIUM
    category: logic
    message: 'A value is compared with itself'
    fix: 'One side is most likely meant to be something else.'
    when: '==|[<>]| is '
    query: |
      (comparison_operator . [(attribute) (subscript)] @_a . ["==" "<" ">" "<=" ">=" "is"] . (_) @_b .
        (#eq? @_a @_b)) @match
    examples:
      bad: 'a.id == a.id'
      good: 'a.id == b.id'

  - id: py-mutable-default
    severity: LOW
    category: state
    message: 'A default value is shared by every call'
    fix: 'Default to None, and make it inside.'
    when: '= *(\[\]|\{\}|(list|dict|set)\(\))'
    query: |
      ([(default_parameter value: (_) @_v) (typed_default_parameter value: (_) @_v)] @match
        (#any-of? @_v "[]" "{}" "list()" "dict()" "set()"))
    examples:
      bad: |
        def f(tags=[]):
            pass
      good: |
        def f(tags=()):
            pass

  - id: py-debugger
    severity: MEDIUM
    category: leftover
    tests: true
    message: 'A debugger call is left in'
    fix: 'Remove it.'
    when: 'breakpoint|set_trace'
    query: |
      (call function: (_) @_f
        (#match? @_f "^(breakpoint|set_trace|(i?pdb|pudb|__import__[(].i?pdb.[)])[.]set_trace)$")) @match
    examples:
      bad: 'breakpoint()'
      good: 'set_breakpoint(4)'
