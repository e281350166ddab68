package conformance_test

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/client"
	"cogdiag/sdk/conformance"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/server"
	"cogdiag/sdk/tensor"
)

const faultVariable = "FAULT"

// The test binary is also a plugin, whose model has the fault that faultVariable names.
func TestMain(m *testing.M) {
	fault := os.Getenv(faultVariable)
	switch {
	case fault == "":
		m.Run()
	case strings.HasPrefix(fault, "step-"):
		server.Serve(faultyInteraction{interaction.New(dots{fault}), fault})
	case strings.HasPrefix(fault, "order-"):
		server.Serve(tracer{fault})
	case fault == "keeps-none" || fault == "keeps-and-forgets":
		server.Serve(&keeper{faultyEstimator: faultyEstimator{fault: fault}})
	default:
		server.Serve(&faultyEstimator{fault: fault})
	}
}

func TestEachFaultIsFoundByItsCheck(t *testing.T) {
	for _, c := range []struct{ fault, check, remedy string }{
		{"none", "", ""},
		{"step-none", "", ""},
		{"bad-default", "description", "change the default"},
		{"short-reply", "shapes", "has length"},
		{"unseeded", "refit", "seed every generator"},
		{"by-position", "independence", "never from their position"},
		{"no-new-exercises", "capabilities", "do not declare new exercises"},
		{"keeps-none", "", ""},
		{"keeps-without-extend", "kept newcomers", "has no Extend"},
		{"keeps-and-forgets", "kept newcomers", "all it takes to score the newcomers"},
		{"counts-calls", "determinism", "no running statistics"},
		{"latest-fit", "hidden state", "keep nothing between calls"},
		{"row-per-student", "hidden state", "declare that the model holds students"},
		{"deaf", "cancellation", "look at the context"},
		{"per-process", "restart", "process id"},
		{"order-none", "", ""},
		{"order-in-sitting", "sittings", "one after another"},
		{"order-numbers", "sittings", "higher, lower or equal"},
		{"order-overflow", "extremes", "bound every count"},
		{"order-own-score", "reading ahead", "predict a whole sitting"},
		{"order-earlier-try", "reading ahead", "predict a whole sitting"},
		{"order-length", "reading ahead", "nothing that comes later"},
		{"step-gradient", "gradients", "the student vectors: at row"},
		{"step-summed", "loss", "divide by the sum of the weights"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			t.Parallel()
			path, err := os.Executable()
			if err != nil {
				t.Fatal(err)
			}
			var first conformance.Result
			command := client.Command{Path: path, Env: []string{faultVariable + "=" + c.fault}}
			err = conformance.Run(t.Context(), command, nil, func(r conformance.Result) {
				if r.Err != nil && first.Err == nil {
					first = r
				}
			})
			hasRemedy := first.Err == nil || strings.Contains(first.Err.Error(), c.remedy)
			if err != nil || first.Check != c.check || !hasRemedy {
				t.Errorf("got %v and %+v, want %q to fail first with %q", err, first, c.check, c.remedy)
			}
		})
	}
}

type dots struct{ name string }

func (d dots) Describe() sdk.Description {
	return sdk.Description{Name: d.name, Summary: "Dot products.", Capabilities: interaction.Inductive, StateVersion: 1}
}

func (dots) Init(*sdk.InitRequest) ([]sdk.Param, error) { return nil, nil }

func (dots) Bind(_ *nn.Tape, m *interaction.Model) interaction.Head {
	return interaction.Head{Logits: func(t *nn.Tape, b *interaction.Batch) (pairs, tags *nn.Var) {
		return t.PairDots(b.Students, b.Student, m.Exercises, b.Exercise), nil
	}}
}

type faultyInteraction struct {
	sdk.Interaction
	fault string
}

