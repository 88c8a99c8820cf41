package model

import (
	"net/http"
	"testing"

	"github.com/lensreview/lensreview/internal/base/hint"
	"github.com/lensreview/lensreview/internal/model/modeltest"
)

// This test only resolves addresses: it sends nothing.
func TestAKeyGoesOnlyToItsProvider(t *testing.T) {
	environ := []string{"OPENAI_API_KEY=openai", "AZURE_OPENAI_API_KEY=azure", "MINE=mine\n"}
	for _, tt := range []struct {
		config Config
		want   string
	}{
		{Config{Provider: "openai"}, "openai"},
		{Config{BaseURL: "https://api.openai.com/v1/"}, "openai"},
		{Config{Provider: "openai", BaseURL: "https://gateway.example/v1"}, ""},
		{Config{Provider: "openai", BaseURL: "https://api.openai.com.example/v1"}, ""},
		{Config{Provider: "openai", BaseURL: "http://api.openai.com/v1"}, ""},
		{Config{BaseURL: "https://gateway.example/v1", KeyEnv: "OPENAI_API_KEY"}, ""},
		{Config{BaseURL: "https://gateway.example/v1", KeyEnv: "MINE"}, "mine"},
		{Config{Provider: "openai", BaseURL: "https://gateway.example/v1", APIKey: "given"}, "given"},
		{Config{Provider: "groq"}, ""},
		{Config{Provider: "azure", BaseURL: "https://team.openai.azure.com"}, "azure"},
		{Config{Provider: "azure", BaseURL: "https://azure.example"}, ""},
	} {
		tt.config.Environ = environ
		provider, base, err := tt.config.resolve()
		if got := tt.config.key(provider, base); err != nil || got.value != tt.want {
			t.Errorf("%+v: key %q, %v; want %q", tt.config, got.value, err, tt.want)
		}
	}
}

func TestBadConfigHasARemedy(t *testing.T) {
	for _, config := range []Config{
		{}, {Provider: "nobody"}, {Provider: "azure"}, {BaseURL: "localhost:11434"}, {BaseURL: "file:///v1"},
	} {
		if _, err := New(config); hint.Of(err) == "" {
			t.Errorf("New(%+v) = %v, want an error with a hint", config, err)
		}
	}
}

func TestARedirectToAnotherServerIsNotFollowed(t *testing.T) {
	other := modeltest.New(t, modeltest.Script(clean))
	to := func(url string) modeltest.Response {
		return modeltest.Response{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {url}}}
	}
	c, server := scripted(t, to("/v2/chat/completions"), to(other.URL+"/chat/completions"))
	if _, err := c.Ask(t.Context(), question()); outcome(err) != "fatal" || len(server.Requests()) != 2 ||
		len(other.Requests()) > 0 {
		t.Errorf("Ask = %v, with %d requests to the other server", err, len(other.Requests()))
	}
}

func TestNoErrorHoldsTheKey(t *testing.T) {
	const key = "plain-words-as-a-key"
	for _, response := range []modeltest.Response{
		modeltest.Fail(401, "bad key "+key), raw(200, key), modeltest.Fail(500, key+" "+fakeToken),
	} {
		server := modeltest.New(t, modeltest.Script(response))
		c := newClient(t, Config{BaseURL: server.URL + "?key=" + key, APIKey: key})
		_, err := c.Ask(t.Context(), question())
		wantAll(t, err.Error()+c.Destination(), "!"+key, "!"+fakeToken)
		wantAll(t, server.Requests()[0].Header.Get("Authorization"), "Bearer "+key)
	}
}

func TestHeaders(t *testing.T) {
	const token = "plain-words-as-a-token"
	environ := []string{"TOKEN=" + token + "\n", "TEAM=blue", "TWO=a\nb"}
	server := modeltest.New(t, modeltest.Script(modeltest.Fail(403, "no "+token+" or written-out")))
	_, err := newClient(t, Config{BaseURL: server.URL, APIKey: "other", Environ: environ, Headers: map[string]string{
		"authorization": "Token ${TOKEN}", "X-Team": "$TEAM costs $$5, or $4", "X-Api-Key": "written-out",
	}}).Ask(t.Context(), question())
	sent := server.Requests()[0].Header
	wantAll(t, sent.Get("Authorization")+" "+sent.Get("X-Team"), "Token "+token+" blue costs $5, or $4")
	wantAll(t, err.Error()+hint.Of(err), "!"+token, "!written-out", "check the headers")

	for _, tt := range []struct{ name, value, says string }{
		{"X-Team", "${UNSET}", "UNSET, which is not set"}, {"X-Team", "$TWO", "one line"}, {"X-Team", "", "empty"},
		{"X-Team", "$unset", "unset, which is not set"}, {"X-Team", "${TEAM:-red}", "just a variable's name"},
		{"X-Team", "${TEAM", "just a variable's name"},
		{"X Team", "a", "not the name"}, {"content-length", "1", "cannot be set"},
	} {
		_, err := New(Config{BaseURL: server.URL, Environ: environ, Headers: map[string]string{tt.name: tt.value}})
		if err == nil || hint.Of(err) == "" {
			t.Fatalf("%+v: %v, want an error with a hint", tt, err)
		}
		wantAll(t, err.Error(), tt.says)
	}
}
