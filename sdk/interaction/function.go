package interaction

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"cogdiag/sdk"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

// Function is an interaction function, written as a forward pass.
type Function interface {
	sdk.Describer
	Init(request *sdk.InitRequest) ([]sdk.Param, error)
	// Bind computes what does not depend on students, and returns the rest as a Head.
	Bind(t *nn.Tape, model *Model) Head
}

// Model is what a [Function] computes from, besides the students.
type Model struct {
	Options sdk.Options
	Bank    *sdk.Bank
	// Exercises and Concepts are H_e and H_c.
	Exercises, Concepts *nn.Var
	// Progress is the share of training that is done, and 1 afterwards.
	Progress float32

	params map[string]*nn.Var
}

// Param returns the parameter that Init gave that name.
func (m *Model) Param(name string) *nn.Var {
	param, ok := m.params[name]
	if !ok {
		panic(fmt.Sprintf("interaction: Init returned no parameter named %q", name))
	}
	return param
}

// DotScale is 1 / sqrt(width), which keeps the dot product of two vectors near unit size.
func (m *Model) DotScale() float32 { return 1 / sqrt(m.Concepts.Value.Cols) }

func sqrt(n int) float32 { return float32(math.Sqrt(float64(n))) }

// Head is a [Function] bound to one model. Its functions run concurrently, each on the tape that it is given.
type Head struct {
	// Logits returns a column with a logit per pair and, unless it is nil, one with a logit per tag.
	// The second asks each concept to predict the answer by itself.
	Logits func(t *nn.Tape, batch *Batch) (pairs, tags *nn.Var)
	// Abilities returns a column with the ability, in logits, of student[k] on concept[k]. It may be nil.
	Abilities func(t *nn.Tape, students *nn.Var, student, concept []int32) *nn.Var
	// Explain is as in [sdk.InteractionExplainer]; student has one row or none. It may be nil.
	Explain func(t *nn.Tape, exercise int, student *nn.Var, shifts []float32) *sdk.Report

	// table is nil unless the head is from [Gap.FinalHead].
	table tableFunc
}

// Inductive is the capabilities of a function that reads only vectors and shared parameters, or offsets from those.
var Inductive = sdk.Capabilities{PartialCredit: true, NewStudents: true, NewExercises: true, NewConcepts: true}

// New returns the Interaction that trains and scores function.
func New(function Function) sdk.Interaction {
	const cachedPairs = 512
	limit := function.Describe().Limits.MaxPairs
	return adapter{function, min(cmp.Or(limit, cachedPairs), cachedPairs)}
}

type adapter struct {
	function Function
	// blockPairs keeps a block's intermediate results in cache.
	blockPairs int
}

func (a adapter) Describe() sdk.Description { return a.function.Describe() }

func (a adapter) Init(_ context.Context, request *sdk.InitRequest) ([]sdk.Param, error) {
	return a.function.Init(request)
}

// wrapParams names each parameter's Var, with rows of zeros for the newcomers in bank.
func wrapParams(params []sdk.Param, bank *sdk.Bank, wrap func(tensor.Matrix) *nn.Var) map[string]*nn.Var {
	vars := make(map[string]*nn.Var, len(params))
	for _, param := range params {
		missing := max(param.Axis.Rows(bank)-param.Value.Rows, 0)
		vars[param.Name] = wrap(tensor.Stack(param.Value, tensor.New(missing, param.Value.Cols)))
	}
	return vars
}
