package fusion

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/simulate"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
)

// everyAxis is an interaction with a parameter on each axis.
type everyAxis struct{}

func (everyAxis) Describe() sdk.Description {
	return sdk.Description{
		Name: "every-axis", Options: interaction.PositiveMLPOptions(), Capabilities: interaction.Inductive,
	}
}

func (everyAxis) Init(request *sdk.InitRequest) ([]sdk.Param, error) {
	random := request.Random()
	params := interaction.InitPositiveMLP(random, request)
	slopes := nn.Normal(random, request.Bank.Tags.Len(), 1, 0.1)
	hardness := nn.Normal(random, len(request.Bank.Tags.Index), 1, 0.1)
	return append(params,
		sdk.Param{Name: "slope", Axis: sdk.AxisExercise, Value: slopes, Min: -0.5, Max: 0.5},
		sdk.Param{Name: "hardness", Axis: sdk.AxisTag, Value: hardness, LRScale: 0.1},
	), nil
}

func (everyAxis) Bind(t *nn.Tape, m *interaction.Model) interaction.Head {
	concepts := t.Scale(m.Concepts, m.DotScale())
	return interaction.Gap{
		Abilities: func(t *nn.Tape, students *nn.Var, student, concept []int32) *nn.Var {
			return t.PairDots(students, student, concepts, concept)
		},
		Difficulty:     t.Add(t.EdgeDots(m.Exercises, concepts, m.Bank.Tags), m.Param("hardness")),
		Discrimination: t.Exp(m.Param("slope")),
	}.Head(t, m)
}

var core = New(interaction.New(everyAxis{}))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newRequest takes settings as NAME=VALUE words, of which the first may instead name a recipe.
func newRequest(config simulate.Config, settings string) (*sdk.FitRequest, *simulate.Truth) {
	data, truth := simulate.Generate(config)
	given := sdk.Options{}
	for word := range strings.FieldsSeq(settings) {
		if name, value, ok := strings.Cut(word, "="); ok {
			given[name] = value
		} else {
			given = must(Recipe(word))
		}
	}
	request := &sdk.FitRequest{
		Options: must(sdk.ResolveOptions(core.Describe().Options, given)), Seed: 1, Progress: func(sdk.Progress) {},
		Cohort: sdk.Cohort{Students: len(data.Students), Responses: data.Responses},
	}
	for _, student := range data.Students {
		request.StudentKeys = append(request.StudentKeys, student.ID)
	}
	bank, random := &request.Bank, rand.New(rand.NewPCG(1, 1))
	for _, concept := range data.Concepts {
		bank.Concepts = append(bank.Concepts, concept.ID)
	}
	for _, exercise := range data.Exercises {
		var tags []int32
		for _, id := range exercise.Concepts {
			tags = append(tags, int32(slices.Index(bank.Concepts, id)))
		}
		bank.Tags.Append(tags...)
		bank.Exercises, bank.Subjective = append(bank.Exercises, exercise.ID), append(bank.Subjective, false)
	}
	bank.KnownExercises, bank.KnownConcepts = len(data.Exercises), len(data.Concepts)
	if request.Options.Int("text_components") > 0 {
		bank.ExerciseText = nn.Normal(random, bank.KnownExercises, 5, 0.5)
		bank.ConceptText = nn.Normal(random, bank.KnownConcepts, 5, 0.5)
	}
	return request, truth
}

// variants covers every branch of the network, at a size that keeps the tests quick.
var variants = []string{
	"", "text_components=0", "response_features=none", "response_features=rows", "attention=false", "layers=0",
	"encoder=mlp", "encoder=gcn edges=both", "encoder=gat edges=both heads=2",
	"edges=both layers=2 heads=2 mask=0.2 encoder_dropout=0.2",
	"paper projector=12,10 batch=200 epochs=2",
}

const small = " width=8 rank=3 mlp=6,4 steps=12 step_answers=1000"

var smallSchool = simulate.Config{Students: 90, Exercises: 60, Concepts: 4, Answers: 15, MaxTags: 3}

func eachVariant(t *testing.T, test func(t *testing.T, request *sdk.FitRequest)) {
	t.Helper()
	for _, settings := range variants {
		t.Run(settings, func(t *testing.T) {
			request, _ := newRequest(smallSchool, settings+small)
			test(t, request)
		})
	}
}

func load(t *testing.T, request *sdk.FitRequest) sdk.Scorer {
	t.Helper()
	fit := must(core.Fit(t.Context(), request))
	stored := &sdk.EstimatorModel{Options: request.Options, Bank: request.Bank, State: fit.State}
	return must(core.Load(t.Context(), stored))
}

