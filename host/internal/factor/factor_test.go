package factor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

const testExercises, testConcepts = 60, 4

// oneAbility is answers from students with one ability. Exercises on later concepts are easier.
func oneAbility(students int) (request *sdk.FitRequest, ease []float64) {
	random := rand.New(rand.NewPCG(1, 1))
	request = &sdk.FitRequest{Options: sdk.Options{"rank": "3", "offsets": "true"}, Progress: func(sdk.Progress) {}}
	request.Bank = sdk.Bank{
		Concepts: make([]string, testConcepts), KnownConcepts: testConcepts, KnownExercises: testExercises,
	}
	for exercise := range testExercises {
		request.Bank.Tags.Append(int32(exercise % testConcepts))
		ease = append(ease, float64(exercise%testConcepts)-1.5+0.5*random.NormFloat64())
	}
	r := &request.Responses
	for request.Students = 0; request.Students < students; request.Students++ {
		ability := random.NormFloat64()
		for exercise := range testExercises {
			if random.IntN(3) > 0 {
				right := random.Float64() < 1/(1+math.Exp(-ability-ease[exercise]))
				r.Student, r.Exercise = append(r.Student, int32(request.Students)), append(r.Exercise, int32(exercise))
				r.Score = append(r.Score, map[bool]float32{true: 1}[right])
			}
		}
	}
	return request, ease
}

func fitted(t *testing.T, request *sdk.FitRequest) *Model {
	t.Helper()
	session, err := Begin(t.Context(), request, nil)
	if err != nil {
		t.Fatal(err)
	}
	return session.Model
}

func alone(exercises []int32, scores []float32) *sdk.Cohort {
	pairs := sdk.Pairs{Student: make([]int32, len(exercises)), Exercise: exercises}
	return &sdk.Cohort{Students: 1, Responses: sdk.Responses{Pairs: pairs, Score: scores}}
}

func diagnose(m *Model, cohort *sdk.Cohort) (expected, low, high []float32) {
	samples, _ := m.bank.Tags.Transpose(testConcepts)
	query := &sdk.Query{
		Cohort: *cohort, Grid: kernel.Count(testExercises), Concepts: kernel.Count(testConcepts), Samples: samples,
	}
	scores := m.FoldIn(cohort).Scores(query, nil)
	return query.ExpectedScores(scores.Grid).Data, scores.Low.Data, scores.High.Data
}

func TestEaseIsRecoveredWithoutBiasWhenAThirdIsMissing(t *testing.T) {
	request, ease := oneAbility(1500)
	m, bias := fitted(t, request), 0.0
	for exercise, want := range ease {
		miss := float64(m.Eases()[exercise]) - want
		if bias += miss / testExercises; math.Abs(miss) > 0.35 {
			t.Errorf("exercise %d has ease %v, want %v", exercise, m.Eases()[exercise], want)
		}
	}
	if math.Abs(bias) > 0.08 {
		t.Errorf("the mean error is %v", bias)
	}
}

func TestANewExerciseStartsFromItsConceptAndFollowsItsAnswers(t *testing.T) {
	request, _ := oneAbility(300)
	m, added := fitted(t, request), &sdk.Bank{}
	for _, concept := range []int32{0, testConcepts - 1, 0} {
		added.Tags.Append(concept)
	}
	everyoneRight := sdk.Cohort{Students: 40, Responses: sdk.Responses{
		Pairs: sdk.Pairs{Student: kernel.Count(40), Exercise: slices.Repeat([]int32{testExercises + 2}, 40)},
		Score: slices.Repeat([]float32{1}, 40),
	}}
	extended := m.Extend(added, &everyoneRight)
	eases := extended.Eases()[testExercises:]
	if hard, easy, answered := eases[0], eases[1], eases[2]; hard > -1 || easy < 1 || answered < hard+1 {
		t.Errorf("the eases are %v, %v and %v", hard, easy, answered)
	}
	if extended.Eases()[0] != m.Eases()[0] {
		t.Error("a known exercise moved")
	}
}

func TestEveryAnswerMovesItsConceptItsOwnWay(t *testing.T) {
	request, _ := oneAbility(300)
	m, random := fitted(t, request), rand.New(rand.NewPCG(2, 2))
	for range 200 {
		exercises, scores, skill := kernel.Count(1+random.IntN(testExercises-1)), []float32{}, random.Float32()
		for range exercises {
			scores = append(scores, map[bool]float32{true: 1}[random.Float32() < skill])
		}
		next := int32(len(exercises))
		at := func(more ...float32) float32 {
			expected, _, _ := diagnose(m, alone(kernel.Count(len(exercises)+len(more)), slices.Concat(scores, more)))
			return expected[next%testConcepts]
		}
		if wrong, before, right := at(0), at(), at(1); !(wrong < before && before < right) {
			t.Fatalf("after %v: a wrong answer gives %v, none %v, a right one %v", scores, wrong, before, right)
		}
	}
}

func TestIntervalsNarrowWithAnswersAndStayFinite(t *testing.T) {
	request, _ := oneAbility(300)
	m, previous := fitted(t, request), float32(1)
	for _, answers := range []int{0, 20, 2000} {
		exercises, scores := make([]int32, answers), make([]float32, answers)
		for i := range answers {
			exercises[i], scores[i] = int32(i*testExercises/answers), float32(i%2)
		}
		expected, low, high := diagnose(m, alone(exercises, scores))
		if !(low[1] < expected[1] && expected[1] < high[1] && high[1]-low[1] < previous) {
			t.Errorf("%d answers give %v in %v to %v", answers, expected[1], low[1], high[1])
		}
		previous = high[1] - low[1]
	}
}

