package slowcheck

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/lensreview/lensreview/internal/proc"
	"github.com/lensreview/lensreview/review"
)

const vulnerability = "vulnerability"

// grade reads a program's own word for a severity. A linter's error is a MEDIUM, since it has not shown that anything breaks.
func grade(word string) review.Severity {
	word = strings.ToLower(word)
	word = cmp.Or(map[string]string{"error": "medium", "warning": "low", "info": "nit", "note": "nit", "style": "nit", "hint": "nit"}[word], word)
	severity, _ := review.ParseSeverity(word)
	return cmp.Or(severity, review.Low)
}

// decode reads JSON that must have a member of the given name, or with no name be a list. Anything else is rubbish, and no clean result.
func decode[T any](data []byte, member string) (value T, err error) {
	if err = json.Unmarshal(data, &value); err == nil && !bytes.Contains(data, []byte(cmp.Or(member, "["))) {
		err = errors.New("it is not what the program documents")
	}
	return value, err
}

func parseShellcheck(data []byte) (all []remark, err error) {
	out, err := decode[struct {
		Comments []struct {
			File, Level, Message string
			Line, Code           int
			Fix                  struct {
				Replacements []struct {
					Line, Column, EndLine, EndColumn int
					Replacement                      string
				}
			}
		}
	}](data, `"comments"`)
	for _, c := range out.Comments {
		r := remark{file: c.File, line: c.Line, rule: fmt.Sprint("sc", c.Code), message: c.Message, severity: grade(strings.Replace(c.Level, "info", "low", 1))}
		for _, e := range c.Fix.Replacements {
			r.edits = append(r.edits, textEdit{e.Line, e.Column, e.EndLine, e.EndColumn, e.Replacement})
		}
		all = append(all, r)
	}
	return all, err
}

func parseActionlint(data []byte) (all []remark, err error) {
	out, err := decode[[]struct {
		Message, Filepath, Kind string
		Line                    int
	}](data, "")
	for _, e := range out {
		r := remark{file: e.Filepath, line: e.Line, rule: e.Kind, message: e.Message, severity: review.Medium}
		if strings.Contains(e.Message, "potentially untrusted") {
			r.severity, r.category = review.High, "injection"
		}
		all = append(all, r)
	}
	return all, err
}

func parseHadolint(data []byte) (all []remark, err error) {
	out, err := decode[[]struct {
		File, Level, Code, Message string
		Line                       int
	}](data, "")
	for _, e := range out {
		all = append(all, remark{file: e.File, line: e.Line, rule: strings.ToLower(e.Code), message: e.Message, severity: grade(e.Level)})
	}
	return all, err
}

func parseSemgrep(data []byte) (all []remark, err error) {
	type position struct{ Line, Col int }
	out, err := decode[struct {
		Results []struct {
			CheckID    string `json:"check_id"`
			Path       string
			Start, End position
			Extra      struct {
				Message, Severity, Fix string
				Metadata               struct{ Blocking bool }
			}
		}
		Errors []struct{ Level, Message string }
	}](data, `"results"`)
	for _, e := range out.Errors {
		if strings.EqualFold(e.Level, "error") {
			return nil, errors.New(e.Message)
		}
	}
	for _, e := range out.Results {
		severity := cmp.Or(map[string]review.Severity{"ERROR": review.High, "WARNING": review.Medium}[e.Extra.Severity], grade(e.Extra.Severity))
		r := remark{file: e.Path, line: e.Start.Line, rule: e.CheckID[strings.LastIndex(e.CheckID, ".")+1:], message: e.Extra.Message, severity: severity, blocking: e.Extra.Metadata.Blocking}
		if strings.Contains(e.CheckID, ".secrets.") {
			r.category = "secrets"
		}
		if e.Extra.Fix != "" {
			r.edits = []textEdit{{e.Start.Line, e.Start.Col, e.End.Line, e.End.Col, e.Extra.Fix}}
		}
		all = append(all, r)
	}
	return all, err
}

func parseOSV(data []byte) (all []remark, err error) {
	out, err := decode[struct {
		Results []struct {
			Source   struct{ Path string }
			Packages []struct {
				Package struct{ Name, Version string }
				Groups  []struct {
					IDs         []string
					MaxSeverity string `json:"max_severity"`
				}
			}
		}
	}](data, `"results"`)
	for _, result := range out.Results {
		for _, p := range result.Packages {
			for _, g := range p.Groups {
				severity := review.Medium
				if score, _ := strconv.ParseFloat(g.MaxSeverity, 64); score >= 7 {
					severity = review.High
				}
				all = append(all, vulnerable(result.Source.Path, p.Package.Name, p.Package.Version, strings.Join(g.IDs, ", "), severity))
			}
		}
	}
	return all, err
}

