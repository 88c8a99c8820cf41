// Package gitlab is the wire to GitLab, hosted or self-managed.
//
// It makes its own requests. GitLab's Go client covers the whole API, and takes longer to build than any other Go
// package that we would depend on.
package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/forge"
	"github.com/lensreview/lensreview/internal/sys/proc"
)

// Kind describes GitLab.
var Kind = &forge.Kind{
	ID: "gitlab", Name: "GitLab", Sigil: "!", PullRefs: "refs/merge-requests/", Subgroups: true,
	Suggestion:  suggestion,
	LoginHint:   "run glab auth login, or set GITLAB_TOKEN; a job's CI_JOB_TOKEN cannot post",
	WriteHint:   "posting takes a token with the api scope, of a Reporter or above",
	ResolveHint: "resolving takes the Developer role",
	Access:      access, Connect: connect,
}

// suggestion counts the lines that are replaced from the thread's own line, which is the first of them.
func suggestion(lines int) string {
	const mostBelow = 100
	if lines-1 > mostBelow {
		return ""
	}
	return fmt.Sprintf("suggestion:-0+%d", lines-1)
}

// glabHost is what glab keeps of a host.
type glabHost struct {
	Token     string `yaml:"token"`
	Protocol  string `yaml:"api_protocol"`
	APIHost   string `yaml:"api_host"`
	SSHHost   string `yaml:"ssh_host"`
	Subfolder string `yaml:"subfolder"`
	OAuth     string `yaml:"is_oauth2"`
}

// Servers returns the servers that glab knows, and gitlab.com.
func Servers() (servers []forge.Server) {
	hosts := forge.ProgramSettings[struct {
		Hosts map[string]glabHost `yaml:"hosts"`
	}]("glab-cli", os.Getenv("GLAB_CONFIG_DIR")).Hosts
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		host := hosts[name]
		root := func(name string) string {
			return cmp.Or(host.Protocol, "https") + "://" + path.Join(name, host.Subfolder)
		}
		login := forge.Access{
			API: root(cmp.Or(host.APIHost, name)) + apiPath, Token: host.Token, OAuth: host.OAuth == "true",
		}
		servers = append(servers, forge.Server{Kind: Kind, URL: root(name), Alias: host.SSHHost, Login: login})
	}
	if host := strings.TrimSuffix(os.Getenv("GITLAB_HOST"), "/"); strings.Contains(host, "://") {
		servers = append(servers, forge.Server{Kind: Kind, URL: host})
	} else if host != "" {
		servers = append(servers, forge.Server{Kind: Kind, URL: "https://" + host})
	}
	return append(servers, forge.Server{Kind: Kind, URL: "https://gitlab.com", Alias: "altssh.gitlab.com"})
}

const apiPath = "/api/v4"

// Job returns the job of GitLab CI that is running, if there is one.
func Job() (forge.Job, bool) {
	api := os.Getenv("CI_API_V4_URL")
	root := strings.TrimSuffix(cmp.Or(os.Getenv("CI_SERVER_URL"), strings.TrimSuffix(api, apiPath)), "/")
	number, _ := strconv.Atoi(os.Getenv("CI_MERGE_REQUEST_IID"))
	return forge.Job{
		Server:     forge.Server{Kind: Kind, URL: root, Login: forge.Access{API: api}},
		Repository: cmp.Or(os.Getenv("CI_MERGE_REQUEST_PROJECT_PATH"), os.Getenv("CI_PROJECT_PATH")),
		Number:     max(number, 0),
	}, root != ""
}

func access(ctx context.Context, server forge.Server) forge.Access {
	a := server.Login
	a.API = cmp.Or(a.API, server.URL+apiPath)
	if token := strings.TrimSpace(os.Getenv("GITLAB_TOKEN")); token != "" {
		return forge.Access{API: a.API, Token: token}
	}
	if a.Token == "" {
		a.Token = askGlab(ctx, server)
	}
	return a
}

// askGlab returns the token that glab keeps for a server in the system's keyring, or "".
func askGlab(ctx context.Context, server forge.Server) string {
	ctx, cancel := context.WithTimeout(ctx, time.Minute) // the keyring may ask to be unlocked
	defer cancel()
	address, err := url.Parse(server.URL)
	glab, absent := proc.Find("glab")
	if err != nil || absent != nil {
		return ""
	}
	result, err := proc.Run(ctx, proc.Command{
		Path: glab, Args: []string{"config", "get", "token", "--host", address.Host}, Dir: os.TempDir(),
		Env: append(os.Environ(), "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false"),
	})
	if err != nil || result.Exit != 0 {
		return ""
	}
	return string(result.Stdout)
}
