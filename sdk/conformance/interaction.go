package conformance

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

const usualWidth = 8

type interaction struct {
	sdk.Interaction
	options sdk.Options

	init   *sdk.InitRequest
	step   *sdk.StepRequest
	scorer sdk.InteractionScorer
}

func (s *interaction) checks() []check {
	return []check{
		{name: "gradients", run: s.gradients},
		{name: "loss", run: s.loss},
		{name: "independence", run: s.independence},
		{name: "capabilities", run: s.capabilities},
	}
}

func (s *interaction) prepare(ctx context.Context) (err error) {
	model := s.Describe()
	width := cmp.Or(model.HostDefaults.Int("width"), usualWidth)
	s.init = &sdk.InitRequest{Options: s.options, Width: width, Bank: newBank(model.Limits), Seed: 1}
	if s.step, s.scorer, err = s.start(ctx, *s.init); err != nil {
		return err
	}
	if _, err := s.Step(ctx, s.firstExercise()); err != nil {
		return during("a step with one pair, and only that pair's exercise", err)
	}
	onePair := &sdk.InteractionQuery{Vectors: s.student(0), Pairs: cells(1, []int32{0})}
	if _, err := s.scorer.Score(ctx, onePair); err != nil {
		return during("scoring one pair", err)
	}
	oneConcept := &sdk.InteractionQuery{Vectors: s.student(0), Concepts: []int32{0}}
	if _, err := s.scorer.Score(ctx, oneConcept); err != nil {
		return during("scoring one concept and no pair", err)
	}
	last := exercises - 1
	shifts := make([]float32, len(s.init.Bank.Tags.Row(last)))
	oneStudent := &sdk.InteractionQuery{Vectors: s.student(0)}
	_, err = s.scorer.(sdk.InteractionExplainer).Explain(ctx, last, oneStudent, shifts)
	return during("explaining an exercise", optional(err))
}

// start returns a step, and a scorer of the same parameters and vectors.
func (s *interaction) start(
	ctx context.Context, request sdk.InitRequest,
) (*sdk.StepRequest, sdk.InteractionScorer, error) {
	params, err := s.Init(ctx, &request)
	if err != nil {
		return nil, nil, during("starting the parameters", err)
	}
	random := newRandom(request.Seed)
	// At their starting values many parameters are zero, which would hide a wrong gradient in the others.
	for _, param := range params {
		noise := nn.Normal(random, param.Value.Rows, param.Value.Cols, 0.1)
		tensor.Add(param.Value.Data, param.Value.Data, noise.Data)
		if param.Min != param.Max {
			tensor.Clamp(param.Value.Data, param.Value.Data, param.Min, param.Max)
		}
	}
	responses := newCohort(students, exercises, request.Seed, sdk.Capabilities{}).Responses
	responses = responses.Take(kernel.Group(responses.Exercise, exercises).Index)
	vectors := sdk.Vectors{
		Students:  nn.Normal(random, students, request.Width, 1),
		Exercises: nn.Normal(random, exercises, request.Width, 1),
		Concepts:  nn.Normal(random, len(request.Bank.Concepts), request.Width, 1),
	}
	step := &sdk.StepRequest{
		Options: s.options, Params: params, Bank: request.Bank, Pairs: responses.Pairs, Vectors: vectors,
		// The host softens its targets, so they are fractions whatever the model declares.
		Scores:    withPartialCredit(responses.Score),
		Shifts:    nn.Normal(random, responses.Len(), 1, 0.5).Data,
		Weights:   nn.Uniform(random, responses.Len(), 1, 0.5, 2).Data,
		TagWeight: 0.5, Seed: request.Seed, Progress: 0.5,
	}
	step.Bank.Exercises = nil
	scorer, err := s.Load(ctx, &sdk.InteractionModel{
		Options: s.options, Bank: request.Bank, Params: params,
		Exercises: vectors.Exercises, Concepts: vectors.Concepts,
	})
	return step, scorer, during("loading", err)
}

