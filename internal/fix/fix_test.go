package fix

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/lensreview/lensreview/internal/base/charset"
	"github.com/lensreview/lensreview/internal/base/patch"
	"github.com/lensreview/lensreview/internal/code/edit"
	"github.com/lensreview/lensreview/internal/git/gittest"
	"github.com/lensreview/lensreview/internal/workspace"
	"github.com/lensreview/lensreview/review"
)

// reviewed is a repository with the record of a review of it.
type reviewed struct {
	*gittest.Repo
	t      *testing.T
	w      *workspace.Workspace
	record *review.Record
}

// reviewOf commits old.txt, and reviews a change that adds a.txt.
func reviewOf(t *testing.T, text string) reviewed {
	r := gittest.New(t)
	r.Write("old.txt", "one\ntwo\n")
	r.Commit("Start")
	r.Write("a.txt", text)
	w, err := workspace.Open(r.Dir, workspace.Target{})
	must(t, err)
	s, err := w.Capture(t.Context(), workspace.Target{})
	must(t, err)
	return reviewed{r, t, w, &review.Record{BaseSHA: s.BaseSHA, Files: s.Files}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stored is a model's finding as the first release kept it: with a replacement, and no edit.
func stored(line, endLine int, with string) review.Finding {
	return review.Finding{Lens: "correctness", File: "a.txt", Line: line, EndLine: endLine, Replacement: with}
}

// exact is the like for a program's finding.
func exact(line, endLine int, with string) review.Finding {
	f := stored(line, endLine, with)
	f.Lens = "checks/gofmt"
	return f
}

// resolved gives a finding the edit for its replacement, in a file that has this text.
func resolved(t *testing.T, text string, f review.Finding) review.Finding {
	e, err := patch.SourceOf(text).Rewritten(patch.Lines{First: f.Line, Last: max(f.Line, f.EndLine)}, f.Replacement)
	must(t, err)
	f.Edit = new(review.Edit(e))
	return f
}

// fix writes the fixes, and returns why the others were left.
func (r reviewed) fix(findings ...review.Finding) (left string) {
	r.t.Helper()
	p, err := (&Fixer{Workspace: r.w}).Propose(r.t.Context(), r.record, findings)
	must(r.t, err)
	must(r.t, p.Write(r.w))
	for _, l := range p.Left {
		left += l.Why
	}
	return left
}

func (r reviewed) want(name, text string) {
	r.t.Helper()
	if data, err := os.ReadFile(r.Path(name)); err != nil || string(data) != text {
		r.t.Errorf("%s is %q, want %q; %v", name, data, text, err)
	}
}

func TestAFixTouchesOnlyItsLinesAndIsUndoneExactly(t *testing.T) {
	for _, c := range []struct {
		name, text string
		finding    review.Finding
		want       string
	}{
		{"a model's text is indented", "if a:\n\tb = 1\n", stored(2, 0, "b = 2\n"), "if a:\n\tb = 2\n"},
		{"a program's is exact", "if a:\n\tb\n", exact(2, 0, "c\n"), "if a:\nc\n\n"},
		{"CRLF and a BOM stay", charset.BOM + "a\r\nb\r\n", exact(1, 0, "x\ny"), charset.BOM + "x\r\ny\r\nb\r\n"},
		{"each line keeps its own ending", "a\nb\r\nc\n", exact(2, 0, "x\ny"), "a\nx\r\ny\r\nc\n"},
		{"a last line gets no ending", "a\nb", resolved(t, "a\nb", stored(2, 0, "c\n")), "a\nc"},
		{"unless a formatter adds one", "a\r\nb", exact(2, 0, "b\n"), "a\r\nb\r\n"},
		{"other bytes than UTF-8 stay", "caf\xe9\nb\n", exact(2, 0, "c"), "caf\xe9\nc\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := reviewOf(t, c.text)
			if left := r.fix(c.finding); left != "" {
				t.Fatal(left)
			}
			r.want("a.txt", c.want)
			_, err := Undo(r.w)
			must(t, err)
			r.want("a.txt", c.text)
		})
	}
}

func TestALaterFixFollowsTheEarlierOnes(t *testing.T) {
	const text = "a\nb\nc\nd\ne\nf\n"
	r := reviewOf(t, text)
	inOld := exact(2, 0, "2")
	inOld.File = "old.txt"
	above := inOld
	above.Line, above.Replacement = 1, "0\n1"
	if left := r.fix(exact(2, 0, "b1\nb2\nb3"), above) + r.fix(resolved(t, text, stored(5, 6, "ef"))) +
		r.fix(exact(3, 0, "C"), exact(1, 0, "A"), inOld); left != "" {
		t.Error(left)
	}
	r.want("a.txt", "A\nb1\nb2\nb3\nC\nd\nef\n")
	r.want("old.txt", "0\n1\n2\n")
	if left := r.fix(exact(4, 5, "de")); left != errFixed.Error() {
		t.Errorf("a fix of lines that were fixed: %q", left)
	}
	r.Write("a.txt", "mine\nA\nb1\nb2\nb3\nC\nd\nef\n")
	if left := r.fix(exact(4, 0, "D")); left != errMoved.Error() {
		t.Errorf("a fix after the user's own edit: %q", left)
	}
}

func TestWhatIsLeftUnfixed(t *testing.T) {
	r := reviewOf(t, "a\nb\n")
	r.Write("old.txt", "edited\n")
	with := func(change func(*review.Finding)) review.Finding {
		f := exact(1, 0, "x")
		change(&f)
		return f
	}
	for _, c := range []struct {
		finding review.Finding
		want    string
	}{
		{exact(1, 0, "key = [REDACTED:3fa9]"), "masked secret"},
		{exact(1, 0, "a"), "changes nothing"},
		{exact(2, 3, "x"), "does not have the lines"},
		{stored(1, 0, ""), "no model is chosen"},
		{stored(1, 0, "x"), "may be only a part of the line"},
		{resolved(t, "other\n", stored(1, 0, "x")), "not those that the fix was made for"},
		{exact(1, 0, ""), "no fix"},
		{with(func(f *review.Finding) { f.Removed = true }), "no fix"},
		{with(func(f *review.Finding) { f.File = "old.txt" }), "no longer what was reviewed"},
		{with(func(f *review.Finding) { f.File = "../outside" }), "no longer what was reviewed"},
	} {
		if left := r.fix(c.finding); !strings.Contains(left, c.want) {
			t.Errorf("%+v: %q, want %q", c.finding, left, c.want)
		}
	}
	if left := r.fix(exact(1, 2, "x"), exact(1, 2, "x"),
		exact(2, 0, "y")); left != "another fix changes the same lines" {
		t.Errorf("two fixes for one line: %q", left)
	}
	r.want("a.txt", "x\n")
}

func TestAnEditAfterThePreviewStopsTheWholeWrite(t *testing.T) {
	r := reviewOf(t, "a\n")
	inOld := exact(1, 0, "1")
	inOld.File = "old.txt"
	p, err := (&Fixer{Workspace: r.w}).Propose(t.Context(), r.record, []review.Finding{exact(1, 0, "A"), inOld})
	must(t, err)
	r.Write("old.txt", "mine\n")
	if err := p.Write(r.w); !errors.Is(err, edit.ErrMoved) {
		t.Errorf("Write = %v, want %v", err, edit.ErrMoved)
	}
	r.want("a.txt", "a\n")
	if _, err := Undo(r.w); !errors.Is(err, errNothingToUndo) {
		t.Errorf("Undo = %v, want %v", err, errNothingToUndo)
	}
}

func TestAQuickFixKeepsLineEndingsWhole(t *testing.T) {
	for _, c := range [][2]string{
		{"a\r\nb\r\n", "a\r\nx\r\nb\r\n"}, {"a\r\n", "ab\r\n\r\n"}, {"a\r\n\r\nb", "a\r\nb"}, {"\r\n", "x\r\n\r\n"},
		{"aa\n", "a\n"},
	} {
		if got, err := edit.Spliced(c[0], []edit.Splice{difference(c[0], c[1])}); err != nil || got != c[1] {
			t.Errorf("%q became %q, want %q; %v", c[0], got, c[1], err)
		}
	}
}

func TestFormat1IsUndone(t *testing.T) {
	r := reviewOf(t, "milk\r\n")
	data, err := os.ReadFile("testdata/format1/fixes.json")
	must(t, err)
	r.Write(".git/lensreview/fixes.json", string(data))
	if again, _ := json.MarshalIndent(historyOf(r.w).Read(), "", "  "); string(again)+"\n" != string(data) {
		t.Errorf("it is read as %s", again)
	}
	for _, want := range []string{"tea\r\n", "caf\xe9\r\n"} {
		_, err := Undo(r.w)
		must(t, err)
		r.want("a.txt", want)
	}
}

func TestAPatchIsNeverGuessedAt(t *testing.T) {
	for said, want := range map[string]string{
		"{\"Replacement\": \"\ta\n\tb\",}": "\ta\n\tb",
		`{"replacement": ["a", "b"]}`:      "a\nb",
		`{"replacement": "split(\d, \n)"}`: "",
		`{"replacement": "print("a")"}`:    "",
		`{"replacement": {"code": "a"}}`:   "",
	} {
		if got, err := readPatch(said); got.Replacement != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", said, got.Replacement, err, want)
		}
	}
}