func TestTransformMovesMeansAndMoments(t *testing.T) {
	const n = 4
	random := rand.New(rand.NewPCG(1, 1))
	p, T := newPosteriors(1, n), mat.NewDense(n, n, nil)
	T.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, T)
	copy(p.mean.Data, nn.Normal(random, 1, n, 1).Data)
	p.setMoments(pack(firstCovariance(n)))
	var want mat.Dense
	want.Product(T, unpack(p.moment.Data, n), T.T())
	if p.transform(T); !mat.EqualApprox(unpack(p.moment.Data, n), &want, 1e-5) {
		t.Errorf("got %v, want %v", p.moment.Data, pack(&want))
	}
}

func TestRidgeAgreesWithADenseSolve(t *testing.T) {
	request, _ := oneAbility(1)
	random := rand.New(rand.NewPCG(1, 1))
	request.Bank.ExerciseText = nn.Normal(random, testExercises, 6, 2)
	regression := newRidge(newDesign(&request.Bank, 0))
	rows, features := regression.tags, regression.features()
	targets, got := nn.Normal(random, testExercises, 1, 1), kernel.New(features, 1)
	regression.fit(got, targets)

	// Ridge regression is least squares with a row of the identity for each feature.
	x, y := mat.NewDense(testExercises+features, features, nil), mat.NewVecDense(testExercises+features, nil)
	for exercise := range testExercises {
		y.SetVec(exercise, float64(targets.Data[exercise]))
		for entry := rows.Start[exercise]; entry < rows.Start[exercise+1]; entry++ {
			x.Set(exercise, int(rows.Index[entry]), float64(rows.values[entry]))
		}
		for component, value := range request.Bank.ExerciseText.Row(exercise) {
			x.Set(exercise, 1+testConcepts+component, textScale*float64(value))
		}
	}
	for feature := range features {
		x.Set(testExercises+feature, feature, 1)
	}
	var want, fitted mat.VecDense
	if err := want.SolveVec(x, y); err != nil {
		t.Fatal(err)
	}
	fitted.MulVec(x, &want)
	for exercise, value := range regression.times(got).Data {
		if math.Abs(float64(value)-fitted.AtVec(exercise)) > 0.01 {
			t.Errorf("exercise %d is fitted at %v, want %v", exercise, value, fitted.AtVec(exercise))
		}
	}
}

func TestAnExerciseAtTheStudentsLevelIsTheMostInformative(t *testing.T) {
	request, ease := oneAbility(1500)
	m := fitted(t, request)
	easeOfBest := func(score float32) float64 {
		gains := m.FoldIn(alone(kernel.Count(12), slices.Repeat([]float32{score}, 12))).InformationGain(0)
		return ease[slices.Index(gains, slices.Max(gains))]
	}
	if forWeak, forStrong := easeOfBest(0), easeOfBest(1); forWeak < 0.5 || forStrong > -0.5 {
		t.Errorf("a weak student gets ease %v, and a strong one %v", forWeak, forStrong)
	}
}

func TestRefittingAPartForgetsNearlyAsRefittingTheWholeDoes(t *testing.T) {
	const own = 100
	request, _ := oneAbility(400)
	session, err := Begin(t.Context(), request, nil)
	if err != nil {
		t.Fatal(err)
	}
	withoutRightAnswers := func(fit *Fit) *Fit {
		r := fit.Answers.Responses
		return fit.Without(func(i int) bool { return r.Student[i] < own && r.Exercise[i] == 0 && r.Score[i] > 0 })
	}
	whole, part := withoutRightAnswers(session.Fit), withoutRightAnswers(session.Parts()(kernel.Count(own)))
	fall := float64(session.Eases()[0] - whole.Eases()[0])
	if fall < 0.15 {
		t.Fatalf("the ease fell by only %v", fall)
	}
	// The whole moves a little further, because the other students adapt too.
	for exercise := range testExercises {
		if got, want := part.Eases()[exercise], whole.Eases()[exercise]; math.Abs(float64(got-want)) > fall/5 {
			t.Errorf("exercise %d has ease %v, want %v", exercise, got, want)
		}
	}
}

func TestBandsGiveTheEvidenceOfAllTheAnswers(t *testing.T) {
	const students, n = 2*bandStudents + 1, 3
	request, _ := oneAbility(students)
	answers, exercises := NewAnswers(request.Responses, students, testExercises), standardStudents(testExercises, n)
	others := newPosteriors(students, n)
	others.mean.ColRange(0, n).CopyFrom(nn.Normal(rand.New(rand.NewPCG(1, 1)), students, n, 1))
	others.setMoments(nil)
	byExercise, origin := answers.ByStudent.Transpose(testExercises)
	got, want := new(workspace).noEvidence(exercises), new(workspace).noEvidence(exercises)
	addExerciseEvidence(got, exercises, others, answers.bands, 0)
	scores := kernel.Pick(answers.Score, origin)
	new(workspace).addEvidence(want, exercises, others, byExercise, scores, multiplicities(n))
	same := slices.Equal(got.pull.Data, want.pull.Data) && slices.Equal(got.precision.Data, want.precision.Data)
	if len(answers.bands) != 2 || !same {
		t.Errorf("%d bands give %v, want %v", len(answers.bands), got.pull.Row(0), want.pull.Row(0))
	}
	if !slices.Equal(answers.PerExercise(), byExercise.Lengths()) {
		t.Errorf("the counts are %v, want %v", answers.PerExercise(), byExercise.Lengths())
	}
}
