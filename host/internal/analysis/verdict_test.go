package analysis

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"cogdiag/host/internal/dataset"
)

// broad returns the grounds of a student who has succeeded at several exercises, if at any.
func broad(evidence, marks, expected, departure float32) grounds {
	return grounds{evidence: evidence, marks: marks, expected: expected, departure: departure}
}

func TestTheModelAndTheMarksMustAgree(t *testing.T) {
	const low, high = -1, 1
	thirds := float32(2) / 3
	for name, c := range map[string]struct {
		grounds
		verdict  Verdict
		standing Standing
	}{
		"two answers":                  {broad(2, 0, 0.1, low), NoVerdict, NoStanding},
		"no exercise":                  {broad(3, 0, float32(math.NaN()), 0), NoVerdict, NoStanding},
		"both high":                    {broad(3, 1, 0.9, high), Secure, Strong},
		"on both lines":                {broad(3, thirds, 0.8, 0), Secure, Typical},
		"printed as on the line":       {broad(3, thirds, 0.7999997, 0), Secure, Typical},
		"just under the line":          {broad(3, 1, 0.799998, 0), Developing, Typical},
		"a good student's lowest":      {broad(9, 0.8, 0.85, low), Secure, Typical},
		"high with poor marks":         {broad(3, 0.33, 0.9, low), Developing, Weak},
		"both low":                     {broad(3, 0.33, 0.49, 0), NeedsWork, Typical},
		"on the lower line":            {broad(3, 0.33, 0.5, 0), Developing, Typical},
		"a gap above the lower line":   {broad(6, 0.5, 0.7, low), NeedsWork, Weak},
		"a struggling student's best":  {broad(6, 0.5, 0.4, high), NeedsWork, Typical},
		"low with good marks":          {broad(3, thirds, 0.3, low), Developing, Weak},
		"all right is never weak":      {broad(3, 1, 0.6, low), Developing, Typical},
		"all wrong is never strong":    {broad(3, 0, 0.6, high), Developing, Typical},
		"strong without being secure":  {broad(5, 0.8, 0.7, high), Developing, Strong},
		"partial credit of two thirds": {broad(3, 0.666666, 0.4, 0), Developing, Typical},
	} {
		verdict, standing := judge(c.grounds, dataset.Settings{}.WithDefaults())
		if verdict != c.verdict || standing != c.standing {
			t.Errorf("%s: got %v and %v, want %v and %v", name, verdict, standing, c.verdict, c.standing)
		}
	}
}

func TestTheLinesAreSettings(t *testing.T) {
	lines := dataset.Settings{NeedsWorkBelow: 0.6, SecureFrom: 0.7}
	for g, want := range map[grounds]Verdict{
		broad(4, 0.5, 0.55, 0):  NeedsWork,
		broad(4, 0.75, 0.72, 0): Secure,
		broad(4, 0.5, 0.72, -1): Developing,
	} {
		if got, _ := judge(g, lines); got != want {
			t.Errorf("%+v is %v, want %v", g, got, want)
		}
	}
}

func TestRoundedHasSixDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		figure := random.Float32() * float32(math.Pow10(5-i%12))
		want, _ := strconv.ParseFloat(strconv.FormatFloat(float64(figure), 'g', 6, 64), 64)
		if got := Rounded(figure); got != want {
			t.Fatalf("%v becomes %v, want %v", figure, got, want)
		}
	}
}