// diagnosis asks about every concept of a bank, each on all its exercises.
func diagnosis(bank *sdk.Bank, cohort sdk.Cohort) *sdk.Query {
	samples, _ := bank.Tags.Transpose(len(bank.Concepts))
	return &sdk.Query{
		Cohort:   cohort,
		Grid:     kernel.Count(bank.Tags.Len()),
		Concepts: kernel.Count(len(bank.Concepts)),
		Samples:  samples,
	}
}

func near(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) <= 1e-5 })
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	eachVariant(t, func(t *testing.T, request *sdk.FitRequest) {
		trainer := must(core.newTrainer(t.Context(), request, factor.Holdout{}))
		b, p := must(trainer.schedule(t.Context())).batch(0), trainer.newPass()
		loss := func() float64 {
			p.copyFrom(&trainer.trainable)
			p.forward(0, b)
			if err := p.interact(t.Context(), 1); err != nil {
				t.Fatal(err)
			}
			return p.reply.Loss
		}
		loss()
		found := p.backward()
		gradients := make([]kernel.Matrix, len(found))
		for i := range found {
			gradients[i] = found[i].Clone()
		}
		random := rand.New(rand.NewPCG(1, 1))
		for i, param := range trainer.all() {
			// Many arrays with a few entries each keep this quick.
			value, gradient := param.Value.ColRange(0, 1), gradients[i].ColRange(0, 1)
			rows := min(value.Rows, 4)
			err := nn.CheckGradient(random, value.RowRange(0, rows), gradient.RowRange(0, rows), loss)
			if err != nil {
				t.Errorf("%s: %v", param.Name, err)
			}
		}
	})
}

func TestThreadsChangeNoBit(t *testing.T) {
	config := simulate.Config{Students: 400, Exercises: 300, Concepts: 5, Answers: 30, MaxTags: 2}
	request, _ := newRequest(config, "steps=5 edges=both folds=2")
	fit := func(threads int) *sdk.Fit {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		return must(core.Fit(t.Context(), request))
	}
	if !reflect.DeepEqual(fit(1), fit(3)) {
		t.Error("the state differs between 1 and 3 threads")
	}
}

func TestAStudentAloneGetsTheFiguresOfABatch(t *testing.T) {
	eachVariant(t, func(t *testing.T, request *sdk.FitRequest) {
		scorer, cohort := load(t, request), request.Cohort
		cohort.Students++ // This one has no answers.
		batch := must(scorer.Score(t.Context(), diagnosis(&request.Bank, cohort)))
		for _, student := range []int{7, cohort.Students - 1} {
			own := cohort.Responses.OfStudents([]int32{int32(student)})
			query := diagnosis(&request.Bank, sdk.Cohort{Students: 1, Responses: own})
			query.Pairs = sdk.Pairs{Student: make([]int32, len(query.Grid)), Exercise: query.Grid}
			alone := must(scorer.Score(t.Context(), query))
			if !near(alone.Grid.Data, batch.Grid.Row(student)) || !near(alone.Pairs, alone.Grid.Data) ||
				!near(alone.Mastery.Data, batch.Mastery.Row(student)) || !near(alone.Low.Data, batch.Low.Row(student)) {
				t.Errorf("student %d alone gets %v, and in a batch %v",
					student, alone.Mastery.Data, batch.Mastery.Row(student))
			}
		}
	})
}

func TestNewcomersLeaveTheKnownBankFrozen(t *testing.T) {
	eachVariant(t, func(t *testing.T, request *sdk.FitRequest) {
		scorer, known := load(t, request), &request.Bank
		added := sdk.Bank{Concepts: []string{"new"}, Exercises: []string{"x", "y"}, Subjective: []bool{false, false}}
		added.Tags.Append(0, int32(known.KnownConcepts))
		added.Tags.Append(1)
		if cols := known.ExerciseText.Cols; cols > 0 {
			added.ExerciseText, added.ConceptText = kernel.New(2, cols), kernel.New(1, cols)
		}
		before := must(scorer.Score(t.Context(), diagnosis(known, request.Cohort)))
		query := diagnosis(known.Extend(&added), request.Cohort)
		query.Added = added
		// A server has no students to give for unanswered ones.
		must(scorer.(*Scorer).Extend(t.Context(), &added, new(sdk.Cohort)))
		after := must(scorer.Score(t.Context(), query))
		if !near(after.Grid.ColRange(0, known.KnownExercises).Clone().Data, before.Grid.Data) {
			t.Error("unanswered newcomers changed the predictions on known exercises")
		}
		isNoProbability := func(p float32) bool { return !(p > 0 && p < 1) }
		if slices.ContainsFunc(slices.Concat(after.Grid.Data, after.Mastery.Data), isNoProbability) {
			t.Error("a newcomer has no probability")
		}
	})
}

