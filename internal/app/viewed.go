package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/lensreview/lensreview/internal/base/lists"
	"github.com/lensreview/lensreview/internal/report"
	"github.com/lensreview/lensreview/internal/store"
)

// Viewed says how much of each changed file the user has viewed.
type Viewed struct {
	Files []ViewedFile `json:"files"`
}

// ViewedFile counts a file's hunks, and those of them that are viewed.
type ViewedFile struct {
	Path   string `json:"path"`
	Hunks  int    `json:"hunks"`
	Viewed int    `json:"viewed"`
}

func (v Viewed) String() string {
	return strings.Join(report.Table(lists.Map(v.Files, func(f ViewedFile) []string {
		return []string{fmt.Sprintf("%d/%d", f.Viewed, f.Hunks), f.Path}
	})), "\n") + "\n"
}

// MarkViewed marks or unmarks some changed files, or the hunks at places such as "pay.go:12", and says how all stand.
func (c Change) MarkViewed(ctx context.Context, places []string, isViewed bool) (out Viewed, err error) {
	if err := c.UsersOnly("changing a viewed mark"); err != nil && len(places) > 0 {
		return out, err
	}
	s, err := c.Capture(ctx, c.Target)
	if err != nil {
		return out, err
	}
	var marks []string
	for _, place := range places {
		at, isLines := c.lines(place)
		if !isLines {
			at, _ = c.lines(place + ":1")
		}
		f := s.Diff.File(at.File)
		if f == nil {
			return out, fmt.Errorf("%q is not a file of the change", place)
		}
		earlier := len(marks)
		for i, mark := range store.MarksOf(f) {
			if !isLines || len(f.Hunks) == 0 ||
				f.Hunks[i].NewStart <= at.EndLine && at.Line <= f.Hunks[i].NewStart+f.Hunks[i].NewLines {
				marks = append(marks, mark)
			}
		}
		if len(marks) == earlier {
			return out, fmt.Errorf("the change has no hunk at %q", place)
		}
	}
	if len(marks) > 0 {
		err = c.Store.SetViewed(marks, isViewed)
	}
	viewed := c.Store.Viewed()
	out.Files = []ViewedFile{}
	for _, f := range s.Diff.Files {
		all := store.MarksOf(&f)
		out.Files = append(out.Files,
			ViewedFile{f.Path(), len(all), len(lists.Filter(all, func(mark string) bool { return viewed[mark] }))})
	}
	return out, err
}