// firstExercise is the smallest step: a bank of one exercise, one pair, and neither shifts nor weights.
func (s *interaction) firstExercise() *sdk.StepRequest {
	step := *s.step
	step.Pairs = step.Pairs.Range(0, 1)
	step.Scores = step.Scores[:1]
	step.Shifts, step.Weights = nil, nil
	step.Bank.Tags = step.Bank.Tags.RowRange(0, 1)
	step.Bank.Tags.Index = step.Bank.Tags.Row(0)
	step.Bank.Subjective = step.Bank.Subjective[:1]
	step.Bank.KnownExercises = 1
	step.Vectors.Exercises = step.Vectors.Exercises.RowRange(0, 1)
	step.Params = slices.Clone(step.Params)
	for i, param := range step.Params {
		if param.Axis != sdk.AxisNone {
			step.Params[i].Value = param.Value.RowRange(0, param.Axis.Rows(&step.Bank))
		}
	}
	return &step
}

func (s *interaction) student(i int) sdk.Vectors {
	return sdk.Vectors{Students: s.step.Vectors.Students.RowRange(i, i+1)}
}

// everything asks about all students, known exercises and known concepts.
func (s *interaction) everything() *sdk.InteractionQuery {
	return &sdk.InteractionQuery{
		Vectors:  sdk.Vectors{Students: s.step.Vectors.Students},
		Pairs:    cells(students, backwards(exercises)),
		Grid:     backwards(exercises),
		Concepts: backwards(len(s.init.Bank.Concepts)),
	}
}

// input is something that a step's loss depends on.
type input struct {
	name            string
	value, gradient tensor.Matrix
}

func inputsOf(request *sdk.StepRequest, step *sdk.Step) []input {
	column := func(values []float32) tensor.Matrix { return tensor.Wrap(len(values), 1, values) }
	inputs := []input{
		{name: "the shifts", value: column(request.Shifts), gradient: column(step.Shifts)},
		{name: "the student vectors", value: request.Vectors.Students, gradient: step.Vectors.Students},
		{name: "the exercise vectors", value: request.Vectors.Exercises, gradient: step.Vectors.Exercises},
		{name: "the concept vectors", value: request.Vectors.Concepts, gradient: step.Vectors.Concepts},
	}
	for i, param := range request.Params {
		inputs = append(inputs, input{name: "parameter " + param.Name, value: param.Value, gradient: step.Params[i]})
	}
	return inputs
}

func (s *interaction) observe(ctx context.Context) (figures, error) {
	params, err := s.Init(ctx, s.init)
	if err != nil {
		return nil, during("starting the parameters", err)
	}
	step, err := s.Step(ctx, s.step)
	if err != nil {
		return nil, during("a step", err)
	}
	logits, err := s.scorer.Score(ctx, s.everything())
	if err != nil {
		return nil, during("scoring", err)
	}
	seen := figures{
		"a loss":     {float32(step.Loss)},
		"a logit":    slices.Concat(logits.Pairs, logits.Grid.Data),
		"an ability": logits.Abilities.Data,
	}
	for _, param := range params {
		seen["a starting value of "+param.Name] = param.Value.Data
	}
	for _, input := range inputsOf(s.step, step) {
		seen["the gradient of "+input.name] = input.gradient.Data
	}
	return seen, nil
}

func (s *interaction) doOtherWork(ctx context.Context) error {
	request := *s.init
	request.Seed++
	step, scorer, err := s.start(ctx, request)
	if err != nil {
		return err
	}
	if _, err := s.Step(ctx, step); err != nil {
		return err
	}
	_, err = scorer.Score(ctx, s.everything())
	return err
}

func (s *interaction) makeLongCall(ctx context.Context) error {
	const many = 50_000
	_, err := s.scorer.Score(ctx, &sdk.InteractionQuery{
		Vectors: sdk.Vectors{Students: nn.Normal(newRandom(0), many, s.init.Width, 1)}, Grid: backwards(exercises),
	})
	return err
}

