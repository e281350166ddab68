package service

import (
	"cmp"
	"context"
	"math"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
	"cogdiag/internal/kernel"
)

// Matrix is a page of students by concepts, compact enough to draw.
type Matrix struct {
	report.Heading
	Page
	Concepts []dataset.Concept `json:"concepts"`
	Students []MatrixRow       `json:"students"`
}

// MatrixRow is one student. Each list follows the matrix's concepts.
type MatrixRow struct {
	ID        string    `json:"id"`
	Name      string    `json:"name,omitempty"`
	Expected  []int32   `json:"expected" doc:"expected_score as a whole percentage, or -1 where there is none."`
	Low       []int32   `json:"low" doc:"Like expected."`
	High      []int32   `json:"high" doc:"Like expected."`
	Evidence  []float32 `json:"evidence"`
	Earned    []float32 `json:"earned"`
	Standings string    `json:"standings" doc:"A letter for each concept: w weak, t typical, s strong, u unknown."`
}

// Matrix diagnoses a page of students.
func (s *Service) Matrix(ctx context.Context, key auth.Key, q Question) (*Matrix, error) {
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return nil, err
	}
	return in.matrix(ctx)
}

func (in *inquiry) matrix(ctx context.Context) (*Matrix, error) {
	m := &Matrix{Heading: in.heading, Page: in.page, Concepts: in.concepts()}
	return m, in.diagnose(ctx, eachStudent(func(d *model.Diagnoses, i int) {
		standings := make([]byte, len(d.Concepts))
		for concept := range standings {
			standings[concept] = d.Standing(i, concept).String()[0]
		}
		m.Students = append(m.Students, MatrixRow{
			d.Students[i].ID, d.Students[i].Name, percentages(d.Expected.Row(i)), percentages(d.Low.Row(i)), percentages(d.High.Row(i)),
			d.Evidence.Row(i), d.Earned.Row(i), string(standings),
		})
	}))
}

func percentages(figures []float32) []int32 {
	whole := make([]int32, len(figures))
	for i, figure := range figures {
		if whole[i] = -1; !math.IsNaN(float64(figure)) {
			whole[i] = int32(figure*100 + 0.5)
		}
	}
	return whole
}

// Summary is how some students do on each concept.
type Summary struct {
	report.Heading
	Students int              `json:"students"`
	Sampled  int              `json:"sampled" doc:"How many of them expected_score is the mean of: all, or in a large class some spread evenly over the ids. The counts are always of all."`
	Concepts []ConceptSummary `json:"concepts"`
}

// ConceptSummary adds up the students' diagnoses on one concept.
type ConceptSummary struct {
	dataset.Concept
	ExpectedScore *float64 `json:"expected_score" doc:"The mean of the sampled students. Null if the concept has no exercise, or there is no student."`
	Answered      int      `json:"answered" doc:"How many of the students have answered on it."`
	Evidence      int      `json:"evidence" doc:"Their counted answers on it."`
	Earned        float64  `json:"earned" doc:"The sum of those answers' scores."`
	Weak          int      `json:"weak" doc:"How many students have this standing."`
	Typical       int      `json:"typical"`
	Strong        int      `json:"strong"`
	Unknown       int      `json:"unknown"`
}

// A mean expected score takes the model's whole work for each student, so a summary takes it from a sample of about
// sampledRows rows. With leastSampled students, its standard error is 2 points or so.
const sampledRows, leastSampled = 100_000, 100

// Summarise adds up the selected students by concept.
func (s *Service) Summarise(ctx context.Context, key auth.Key, q Question) (*Summary, error) {
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return nil, err
	}
	return in.summarise(ctx)
}

func (in *inquiry) summarise(ctx context.Context) (*Summary, error) {
	concepts, students := in.concepts(), in.filter.Students
	sample := make([]string, min(len(students), max(leastSampled, sampledRows/max(1, in.breadth(concepts)))))
	for i := range sample {
		sample[i] = students[i*len(students)/len(sample)]
	}
	type total struct {
		earned             float64
		answered, evidence int
		standings          [model.Strong + 1]int
	}
	totals, expected := make([]total, len(concepts)), make([]float64, len(concepts))
	err := together(func() error {
		return in.about(sample...).diagnose(ctx, eachStudent(func(d *model.Diagnoses, student int) {
			for concept, score := range d.Expected.Row(student) {
				expected[concept] += float64(score)
			}
		}))
	}, func() error {
		return in.eachStanding(ctx, func(d *model.Diagnoses, student int) {
			for concept, evidence := range d.Evidence.Row(student) {
				if t := &totals[concept]; evidence > 0 {
					t.answered, t.evidence, t.earned = t.answered+1, t.evidence+int(evidence), t.earned+float64(d.Earned.At(student, concept))
					t.standings[d.Standing(student, concept)]++
				}
			}
		})
	})
	summary := &Summary{Heading: in.heading, Students: len(students), Sampled: len(sample)}
	for i, t := range totals {
		summary.Concepts = append(summary.Concepts, ConceptSummary{
			concepts[i], figure(float32(expected[i] / float64(len(sample)))), t.answered, t.evidence, report.Rounded(float32(t.earned)),
			t.standings[model.Weak], t.standings[model.Typical], t.standings[model.Strong], t.standings[model.Unknown] + len(students) - t.answered,
		})
	}
	return summary, err
}

