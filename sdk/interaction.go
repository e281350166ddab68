package sdk

import (
	"context"
	"math/rand/v2"

	"cogdiag/sdk/tensor"
)

// Interaction predicts answers from the vectors that the host's fusion core gives to students,
// exercises and concepts. Authors rarely implement it by hand: see package interaction.
type Interaction interface {
	Describer
	// Init returns the parameters at their starting values.
	Init(ctx context.Context, request *InitRequest) ([]Param, error)
	// Step returns the loss on some answers, and its gradients.
	Step(ctx context.Context, request *StepRequest) (*Step, error)
	// Load prepares a trained model for scoring.
	Load(ctx context.Context, model *InteractionModel) (InteractionScorer, error)
}

// InitRequest describes the model about to be trained.
type InitRequest struct {
	Options Options
	// Width is the length of every vector.
	Width int
	Bank  Bank
	Seed  uint64
}

// Random returns a new generator that depends on the seed alone.
func (r *InitRequest) Random() *rand.Rand { return rand.New(rand.NewPCG(r.Seed, 0)) }

// Axis says what the rows of a parameter stand for.
type Axis string

// The axes. Rows for newcomers are zero, so write such a parameter as a shared part plus an offset.
const (
	AxisNone     Axis = ""
	AxisConcept  Axis = "concept"
	AxisExercise Axis = "exercise"
	// AxisTag has a row for each entry of Bank.Tags.
	AxisTag Axis = "tag"
)

// Rows returns how many rows a parameter on this axis has for bank, and 0 for AxisNone.
func (a Axis) Rows(bank *Bank) int {
	switch a {
	case AxisConcept:
		return len(bank.Concepts)
	case AxisExercise:
		return bank.Tags.Len()
	case AxisTag:
		return len(bank.Tags.Index)
	default:
		return 0
	}
}

// Param is one trained array. The host updates and stores it.
type Param struct {
	Name  string
	Value tensor.Matrix
	Axis  Axis
	// Min and Max bound each value after every update. They may be infinite, and are ignored when equal.
	Min, Max float32
	// LRScale multiplies the learning rate; 0 means 1. The default schedule moves a value by about 1 in all.
	LRScale float32
	// Decay turns on weight decay.
	Decay bool
}

// Vectors are the fusion core's outputs, H_s, H_e and H_c, or the gradients with respect to them.
type Vectors struct {
	Students, Exercises, Concepts tensor.Matrix
}

// StepRequest is one training step. It has every concept; students and exercises are local to the step,
// and Bank and the rows of Params follow that order.
//
// With w the weights, q one over the number of an exercise's tags, and BCE the binary cross-entropy, the loss is
//
//	tag loss  = sum over the pair's tags of q * BCE(tag logit, score)
//	pair loss = BCE(logit + shift, score) + TagWeight * tag loss
//	loss      = sum over pairs of w * pair loss / sum of w
type StepRequest struct {
	Options Options
	Params  []Param
	Vectors Vectors
	Bank    Bank
	// Pairs are sorted by exercise.
	Pairs  Pairs
	Scores []float32
	// Shifts are the host's concept offsets. Nil means zeros.
	Shifts []float32
	// Weights may be nil, which means ones.
	Weights   []float32
	TagWeight float32
	// Seed is for dropout, and differs at each step.
	Seed uint64
	// Progress is the share of training that is done, for annealing.
	Progress float32
}

// Step is the loss and its gradients, each shaped like its counterpart in the request.
type Step struct {
	Loss    float64
	Params  []tensor.Matrix
	Vectors Vectors
	Shifts  []float32
}

// InteractionModel is a trained model as the host stored it.
type InteractionModel struct {
	// Digest is the same for two models only if all else is.
	Digest  string
	Options Options
	Bank    Bank
	Params  []Param
	// Exercises and Concepts are the frozen vectors of the bank.
	Exercises, Concepts tensor.Matrix
}

// InteractionScorer is a loaded [Interaction] model. It may also be an [InteractionExplainer].
type InteractionScorer interface {
	Score(ctx context.Context, query *InteractionQuery) (*Logits, error)
}

// InteractionQuery asks about students, given their vectors.
type InteractionQuery struct {
	// Vectors has every student asked about, but only the exercises and concepts in Added.
	Vectors Vectors
	// Added holds only the exercises and concepts that are new to the model; see [Bank.Extend].
	Added Bank
	// Pairs asks for one logit each.
	Pairs Pairs
	// Grid asks for every student's logit on each of these exercises.
	Grid []int32
	// Concepts asks for every student's ability on each of these concepts.
	Concepts []int32
}

// Logits answers an [InteractionQuery].
type Logits struct {
	Pairs []float32
	// Grid is students x InteractionQuery.Grid.
	Grid tensor.Matrix
	// Abilities is students x InteractionQuery.Concepts, in logits. A model without abilities leaves it empty.
	Abilities tensor.Matrix
}

// InteractionExplainer is an [InteractionScorer] that can say how an exercise works.
type InteractionExplainer interface {
	// Explain reports on one exercise and, if the query has a student, on how that student meets it.
	// shifts holds that student's offset on each of the exercise's concepts, which the host adds to their ability.
	Explain(ctx context.Context, exercise int, query *InteractionQuery, shifts []float32) (*Report, error)
}
