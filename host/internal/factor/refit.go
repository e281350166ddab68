package factor

// A refit takes a few sweeps, from a fit that is nearly right.
const (
	// forgetSweeps are enough to forget answers that are left out. Twice as many gain at most 0.06 of AUC.
	forgetSweeps = 2
	// takeInSweeps are enough to take in answers that are added.
	takeInSweeps = 4
)

// Without returns the fit as it would be with only the rest of its answers, under the same prior.
func (f *Fit) Without(leftOut func(answer int) bool) *Fit {
	rest := f.Answers.Where(func(answer int) bool { return !leftOut(answer) })
	return f.refit(NewAnswers(rest, f.students.len(), f.exercises.len()), forgetSweeps)
}

// refit returns the fit after some sweeps on other answers of the same students and exercises, under the same prior.
func (f *Fit) refit(answers *Answers, sweeps int) *Fit {
	model := *f.Model
	model.exercises, model.cache = f.exercises.clone(), new(cache)
	refit := *f
	refit.Cohort = &Cohort{Model: &model, Answers: answers, students: f.students.clone()}
	for range sweeps {
		updateStudents(refit.students, refit.exercises, answers, 1)
		refit.updateExercises()
	}
	return &refit
}

// Parts returns a function that cuts the fit down to some students, given in ascending order and numbered from 0.
// What the others' answers say about each exercise is held still, so refitting a part costs only its own answers.
func (f *Fit) Parts() func(students []int32) *Fit {
	whole := f.exerciseEvidence()
	return func(students []int32) *Fit {
		answers := NewAnswers(f.Answers.OfStudents(students), len(students), f.exercises.len())
		part := &Fit{
			Cohort:    &Cohort{Model: f.Model, Answers: answers, students: f.students.take(students)},
			priorMean: f.priorMean,
			outside:   natural{whole.precision.Clone(), whole.pull.Clone()},
		}
		part.outside.add(-1, part.exerciseEvidence())
		return part
	}
}

func (f *Fit) exerciseEvidence() natural {
	evidence := new(workspace).noEvidence(f.exercises)
	addExerciseEvidence(evidence, f.exercises, f.students, f.Answers.bands, 0)
	return evidence
}
