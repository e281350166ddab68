package service

import (
	"cmp"
	"context"
	"math"
	"slices"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// fromResults answers a question from the results of the selected students.
func fromResults[T any](
	ctx context.Context, s *Service, who auth.Identity, q Question, analyse func(*analysis.ClassResults) (T, error),
) (Result[T], error) {
	loaded, err := s.loadResults(ctx, who, q, diagnosed)
	if err != nil {
		return Result[T]{}, err
	}
	s.noteInterest(who, q, len(loaded.Value.Students))
	value, err := analyse(loaded.Value)
	return Result[T]{Origin: loaded.Origin, Page: loaded.Page, Value: value}, err
}

// Plan says what to teach the selected students next.
func (s *Service) Plan(ctx context.Context, who auth.Identity, q Question) (Result[*analysis.Plan], error) {
	answer, err := fromResults(ctx, s, who, q, analysis.PlanFor)
	if err == nil {
		s.reads.note(who, q.Dataset, answer.Value.Named()...)
	}
	return answer, err
}

// Summarise adds up the selected students by concept.
func (s *Service) Summarise(ctx context.Context, who auth.Identity, q Question) (Result[*analysis.Summary], error) {
	return fromResults(ctx, s, who, q, func(results *analysis.ClassResults) (*analysis.Summary, error) {
		sample, err := s.loadAgain(ctx, who, q, results, results.Sample())
		if err != nil {
			return nil, err
		}
		return analysis.Summarise(ctx, results, sample)
	})
}

// WhoNeeds lists the students who need work on the question's one concept. Unless it is nil, below takes the place of
// the dataset's line.
func (s *Service) WhoNeeds(
	ctx context.Context, who auth.Identity, q Question, below *float64,
) (Result[*analysis.Needs], error) {
	q.onlyJudged = true
	answer, err := fromResults(ctx, s, who, q, func(results *analysis.ClassResults) (*analysis.Needs, error) {
		if below != nil {
			// A line of exactly 0 would stand for the default.
			results.Class.Settings.NeedsWorkBelow = max(*below, math.SmallestNonzeroFloat64)
		}
		return analysis.WhoNeeds(results, q.Concepts[0])
	})
	if err != nil {
		return answer, err
	}
	// Those who were not even read have too few answers.
	needs := answer.Value
	needs.TooFew = answer.Page.Total - needs.NeedsWork - needs.Developing - needs.Secure
	listed := make([]string, len(needs.Students))
	for i, student := range needs.Students {
		listed[i] = student.ID
	}
	s.reads.note(who, q.Dataset, listed...)
	return answer, nil
}

// Portrait gathers the page of the question's one student. Practice begins with the concept focus, if there is one.
func (s *Service) Portrait(
	ctx context.Context, who auth.Identity, q Question, focus string,
) (*analysis.Portrait, error) {
	answer, err := ask(ctx, s, who, q, func(class analysis.Class) (*analysis.Portrait, error) {
		return analysis.PortraitOf(ctx, class, q.Students[0], focus)
	})
	if err != nil || who.Teacher() {
		return answer.Value, err
	}
	return answer.Value, s.read(ctx, who, q.Dataset, func(r store.Reader) error {
		history, err := historyOf(r, who, q.Students[0])
		addResponseIDs(answer.Value.Answers, history)
		return err
	})
}

// addResponseIDs finds each answer, of which the latest come first, among the stored responses.
func addResponseIDs(answers []analysis.Attempt, history []dataset.Response) {
	type likeness struct {
		exercise, sitting, choice string
		time                      int64
		mark                      float64
	}
	ids := map[likeness][]int64{}
	for _, r := range slices.Backward(history) {
		key := likeness{r.Exercise, r.Sitting, r.Choice, r.When().UnixMilli(), r.Mark()}
		ids[key] = append(ids[key], r.ID)
	}
	for i, answer := range answers {
		key := likeness{answer.Exercise, answer.Sitting, answer.Choice, answer.Time.UnixMilli(), answer.Mark}
		if alike := ids[key]; len(alike) > 0 {
			answers[i].ID, ids[key] = alike[0], alike[1:]
		}
	}
}

// Report makes a report on the selected students, which the audit trail records.
func (s *Service) Report(ctx context.Context, who auth.Identity, q Question) (*analysis.ClassReport, error) {
	answer, err := ask(ctx, s, who, q, func(class analysis.Class) (*analysis.ClassReport, error) {
		class.Settings.Title = cmp.Or(class.Settings.Title, q.Dataset)
		return analysis.ReportOn(ctx, class, q.Groups)
	})
	if err != nil {
		return nil, err
	}
	event := store.Event{Key: who.ID, Action: "export-report", Dataset: q.Dataset, Model: answer.Model}
	return answer.Value, s.store.AddEvent(ctx, event)
}

// Difficulties describes the exercises that a filter keeps, from the answers of the selected students.
func (s *Service) Difficulties(
	ctx context.Context, who auth.Identity, q Question, filter analysis.ExerciseFilter,
) ([]analysis.Difficulty, error) {
	bank, err := s.Bank(ctx, who, q.Dataset)
	if err != nil {
		return nil, err
	}
	if err := CheckConcept(bank, filter.Concept); err != nil {
		return nil, err
	}
	loaded, err := s.loadResults(ctx, who, q, firstAttempts)
	if err != nil {
		return nil, err
	}
	return analysis.Difficulties(ctx, loaded.Value, filter)
}

// Analyse looks at one exercise, in the answers of the selected students.
func (s *Service) Analyse(ctx context.Context, who auth.Identity, q Question, id string) (*analysis.Analysis, error) {
	loaded, err := s.loadResults(ctx, who, q, firstAttempts)
	if err != nil {
		return nil, err
	}
	results := loaded.Value
	if _, stored := results.Class.Bank.ExerciseIndex(id); !stored || !results.Class.Model.Knows(id) {
		return nil, cmp.Or(results.Class.Model.CheckExercise(id), notFound("exercise", id))
	}
	respondents, err := s.loadAgain(ctx, who, q, results, results.Respondents(id))
	if err != nil {
		return nil, err
	}
	found, err := analysis.AnalyseExercise(ctx, results, id, respondents)
	if err == nil {
		s.reads.note(who, q.Dataset, found.MissedBy.IDs...)
	}
	return found, err
}
