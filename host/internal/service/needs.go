package service

import (
	"cmp"
	"context"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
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
