package model

import (
	"context"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// Diagnoses is some students on some concepts. Each matrix is students x concepts, with NaN where there is no figure:
// for a concept with no exercise, and for the bounds of a model that gives none.
type Diagnoses struct {
	Students []dataset.Student
	Concepts []dataset.Concept
	// Topics lists the places in Concepts of those that only sum up others; see [Snapshot.IsTopic].
	Topics []int32
	// Parents lists the places of all that have concepts under them.
	Parents []int32
	// IsMasteryApart means that Mastery is a plugin's own measure, which Expected does not stand in for.
	IsMasteryApart bool
	// Mastery is the model's own level. For a parent it is the expected score.
	Mastery tensor.Matrix
	// Expected is the mean predicted score on the concept's sample of exercises, and Low and High its 90% interval.
	Expected, Low, High tensor.Matrix
	// Departure is how far the concept stands from the student's own overall level, in logits.
	Departure tensor.Matrix
	// Evidence counts the student's answers that touch the concept, and Earned sums their scores.
	Evidence, Earned tensor.Matrix
	// Answers is the students' answers that the model counts. Its exercises have the model's own numbers.
	Answers sdk.Responses
	// EvidenceOn appends the places in Concepts of those that an exercise of Answers is evidence on, each once.
	EvidenceOn func(places []int32, exercise int32) []int32
	// HasOneExercise reports whether the concept at a place has no more than one exercise to answer.
	HasOneExercise func(place int) bool
}

// Diagnose computes data's students from their answers, and hands them to emit in batches of bounded size.
// It takes in any newcomers first, as [Snapshot.Extend] does, and as they stood at the end of the filter's period.
// Bad input is refused before the first batch.
func (s *Snapshot) Diagnose(
	ctx context.Context, data *dataset.Dataset, filter Filter, emit func(*Diagnoses) error,
) error {
	s, err := s.extendAsOf(ctx, data, filter.Period.AsOf)
	if err != nil {
		return err
	}
	layout, err := s.layoutOf(filter.Concepts)
	if err != nil {
		return err
	}
	answers, err := s.answersDuring(data, filter.Period)
	if err != nil {
		return err
	}
	histories, err := s.pick(ctx, answers, filter)
	if err != nil {
		return err
	}
	if filter.OwnPrior && s.HasOwnPriors() && len(histories) > 0 {
		asOneGroup := *layout
		asOneGroup.query.OwnPrior = true
		d, err := s.diagnoseBatch(ctx, &asOneGroup, answers, histories)
		if err != nil {
			return err
		}
		return emit(d)
	}
	figures := len(layout.query.Grid) + len(layout.concepts)
	var batches [][]history
	for lo, hi := range s.batches(histories, func(int) int { return figures }) {
		batches = append(batches, histories[lo:hi])
	}
	diagnose := func(batch []history) (*Diagnoses, error) {
		if filter.LeastEvidence > 0 {
			return s.diagnoseAnswered(ctx, layout, answers, batch, filter.LeastEvidence)
		}
		return s.diagnoseBatch(ctx, layout, answers, batch)
	}
	return stream(batches, diagnose, emit)
}

// HasOwnPriors reports whether [Filter.OwnPrior] applies, and mastery is the probability of having a concept.
func (s *Snapshot) HasOwnPriors() bool { return s.description.Capabilities.OwnPrior }

func (s *Snapshot) diagnoseBatch(
	ctx context.Context, layout *layout, answers *answers, histories []history,
) (*Diagnoses, error) {
	query := answers.query(histories, layout.query)
	d := s.countEvidence(layout, query)
	return d, s.addFigures(ctx, d, layout, query)
}

// countEvidence returns the diagnoses of a query's students, without the figures that come from the model.
func (s *Snapshot) countEvidence(layout *layout, query *query) *Diagnoses {
	d := &Diagnoses{
		Students:   make([]dataset.Student, len(query.students)),
		Concepts:   layout.concepts,
		Topics:     layout.topics,
		Parents:    layout.parents,
		Answers:    query.Responses,
		EvidenceOn: s.evidenceOn(layout),

		HasOneExercise: s.hasOneExercise(layout),
	}
	for student, history := range query.students {
		d.Students[student] = history.Student
	}
	d.Evidence = tensor.New(len(d.Students), len(d.Concepts))
	d.Earned = tensor.New(len(d.Students), len(d.Concepts))
	d.addEvidence(0)
	return d
}

// addFigures sets the matrices of d that come from the model, with a row for each of the query's students.
func (s *Snapshot) addFigures(ctx context.Context, d *Diagnoses, layout *layout, query *query) error {
	scores := &sdk.Scores{}
	var departures tensor.Matrix
	if len(query.Concepts) > 0 {
		var err error
		if scores, err = s.score(ctx, query); err != nil {
			return err
		}
		if departures, err = s.departures(ctx, layout, query, scores); err != nil {
			return err
		}
	}
	widen := func(figures tensor.Matrix) tensor.Matrix {
		return layout.widen(figures.RowRange(0, min(query.Students, figures.Rows)), query.Students)
	}
	d.Expected = widen(query.ExpectedScores(scores.Grid))
	d.Low, d.High = widen(scores.Low), widen(scores.High)
	d.Departure = widen(departures)
	d.Mastery = d.Expected
	if !scores.Mastery.Empty() {
		d.Mastery, d.IsMasteryApart = widen(scores.Mastery), s.isPlugin()
	}
	for student := range query.Students {
		for _, parent := range layout.parents {
			d.Mastery.Row(student)[parent] = d.Expected.At(student, int(parent))
		}
	}
	return nil
}
