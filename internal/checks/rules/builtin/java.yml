language: java
rules:
  - id: java-sql-concatenation
    severity: MEDIUM
    category: injection
    message: 'A query is built from strings'
    fix: 'Pass the values as parameters.'
    when: '(?i)select|insert|update|delete|where|\b(and|or) '
    query: |
      (method_invocation name: (_) @_m arguments: (argument_list . [(binary_expression) (method_invocation)] @match)
        (#match? @_m "^(execute(Query|Update)?|prepare(Statement|Call)|create(Native)?Query|query(For\\w+)?)$")
        (#match? @match "(?i:((=|like) *'?|[(,<>] *')%?)(\"\\s*[+]\\s*[a-z]|%s)"))
      ([(variable_declarator value: [(binary_expression) (method_invocation)] @match)
        (assignment_expression right: [(binary_expression) (method_invocation)] @match)
        (return_statement [(binary_expression) (method_invocation)] @match)]
        (#match? @match "(?is)^(String.format)?\\W*(select .*from|insert into|update .*set|delete from)\\s")
        (#match? @match "(?i:((=|like) *'?|[(,<>] *')%?)(\"\\s*[+]\\s*[a-z]|%s)"))
      (method_invocation name: (_) @_m arguments: (argument_list . (binary_expression) @match) (#eq? @_m "update")
        (#match? @match "(?s)^\"(?i:(insert|update|delete)\\s.*(= *'?|[(,] *'))\"\\s*[+]\\s*[a-z]"))
      (assignment_expression operator: "+=" right: (binary_expression) @match
        (#match? @match "^\\W*(AND|OR|WHERE)\\s.*(=|LIKE) *'%?\"\\s*[+]\\s*[a-z]"))
    examples:
      bad: 'class A { void f() { s.executeQuery("SELECT a FROM t WHERE id = " + id); } }'
      good: 'class A { void f() { c.prepareStatement("SELECT a FROM " + TABLE + " WHERE id = ?"); } }'

  - id: java-shell-command
    severity: MEDIUM
    category: injection
    message: 'A command is built from strings'
    fix: 'Use ProcessBuilder with a list of arguments.'
    when: '\.exec\(|"-c"'
    query: |
      (method_invocation object: (_) @_o name: (_) @_m arguments: (argument_list . (_) @_a)
        (#match? @_o "(Runtime.getRuntime[(][)]|^runtime|^rt)$") (#eq? @_m "exec")
        (#match? @_a "^(String.format[(]|\".*\"(\\s*[+]|[.]formatted[(])|[\\w.]+\\s*[+])")) @match
      ([(argument_list (string_literal) @_sh . (string_literal) @_c . (_) @match)
        (array_initializer (string_literal) @_sh . (string_literal) @_c . (_) @match)]
        (#match? @_sh "sh\"$") (#eq? @_c "\"-c\"")
        (#match? @match "^(String.format[(]|\".*\"(\\s*[+]|[.]formatted[(])|[\\w.()]+\\s*[+])"))
    examples:
      bad: 'class A { void f() { Runtime.getRuntime().exec("ping " + host); } }'
      good: 'class A { void f() { Runtime.getRuntime().exec(new String[] {"ping", host}); } }'

  - id: java-trusts-any-certificate
    severity: MEDIUM
    category: crypto
    message: 'Certificates are not checked'
    fix: 'Leave the check on, and trust the private authority if there is one.'
    when: 'checkServerTrusted|Trust(All|SelfSigned)Strategy|InsecureTrustManager'
    query: |
      (method_declaration name: (_) @match body: (_) @_b (#eq? @match "checkServerTrusted")
        (#match? @_b "^[{](\\s|//.*|/[*][^*]*[*]/|return;)*[}]$"))
      ((field_access) @match (#any-of? @match "TrustAllStrategy.INSTANCE" "InsecureTrustManagerFactory.INSTANCE"))
    examples:
      bad: 'class A { void checkServerTrusted(X[] c, String t) {} }'
      good: 'class A { void checkServerTrusted(X[] c, String t) { d.check(c); } }'

  - id: java-weak-random-secret
    severity: MEDIUM
    category: crypto
    message: 'A secret comes from a guessable generator'
    fix: 'Use SecureRandom.'
    when: '[rR]andom'
    query: |
      ([(variable_declarator name: (_) @_n value: (_) @_v) (assignment_expression left: (_) @_n right: (_) @_v)] @match
        (#match? @_n "(?i)secret|passw|nonce|salt|otp|api_?key|(auth|access|reset|session|csrf)_?token|(^|[.])token$")
        (#match? @_v "new (java.util.)?Random[(]|Math[.]random|ThreadLocalRandom"))
    examples:
      bad: 'class A { void f() { int otp = new Random().nextInt(999999); } }'
      good: 'class A { void f() { int otp = new SecureRandom().nextInt(999999); } }'

  - id: java-deserialises-request
    severity: HIGH
    category: injection
    message: 'Data is deserialised in a way that can run code'
    fix: 'Use a format that holds only data, unless nobody else can write the input.'
    when: 'ObjectInputStream|XMLDecoder'
    query: |
      (object_creation_expression type: (_) @_t arguments: (_) @_a
        (#match? @_t "(^|[.])(ObjectInputStream|XMLDecoder)$")
        (#match? @_a "[rR]eq(uest)?[.]getInputStream")) @match
    examples:
      bad: 'class A { void f() { new ObjectInputStream(request.getInputStream()); } }'
      good: 'class A { void f() { new ObjectInputStream(ownCache); } }'

  - id: java-empty-catch
    severity: LOW
    category: error-handling
    message: 'An error is swallowed'
    fix: 'Handle it, or say in a comment why it does not matter.'
    when: 'catch'
    query: |
      (catch_clause (catch_formal_parameter name: (_) @_e) body: (_) @_b (#not-match? @_e "^(ignored?|expected|_)")
        (#match? @_b "^[{]\\s*[}]$")) @match
    examples:
      bad: 'class A { void f() { try { a(); } catch (E e) {} } }'
      good: 'class A { void f() { try { a(); } catch (E ignored) {} } }'

  - id: java-string-identity
    severity: MEDIUM
    category: logic
    message: 'Strings are compared by identity'
    fix: 'Use equals.'
    when: '[=!]= *"|" *[=!]='
    query: |
      [(binary_expression operator: ["==" "!="] right: (string_literal))
        (binary_expression left: (string_literal) operator: ["==" "!="])] @match
    examples:
      bad: 'class A { void f() { if (name == "root") a(); } }'
      good: 'class A { void f() { if ("root".equals(name)) a(); } }'

  - id: java-self-assignment
    severity: MEDIUM
    category: logic
    message: 'A variable is assigned to itself'
    fix: 'The left is most likely meant to be a field of this.'
    when: '='
    query: |
      (assignment_expression left: [(identifier) (field_access)] @_a operator: "=" right: (_) @_b
        (#eq? @_a @_b)) @match
    examples:
      bad: 'class A { void f() { name = name; } }'
      good: 'class A { void f() { this.name = name; } }'

  - id: java-wildcard-cors
    severity: LOW
    category: exposure
    message: 'Any origin may read the responses'
    fix: 'List the origins, unless the data is public.'
    when: 'Origin'
    query: |
      (annotation name: (_) @_n arguments: (_) @_a (#eq? @_n "CrossOrigin")
        (#match? @_a "(^[(]|(origins|value|originPatterns) *= *)[{]? *\"[*]\"")) @match
      (marker_annotation name: (_) @_n (#eq? @_n "CrossOrigin")) @match
      (method_invocation name: (_) @match arguments: (_) @_a
        (#match? @match "^(allowed|addAllowed|setAllowed)Origin(s|Patterns?)?$") (#match? @_a "\"[*]\""))
      ((argument_list) @match (#match? @match "^[(]\"Access-Control-Allow-Origin\", *\"[*]\""))
    examples:
      bad: '@CrossOrigin(origins = "*") class A {}'
      good: '@CrossOrigin(origins = "https://example.com") class A {}'
