package lsp

import "testing"

func TestOrdinaryFilesGiveNoErrors(t *testing.T) {
	const comment = "Comments are not permitted in JSON."
	for _, tt := range []struct {
		file, language, content, code, message string
		level                                  Level
		doubt                                  string
	}{
		{"web/tsconfig.app.json", "json", "// why", "521", comment, Info, hasComments},
		{".vscode/settings.json", "json", `{"a": 1,}`, "519", "Trailing comma", Info, hasComments},
		{"tool.json", "json", "// why", "521", comment, Warning, ""},
		{"package.json", "json", "// why", "521", comment, Error, ""},
		{"tsconfig.json", "json", `{"a" 1}`, "515", "Colon expected", Error, ""},
		{"a.json", "json", `{"a": <%= a %>}`, "516", "Value expected", Info, isTemplate},
		{"a.json", "json", `{"$schema": "a"}`, "768", "Unable to load schema from 'a'", Info, hasNoSchema},
		{"stack.yml", "yaml", "a: !Ref b", "0", "Unresolved tag: !Ref", Info, hasOwnTags},
		{"a.yaml", "yaml", "a: {{ .Values.a }}-b", "0", "Unexpected scalar", Info, isTemplate},
		{"a.yaml", "yaml", "a: 1\n{{- if .b }}\na: 2", "0", "Map keys must be unique", Info, isTemplate},
		{"play.yml", "yaml", "a: [\nb: '{{ b }}'", "0", "Flow sequence must end", Error, ""},
		{"ci.yml", "yaml", "a: ${{ b }}: c", "0", "Nested mappings are not allowed", Error, ""},
		{"a.html", "html", "let a = {{ a|tojson }};", "", "Property assignment expected.", Info, isTemplate},
		{"a.py", "python", "{% if web %}", "", "Expected expression", Info, isTemplate},
		{"a.yml", "yaml", "a: @project.version@", "0", "Plain value cannot start with", Info, isTemplate},
		{"a.yml", "yaml", "a: [${A}, ${B}]", "0", "Missing , or :", Info, isTemplate},
		{"a.yml", "yaml", "a: ${A}: b", "0", "Nested mappings are not allowed", Error, ""},
		{"a.yml", "yaml", "%{ for a in b ~}", "0", "Plain value cannot start with", Info, isTemplate},
		{"a.yml", "yaml", "a: b: c\n{{/* why", "0", "Unexpected scalar", Info, isTemplate},
		{"a.json", "json", `{"a": ${jsonencode(a)}}`, "516", "Value expected", Info, isTemplate},
		{"a.json", "json", `{"a": "${a}" "b": 1}`, "514", "Expected comma", Error, ""},
		{"a.html", "html", `<p style="top: ${a}px">`, "css-lcurlyexpected", "{ expected", Info, isTemplate},
		{"a.yml", "yaml", "  <<: *b", "0", "Map keys must be unique", Warning, ""},
		{"meta.yaml", "yaml", "skip: true  # [win]", "0", "Map keys must be unique", Warning, ""},
		{"a.yml", "yaml", "a: 2", "0", "Map keys must be unique", Error, ""},
		{"a.json", "json", `{"a": NaN}`, "516", "Value expected", Warning, ""},
		{"a.json", "json", "{}\n{}", "0", "End of file expected.", Warning, ""},
		{"a.json", "json", "{}}", "0", "End of file expected.", Error, ""},
		{"a.css", "css", `@import "tailwindcss" source(none);`, "", "semi-colon expected", Info, isDialect},
		{"a.css", "css", "$a: red;", "", "{ expected", Info, isDialect},
		{"a.css", "css", "a { color: ; }", "", "property value expected", Error, ""},
		{"a.scss", "scss", "---\n---", "", "{ expected", Info, isDialect},
		{"a.js", "javascript", "// @flow", "8010", "Type annotations can only be used", Info, isDialect},
		{"a.tsx", "typescriptreact", "<a style={{ b }} />", "2304", "Cannot find name 'b'.", Error, ""},
	} {
		found := []Diagnostic{{Place: Place{Line: 1}, Level: Error, Code: tt.code, Message: tt.message}}
		weigh(tt.file, tt.language, tt.content, found)
		if got := found[0]; got.Level != tt.level || got.Doubt != tt.doubt {
			t.Errorf("%s, %q: got %s %q, want %s %q", tt.file, tt.content, got.Level, got.Doubt, tt.level, tt.doubt)
		}
	}
}
