package audit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/analysis/audit"
	"cogdiag/host/internal/dataset"
)

// school describes a bank of 40 exercises on 4 concepts, which every student answers. Odd students are in group b.
type school struct {
	students int
	// logit changes the log-odds of a right answer, and change a response before it is added. Either may be nil.
	logit  func(student, exercise int, logit float64) float64
	change func(student, exercise int, r *dataset.Response) (keep bool)
	// lead is how much abler group b is on each concept.
	lead [4]float64
	// tags has the exercises whose tag is not their concept.
	tags map[int]string
}

func (s school) build(t *testing.T, seed uint64) *dataset.Dataset {
	const exercises, concepts = 40, 4
	random := rand.New(rand.NewPCG(seed, 19))
	var builder dataset.Builder
	var slopes, eases [exercises]float64
	for e := range exercises {
		slopes[e], eases[e] = math.Exp(0.25*random.NormFloat64()), 0.8*random.NormFloat64()
		tag, isWrong := s.tags[e]
		if !isWrong {
			tag = fmt.Sprint("c", e%concepts)
		}
		check(t, builder.AddExercise(dataset.Exercise{ID: fmt.Sprint("e", e), Concepts: strings.Fields(tag)}))
	}
	for student := range s.students {
		id, ability := fmt.Sprint("s", student), random.NormFloat64()
		check(t, builder.AddStudent(dataset.Student{ID: id, Groups: []string{[]string{"a", "b"}[student%2]}}))
		var strengths [concepts]float64
		for c := range strengths {
			strengths[c] = 0.8*random.NormFloat64() + s.lead[c]*float64(student%2)
		}
		for e := range exercises {
			logit := slopes[e]*(ability+strengths[e%concepts]) + eases[e]
			if s.logit != nil {
				logit = s.logit(student, e, logit)
			}
			response := dataset.Response{Student: id, Exercise: fmt.Sprint("e", e)}
			if random.Float64()*(1+math.Exp(-logit)) < 1 {
				response.Score = 1
			}
			if s.change == nil || s.change(student, e, &response) {
				check(t, builder.AddResponse(response))
			}
		}
	}
	data, err := builder.Build()
	check(t, err)
	return data
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run also makes sure that no figure is NaN, which JSON cannot hold.
func run(t *testing.T, data *dataset.Dataset, compare ...string) *audit.Review {
	t.Helper()
	review, err := audit.Run(t.Context(), data, audit.Request{Compare: compare})
	check(t, err)
	_, err = json.Marshal(review)
	check(t, err)
	return review
}

func TestEachFaultIsNamedWithItsRemedy(t *testing.T) {
	review := run(t, school{
		students: 1000, tags: map[int]string{3: "c0", 5: ""},
		logit: func(student, exercise int, logit float64) float64 {
			switch {
			case exercise == 2:
				return 0
			case exercise == 4 && student%2 == 1:
				return logit - 1.2
			default:
				return logit
			}
		},
		change: func(_, exercise int, r *dataset.Response) bool {
			if exercise == 1 {
				r.Choice, r.Score = []string{"A", "C"}[int(r.Score)], 1-r.Score
			}
			return true
		},
	}.build(t, 1), "a", "b")
	var got []string
	for _, f := range review.Findings {
		finding := fmt.Sprint(f.Exercise, " ", f.Kind, " ", strings.Join(f.BetterConcepts, ""), f.Against)
		got = append(got, strings.TrimSpace(finding))
	}
	want := "e1 reversed_key, e2 uninformative, e3 mistagged c3, e4 biased b, e5 untagged"
	if strings.Join(got, ", ") != want {
		t.Fatalf("found %q, want %s", got, want)
	}
	advice, effect := review.Findings[0].Advice.String(), review.Findings[3].Effect
	if !strings.Contains(advice, `"C"`) || math.Abs(effect-1.1) > 0.35 {
		t.Errorf("the advice on the key is %q, and the bias is %v logits", advice, effect)
	}
}

func TestASoundBankHasFewFindingsThoughItsGroupsDiffer(t *testing.T) {
	const banks = 10
	// One group is abler, and has been taught one concept better still.
	lead := [4]float64{2, 1, 1, 1}
	for _, students := range []int{28, 600} {
		named := 0
		for seed := range uint64(banks) {
			named += len(run(t, school{students: students, lead: lead}.build(t, seed), "a", "b").Findings)
		}
		if share := float64(named) / (banks * 40); share > 0.03 {
			t.Errorf("with %d students, %.1f%% of sound exercises are named", students, 100*share)
		}
	}
}

func TestAFaultyExerciseThatHasLostItsTagsIsNotToBeTaggedAgain(t *testing.T) {
	coinToss := func(_, exercise int, logit float64) float64 {
		if exercise == 2 {
			return 0
		}
		return logit
	}
	var kinds []audit.FindingKind
	data := school{students: 400, tags: map[int]string{2: ""}, logit: coinToss}.build(t, 1)
	for _, finding := range run(t, data).Findings {
		if finding.Exercise == "e2" {
			kinds = append(kinds, finding.Kind)
		}
	}
	if len(kinds) != 1 || kinds[0] != audit.Uninformative {
		t.Errorf("its findings are %v", kinds)
	}
}

func TestTooLittleDataIsSaidToBeSo(t *testing.T) {
	booklets := func(student, exercise int, _ *dataset.Response) bool { return student%2 == exercise/20 }
	alone := func(student, exercise int, _ *dataset.Response) bool { return student%40 == exercise }
	for want, s := range map[string]school{
		"too little data to judge 40 of the 40": {students: 1},
		`"a" has 14 students`:                   {students: 28},
		"0 exercises in common":                 {students: 200, change: booklets},
		"1 of the concepts have one exercise":   {students: 100, tags: map[int]string{0: "lone"}},
		"each needs 20 answers, not all alike":  {students: 1000, change: alone},
	} {
		data := s.build(t, 1)
		compare := data.Groups()
		if len(compare) < 2 {
			compare = nil
		}
		if notes := fmt.Sprint(run(t, data, compare...).Notes); !strings.Contains(notes, want) {
			t.Errorf("the notes %s lack %q", notes, want)
		}
	}
	data := school{students: 50, tags: map[int]string{0: "lone"}}.build(t, 1)
	if lone := run(t, data).Concepts[4]; lone.Reliability != nil || lone.Absent.Code != "reliability_one_exercise" {
		t.Errorf("a concept with one exercise has %+v", lone)
	}
}

func TestAMistakeInTheGroupsIsRefusedHoweverSmallTheyAre(t *testing.T) {
	data := school{students: 28}.build(t, 1)
	for want, groups := range map[string][]string{
		`no student is in "B"; the groups are: "b", "a"`: {"a", "B"},
		"name two different groups":                      {},
		"with a comma between them":                      {"a", " a"},
	} {
		_, err := audit.Run(t.Context(), data, audit.Request{Compare: groups})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, and not %s", groups, err, want)
		}
	}
	if notes := fmt.Sprint(run(t, data, " a", " b").Notes); !strings.Contains(notes, `"a" has 14 students`) {
		t.Errorf("groups with spaces round them gave %s", notes)
	}
}

func TestReliabilityIsCronbachsAlphaWhereEveryoneAnswersEverything(t *testing.T) {
	const students, exercises = 300, 10
	data := school{students: students}.build(t, 1)
	totals, means := make([]float64, students), map[string]float64{}
	for i := range data.Responses.Len() {
		if r := data.Response(i); data.Exercises[data.Responses.Exercise[i]].Concepts[0] == "c0" {
			totals[data.Responses.Student[i]] += float64(r.Score)
			means[r.Exercise] += float64(r.Score) / students
		}
	}
	var meanTotal, ofItems, ofTotals float64
	for _, mean := range means {
		meanTotal, ofItems = meanTotal+mean, ofItems+mean*(1-mean)
	}
	for _, total := range totals {
		ofTotals += (total - meanTotal) * (total - meanTotal) / students
	}
	alpha := exercises / (exercises - 1.0) * (1 - ofItems/ofTotals)
	got := run(t, data).Concepts[0]
	if math.Abs(*got.Reliability-alpha) > 1e-3 || (*got.MoreNeeded == 0) != (alpha >= 0.7) {
		t.Errorf("the reliability is %v, with %d more needed; alpha is %v", *got.Reliability, *got.MoreNeeded, alpha)
	}
}
