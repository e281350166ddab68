package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/memory"
	"cogdiag/sdk"
)

// Extend returns a snapshot that has met all of data's exercises and concepts. The newcomers among them, and the
// exercises that training had no answer to, are computed from all of data's answers and then frozen. So the result
// can be asked about any student from their own answers alone, and extending it by the same exercises changes nothing.
//
// Newcomers that the model cannot take are left out; see [Snapshot.Review] and [Snapshot.CheckExercise].
func (s *Snapshot) Extend(ctx context.Context, data *dataset.Dataset) (*Snapshot, error) {
	if err := s.compare(data).checkSameBank(len(s.model.contents.Catalog.Exercises)); err != nil {
		return nil, err
	}
	hasMetAll, areAllFitted := s.recognises(data)
	if !hasMetAll || s.CountConcepts(data) != len(s.Concepts()) {
		return s.extend(ctx, data)
	}
	if !s.awaitsAnswers {
		return s, nil
	}
	if !areAllFitted && len(s.respondentsToNewcomers(data)) > 0 {
		return s.extend(ctx, data)
	}
	frozen := *s
	frozen.awaitsAnswers = false
	return &frozen, nil
}

// IsReadyFor reports whether an extended snapshot has met all of data's exercises, and partial credit on each newcomer
// that has it in data. Otherwise it is due to be made again, since the model may refuse what it has not met.
// It is due as well once [Snapshot.TextHasArrived].
func (s *Snapshot) IsReadyFor(data *dataset.Dataset) bool {
	hasMetAll, areAllFitted := s.recognises(data)
	if !hasMetAll || s.TextHasArrived() {
		return false
	}
	if areAllFitted || !slices.ContainsFunc(data.Responses.Score, isPartial) {
		return true
	}
	isUntried := make([]bool, len(data.Exercises))
	for i, exercise := range data.Exercises {
		isUntried[i] = s.Knows(exercise.ID) && !s.Fitted(exercise.ID) && !s.metPartial[exercise.ID]
	}
	for i, score := range data.Responses.Score {
		if isUntried[data.Responses.Exercise[i]] && isPartial(score) {
			return false
		}
	}
	return true
}

// extend starts again from the fitted model. It takes from s only the descriptions that data lacks.
func (s *Snapshot) extend(ctx context.Context, data *dataset.Dataset) (*Snapshot, error) {
	exercises, err := s.unfittedExercises(data)
	if err != nil {
		return nil, err
	}
	respondents := data.OfStudents(s.respondentsToNewcomers(data))
	if err := memory.Reserve(ctx, s.bytesToTake(exercises, data)); err != nil {
		return nil, err
	}
	e := &extension{fitted: s.fitted, describe: s.describer(data), data: respondents}
	next, err := e.takeWhatFits(ctx, exercises)
	if err != nil {
		return nil, err
	}
	concepts := slices.Concat(s.model.contents.Ancestors, s.model.contents.Unanswered.Concepts, data.Concepts)
	next.setUntested(concepts)
	next.prepare()
	next.newcomerAnswers = newNewcomerAnswers(e.data)
	return next, nil
}

// bytesToTake estimates the memory for taking in some exercises, and for the first diagnosis that has them.
func (s *Snapshot) bytesToTake(exercises []dataset.Exercise, data *dataset.Dataset) int {
	const perNewItem, perCopiedItem, perPairOfTags, perStudent, perResponse = 3 << 10, 1 << 10, 16, 1 << 10, 64
	fitted := s.fitted.catalog
	bytes := perCopiedItem*(len(fitted.Exercises)+len(fitted.Concepts)) + perStudent*len(data.Students) +
		perResponse*data.Responses.Len()
	tags, pairs, widest := 0, 0, 0
	for _, exercise := range exercises {
		count := len(exercise.Concepts)
		tags += count
		pairs += count * count
		widest = max(widest, count)
	}
	concepts := min(len(data.Concepts), tags)
	// A concept is paired only with the tags of the exercises in its sample.
	pairs = min(pairs, concepts*sampleSize*widest)
	return bytes + perNewItem*(len(exercises)+concepts) + perPairOfTags*pairs
}

// unfittedExercises returns the model's unanswered exercises and data's new ones, sorted by id.
func (s *Snapshot) unfittedExercises(data *dataset.Dataset) ([]dataset.Exercise, error) {
	exercises := slices.Clone(s.model.contents.Unanswered.Exercises)
	for _, exercise := range data.Exercises {
		if _, ok := s.trainedExercise(exercise.ID); ok {
			continue
		}
		if exercise.Undescribed {
			earlier, ok := s.metExercise(exercise.ID)
			if !ok {
				return nil, &UnknownExerciseError{exercise.ID}
			}
			exercise = earlier
		}
		exercises = append(exercises, exercise)
	}
	sortExercises(exercises)
	return exercises, nil
}

