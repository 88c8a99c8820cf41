// Package config reads what the user and the team have chosen.
//
// The user's file may name endpoints and keys. The team's policy comes from the
// default branch, and has no way to name either.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/lensreview/lensreview/internal/hint"
	"github.com/lensreview/lensreview/review"
)

// maxFile is the size of the largest config file, in bytes.
const maxFile = 1 << 20

func decode[T any](name string, data []byte, into *T) error {
	if len(data) > maxFile {
		return hint.With(fmt.Errorf("%s: the file is over the limit of 1 MB", name), "shorten it")
	}
	err := yaml.UnmarshalWithOptions(bytes.TrimPrefix(data, []byte("\ufeff")), into, yaml.Strict())
	if err == nil {
		return nil
	}
	var located yaml.Error
	if errors.As(err, &located) && located.GetToken() != nil {
		err = fmt.Errorf("%s:%d: %s", name, located.GetToken().Position.Line, located.GetMessage())
	} else {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return hint.With(err, "correct the file; docs/configuration.md lists its keys")
}

// Names is a list, which may also be written as one string with commas.
type Names []string

// UnmarshalYAML implements [yaml.BytesUnmarshaler].
func (n *Names) UnmarshalYAML(data []byte) error {
	var one string
	if yaml.Unmarshal(data, &one) != nil {
		return yaml.Unmarshal(data, (*[]string)(n))
	}
	*n = SplitNames(one)
	return nil
}

// SplitNames reads a list written with commas.
func SplitNames(list string) Names {
	var names Names
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// ParseDepth reads a depth in any letter case. The empty one stands for no choice.
func ParseDepth(s string) (review.Depth, error) {
	depth := review.Depth(strings.ToLower(s))
	if depth != "" && depth != review.Full && depth != review.Quick {
		return "", fmt.Errorf("depth %q is neither full nor quick", s)
	}
	return depth, nil
}
