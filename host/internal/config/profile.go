package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"cogdiag/host/internal/message"
	"cogdiag/sdk"
)

const defaultConcurrency, maxConcurrency = 4, 64

// Profile is one way to turn text into vectors, or one chat model.
type Profile struct {
	Name string
	// Plugin serves [sdk.Text], and is given Settings.
	Plugin   string
	Settings sdk.Options
	// Concurrency bounds the calls that are under way at once.
	Concurrency int
	// Prefix goes before every text, for models that expect an instruction.
	Prefix string
	// Refiner names the profile whose chat model rewrites texts. The prompts, if given, replace the usual ones.
	Refiner, ExercisePrompt, ConceptPrompt string
	// Refined is a file of reviewed refinements, which are used in place of the refiner's.
	Refined string
	// Vectors is a file of vectors, which are used in place of a plugin's.
	Vectors string

	Secret
}

func newProfile(name string) Profile {
	return Profile{Name: name, Plugin: "embedder", Settings: sdk.Options{}, Concurrency: defaultConcurrency}
}

var profileName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

func (c *Config) readProfile(name string, all map[string]map[string]any) (Profile, error) {
	p := newProfile(name)
	table := all[name]
	if name == Builtin || !profileName.MatchString(name) {
		return p, message.Invalid("", "profile_name_invalid",
			"give it a name of letters, digits, - and _, other than {reserved}", Builtin)
	}
	concurrency := strconv.Itoa(p.Concurrency)
	// These keys are the host's. Any other is a setting of the profile's plugin.
	own := map[string]*string{
		"plugin":          &p.Plugin,
		"key_env":         &p.KeyVariable,
		"key_file":        &p.KeyFile,
		"concurrency":     &concurrency,
		"prefix":          &p.Prefix,
		"vectors":         &p.Vectors,
		"refiner":         &p.Refiner,
		"exercise_prompt": &p.ExercisePrompt,
		"concept_prompt":  &p.ConceptPrompt,
		"refined":         &p.Refined,
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		switch table[key].(type) {
		case string, int64, float64, bool:
		default:
			return p, message.Invalid("", "profile_wrong_type", "{key} must be a string, a number, true or false", key)
		}
		switch value := fmt.Sprint(table[key]); {
		case key == "text_profile" || key == "cache":
			return p, message.Invalid("", "profile_key_misplaced",
				"{key} belongs to the whole file; move it above the first [table]", key)
		case key == "key" || key == "api_key":
			return p, message.Invalid("", "profile_holds_secret",
				"a key does not belong in this file; put it in an environment variable, and name that in key_env")
		case own[key] != nil:
			*own[key] = value
		default:
			p.Settings[key] = value
		}
	}
	p.Refined, p.Vectors, p.KeyFile = c.resolve(p.Refined), c.resolve(p.Vectors), c.resolve(p.KeyFile)
	p.Concurrency, _ = strconv.Atoi(concurrency) // What is no number gives 0, which is refused below.
	switch _, refinerFound := all[p.Refiner]; {
	case p.Concurrency < 1 || p.Concurrency > maxConcurrency:
		return p, message.Invalid("", "profile_concurrency_invalid",
			"concurrency must be a whole number from 1 to {most}", maxConcurrency)
	case p.Vectors != "" && len(table) > 1:
		return p, message.Invalid("", "profile_vectors_not_alone",
			"vectors stands in place of a provider; remove the other lines")
	case p.Refiner != "" && !refinerFound:
		return p, message.Invalid("refiner", "profile_refiner_missing",
			"there is no [profiles.{profile}]; add one that names a chat model", p.Refiner)
	case p.Refiner == "" && p.ExercisePrompt+p.ConceptPrompt != "":
		return p, message.Invalid("", "profile_prompt_without_refiner",
			"a prompt goes in the profile that has a refiner; move it there, or add one")
	}
	return p, p.check()
}
