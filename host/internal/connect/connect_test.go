package connect_test

import (
	"testing"

	"cogdiag/host/internal/connect"
)

func TestSpellingsOfOneAddressAreOneSource(t *testing.T) {
	for address, want := range map[string]string{
		"https://Moodle.Example:443/":  "https://moodle.example",
		"https://moodle.example/2026/": "https://moodle.example/2026",
		"http://127.0.0.1:8080":        "http://127.0.0.1:8080",
		"moodle":                       "platform:moodle",
	} {
		if got := connect.Source(address); got != want || !connect.IsPlatform(got) {
			t.Errorf("%s gave %s", address, got)
		}
	}
}

func TestNoNameOfACourseOpensAnothersGroup(t *testing.T) {
	taken := []string{"7a", "MATH7", "SCI / lab"}
	for label, want := range map[string]string{
		"7a": "7a (2)", "MATH7 / 7A": "MATH7 - 7A", "MATH7 /": "MATH7 -", "SCI": "SCI (2)",
		" a|b\n": "a-b", "": "course 5",
	} {
		if got := (connect.Course{ID: "5", Label: label}).GroupName(taken); got != want {
			t.Errorf("%q gave %q", label, got)
		}
	}
}