func (f faultyInteraction) Step(ctx context.Context, request *sdk.StepRequest) (*sdk.Step, error) {
	step, err := f.Interaction.Step(ctx, request)
	if err != nil {
		return nil, err
	}
	var doubled [][]float32
	switch f.fault {
	case "step-gradient":
		doubled = [][]float32{step.Vectors.Students.Data}
	case "step-summed":
		step.Loss *= 2
		doubled = [][]float32{step.Vectors.Students.Data, step.Vectors.Exercises.Data, step.Shifts}
	}
	for _, gradient := range doubled {
		tensor.Linear(gradient, gradient, 2, 0)
	}
	return step, nil
}

// faultyEstimator predicts one half for everything, but for its fault.
type faultyEstimator struct {
	fault       string
	fits, calls atomic.Int32
}

func (f *faultyEstimator) Describe() sdk.Description {
	d := sdk.Description{Name: f.fault, Summary: "A coin.", Capabilities: interaction.Inductive, StateVersion: 1}
	d.Capabilities.KeepsNewcomers = strings.HasPrefix(f.fault, "keeps-")
	if f.fault == "bad-default" {
		d.Options = []sdk.Option{{Name: "rounds", Kind: sdk.KindInt, Default: "0", Min: 1, Max: 9, Help: "rounds"}}
	}
	return d
}

func (f *faultyEstimator) Fit(_ context.Context, request *sdk.FitRequest) (*sdk.Fit, error) {
	state, fits := tensor.New(1, 1), f.fits.Add(1)
	switch f.fault {
	case "unseeded":
		state.Data[0] = float32(fits)
	case "row-per-student":
		state = tensor.New(request.Students, 1)
	case "latest-fit":
		f.calls.Store(int32(request.Seed))
	case "deaf":
		for request.Students > 1000 {
			f.calls.Add(1)
		}
	}
	return &sdk.Fit{State: sdk.State{Arrays: map[string]tensor.Matrix{"state": state}}}, nil
}

func (f *faultyEstimator) Load(context.Context, *sdk.EstimatorModel) (sdk.Scorer, error) {
	return f, nil
}

func (f *faultyEstimator) Score(_ context.Context, query *sdk.Query) (*sdk.Scores, error) {
	p, pairs := float32(0.5), query.Pairs.Len()
	switch f.fault {
	case "short-reply":
		pairs--
	case "by-position":
		p /= float32(query.Students)
	case "no-new-exercises":
		if !query.Added.Empty() {
			panic("index out of range")
		}
	case "counts-calls":
		p += float32(f.calls.Add(1)) * 1e-6
	case "latest-fit":
		p /= float32(f.calls.Load() + 1)
	case "per-process":
		p = float32(os.Getpid()) / (1 << 23)
	}
	cells := slices.Repeat([]float32{p}, query.Students*len(query.Grid))
	grid := tensor.Wrap(query.Students, len(query.Grid), cells)
	return &sdk.Scores{Pairs: slices.Repeat([]float32{p}, pairs), Grid: grid}, nil
}

// keeper predicts a quarter for everything once it has a newcomer, whether that was sent or kept.
type keeper struct {
	faultyEstimator
	kept bool
}

func (k *keeper) Load(_ context.Context, model *sdk.EstimatorModel) (sdk.Scorer, error) {
	return &keeper{faultyEstimator: faultyEstimator{fault: k.fault}, kept: string(model.State.JSON) == "true"}, nil
}

func (k *keeper) Extend(context.Context, *sdk.Bank, *sdk.Cohort) (*sdk.State, error) {
	return &sdk.State{JSON: strconv.AppendBool(nil, k.fault != "keeps-and-forgets")}, nil
}

func (k *keeper) Score(ctx context.Context, query *sdk.Query) (*sdk.Scores, error) {
	scores, err := k.faultyEstimator.Score(ctx, query)
	if k.kept || !query.Added.Empty() {
		tensor.Linear(scores.Pairs, scores.Pairs, 0.5, 0)
		tensor.Linear(scores.Grid.Data, scores.Grid.Data, 0.5, 0)
	}
	return scores, err
}
