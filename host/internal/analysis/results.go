package analysis

import (
	"context"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
)

// ClassResults is what a question about a whole class needs to know of each student. One student's results follow
// from the model, the bank and their own answers, so a server keeps them and works out only those that have changed.
type ClassResults struct {
	// Class has the model, the bank, the scope and the settings. Its Data is not read.
	Class    Class
	Students []StudentResults
}

// StudentResults is a student with their results.
type StudentResults struct {
	dataset.Student
	*Results
}

// Results is one student's. It never changes, and does not depend on the dataset's settings.
type Results struct {
	// first has their first attempt at each exercise, and choices, unless it is nil, what they chose in each.
	first   []firstAttempt
	choices []string

	// The rest is set only if isDiagnosed. Both lists are in the order of the model's concepts.
	isDiagnosed bool
	judged      []conceptResult
	tooFew      []conceptMarks
	direction   Direction
}

// firstAttempt names its exercise by its place in the bank.
type firstAttempt struct {
	exercise int32
	score    float32
}

// conceptMarks is a student's answers on a concept, which it names by its place among the model's.
type conceptMarks struct {
	concept          int32
	evidence, earned float32
}

// conceptResult is a student's figures on a concept on which they have enough answers for a verdict.
type conceptResult struct {
	conceptMarks
	marks, expected, low, high, departure float32
	isNarrow                              bool
}

func (r *conceptResult) judge(lines dataset.Settings) (Verdict, Standing) {
	return judge(grounds{
		evidence: r.evidence, marks: r.marks, expected: r.expected, departure: r.departure, isNarrow: r.isNarrow,
	}, lines)
}

// IsDiagnosed reports whether the results came from [ResultsOf], and not [FirstAttemptsOf].
func (r *Results) IsDiagnosed() bool { return r.isDiagnosed }

// on returns nil if the student has too few answers on the concept.
func (r *Results) on(concept int32) *conceptResult {
	place, found := slices.BinarySearchFunc(r.judged, concept, func(result conceptResult, concept int32) int {
		return int(result.concept - concept)
	})
	if !found {
		return nil
	}
	return &r.judged[place]
}

// FirstAttemptsOf returns results that are enough for a question about exercises, without asking the model.
// They are of every student in the class's data.
func FirstAttemptsOf(class Class) (*ClassResults, error) {
	data, err := class.Data.During(class.Filter.Period)
	if err != nil {
		return nil, err
	}
	inBank := class.placesInBank()
	results := &ClassResults{Class: class, Students: make([]StudentResults, len(data.Students))}
	for i, student := range data.Students {
		results.Students[i] = StudentResults{student, firstAttemptsBy(data, i, inBank)}
	}
	return results, nil
}

func firstAttemptsBy(data *dataset.Dataset, student int, inBank []int32) *Results {
	lo, hi := data.Span(student)
	results := &Results{first: make([]firstAttempt, 0, hi-lo)}
	exercises, mayHaveChoices := data.Responses.Exercise, data.HasDetails()
	for i := lo; i < hi; i++ {
		if dataset.IsRepeat(data.Responses, i) || inBank[exercises[i]] == notInBank {
			continue
		}
		if mayHaveChoices && data.Response(i).Choice != "" {
			if results.choices == nil {
				results.choices = make([]string, hi-lo)
			}
			results.choices[len(results.first)] = strings.Clone(data.Response(i).Choice)
		}
		results.first = append(results.first, firstAttempt{inBank[exercises[i]], data.Responses.Score[i]})
	}
	return results
}

// ResultsOf diagnoses the students whom the class's filter picks, in its order and on all the model's concepts.
func ResultsOf(ctx context.Context, class Class) (*ClassResults, error) {
	return resultsFrom(class, diagnoseForResults(ctx, class))
}

func diagnoseForResults(ctx context.Context, class Class) Batches {
	class.Filter.Concepts = nil
	return Diagnose(ctx, class.forVerdicts())
}

// resultsFrom takes diagnoses of the class on all the model's concepts.
func resultsFrom(class Class, diagnoses Batches) (*ClassResults, error) {
	data, err := class.Data.During(class.Filter.Period)
	if err != nil {
		return nil, err
	}
	inBank := class.placesInBank()
	results := &ClassResults{Class: class}
	for batch, err := range diagnoses {
		if err != nil {
			return nil, err
		}
		for row, change := range class.Model.Changes(batch.Diagnoses) {
			index, _ := data.StudentIndex(batch.Students[row].ID)
			own := firstAttemptsBy(data, index, inBank)
			own.addDiagnosis(batch, row)
			own.direction = directionOf(change)
			results.Students = append(results.Students, StudentResults{data.Students[index], own})
		}
	}
	return results, nil
}

func (r *Results) addDiagnosis(batch *Diagnoses, row int) {
	evidence := batch.Evidence.Row(row)
	answered, judged := 0, 0
	for concept, count := range evidence {
		if count > 0 {
			answered++
			if batch.Verdict(row, concept) != NoVerdict {
				judged++
			}
		}
	}
	// These are kept for a whole school, so they have no room to spare.
	r.judged, r.tooFew = make([]conceptResult, 0, judged), make([]conceptMarks, 0, answered-judged)
	r.isDiagnosed = true
	for concept, count := range evidence {
		if count == 0 {
			continue
		}
		marks := conceptMarks{int32(concept), count, batch.Earned.At(row, concept)}
		if batch.Verdict(row, concept) == NoVerdict {
			r.tooFew = append(r.tooFew, marks)
			continue
		}
		r.judged = append(r.judged, conceptResult{
			conceptMarks: marks,
			marks:        batch.Marks(row, concept),
			expected:     batch.Expected.At(row, concept),
			low:          batch.Low.At(row, concept),
			high:         batch.High.At(row, concept),
			departure:    batch.Departure.At(row, concept),
			isNarrow:     batch.isNarrow(row, concept),
		})
	}
}

// lines returns the lines that verdicts go by.
func (c *ClassResults) lines() dataset.Settings { return c.Class.Settings.WithDefaults() }

// conceptPlaces returns the place of each of the model's concepts, by id.
func (c *ClassResults) conceptPlaces() map[string]int32 {
	places := map[string]int32{}
	for place, concept := range c.Class.Model.Concepts() {
		places[concept.ID] = int32(place)
	}
	return places
}