func TestTrainingFindsTheTruthForNewStudents(t *testing.T) {
	config := simulate.Config{Students: 400, Exercises: 80, Concepts: 4, Answers: 40, MaxTags: 2}
	// The network stands alone, so that the factors cannot cover for it.
	request, _ := newRequest(config, "network_share=1 blend=0 text_components=0 offsets=false")
	scorer := load(t, request)
	config.FirstStudent, config.Students = config.Students, 100
	later, truth := newRequest(config, "")
	grid := must(scorer.Score(t.Context(), diagnosis(&request.Bank, later.Cohort))).Grid

	var miss, missOfMeans float64
	for exercise := range grid.Cols {
		var mean float64
		for student := range grid.Rows {
			mean += truth.Probability(student, exercise) / float64(grid.Rows)
		}
		for student := range grid.Rows {
			p := truth.Probability(student, exercise)
			gap := p - float64(grid.At(student, exercise))
			miss, missOfMeans = miss+gap*gap, missOfMeans+(p-mean)*(p-mean)
		}
	}
	if miss > missOfMeans/2 {
		t.Errorf("the squared error is %.1f, and that of each exercise's true mean %.1f", miss, missOfMeans)
	}
}

func TestIntervalsCoverNineInTenWhenExercisesHaveSeveralTags(t *testing.T) {
	config := simulate.Config{Students: 500, Exercises: 160, Concepts: 10, Answers: 80, MaxTags: 3}
	request, truth := newRequest(config, "text_components=0")
	query := diagnosis(&request.Bank, request.Cohort)
	scores, chances := must(load(t, request).Score(t.Context(), query)), kernel.New(request.Students, len(query.Grid))
	for i := range chances.Data {
		chances.Data[i] = float32(truth.Probability(i/chances.Cols, i%chances.Cols))
	}
	var covered float64
	for i, expected := range query.ExpectedScores(chances).Data {
		if scores.Low.Data[i] <= expected && expected <= scores.High.Data[i] {
			covered += 1 / float64(len(scores.Low.Data))
		}
	}
	if covered < 0.87 || covered > 0.97 {
		t.Errorf("the 90%% intervals cover %.3f", covered)
	}
}

func TestBatchesHideTheirAnswersAndKeepRareExercisesWhole(t *testing.T) {
	request, _ := newRequest(simulate.Config{Students: 300, Exercises: 400, Concepts: 4, Answers: 20}, small)
	trainer := must(core.newTrainer(t.Context(), request, factor.Holdout{}))
	plan, answers := must(trainer.schedule(t.Context())), trainer.session.Answers.PerExercise()
	for step := range plan.steps {
		b := plan.batch(step)
		heard := b.graph[exercise].from[student]
		for pair, own := range b.pairs.Exercise {
			if slices.Contains(heard.Row(int(own)), b.pairs.Student[pair]) {
				t.Fatalf("step %d sees an answer that it predicts", step)
			}
		}
		var edges, all int
		for own, global := range b.rows[sdk.AxisExercise] {
			edges += len(heard.Row(own))
			all += int(answers[global])
		}
		if b.pairs.Len() > 200 || edges < all*3/4 {
			t.Fatalf("step %d has %d pairs, and %d of its exercises' %d answers", step, b.pairs.Len(), edges, all)
		}
	}
}

func TestABatchOnAWideBankHasFewerAnswers(t *testing.T) {
	firstBatch := func(exercises int) *batch {
		config := simulate.Config{Students: 600, Exercises: exercises, Concepts: 4, Answers: 20}
		request, _ := newRequest(config, small+" step_answers=4000")
		trainer := must(core.newTrainer(t.Context(), request, factor.Holdout{}))
		return must(trainer.schedule(t.Context())).batch(0)
	}
	if answers := firstBatch(100).pairs.Len(); answers < 350 {
		t.Errorf("on a narrow bank a batch has only %d of its 500 answers", answers)
	}
	if exercises := firstBatch(3000).bank.Tags.Len(); exercises < 120 || exercises > 250 {
		t.Errorf("on a wide bank a batch has %d exercises, not about 200", exercises)
	}
}

