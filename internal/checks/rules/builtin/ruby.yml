language: ruby
rules:
  - id: ruby-sql-interpolation
    severity: MEDIUM
    category: injection
    message: 'A query is built from strings'
    fix: 'Pass the values as parameters.'
    when: '#\{|\+'
    query: |
      (call method: (_) @_m arguments: (argument_list . [(string (interpolation)) (binary left: (string))
          (binary left: (binary left: (string)))] @match)
        (#match? @_m "^(where|not|find_by(_sql)?|execute|exec_query|select_all|order|having|joins)$")
        (#match? @match "(?i)params|(=|like|[(,]) *'%?(#[{]|\" *[+])|= #[{][a-z_.]+[}][^.]"))
    examples:
      bad: 'User.where("name = ''#{name}''")'
      good: 'User.where("name = ?", name)'

  - id: ruby-shell-command
    severity: MEDIUM
    category: injection
    message: 'A shell command is built from strings'
    fix: 'Run the program with a list of arguments, and no shell.'
    when: 'params'
    query: |
      (call method: (_) @_m arguments: (argument_list . [(string (interpolation)) (binary) (element_reference)] @_a .)
        (#match? @_m "^(system|exec|spawn|popen[23]?|capture(2e?|3))$") (#match? @_a "params")) @match
      ((subshell (interpolation) @_a) @match (#match? @_a "params"))
    examples:
      bad: 'system("cat #{params[:name]}")'
      good: 'system("cat", params[:name])'

  - id: ruby-eval
    severity: HIGH
    category: injection
    message: 'Text is run as code'
    fix: 'Parse the data, or look the name up in a table.'
    when: 'eval'
    query: |
      (call method: (_) @_m arguments: (_) @_a (#match? @_m "^((class|instance|module)_)?eval$")
        (#match? @_a "^[(]?(\".*(#[{]|\" *[+] *))?params\\b")) @match
    examples:
      bad: 'eval(params[:code])'
      good: 'JSON.parse(params[:code])'

  - id: ruby-tls-unchecked
    severity: MEDIUM
    category: crypto
    message: 'Certificates are not checked'
    fix: 'Leave the check on, and trust the private authority if there is one.'
    when: 'VERIFY_NONE'
    query: |
      ([(assignment right: (_) @_v) (pair value: (_) @_v)] @match (#match? @_v "^(::)?OpenSSL::SSL::VERIFY_NONE$"))
    examples:
      bad: 'http.verify_mode = OpenSSL::SSL::VERIFY_NONE'
      good: 'http.verify_mode = OpenSSL::SSL::VERIFY_PEER'

  - id: ruby-unescaped-html
    severity: MEDIUM
    category: injection
    message: 'Outside text is marked as safe HTML'
    fix: 'Let the view escape it.'
    when: 'html_safe|\braw\b'
    query: |
      (call receiver: [(element_reference) (string) (parenthesized_statements)] @_r method: (_) @_m
        (#eq? @_m "html_safe") (#match? @_r "params")) @match
      (call !receiver method: (_) @_m arguments: (argument_list . [(element_reference) (string) (binary)] @_a)
        (#eq? @_m "raw") (#match? @_a "params")) @match
    examples:
      bad: 'params[:name].html_safe'
      good: '"<br>".html_safe'

  - id: ruby-marshal-load
    severity: HIGH
    category: injection
    message: 'Data is deserialised in a way that can run code'
    fix: 'Use a format that holds only data, unless nobody else can write the input.'
    when: 'Marshal|unsafe_load'
    query: |
      ((call) @match
        (#match? @match "(?s)^(Marshal[.](load|restore)|(YAML|Psych)[.]unsafe_load)[( ].*(params|cookies|request)"))
    examples:
      bad: 'Marshal.load(cookies[:cart])'
      good: 'Marshal.load(Marshal.dump(cart))'

  - id: ruby-duplicate-key
    severity: MEDIUM
    category: logic
    message: 'A key is given twice'
    fix: 'Only one value is kept; remove or rename the other.'
    when: ':|=>'
    query: |
      (hash (pair key: [(hash_key_symbol) (simple_symbol) (string)] @repeated))
    examples:
      bad: 'x = { a: 1, b: 2, a: 3 }'
      good: 'x = { a: 1, b: { a: 3 } }'

  - id: ruby-focused-test
    severity: MEDIUM
    category: tests
    tests: true
    message: 'A focused test keeps the others from running'
    fix: 'Drop the f.'
    when: '\bf(it|describe|context)\b|focus'
    query: |
      (call !receiver method: (identifier) @match block: (_) (#any-of? @match "fit" "fdescribe" "fcontext"))
      (call method: (identifier) @_m arguments: (argument_list (_) @match) block: (_)
        (#any-of? @_m "it" "describe" "context") (#any-of? @match ":focus" "focus: true"))
    examples:
      bad: |
        fit "works" do
        end
      good: |
        it "works" do
        end

  - id: ruby-debugger
    severity: MEDIUM
    category: leftover
    tests: true
    message: 'A debugger call is left in'
    fix: 'Remove it.'
    when: 'binding\.|byebug|debugger'
    query: |
      ((call) @match (#match? @match "^binding[.](pry|irb|break|b|remote_pry)$"))
      ([(program (identifier) @match) (body_statement (identifier) @match) (then (identifier) @match)]
        (#any-of? @match "byebug" "debugger"))
    examples:
      bad: 'binding.pry'
      good: 'binding.local_variables'
