package analysis

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/simulate"
)

func TestATrendRisesToThePresentVerdict(t *testing.T) {
	class := oneConcept(t)
	var history []dataset.Response
	for i, exercise := range class.Bank.Exercises[:36] {
		response := dataset.Response{Exercise: exercise.ID, Score: float32(min(i/6, 1)), Time: day(i / 6)}
		history = append(history, response)
	}
	improving := withAnswers(class, history...)
	points := must(Trend(t.Context(), improving, "a")).Points
	present := must(diagnoseOne(t.Context(), improving, "a"))
	if len(points) != 6 || points[0].Verdict(0, 0) != NeedsWork || points[5].Verdict(0, 0) != present.Verdict(0, 0) {
		t.Fatalf("got %d points, from %v", len(points), points[0].Verdict(0, 0))
	}
	marks := []float32{points[0].Marks(0, 0), points[1].Marks(0, 0), points[2].Marks(0, 0)}
	if !slices.Equal(marks, []float32{0, 0.6, 1}) {
		t.Errorf("the marks go %v", marks)
	}
	_, err := Trend(t.Context(), class, class.Data.Students[0].ID)
	if err == nil || !strings.Contains(err.Error(), "time") {
		t.Errorf("undated answers gave %v", err)
	}
}

func TestALongTrendKeepsItsEnds(t *testing.T) {
	var history []dataset.Response
	for n := range 100 {
		history = append(history,
			dataset.Response{Exercise: "e", Time: day(n)}, dataset.Response{Exercise: "e", Time: day(n) - 1000})
	}
	ends, _ := withAnswers(Class{}, history...).dayEnds(0)
	if len(ends) != maxTrendPoints || ends[0] != day(0) || ends[len(ends)-1] != day(99) {
		t.Errorf("got %v", ends)
	}
}

// turning is 36 answers, six a day, of which the first half have one score and the rest the other.
func turning(class Class, first float32) (history []dataset.Response) {
	for i, exercise := range class.Bank.Exercises[:36] {
		response := dataset.Response{Exercise: exercise.ID, Score: first, Time: day(i/6) + int64(i)}
		if i >= 18 {
			response.Score = 1 - first
		}
		history = append(history, response)
	}
	return history
}

func TestOnlyDatedAnswersMakeAStudentRiseOrFall(t *testing.T) {
	class := oneConcept(t)
	undated, retried := turning(class, 0), turning(class, 0)[:12]
	for i := range undated[1:] {
		undated[1+i].Time, undated[1+i].Order = 0, int64(1+i)
	}
	undated[0].Order = 1
	for _, wrong := range slices.Clone(retried) {
		retried = append(retried, dataset.Response{Exercise: wrong.Exercise, Score: 1, Time: wrong.Time + 60_000})
	}
	for _, c := range []struct {
		history []dataset.Response
		want    Direction
	}{{turning(class, 0), Rising}, {turning(class, 1), Falling}, {undated, NoDirection}, {retried, Steady}} {
		progress := must(Trend(t.Context(), withAnswers(class, c.history...), "a"))
		if progress.Direction != c.want || progress.Directions[0] != c.want {
			t.Errorf("got %s and %v, want %s", progress.Direction, progress.Directions, c.want)
		}
	}
}

func TestFewUnchangingStudentsRiseOrFall(t *testing.T) {
	data, _ := simulate.Generate(simulate.Config{Students: 400})
	// The order of the exercises follows their concepts, as a term's does.
	times := make([]int64, data.Responses.Len())
	for i, exercise := range data.Responses.Exercise {
		times[i] = day(10*int(exercise%8) + int(exercise/8%10))
	}
	class := classOf(t, data.WithTimes(times), "")
	var overall, onConcepts int
	for _, student := range data.Students {
		progress := must(Trend(t.Context(), class, student.ID))
		if progress.Direction != Steady {
			overall++
		}
		for _, direction := range progress.Directions {
			if direction == Rising || direction == Falling {
				onConcepts++
			}
		}
	}
	if overall > 12 || onConcepts > 64 {
		t.Errorf("of 400 students %d have changed, and %d of their 3,200 concepts", overall, onConcepts)
	}
}

