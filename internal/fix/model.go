package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/base/notebook"
	"github.com/lensreview/lensreview/internal/base/patch"
	"github.com/lensreview/lensreview/internal/base/prompt"
	"github.com/lensreview/lensreview/internal/base/reply"
	"github.com/lensreview/lensreview/internal/code"
	"github.com/lensreview/lensreview/internal/fix/chat"
	"github.com/lensreview/lensreview/internal/model"
	"github.com/lensreview/lensreview/internal/prove"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/store"
	"github.com/lensreview/lensreview/lenses"
	"github.com/lensreview/lensreview/review"
)

// fixerAnswer is a model's patch. Replacement, which is new text for the finding's own lines, is read if it has no
// edits.
type fixerAnswer struct {
	Edits       []textEdit `json:"edits"`
	Replacement string     `json:"replacement"`
	Reason      string     `json:"reason"`
}

func (a fixerAnswer) isEmpty() bool { return len(a.Edits) == 0 && a.Replacement == "" }

// isSteered reports whether the user has said how to fix a finding, or has discussed it.
func (pr *proposer) isSteered(f *review.Finding) bool {
	return report.Instructions(f) != "" || len(chat.Read(pr.Workspace.Store, f)) > 0
}

// askModel has a model write a finding's patch, and gives it one more try if that does not fit the files or
// fails its trial. The answer is kept, so that what is written is what was shown.
func (pr *proposer) askModel(ctx context.Context, f *review.Finding) (changes, error) {
	if pr.Asker == nil {
		return changes{}, errors.New("it comes with no fix, and no model is chosen to write one")
	}
	req := model.Request{
		Masker: pr.now.Masker, Role: "fixer", Lens: f.Lens, Model: pr.Model, Tail: pr.question(f),
		Schema: prompt.FixerSchema(),
		Tools:  code.New(pr.Workspace, pr.now).Lookups(ctx, ""), MaxToolCalls: code.MostLookups,
	}
	note := store.ScratchNote[fixerAnswer](pr.Workspace.Store, "patch "+pr.Model+req.Tail)
	if kept := note.Read(); !kept.isEmpty() {
		if made, err := pr.changesOf(f, kept); err == nil && pr.try(ctx, f, made) == nil {
			return made, nil
		}
	}
	for isLast := false; ; isLast = true {
		said, err := pr.Asker.Ask(ctx, req)
		if err != nil {
			return changes{}, err
		}
		answer, err := readPatch(said.Content)
		switch {
		case err != nil:
			return changes{}, fmt.Errorf("the model's answer cannot be read: %w", err)
		case answer.isEmpty():
			return changes{}, fmt.Errorf("the model left it to you: %s", cmp.Or(answer.Reason, "it gave no reason"))
		}
		made, err := pr.changesOf(f, answer)
		if err == nil {
			err = pr.try(ctx, f, made)
		}
		if err == nil {
			return made, note.Update(func(kept *fixerAnswer) { *kept = answer })
		}
		why := err.Error()
		rejection, isRejected := errors.AsType[*prove.Rejection](err)
		if isRejected {
			why += "\n\n" + rejection.Output
		}
		if isLast || !isRejected && !errors.Is(err, errNotOnce) {
			return changes{}, err
		}
		req.History = []model.Message{
			{From: model.Assistant, Text: said.Content},
			{
				From: model.User, Text: prompt.Untrusted(why) +
					"That is why nothing was edited. Give all of the edits again.",
			},
		}
	}
}

// question returns the fixer's prompt. Only the user's own words stand outside the fence.
func (pr *proposer) question(f *review.Finding) string {
	material := chat.Describe(pr.now, f)
	var users []string
	if words := report.Instructions(f); words != "" {
		users = append(users, words)
	}
	for i, turn := range chat.Read(pr.Workspace.Store, f) {
		if turn.From == chat.User {
			users = append(users, fmt.Sprintf("(turn %d of the conversation) %s", i+1, turn.Text))
		} else {
			material += fmt.Sprintf("\n=== turn %d of the conversation, by the %s\n%s\n", i+1, turn.From, turn.Text)
		}
	}
	text := prompt.Untrusted(material) + prompt.Fixer + prompt.Language(pr.Language)
	if lens, ok := lists.Find(pr.Workspace.Team.Lenses, func(l lenses.Lens) bool { return l.Name == f.Lens }); ok {
		_, notes, _ := strings.Cut("\n"+lens.Brief, "\n## Fix")
		if notes, _, _ = strings.Cut(notes, "\n## "); notes != "" {
			text += "\nThe reviewer's notes follow. Unless the user says otherwise, leave to the author what they " +
				"list " +
				"under Escalate or Never touch.\n\n" + strings.TrimSpace(notes) + "\n"
		}
	}
	if len(users) > 0 {
		text += "\nThe user has said this. Follow it, and where two things differ, the later:\n\n" +
			strings.Join(users, "\n\n") + "\n"
	}
	return text
}

// changesOf turns an answer into changes of the files.
func (pr *proposer) changesOf(f *review.Finding, answer fixerAnswer) (changes, error) {
	if len(answer.Edits) > 0 {
		return pr.locateEdits(f, answer.Edits)
	}
	file, own := pr.files[f.File], patch.Lines{First: f.Line, Last: f.EndLine}
	if !isOnLines(f) || notebook.IsNamed(f.File) || !file.source().Has(own) {
		return changes{}, patch.ErrNoLines
	}
	sent := chat.Describe(pr.now, &review.Finding{File: f.File, Line: f.Line, EndLine: f.EndLine})
	for line := range strings.Lines(file.source().Text(own)) {
		if !strings.Contains(sent, charset.Escape(strings.TrimSpace(line))) {
			return changes{}, errors.New("it comes with no fix, and its lines are too long for a model to rewrite")
		}
	}
	e, err := file.source().Rewritten(own, answer.Replacement)
	return file.changedBy(f.File, e, err)
}

// readPatch takes the last patch in what a model said. Text that had to be guessed at is refused.
func readPatch(said string) (answer fixerAnswer, err error) {
	patches, err := reply.Find(said, func(v reply.Value) bool {
		return slices.ContainsFunc(v.Items, func(member reply.Value) bool {
			return slices.Contains([]string{"edits", "replacement", "reason"}, member.Name())
		})
	}, "edits", "replacement")
	if err != nil {
		return answer, err
	}
	exact := func(v reply.Value, names ...string) string {
		written, _ := lists.Find(v.Items, func(member reply.Value) bool {
			return slices.Contains(names, member.Name())
		})
		text, isExact := written.Exact()
		if !isExact && written.Kind != reply.Null {
			err = fmt.Errorf("its %s is not a well-formed JSON string", names[0])
		}
		return text
	}
	last := patches[len(patches)-1]
	answer = fixerAnswer{Replacement: exact(last, "replacement"), Reason: last.Get("reason").String()}
	for _, e := range last.Get("edits").Unquoted().Items {
		newNames := []string{"new", "newtext", "newstring", "replace", "content"}
		if !slices.ContainsFunc(e.Items, func(v reply.Value) bool {
			return slices.Contains(newNames, v.Name()) && v.Kind != reply.Null
		}) {
			return answer, errors.New("an edit has no new text") // it must not be taken for a deletion
		}
		answer.Edits = append(answer.Edits, textEdit{
			exact(e, "path", "file"), exact(e, "old", "oldtext", "oldstring", "search"), exact(e, newNames...),
		})
	}
	return answer, err
}