// describer returns a look-up of concepts. Training has the last word, so a parent that gets its first exercise
// keeps its place in the tree. One that data only names is taken as s has it.
func (s *Snapshot) describer(data *dataset.Dataset) func(id string) dataset.Concept {
	inData := conceptsOf(data)
	return func(id string) dataset.Concept {
		if trained, ok := s.trainedConcept(id); ok {
			return trained
		}
		concept := inData(id)
		if earlier, ok := s.concept(id); ok && concept.Name == "" {
			return earlier
		}
		return concept
	}
}

// respondentsToNewcomers returns the students of data who have answered an exercise that was not fitted.
// It skips those whom the model cannot take, or whose answers to fitted exercises it cannot.
func (s *Snapshot) respondentsToNewcomers(data *dataset.Dataset) []int32 {
	fitted := s.fitted.ids.exercisesOf(data)
	if !slices.Contains(fitted, absent) {
		return nil
	}
	r := data.Responses
	answered, refused := make([]bool, len(data.Students)), make([]bool, len(data.Students))
	for i, exercise := range r.Exercise {
		if fitted[exercise] == absent {
			answered[r.Student[i]] = true
		} else if isPartial(r.Score[i]) && !s.description.Capabilities.PartialCredit {
			refused[r.Student[i]] = true
		}
	}
	var students []int32
	for index, student := range data.Students {
		if answered[index] && !refused[index] && s.TakesStudent(student.ID) {
			students = append(students, int32(index))
		}
	}
	return students
}

// extension is one run of [Snapshot.Extend].
type extension struct {
	fitted   *Snapshot
	describe func(id string) dataset.Concept
	// data has the students who have answered a newcomer. Nobody else tells anything about one.
	data *dataset.Dataset
}

// catalogOf returns exercises as newcomers: sorted by id, with the concepts that come with them.
func (e *extension) catalogOf(exercises []dataset.Exercise) catalog {
	exercises = slices.Clone(exercises)
	sortExercises(exercises)
	return newCatalog(exercises, e.fitted.ids.concepts, e.describe)
}

// take returns the fitted snapshot with these exercises. It has yet to be prepared.
func (e *extension) take(ctx context.Context, exercises []dataset.Exercise) (*Snapshot, error) {
	added := e.catalogOf(exercises)
	next := *e.fitted
	next.catalog = next.catalog.join(added)
	next.ids = next.catalog.index()
	features, arrival, err := next.textFeatures(ctx, added)
	if err != nil {
		return nil, err
	}
	next.textGaps, next.textArrival = features.Gaps, arrival
	arrivals := &newcomers{bank: added.bank(next.ids, features), answers: next.answers(e.data)}
	respondents := arrivals.answers.respondents()
	respondents = slices.DeleteFunc(respondents, func(h history) bool { return !arrivals.answers.hasNewcomer(h) })
	arrivals.cohort = arrivals.answers.cohort(respondents)
	if next.scorer, err = next.scorer.Extend(ctx, arrivals); err != nil {
		if sdk.CodeOf(err) == sdk.CodeUnsupported {
			return nil, err
		}
		return nil, fmt.Errorf("taking in new exercises: %w", err)
	}
	next.tags = next.bank.Extend(&arrivals.bank).Tags
	return &next, nil
}

// setUntested keeps those of the concepts that have no exercise in the snapshot, and were not left out with theirs.
func (s *Snapshot) setUntested(concepts []dataset.Concept) {
	concepts = sortedConcepts(concepts)
	if len(s.leftOut.concepts) > 0 {
		// A parent has figures from the exercises under it, whatever became of its own.
		for _, parent := range s.catalog.ancestorsOf(conceptsOf(&dataset.Dataset{Concepts: concepts})) {
			delete(s.leftOut.concepts, parent.ID)
		}
	}
	s.untested = slices.DeleteFunc(concepts, func(concept dataset.Concept) bool {
		_, tested := s.ids.concepts[concept.ID]
		_, leftOut := s.leftOut.concepts[concept.ID]
		return tested || leftOut || concept.ID == HiddenConcept
	})
}

func sortExercises(exercises []dataset.Exercise) {
	slices.SortFunc(exercises, func(a, b dataset.Exercise) int { return strings.Compare(a.ID, b.ID) })
}