func TestFoldsAmongSomeStudentsTrainAsFoldsAmongAllDo(t *testing.T) {
	squaredError := func(settings string) (sum float64) {
		config := simulate.Config{Students: 800, Exercises: 600, Concepts: 4, Answers: 30}
		request, _ := newRequest(config, small+" steps=100 network_share=1 "+settings)
		held := make([]bool, request.Responses.Len())
		for i := range held {
			held[i] = i%7 == 0
		}
		_, predicted, err := core.FitHolding(t.Context(), request, factor.Holdout{Held: held})
		for i, p := range must(predicted, err).Model {
			sum += math.Pow(float64(p-request.Responses.Score[7*i]), 2) / float64(len(predicted.Model))
		}
		return sum
	}
	some, all, untrained := squaredError(""), squaredError("step_answers=2500"), squaredError("steps=1")
	if some > all+(untrained-all)/10 {
		t.Errorf("the squared error is %v, against %v among all and %v untrained", some, all, untrained)
	}
}

func TestBoundsHoldAfterTraining(t *testing.T) {
	request, _ := newRequest(smallSchool, small+" learning_rate=0.3")
	slopes := must(core.Fit(t.Context(), request)).State.Arrays[paramArray("slope")].Data
	if slices.Max(slopes) != 0.5 || slices.Min(slopes) != -0.5 {
		t.Errorf("the slopes range from %v to %v", slices.Min(slopes), slices.Max(slopes))
	}
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	for settings, field := range map[string]string{
		"heads=5": "heads", "folds=1": "folds", "response_features=none text_components=0": "response_features",
	} {
		request, _ := newRequest(smallSchool, settings)
		_, err := core.Fit(t.Context(), request)
		if sdk.CodeOf(err) != sdk.CodeInvalid || !strings.HasPrefix(err.Error(), field+": ") {
			t.Errorf("%s: got %v", settings, err)
		}
	}
}

func TestARecipeThatCannotFitInMemoryIsRefusedBeforeItStarts(t *testing.T) {
	request, _ := newRequest(smallSchool, "paper")
	request.Students = 1 << 30
	_, err := core.Fit(t.Context(), request)
	if sdk.CodeOf(err) != sdk.CodeInvalid || !strings.Contains(err.Error(), "use the default recipe") {
		t.Errorf("got %v", err)
	}
}

func TestAStateOfAnotherShapeIsRefused(t *testing.T) {
	request, _ := newRequest(smallSchool, small)
	state := must(core.Fit(t.Context(), request)).State
	for name, array := range state.Arrays {
		if strings.HasPrefix(name, paramArray("")) {
			continue
		}
		state.Arrays[name] = array.RowRange(1, array.Rows)
		damaged := &sdk.EstimatorModel{Options: request.Options, Bank: request.Bank, State: state}
		_, err := core.Load(t.Context(), damaged)
		state.Arrays[name] = array
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("with %s cut short, got %v", name, err)
		}
	}
}

func TestEveryStepIsTheNextAnswerAfterThoseBefore(t *testing.T) {
	config := simulate.Config{Students: 100, Exercises: 30, Concepts: 4, Answers: 30, Learning: true}
	for _, variant := range []string{"", "edges=both", "response_features=rows", "learning=false"} {
		request, _ := newRequest(config, variant+small)
		scorer := load(t, request)
		student := sdk.Cohort{Students: 1, Responses: request.Responses.OfStudents([]int32{0})}
		r := student.Responses
		for i, got := range must(scorer.Score(t.Context(), &sdk.Query{Cohort: student, EveryStep: true})).Responses {
			query := &sdk.Query{Cohort: student, Pairs: r.Range(i, i+1), PairTimes: r.Time[i : i+1]}
			query.Responses = r.Where(func(j int) bool { return r.Order[j] < r.Order[i] })
			if want := must(scorer.Score(t.Context(), query)).Pairs; !near(want, []float32{got}) {
				t.Errorf("%q: step %d has %v, and its pair %v", variant, r.Order[i], got, want)
			}
		}
	}
}

func TestTheNetworksShareOfANextAnswerIsWhatItEarns(t *testing.T) {
	scores, good, blind := []float32{1, 0, 1, 0}, []float32{0.8, 0.2, 0.7, 0.3}, []float32{0.5, 0.5, 0.5, 0.5}
	if share := fitNextShare(factor.HeldOut{Model: slices.Clone(good), Factors: blind}, scores); share != 1 {
		t.Errorf("a network that helps gets %v", share)
	}
	predicted := factor.HeldOut{Model: blind, Factors: good}
	if share := fitNextShare(predicted, scores); share != 0 || !slices.Equal(predicted.Model, good) {
		t.Errorf("a network that dilutes gets %v, and the model then predicts %v", share, predicted.Model)
	}
}
