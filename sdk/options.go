package sdk

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// OptionKind is the type of an option's value.
type OptionKind string

// The kinds of option.
const (
	KindInt    OptionKind = "int"
	KindFloat  OptionKind = "float"
	KindBool   OptionKind = "bool"
	KindChoice OptionKind = "choice"
	// KindText is any string.
	KindText OptionKind = "text"
	// KindInts is from 1 to 32 whole numbers joined by commas.
	KindInts OptionKind = "ints"
	// KindFile is given by the user as a path. The model receives and stores the file's text, never the path.
	KindFile OptionKind = "file"
)

const maxInts = 32

// Option declares one setting that users give as --set NAME=VALUE.
type Option struct {
	Name    string     `json:"name"`
	Kind    OptionKind `json:"kind"`
	Default string     `json:"default"`
	Help    string     `json:"help"`
	Choices []string   `json:"choices,omitempty"`
	// Min and Max bound a number, both included. They are ignored when equal.
	Min float64 `json:"min,omitempty"`
	Max float64 `json:"max,omitempty"`
}

// Options maps names to values. Those that reach a plugin have passed [ResolveOptions], so every
// declared option is present and valid, and the getters need return no error.
type Options map[string]string

// ResolveOptions checks given against declared and returns it with the defaults filled in.
func ResolveOptions(declared []Option, given Options) (Options, error) {
	resolved := make(Options, len(declared))
	for _, option := range declared {
		value, ok := given[option.Name]
		if !ok {
			value = option.Default
		} else if err := option.check(value); err != nil {
			return nil, err
		}
		resolved[option.Name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, ok := resolved[name]; !ok {
			valid := strings.Join(slices.Sorted(maps.Keys(resolved)), ", ")
			return nil, Invalid(name, "no such setting; the valid ones are: %s", valid)
		}
	}
	return resolved, nil
}

func (o Option) check(value string) error {
	switch o.Kind {
	case KindChoice:
		if !slices.Contains(o.Choices, value) {
			return Invalid(o.Name, "%q is not one of: %s", value, strings.Join(o.Choices, ", "))
		}
	case KindBool:
		if _, err := strconv.ParseBool(value); err != nil {
			return Invalid(o.Name, "%q is not true or false", value)
		}
	case KindInt, KindFloat:
		return o.checkNumber(value)
	case KindInts:
		if strings.Count(value, ",") >= maxInts {
			return Invalid(o.Name, "there are more than %d numbers", maxInts)
		}
		for part := range strings.SplitSeq(value, ",") {
			if err := o.checkNumber(part); err != nil {
				return err
			}
		}
	case KindText, KindFile:
	}
	return nil
}

func (o Option) checkNumber(value string) error {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return Invalid(o.Name, "%q is not a number", value)
	}
	if _, err := strconv.Atoi(value); err != nil && o.Kind != KindFloat {
		return Invalid(o.Name, "%q is not a whole number", value)
	}
	if o.Min != o.Max && (number < o.Min || number > o.Max) {
		return Invalid(o.Name, "%s is not between %.10g and %.10g", value, o.Min, o.Max)
	}
	return nil
}

// Int returns a [KindInt] option.
func (o Options) Int(name string) int {
	value, _ := strconv.Atoi(o[name])
	return value
}

// Float returns a [KindFloat] option.
func (o Options) Float(name string) float64 {
	value, _ := strconv.ParseFloat(o[name], 64)
	return value
}

// Bool returns a [KindBool] option.
func (o Options) Bool(name string) bool {
	value, _ := strconv.ParseBool(o[name])
	return value
}

// Ints returns a [KindInts] option.
func (o Options) Ints(name string) []int {
	var values []int
	for part := range strings.SplitSeq(o[name], ",") {
		value, _ := strconv.Atoi(part)
		values = append(values, value)
	}
	return values
}
