package review

import (
	"fmt"
	"slices"
	"strings"
)

// Severity grades a finding.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "CRITICAL"
	High     Severity = "HIGH"
	Medium   Severity = "MEDIUM"
	Low      Severity = "LOW"
	Nit      Severity = "NIT"
)

var severities = []Severity{Nit, Low, Medium, High, Critical}

// ParseSeverity reads a severity in any letter case.
func ParseSeverity(s string) (Severity, error) {
	if v := Severity(strings.ToUpper(strings.TrimSpace(s))); v.rank() >= 0 {
		return v, nil
	}
	return "", fmt.Errorf("severity %q is not one of CRITICAL, HIGH, MEDIUM, LOW and NIT", s)
}

// AtLeast reports whether s is as severe as floor, or more so.
func (s Severity) AtLeast(floor Severity) bool { return s.rank() >= floor.rank() }

func (s Severity) rank() int { return slices.Index(severities, s) }
