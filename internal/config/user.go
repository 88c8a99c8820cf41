package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/google/renameio/v2/maybe"

	"github.com/lensreview/lensreview/internal/hint"
	"github.com/lensreview/lensreview/review"
)

// User is the user's own file.
type User struct {
	Choice `yaml:",inline"`
	// Models pins a lens, the router or the verifier to a model's name or a rung's number.
	Models map[string]string `yaml:"models"`
	// Prices are by model.
	Prices map[string]Price `yaml:"prices"`
	Theme  string           `yaml:"theme"`
	// Keys gives the workbench's actions other keys.
	Keys map[string]KeyList `yaml:"keys"`
}

// Choice says which models to ask, and where.
type Choice struct {
	Provider string `yaml:"provider"`
	BaseURL  string `yaml:"base_url"`
	// KeyEnv names the variable that holds the key.
	KeyEnv string `yaml:"key_env"`
	Ladder Names  `yaml:"ladder"`
}

// Price is in US dollars for a million tokens.
type Price struct {
	Input  float64 `yaml:"input"`
	Output float64 `yaml:"output"`
}

// KeyList is one key, or a list of them.
type KeyList []string

// UnmarshalYAML implements [yaml.BytesUnmarshaler].
func (k *KeyList) UnmarshalYAML(data []byte) error {
	*k = make(KeyList, 1)
	if yaml.Unmarshal(data, &(*k)[0]) == nil {
		return nil
	}
	return yaml.Unmarshal(data, (*[]string)(k))
}

// UserFile returns the name of the user's file, which need not exist, or "" for a user with no home.
func UserFile() string {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(home, ".config")
	}
	return filepath.Join(dir, "lensreview", "config.yml")
}

// LoadUser reads the user's file, if there is one.
func LoadUser() (User, error) {
	var u User
	data, err := os.ReadFile(UserFile())
	if errors.Is(err, fs.ErrNotExist) {
		return u, nil
	}
	if err != nil {
		return u, err
	}
	return u, decode(UserFile(), data, &u)
}

// Pins returns the user's pins on top of the team's rungs.
func (u User) Pins(team Team) map[string]review.Pin {
	pins := map[string]review.Pin{}
	for name, rung := range team.Rungs {
		pins[name] = review.Pin{Rung: rung}
	}
	for name, value := range u.Models {
		if rung, err := strconv.Atoi(value); err == nil {
			pins[name] = review.Pin{Rung: rung}
		} else {
			pins[name] = review.Pin{Model: value}
		}
	}
	return pins
}

// Choose returns the choice in force: the flags, else the environment, else the file.
// An endpoint named outside the file takes nothing from the file's, so that the file's key cannot follow it.
func (u User) Choose(flags Choice) Choice {
	c := flags
	c.BaseURL = cmp.Or(c.BaseURL, os.Getenv("LENSREVIEW_BASE_URL"))
	if len(c.Ladder) == 0 {
		c.Ladder = SplitNames(os.Getenv("LENSREVIEW_MODEL"))
	}
	sameProvider := c.Provider == "" || strings.EqualFold(c.Provider, u.Provider)
	if sameProvider && (c.BaseURL == "" || c.BaseURL == u.BaseURL) {
		c.Provider, c.BaseURL, c.KeyEnv = u.Provider, u.BaseURL, cmp.Or(c.KeyEnv, u.KeyEnv)
	}
	if len(c.Ladder) == 0 && sameProvider {
		c.Ladder = u.Ladder
	}
	return c
}

// SaveChoice writes a choice to the user's file, and keeps everything else in it, comments too.
func SaveChoice(c Choice) error {
	name := UserFile()
	if name == "" {
		return hint.With(errors.New("there is no home folder to save the choice in"), "set HOME or XDG_CONFIG_HOME")
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	data, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := decode(name, data, new(User)); err != nil {
		return err
	}
	var file yaml.MapSlice
	comments := yaml.CommentMap{}
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	if err := yaml.UnmarshalWithOptions([]byte(text), &file, yaml.UseOrderedMap(), yaml.CommentToMap(comments)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, field := range [][2]string{{"provider", c.Provider}, {"base_url", c.BaseURL}, {"key_env", c.KeyEnv}, {"ladder", strings.Join(c.Ladder, ", ")}} {
		file = set(file, field[0], field[1])
	}
	if data, err = yaml.MarshalWithOptions(file, yaml.WithComment(comments)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(name, data, 0o600)
}

// set gives a key its value, or removes it when the value is empty.
func set(file yaml.MapSlice, key, value string) yaml.MapSlice {
	i := slices.IndexFunc(file, func(item yaml.MapItem) bool { return item.Key == key })
	switch {
	case i >= 0 && value == "":
		return slices.Delete(file, i, i+1)
	case i >= 0:
		file[i].Value = value
	case value != "":
		return append(file, yaml.MapItem{Key: key, Value: value})
	}
	return file
}
