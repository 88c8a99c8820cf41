package gitlab

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/lensreview/lensreview/internal/forge"
)

// client talks to one project's API. Its transport does the waiting and the retrying, and makes a refusal an error.
type client struct {
	access  forge.Access
	project string
	http    *http.Client
}

func connect(a forge.Access, repository string, transport http.RoundTripper) (forge.Wire, error) {
	if a.API = strings.TrimSuffix(a.API, "/"); !strings.HasSuffix(a.API, apiPath) {
		a.API += apiPath
	}
	return &client{access: a, project: repository, http: &http.Client{Transport: transport}}, nil
}

// segment escapes a name for a path. GitLab would take what follows a dot for the name of a format.
func segment(name string) string { return strings.ReplaceAll(url.PathEscape(name), ".", "%2E") }

// projectPath returns the path of a project, by its name or its id.
func projectPath[ID string | int64](id ID) string { return "/projects/" + segment(fmt.Sprint(id)) }

func (c *client) requestPath(number int) string {
	return fmt.Sprint(projectPath(c.project), "/merge_requests/", number)
}

// fields is the body of a request.
type fields map[string]any

// send makes a request, and decodes its answer into result. Either body or result may be nil.
func (c *client) send(ctx context.Context, method, path string, body fields, result any) (http.Header, error) {
	var data []byte
	if body != nil {
		data, _ = json.Marshal(body) // it holds only text, numbers and flags
	}
	req, err := http.NewRequestWithContext(ctx, method, c.access.API+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.access.OAuth {
		req.Header.Set("Authorization", "Bearer "+c.access.Token)
	} else {
		req.Header.Set("Private-Token", c.access.Token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err != nil || result == nil {
		return resp.Header, err
	}
	if err := json.Unmarshal(answer, result); err != nil {
		return nil, fmt.Errorf("GitLab's answer cannot be read: %w", err)
	}
	return resp.Header, nil
}

func get[T any](ctx context.Context, c *client, path string) (value T, err error) {
	_, err = c.send(ctx, http.MethodGet, path, nil, &value)
	return value, err
}

// list returns every page of a listing. The query may set the size of a page.
func list[T any](ctx context.Context, c *client, path string, query url.Values) (all []T, err error) {
	if query == nil {
		query = url.Values{}
	}
	if !query.Has("per_page") {
		query.Set("per_page", "100")
	}
	for {
		var page []T
		header, err := c.send(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &page)
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
		next := header.Get("X-Next-Page")
		if next == "" || next == query.Get("page") {
			return all, nil
		}
		query.Set("page", next)
	}
}
