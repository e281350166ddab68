package service

import (
	"cmp"
	"context"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/store"
)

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
	q.onlyJudged = true
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return nil, err
	}
	needs := &Needs{Heading: in.heading, TooFew: in.page.Total}
	err = in.diagnose(ctx, eachStudent(func(d *model.Diagnoses, student int) { needs.consider(d, student, 0, below) }))
	needs.sort()
	return needs, err
}

// mayBeJudged drops the students who have too few answers for a standing on the question's concepts. The model has the
// last word on repeats, on answers with no time, and on exercises that the view has yet to take in.
func (v *view) mayBeJudged(r *store.Reader, q Question, students []dataset.Student) []dataset.Student {
	isEvidence := v.EvidenceFor(q.Concepts)
	isRelevant := r.Bank.Marked(func(exercise string) bool { return isEvidence(exercise) || !v.Knows(exercise) })
	counts := func(r store.Response) bool { return isRelevant(r) && (r.Time == 0 || q.Period.Contains(r.Time)) }
	return slices.DeleteFunc(students, func(student dataset.Student) bool { return r.CountResponses(student.ID, counts) < model.MinEvidence })
}

// consider takes in a student who has so far been counted in TooFew.
func (n *Needs) consider(d *model.Diagnoses, i, concept int, below float32) {
	standing, expected := d.Standing(i, concept), d.Expected.At(i, concept)
	if standing == model.Unknown {
		return
	}
	if n.TooFew--; standing == model.Weak || expected < below {
		n.Total++
		n.Students = append(n.Students, Needy{
			d.Students[i].ID, d.Students[i].Name, report.Rounded(expected), figure(d.Low.At(i, concept)), figure(d.High.At(i, concept)),
			int(d.Evidence.At(i, concept)), report.Rounded(d.Earned.At(i, concept)), standing.String(),
		})
	}
}

func (n *Needs) sort() {
	slices.SortStableFunc(n.Students, func(a, b Needy) int { return cmp.Compare(a.ExpectedScore, b.ExpectedScore) })
}
