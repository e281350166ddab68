// Package config reads the configuration file. That names what this installation may talk to: providers of text and of
// sign-in, and learning platforms.
//
//	text_profile = "local"          # what training uses unless told otherwise
//
//	[profiles.local]
//	provider = "ollama"             # keys that Profile does not name go to the profile's plugin
//	model = "nomic-embed-text"
//
// Addresses, paths and the names of secrets live here and nowhere else: a model or a request can only name a profile.
// The file is never looked for beside data or in the working folder, where it could have come with a download.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"cogdiag/host/internal/message"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Variable names the file when no flag does.
	Variable = "COGDIAG_CONFIG"
	// Builtin is the profile that is always there, and needs no network.
	Builtin = "builtin"
)

// Config is a configuration file. The zero value has only the built-in profile.
type Config struct {
	// Path is where the file is, or would be.
	Path string
	// Cache is the file that keeps embeddings and refinements, or empty if there is no place for one.
	Cache string
	// SignIn is nil unless people may sign in without a key.
	SignIn *SignIn
	// LTI is nil unless learning platforms may open the console.
	LTI *LTI
	// Moodles has the sites that fill datasets.
	Moodles []Moodle

	textProfile string
	profiles    map[string]Profile
	// latest is the last reading of the file that had no fault, if that is not this one.
	latest atomic.Pointer[Config]
}

// Load reads the file at path, or else the one that [Variable] names, or else config.toml in the user's configuration
// folder. Only the last may be missing.
func Load(path string) (*Config, error) {
	named := cmp.Or(path, os.Getenv(Variable))
	c := &Config{
		Path:  cmp.Or(named, inFolder(os.UserConfigDir, "config.toml")),
		Cache: inFolder(os.UserCacheDir, "text.db"),
	}
	content, err := os.ReadFile(c.Path)
	switch {
	case named == "" && errors.Is(err, fs.ErrNotExist):
		return c, nil
	case err != nil:
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	if err := c.parse(content); err != nil {
		return nil, message.At(c.Path, err)
	}
	return c, nil
}

// Latest reads the file again, so that a running server follows it. While the file is missing or at fault, it returns
// the last good reading, with the fault: half an edit must not take a working profile away.
func (c *Config) Latest() (*Config, error) {
	lastGood := cmp.Or(c.latest.Load(), c)
	content, err := os.ReadFile(c.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return lastGood, nil
	}
	read := &Config{Path: c.Path}
	if err == nil {
		err = read.parse(content)
	}
	if err != nil {
		return lastGood, message.At(c.Path, err)
	}
	read.Cache = c.Cache // That file is in use.
	c.latest.Store(read)
	return read, nil
}

func inFolder(folder func() (string, error), name string) string {
	dir, err := folder()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "cogdiag", name)
}

// tables is the file as it is written.
type tables struct {
	TextProfile string                    `toml:"text_profile"`
	Cache       string                    `toml:"cache"`
	Profiles    map[string]map[string]any `toml:"profiles"`
	SignIn      *SignIn                   `toml:"sign_in"`
	LTI         *LTI                      `toml:"lti"`
	Moodles     []Moodle                  `toml:"moodle"`
}

// decode reads the TOML, and refuses a key that is not known.
func decode(content []byte) (file tables, err error) {
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return file, err
	}
	read, err := toml.Decode(string(content), &file)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		// The parser's own message quotes the line, which may hold a key.
		return file, message.Invalid("", "config_syntax", "line {line} is not valid TOML; "+
			`give each name once, as name = "value", with 'single quotes' around a backslash`, syntax.Position.Line)
	}
	if err != nil && read.Type("moodle") == "Hash" {
		return file, message.Invalid("", "moodle_single_brackets",
			"write [[moodle]] with two brackets, as there may be several")
	}
	if err != nil {
		return file, message.Invalid("", "config_wrong_type", `{cause}; write lines as name = "value"`,
			strings.TrimPrefix(err.Error(), "toml: "))
	}
	if unknown := read.Undecoded(); len(unknown) > 0 {
		return file, unknownKey(unknown[0])
	}
	return file, nil
}

// parse fills the configuration from a file's content, and checks each table.
func (c *Config) parse(content []byte) error {
	file, err := decode(content)
	if err != nil {
		return err
	}
	c.Cache = cmp.Or(c.resolve(file.Cache), c.Cache)
	c.SignIn, c.LTI = file.SignIn, file.LTI
	if c.SignIn != nil {
		c.SignIn.KeyFile = c.resolve(c.SignIn.KeyFile)
		if err := c.SignIn.complete(); err != nil {
			return message.At("[sign_in]", err)
		}
	}
	if err := c.readMoodles(file.Moodles); err != nil {
		return err
	}
	if c.LTI != nil {
		if err := c.LTI.complete(); err != nil {
			return message.At("[lti]", err)
		}
	}
	return c.readProfiles(file)
}

func (c *Config) readProfiles(file tables) (err error) {
	c.textProfile = file.TextProfile
	c.profiles = map[string]Profile{}
	for _, name := range slices.Sorted(maps.Keys(file.Profiles)) {
		if c.profiles[name], err = c.readProfile(name, file.Profiles); err != nil {
			return fmt.Errorf("profile %q: %w", name, err)
		}
	}
	if _, ok := c.Profile(c.Default()); !ok {
		names := strings.Join(c.Names(), ", ")
		return message.Invalid("text_profile", "config_default_profile_missing",
			"there is no [profiles.{profile}]; add it, or name one of: {profiles}", c.Default(), names)
	}
	return nil
}

func unknownKey(key toml.Key) error {
	if key[0] == "sign_in" {
		return message.Invalid("", "sign_in_key_unknown",
			"{key} is not known; [sign_in] takes name, issuer, client_id, "+
				"key_env or key_file for the client's secret, console_url, scopes, account_claim and session_hours, "+
				"and [[sign_in.rules]] takes claim, has, role, datasets, groups, groups_claim and student_claim", key)
	}
	if key[0] == "moodle" {
		return message.Invalid("", "moodle_key_unknown", "{key} is not known; [[moodle]] takes url, "+
			"key_env or key_file for the token, dataset, courses, every_minutes, link_by, skip_quizzes and tags_from",
			key)
	}
	if key[0] == "lti" {
		return message.Invalid("", "lti_key_unknown", "{key} is not known; [lti] takes console_url and session_hours, "+
			"and platforms are registered on the running server", key)
	}
	return message.Invalid("", "config_key_unknown",
		"{key} is not known; the file takes text_profile, cache and tables named "+
			"[profiles.NAME], [sign_in], [lti] and [[moodle]]", key)
}

// resolve reads a relative path from the file's own folder, and ~/ from the user's.
func (c *Config) resolve(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir() // Without one, the path is not found when it is used.
		return filepath.Join(cmp.Or(home, "~"), rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.Path), path)
}

// Default names the profile that training uses unless told otherwise.
func (c *Config) Default() string { return cmp.Or(c.textProfile, Builtin) }

// Names lists the profiles, the built-in one first.
func (c *Config) Names() []string {
	return append([]string{Builtin}, slices.Sorted(maps.Keys(c.profiles))...)
}

// Profile finds a profile by name.
func (c *Config) Profile(name string) (Profile, bool) {
	if name == Builtin {
		return newProfile(Builtin), true
	}
	profile, ok := c.profiles[name]
	return profile, ok
}
