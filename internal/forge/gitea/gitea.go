// Package gitea is the wire to Gitea, and to Forgejo, which has the same API.
package gitea

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/lensreview/lensreview/internal/forge"
)

// Kind describes Gitea.
var Kind = &forge.Kind{
	ID: "gitea", Name: "Gitea", Sigil: "#", PullRefs: "refs/pull/", Reviews: true,
	Suggestion:  func(int) string { return "" },
	LoginHint:   "run tea login add, or set GITEA_TOKEN",
	WriteHint:   "posting takes a token with the scopes write:repository, write:issue and read:user",
	ResolveHint: "the API of Gitea 1.25 and older cannot resolve",
	Access:      access, Connect: connect,
}

const apiPath = "/api/v1"

// Servers returns the servers that tea is logged in to, its default first.
func Servers() (servers []forge.Server) {
	logins := forge.ProgramSettings[struct {
		Logins []struct {
			URL     string `yaml:"url"`
			Token   string `yaml:"token"`
			SSHHost string `yaml:"ssh_host"`
			Default bool   `yaml:"default"`
		} `yaml:"logins"`
	}]("tea").Logins
	for _, login := range logins {
		server := forge.Server{
			Kind: Kind, URL: strings.TrimSuffix(login.URL, "/"), Alias: login.SSHHost,
			Login: forge.Access{Token: login.Token},
		}
		if login.Default {
			servers = append([]forge.Server{server}, servers...)
		} else {
			servers = append(servers, server)
		}
	}
	return servers
}

// Job returns the job of Gitea or Forgejo Actions that is running, if there is one. Those use GitHub's variables.
func Job() (forge.Job, bool) {
	root, isGiteas := strings.CutSuffix(strings.TrimSuffix(os.Getenv("GITHUB_API_URL"), "/"), apiPath)
	root = strings.TrimSuffix(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), root), "/")
	isGiteas = isGiteas || os.Getenv("GITEA_ACTIONS") == "true" || os.Getenv("FORGEJO_ACTIONS") == "true"
	return forge.Job{
		Server: forge.Server{Kind: Kind, URL: root}, Repository: os.Getenv("GITHUB_REPOSITORY"),
		Number: Kind.NumberInRef(os.Getenv("GITHUB_REF")),
	}, isGiteas && root != ""
}

func access(_ context.Context, server forge.Server) forge.Access {
	token := cmp.Or(strings.TrimSpace(os.Getenv("GITEA_TOKEN")), server.Login.Token)
	return forge.Access{API: server.URL + apiPath, Token: token}
}

// client talks to one repository's API.
type client struct {
	root, token string
	owner, name string
	http        *http.Client
}

func connect(a forge.Access, repository string, transport http.RoundTripper) (forge.Wire, error) {
	c := &client{root: strings.TrimSuffix(a.API, apiPath), token: a.Token, http: &http.Client{Transport: transport}}
	c.owner, c.name, _ = strings.Cut(repository, "/")
	return c, nil
}

// api returns the SDK's client, which holds the context of its requests.
func (c *client) api(ctx context.Context) *sdk.Client {
	// It fails only in asking for the server's version. That is turned off, since Forgejo numbers its own differently.
	api, _ := sdk.NewClient(c.root,
		sdk.SetToken(c.token), sdk.SetHTTPClient(c.http), sdk.SetContext(ctx), sdk.SetGiteaVersion(""))
	return api
}

// all returns every page of a listing. Some listings link to their next page, and others only give their total. A short
// page does not mean the end, because the server has its own limit, and leaves out what the token may not see.
func all[T any](list func(sdk.ListOptions) ([]*T, *sdk.Response, error)) (items []*T, err error) {
	for number := 1; ; number++ {
		page, resp, err := list(sdk.ListOptions{Page: number, PageSize: 50})
		if err != nil {
			return nil, err
		}
		items = append(items, page...)
		total, _ := strconv.Atoi(resp.Header.Get("X-Total-Count"))
		if len(page) == 0 || resp.NextPage == 0 && len(items) >= total {
			return withoutNulls(items), nil
		}
	}
}

// withoutNulls drops the nulls that Gitea lists in place of what it cannot load.
func withoutNulls[T any](items []*T) []*T {
	return slices.DeleteFunc(items, func(item *T) bool { return item == nil })
}

func login(user *sdk.User) string { return cmp.Or(user, &sdk.User{}).UserName }
