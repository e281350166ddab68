package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"os"
	"path/filepath"
	"sync"

	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
)

const stepFile, modelFile, queryFile = "step", "model", "query"

// recorder keeps the latest request of each kind in a file.
type recorder struct {
	sdk.Interaction
	dir string
	mu  sync.Mutex
}

func newRecorder(dir string) *recorder {
	return &recorder{Interaction: interaction.New(dots{}), dir: dir}
}

func (r *recorder) keep(name string, request any) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(request); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return os.WriteFile(filepath.Join(r.dir, name), encoded.Bytes(), 0o600)
}

func (r *recorder) Step(ctx context.Context, request *sdk.StepRequest) (*sdk.Step, error) {
	if err := r.keep(stepFile, request); err != nil {
		return nil, err
	}
	return r.Interaction.Step(ctx, request)
}

func (r *recorder) Load(ctx context.Context, model *sdk.InteractionModel) (sdk.InteractionScorer, error) {
	if err := r.keep(modelFile, model); err != nil {
		return nil, err
	}
	scorer, err := r.Interaction.Load(ctx, model)
	return recordingScorer{r, scorer}, err
}

type recordingScorer struct {
	recorder *recorder
	scorer   sdk.InteractionScorer
}

func (s recordingScorer) Score(ctx context.Context, query *sdk.InteractionQuery) (*sdk.Logits, error) {
	if err := s.recorder.keep(queryFile, query); err != nil {
		return nil, err
	}
	return s.scorer.Score(ctx, query)
}

// dots carries simplecd's options and parameters, and uses none of them.
type dots struct{}

func (dots) Describe() sdk.Description {
	return sdk.Description{
		Name:         "recorder",
		Options:      interaction.PositiveMLPOptions(),
		Capabilities: interaction.Inductive,
	}
}

func (dots) Init(request *sdk.InitRequest) ([]sdk.Param, error) {
	return interaction.InitPositiveMLP(request.Random(), request), nil
}

func (dots) Bind(_ *nn.Tape, m *interaction.Model) interaction.Head {
	return interaction.Head{Logits: func(t *nn.Tape, b *interaction.Batch) (pairs, tags *nn.Var) {
		return t.PairDots(b.Students, b.Student, m.Exercises, b.Exercise), nil
	}}
}