func (s *interaction) gradients(ctx context.Context) error {
	step, err := s.Step(ctx, s.step)
	if err != nil {
		return err
	}
	var failed error
	loss := func() float64 {
		nudged, err := s.Step(ctx, s.step)
		if err != nil {
			failed = err
			return math.NaN()
		}
		return nudged.Loss
	}
	for _, input := range inputsOf(s.step, step) {
		if err := nn.CheckGradient(newRandom(0), input.value, input.gradient, loss); err != nil {
			const remedy = "correct the backward pass, detach nothing that the loss depends on, " +
				"and seed any dropout from the request"
			return cmp.Or(failed, advise(during(input.name, err), remedy))
		}
	}
	return nil
}

// loss computes a step's loss from the scorer's logits. It cannot for a model with dropout.
func (s *interaction) loss(ctx context.Context) error {
	request := *s.step
	request.TagWeight, request.Progress = 0, 1
	reseeded := request
	reseeded.Seed++
	step, stepErr := s.Step(ctx, &request)
	other, otherErr := s.Step(ctx, &reseeded)
	logits, err := s.scorer.Score(ctx, &sdk.InteractionQuery{Vectors: s.everything().Vectors, Pairs: request.Pairs})
	if err := cmp.Or(stepErr, otherErr, err); err != nil {
		return err
	}
	if hasDropout := step.Loss != other.Loss; hasDropout {
		return nil
	}
	var sum float64
	for i, logit := range logits.Pairs {
		z := float64(logit + request.Shifts[i])
		softplus := max(z, 0) + math.Log1p(math.Exp(-math.Abs(z)))
		crossEntropy := softplus - z*float64(request.Scores[i])
		sum += float64(request.Weights[i]) * crossEntropy
	}
	want := sum / float64(tensor.Sum(request.Weights))
	if math.Abs(step.Loss-want) > 1e-3*want {
		return fmt.Errorf("a step's loss is %.5g, but the logits that it scores with give %.5g; "+
			"add the shifts, divide by the sum of the weights, and use no statistics of the batch", step.Loss, want)
	}
	return nil
}

func (s *interaction) independence(ctx context.Context) error {
	const last = students - 1
	query := s.everything()
	together, err := s.scorer.Score(ctx, query)
	if err != nil {
		return err
	}
	oneCell := &sdk.InteractionQuery{Vectors: s.student(last), Grid: query.Grid[:1], Concepts: query.Concepts[:1]}
	alone, err := s.scorer.Score(ctx, oneCell)
	if err != nil {
		return err
	}
	abilities := row(together.Abilities, last)
	amongOthers := figures{"a logit": together.Grid.Row(last)[:1], "an ability": abilities[:min(1, len(abilities))]}
	byItself := figures{"a logit": alone.Grid.Data, "an ability": alone.Abilities.Data}
	err = cmp.Or(
		during("asked as pairs and not as a grid", compareValues("a logit", together.Grid.Data, together.Pairs)),
		during("asked alone", amongOthers.compare(byItself, rounding)),
	)
	return advise(err, "compute each pair from its own student and exercise, with no statistics of the batch")
}

func (s *interaction) capabilities(ctx context.Context) error {
	before, err := s.scorer.Score(ctx, s.everything())
	if err != nil {
		return err
	}
	return checkNewcomers(ctx, s.Describe(), &s.init.Bank, func(ctx context.Context, added sdk.Bank) error {
		query, random := s.everything(), newRandom(0)
		query.Added = added
		query.Grid = backwards(exercises + 1)
		query.Concepts = backwards(len(query.Concepts) + len(added.Concepts))
		query.Vectors.Exercises = nn.Normal(random, 1, s.init.Width, 1)
		query.Vectors.Concepts = nn.Normal(random, len(added.Concepts), s.init.Width, 1)
		after, err := s.scorer.Score(ctx, query)
		// A model may read every concept, so only a new exercise must leave the others as they were.
		if err != nil || len(added.Concepts) > 0 {
			return err
		}
		return compareValues("a known exercise's logit", before.Pairs, after.Pairs)
	})
}