// breadth counts concepts with those under them, since a parent takes the work of them all.
func (in *inquiry) breadth(concepts []dataset.Concept) int {
	if len(in.filter.Concepts) == 0 {
		return len(concepts)
	}
	var count int
	for _, concept := range in.bank.Concepts {
		if slices.ContainsFunc(concepts, func(asked dataset.Concept) bool { return in.bank.Covers(asked.ID, []string{concept.ID}) }) {
			count++
		}
	}
	return max(count, len(concepts))
}

// together runs two pieces of work at once. A panic in either is raised in the caller.
func together(first, second func() error) error {
	var errs [2]error
	kernel.Parallel(len(errs), func(i int) { errs[i] = []func() error{first, second}[i]() })
	return cmp.Or(errs[:]...)
}

// figure returns nil for NaN.
func figure(value float32) *float64 {
	if math.IsNaN(float64(value)) {
		return nil
	}
	return new(report.Rounded(value))
}

// Needs is who needs a concept.
type Needs struct {
	report.Heading
	Page
	TooFew   int     `json:"too_few_answers" doc:"How many students have under three answers on it, and so are not judged."`
	Students []Needy `json:"students" doc:"The lowest expected score first."`
}

// Needy is a student who needs a concept.
type Needy struct {
	ID            string   `json:"id"`
	Name          string   `json:"name,omitempty"`
	ExpectedScore float64  `json:"expected_score"`
	Low           *float64 `json:"low"`
	High          *float64 `json:"high"`
	Evidence      int      `json:"evidence"`
	Earned        float64  `json:"earned"`
	Standing      string   `json:"standing" enum:"weak,typical,strong"`
}

// WhoNeeds returns the students who have a standing on the question's one concept, and who are weak on it or are
// expected to score less than below.
func (s *Service) WhoNeeds(ctx context.Context, key auth.Key, q Question, below float32) (*Needs, error) {
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return nil, err
	}
	return in.whoNeeds(ctx, below)
}

func (in *inquiry) whoNeeds(ctx context.Context, below float32) (*Needs, error) {
	var judged []string
	err := in.eachStanding(ctx, func(d *model.Diagnoses, student int) {
		if d.Standing(student, 0) != model.Unknown {
			judged = append(judged, d.Students[student].ID)
		}
	})
	if err != nil {
		return nil, err
	}
	needs := &Needs{Heading: in.heading, TooFew: len(in.filter.Students) - len(judged)}
	err = in.about(judged...).diagnose(ctx, eachStudent(func(d *model.Diagnoses, i int) {
		if standing, expected := d.Standing(i, 0), d.Expected.At(i, 0); standing == model.Weak || expected < below {
			needs.Students = append(needs.Students, Needy{
				d.Students[i].ID, d.Students[i].Name, report.Rounded(expected), figure(d.Low.At(i, 0)), figure(d.High.At(i, 0)),
				int(d.Evidence.At(i, 0)), report.Rounded(d.Earned.At(i, 0)), standing.String(),
			})
		}
	}))
	slices.SortStableFunc(needs.Students, func(a, b Needy) int { return cmp.Compare(a.ExpectedScore, b.ExpectedScore) })
	return needs, err
}

// Impact is how standings would change if another version were served.
type Impact struct {
	Model           string `json:"model"`
	From            int    `json:"from" doc:"The current version."`
	To              int    `json:"to"`
	Students        int    `json:"students"`
	StudentsChanged int    `json:"students_changed" doc:"How many would get another standing on some concept."`
	Standings       int    `json:"standings" doc:"Pairs of a student and a concept that have a standing under either version."`
	Changed         int    `json:"standings_changed"`
	NewlyWeak       int    `json:"newly_weak"`
	NoLongerWeak    int    `json:"no_longer_weak"`
}

// Compare diagnoses the selected students with the current version and with the question's.
func (s *Service) Compare(ctx context.Context, key auth.Key, q Question) (*Impact, error) {
	var (
		current, proposed report.Heading
		before, after     map[string]map[string]model.Standing
		asItIs            = q
	)
	asItIs.Version = 0
	err := together(func() (err error) {
		proposed, after, err = s.standings(ctx, key, q)
		return err
	}, func() (err error) {
		current, before, err = s.standings(ctx, key, asItIs)
		return err
	})
	if err != nil {
		return nil, err
	}
	impact := &Impact{Model: current.Model, From: current.Version, To: proposed.Version}
	for student, then := range before {
		now, ok := after[student]
		if !ok {
			continue // They arrived between the two readings.
		}
		for concept := range now {
			if _, ok := then[concept]; !ok {
				then[concept] = model.Unknown
			}
		}
		changed := impact.Changed
		for concept, was := range then {
			impact.count(was, now[concept])
		}
		if impact.Students++; impact.Changed > changed {
			impact.StudentsChanged++
		}
	}
	return impact, nil
}

func (i *Impact) count(was, is model.Standing) {
	if i.Standings++; was == is {
		return
	}
	i.Changed++
	switch model.Weak {
	case is:
		i.NewlyWeak++
	case was:
		i.NoLongerWeak++
	default:
	}
}

// standings returns each student's known standings, by the ids of student and concept.
func (s *Service) standings(ctx context.Context, key auth.Key, q Question) (report.Heading, map[string]map[string]model.Standing, error) {
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return report.Heading{}, nil, err
	}
	all := make(map[string]map[string]model.Standing, len(in.filter.Students))
	return in.heading, all, in.eachStanding(ctx, func(d *model.Diagnoses, student int) {
		own := map[string]model.Standing{}
		for concept, evidence := range d.Evidence.Row(student) {
			if evidence >= model.MinEvidence {
				own[d.Concepts[concept].ID] = d.Standing(student, concept)
			}
		}
		all[d.Students[student].ID] = own
	})
}
