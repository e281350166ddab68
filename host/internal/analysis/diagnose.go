package analysis

import (
	"context"
	"errors"
	"iter"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/sdk/tensor"
)

// Diagnoses is the model's figures for some students on some concepts, with what is made of them.
// Its methods take a student and a concept by their places in Students and Concepts.
type Diagnoses struct {
	*model.Diagnoses
	recent tensor.Matrix
	// narrow is from [narrowCells].
	narrow []bool
	// verdicts and standings go by student, then concept.
	verdicts  []Verdict
	standings []Standing
}

// Judge gives each student a verdict and a standing on each concept.
func Judge(figures *model.Diagnoses, settings dataset.Settings) *Diagnoses {
	cells := len(figures.Students) * len(figures.Concepts)
	d := &Diagnoses{
		Diagnoses: figures,
		recent:    recentMarks(figures),
		narrow:    narrowCells(figures),
		verdicts:  make([]Verdict, cells),
		standings: make([]Standing, cells),
	}
	lines := settings.WithDefaults()
	for student := range d.Students {
		verdicts, standings := d.Verdicts(student), d.Standings(student)
		for concept, evidence := range d.Evidence.Row(student) {
			if evidence == 0 {
				continue
			}
			verdicts[concept], standings[concept] = judge(grounds{
				evidence:  evidence,
				marks:     d.Marks(student, concept),
				expected:  d.Expected.At(student, concept),
				departure: d.Departure.At(student, concept),
				isNarrow:  d.isNarrow(student, concept),
			}, lines)
		}
	}
	return d
}

// Verdicts returns a student's verdict on each concept.
func (d *Diagnoses) Verdicts(student int) []Verdict {
	return d.verdicts[student*len(d.Concepts):][:len(d.Concepts)]
}

// Standings returns a student's standing on each concept.
func (d *Diagnoses) Standings(student int) []Standing {
	return d.standings[student*len(d.Concepts):][:len(d.Concepts)]
}

// Verdict returns a student's verdict on a concept.
func (d *Diagnoses) Verdict(student, concept int) Verdict { return d.Verdicts(student)[concept] }

// Standing returns a student's standing on a concept.
func (d *Diagnoses) Standing(student, concept int) Standing { return d.Standings(student)[concept] }

func (d *Diagnoses) isNarrow(student, concept int) bool {
	return d.narrow != nil && d.narrow[student*len(d.Concepts)+concept]
}

// HasOlderAnswers reports whether some of a student's answers on a concept are too old to be among their marks.
func (d *Diagnoses) HasOlderAnswers(student, concept int) bool {
	return hasOlderAnswers(d.Evidence.At(student, concept))
}

// Marks returns the share that a student earned on their latest answers on a concept, or NaN if there is none.
func (d *Diagnoses) Marks(student, concept int) float32 {
	if d.HasOlderAnswers(student, concept) {
		return d.recent.At(student, concept)
	}
	return d.Earned.At(student, concept) / d.Evidence.At(student, concept)
}

// Batches is diagnoses that are computed as they are asked for, so that memory does not grow with the students.
// An error ends it. Bad input is refused before the first batch.
type Batches = iter.Seq2[*Diagnoses, error]

var errStopped = errors.New("the caller wants no more batches")

// Diagnose judges the class's students from their answers.
func Diagnose(ctx context.Context, class Class) Batches {
	return func(yield func(*Diagnoses, error) bool) {
		stopped := false
		err := class.Model.Diagnose(ctx, class.Data, class.Filter, func(figures *model.Diagnoses) error {
			stopped = !yield(Judge(figures, class.Settings), nil)
			if stopped {
				return errStopped
			}
			return nil
		})
		if err != nil && !stopped {
			yield(nil, err)
		}
	}
}

// eachStudent diagnoses the class, and visits each student in turn.
func eachStudent(ctx context.Context, class Class, visit func(batch *Diagnoses, student int)) error {
	for batch, err := range Diagnose(ctx, class) {
		if err != nil {
			return err
		}
		for student := range batch.Students {
			visit(batch, student)
		}
	}
	return nil
}

// diagnoseOne returns a batch with just this student.
func diagnoseOne(ctx context.Context, class Class, student string) (*Diagnoses, error) {
	class.Filter.Students, class.Filter.Groups = []string{student}, nil
	var only *Diagnoses
	err := eachStudent(ctx, class, func(batch *Diagnoses, _ int) { only = batch })
	return only, err
}
