package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"cogdiag/host/internal/train"
	"cogdiag/sdk"
)

// SettingsText lists a model's settings, each with its value in the plan, the values that it takes and its meaning.
func SettingsText(out io.Writer, plan *train.Plan, declared []sdk.Option) error {
	var p page
	p.add(plan.Description.Name + ": " + plan.Description.Summary)
	var lines []string
	for _, option := range declared {
		setting := fmt.Sprintf("%s=%s  (%s)", option.Name, plan.Settings[option.Name], validValues(option))
		lines = append(lines, setting, "    "+option.Help)
	}
	p.add(lines...)
	return p.write(out)
}

func validValues(option sdk.Option) string {
	kind := map[sdk.OptionKind]string{
		sdk.KindInt:    "a whole number",
		sdk.KindFloat:  "a number",
		sdk.KindInts:   "whole numbers joined by commas",
		sdk.KindBool:   "true, false",
		sdk.KindChoice: strings.Join(option.Choices, ", "),
		sdk.KindFile:   "a file",
	}[option.Kind]
	if option.Min != option.Max {
		return fmt.Sprintf("%s from %.10g to %.10g", kind, option.Min, option.Max)
	}
	return cmp.Or(kind, "text")
}
