package service

import (
	"context"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
)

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
