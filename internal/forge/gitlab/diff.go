package gitlab

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/lensreview/lensreview/diffparse"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/forge"
)

// Diff puts together the files' diffs, which GitLab gives without their headers.
func (c *client) Diff(ctx context.Context, pull *forge.Details) ([]byte, error) {
	const mostToCheck = 20
	changes, err := c.changes(ctx, pull.Number)
	if err != nil {
		return nil, err
	}
	if len(lists.Filter(changes, func(f change) bool { return f.Diff == "" })) > mostToCheck {
		return nil, forge.ErrTooLarge
	}
	files := make([]diffparse.File, len(changes))
	for i, change := range changes {
		files[i], err = fileOf(change)
		if err == nil && change.Diff == "" {
			err = c.checkUnchanged(ctx, pull, &files[i])
		}
		if err != nil {
			return nil, err
		}
	}
	var text bytes.Buffer
	err = diffparse.Write(&text, files)
	return text.Bytes(), err
}

// change is one file of a merge request.
type change struct {
	Diff        string
	OldPath     string `json:"old_path"`
	NewPath     string `json:"new_path"`
	AMode       string `json:"a_mode"`
	BMode       string `json:"b_mode"`
	NewFile     bool   `json:"new_file"`
	DeletedFile bool   `json:"deleted_file"`
}

func (c *client) changes(ctx context.Context, number int) ([]change, error) {
	request, err := get[mergeRequest](ctx, c, c.requestPath(number))
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(request.ChangesCount, "+") { // GitLab has kept only the first files
		return nil, forge.ErrTooLarge
	}
	return list[change](ctx, c, c.requestPath(number)+"/diffs", url.Values{"per_page": {"30"}})
}

func fileOf(change change) (diffparse.File, error) {
	file := diffparse.File{
		OldPath: change.OldPath, NewPath: change.NewPath, OldMode: change.AMode, NewMode: change.BMode,
		Binary: strings.HasPrefix(change.Diff, "Binary files "),
	}
	switch {
	case change.NewFile:
		file.OldPath, file.OldMode = "", ""
	case change.DeletedFile:
		file.NewPath, file.NewMode = "", ""
	}
	if file.Binary || change.Diff == "" {
		return file, nil
	}
	_, hunks, _ := strings.Cut("\n"+change.Diff, "\n@@")
	parsed, err := diffparse.Parse("--- a/file\n+++ b/file\n@@" + hunks)
	if err == nil && len(parsed.Files) > 0 {
		file.Hunks = parsed.Files[0].Hunks
	}
	return file, err
}

// checkUnchanged checks that a file with no diff has the same content on both sides, and fills in its blobs. GitLab
// also gives no diff for a file that has changed too much, and only its newer versions say so.
func (c *client) checkUnchanged(ctx context.Context, pull *forge.Details, file *diffparse.File) error {
	read := func(path, commit string) (blob string, isEmpty bool, err error) {
		if path == "" {
			return "", true, nil
		}
		header, err := c.send(ctx, http.MethodHead,
			projectPath(c.project)+"/repository/files/"+segment(path)+"?ref="+url.QueryEscape(commit), nil, nil)
		return header.Get("X-Gitlab-Blob-Id"), header.Get("X-Gitlab-Size") == "0", err
	}
	before, wasEmpty, errBefore := read(file.OldPath, pull.MergeBase)
	after, isEmpty, errAfter := read(file.NewPath, pull.Head)
	if errBefore != nil || errAfter != nil || before != after && (!wasEmpty || !isEmpty) {
		return forge.ErrTooLarge
	}
	file.OldBlob, file.NewBlob = before, after
	return nil
}