func TestAStudentWhoImprovesMoreSlowlyThanTheClassIsNotFalling(t *testing.T) {
	data, truth := simulate.Generate(simulate.Config{Students: 180, Exercises: 160, MaxTags: 1, Quizzes: 10})
	class := classOf(t, data, "")
	var rising, wronglyFalling int
	for i, student := range data.Students {
		_, before := truth.DiagnosisAt(i, time.Time{})
		_, after := truth.Diagnosis(i)
		direction := must(Trend(t.Context(), class, student.ID)).Direction
		if direction == Rising {
			rising++
		}
		if direction == Falling && stat.Mean(after, nil) > stat.Mean(before, nil) {
			wronglyFalling++
		}
	}
	if rising < 15 || wronglyFalling > 2 {
		t.Errorf("of 180 students %d rise, and %d who have improved are said to fall", rising, wronglyFalling)
	}
}

func TestEachPointIsTheDiagnosisOfItsDay(t *testing.T) {
	data, _ := simulate.Generate(simulate.Config{Students: 40, Exercises: 40, Concepts: 3, Learning: true})
	for _, plugin := range []string{"", "dina"} {
		class, student := classOf(t, data, plugin), data.Students[0].ID
		for _, point := range must(Trend(t.Context(), class, student)).Points {
			class.Filter.Period.AsOf = point.Time
			if then := must(diagnoseOne(t.Context(), class, student)); !sameFigures(point.Diagnoses, then) {
				t.Fatalf("%q: the point of %v is %+v, and the diagnosis %+v",
					plugin, point.Time, *point.Diagnoses, *then)
			}
		}
	}
}

func sameFigures(a, b *Diagnoses) bool {
	figures := func(d *Diagnoses) (all []float32) {
		for concept := range d.Concepts {
			all = append(all, d.Marks(0, concept))
		}
		return slices.Concat(all, d.Expected.Row(0), d.Low.Row(0), d.High.Row(0),
			d.Mastery.Row(0), d.Departure.Row(0), d.Evidence.Row(0))
	}
	return slices.EqualFunc(figures(a), figures(b), func(x, y float32) bool { return !(max(x-y, y-x) > 1e-5) })
}

func TestLaterAnswersByAnyoneChangeNothing(t *testing.T) {
	class := oneConcept(t)
	diagnose := func(later ...dataset.Response) (*Diagnoses, *Progress) {
		var builder dataset.Builder
		must(0, builder.AddExercise(dataset.Exercise{ID: "new", Concepts: class.Bank.Exercises[0].Concepts}))
		history := append(turning(class, 0), dataset.Response{Exercise: "new", Time: day(2)})
		for _, response := range history {
			response.Student = "a"
			must(0, builder.AddResponse(response))
		}
		for _, response := range later {
			must(0, builder.AddResponse(response))
		}
		asked := class
		asked.Data = must(builder.Build())
		asked.Model = must(class.Model.Extend(t.Context(), asked.Data))
		asked.Filter.Period.AsOf = time.UnixMilli(day(10))
		return must(diagnoseOne(t.Context(), asked, "a")), must(Trend(t.Context(), asked, "a"))
	}
	later := []dataset.Response{{Student: "a", Exercise: class.Bank.Exercises[0].ID, Time: day(11)}}
	for student := range 30 {
		later = append(later, dataset.Response{Student: fmt.Sprint(student), Exercise: "new", Score: 1, Time: day(11)})
	}
	before, trendBefore := diagnose()
	after, trendAfter := diagnose(later...)
	if !sameFigures(before, after) || !sameFigures(trendBefore.Points[3].Diagnoses, trendAfter.Points[3].Diagnoses) {
		t.Errorf("the expected score was %v and is %v", before.Expected.Data, after.Expected.Data)
	}
}

func TestPracticeBringsBackWhatIsDue(t *testing.T) {
	class := oneConcept(t)
	missed, known := class.Bank.Exercises[0].ID, class.Bank.Exercises[1].ID
	class = withAnswers(class,
		dataset.Response{Exercise: missed, Time: day(0)}, dataset.Response{Exercise: known, Score: 1, Time: day(0)})
	request := NextRequest{Student: "a", Among: []string{missed, known}, Count: 5, Target: DefaultTarget}
	for days, want := range map[int]int{0: 0, 1: 1, 3: 2} {
		class.Filter.Period.AsOf = time.UnixMilli(day(days))
		next := must(Practice(t.Context(), class, request))
		if len(next) != want || want == 1 && (next[0].ID != missed || !next[0].Again) {
			t.Errorf("after %d days: got %+v", days, next)
		}
	}
}