// vulnerable is placed where the change adds the package, or its version.
func vulnerable(file, name, version, id string, severity review.Severity) remark {
	return remark{
		file: file, names: []string{name, version}, rule: strings.ToLower(strings.Split(id, ",")[0]), category: vulnerability, severity: severity,
		message: fmt.Sprintf("%s %s has %s", name, version, id), fix: "Move to a version that has the fix.",
	}
}

// parseGovulncheck keeps what the code reaches. Each is reported at the call, and at the requirement: a change may bring in either.
func parseGovulncheck(data []byte) (all []remark, err error) {
	if !bytes.Contains(data, []byte(`"config"`)) {
		return nil, errors.New("it is not what the program documents")
	}
	for dec := json.NewDecoder(bytes.NewReader(data)); ; {
		var message struct {
			Finding struct {
				OSV   string
				Trace []struct {
					Module, Version, Function string
					Position                  struct {
						Filename string
						Line     int
					}
				}
			}
		}
		if err := dec.Decode(&message); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		if trace := message.Finding.Trace; len(trace) > 0 && trace[0].Function != "" {
			required := vulnerable("go.mod", trace[0].Module, trace[0].Version, message.Finding.OSV, review.High)
			called := required
			called.file, called.line = trace[len(trace)-1].Position.Filename, trace[len(trace)-1].Position.Line
			if all = append(all, called); !slices.ContainsFunc(all, func(r remark) bool { return r.file == "go.mod" && r.rule == required.rule }) {
				all = append(all, required)
			}
		}
	}
}

// alsoHadolints are trivy's Dockerfile rules that hadolint has too.
var alsoHadolints = []string{"1", "5", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16", "17", "19", "20", "21", "22", "29"}

func parseTrivy(data []byte) (all []remark, err error) {
	out, err := decode[struct {
		Results []struct {
			Target            string
			Misconfigurations []struct {
				ID, Message, Resolution, Severity string
				CauseMetadata                     struct{ StartLine int }
			}
			Vulnerabilities []struct{ VulnerabilityID, PkgName, InstalledVersion, Severity string }
			Secrets         []struct {
				RuleID, Title string
				StartLine     int
			}
			Licenses []struct{ Severity, PkgName, Name, Category string }
		}
	}](data, `"SchemaVersion"`)
	_, noHadolint := proc.Find("hadolint")
	for _, r := range out.Results {
		for _, m := range r.Misconfigurations {
			if number, docker := strings.CutPrefix(m.ID, "DS"); !docker || noHadolint != nil || !slices.Contains(alsoHadolints, strings.TrimLeft(number, "-0")) {
				all = append(all, remark{file: r.Target, line: m.CauseMetadata.StartLine, rule: strings.ToLower(m.ID), message: m.Message, fix: m.Resolution, severity: grade(m.Severity)})
			}
		}
		for _, v := range r.Vulnerabilities {
			all = append(all, vulnerable(r.Target, v.PkgName, v.InstalledVersion, v.VulnerabilityID, grade(v.Severity)))
		}
		for _, s := range r.Secrets {
			all = append(all, remark{file: r.Target, line: s.StartLine, rule: s.RuleID, category: "secrets", message: "Secret: " + s.Title, severity: review.High})
		}
		for _, l := range r.Licenses {
			if grade(l.Severity).AtLeast(review.High) {
				all = append(all, remark{file: r.Target, names: []string{l.PkgName}, rule: "licence", severity: review.Medium,
					message: fmt.Sprintf("%s is under %s, which is %s", l.PkgName, l.Name, l.Category)})
			}
		}
	}
	return all, err
}

// parseSARIF reports whether the data is SARIF at all.
func parseSARIF(data []byte) (all []remark, ok bool) {
	type region struct{ StartLine, StartColumn, EndLine, EndColumn int }
	out, err := decode[struct {
		Runs []struct {
			Results []struct {
				RuleID, Level string
				Message       struct{ Text string }
				Locations     []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           region
					}
				}
				Fixes []struct {
					ArtifactChanges []struct {
						Replacements []struct {
							DeletedRegion   region
							InsertedContent struct{ Text string }
						}
					}
				}
			}
		}
	}](data, `"runs"`)
	for _, run := range out.Runs {
		for _, result := range run.Results {
			r := remark{rule: strings.ToLower(result.RuleID), message: result.Message.Text, severity: grade(result.Level)}
			if len(result.Locations) > 0 {
				at := result.Locations[0].PhysicalLocation
				r.file, _ = url.PathUnescape(at.ArtifactLocation.URI)
				r.line = at.Region.StartLine
			}
			if len(result.Fixes) == 1 && len(result.Fixes[0].ArtifactChanges) == 1 {
				for _, e := range result.Fixes[0].ArtifactChanges[0].Replacements {
					d := e.DeletedRegion
					r.edits = append(r.edits, textEdit{d.StartLine, d.StartColumn, cmp.Or(d.EndLine, d.StartLine), d.EndColumn, e.InsertedContent.Text})
				}
			}
			all = append(all, r)
		}
	}
	return all, err == nil
}
