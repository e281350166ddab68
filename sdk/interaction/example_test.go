package interaction_test

import (
	"context"
	"fmt"
	"log"

	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

// dot predicts an answer from the dot product of the student's and the exercise's vectors, plus a trained bias.
type dot struct{}

func (dot) Describe() sdk.Description {
	return sdk.Description{Name: "dot", Summary: "A dot product.", Capabilities: interaction.Inductive, StateVersion: 1}
}

func (dot) Init(*sdk.InitRequest) ([]sdk.Param, error) {
	return []sdk.Param{{Name: "bias", Value: tensor.New(1, 1)}}, nil
}

func (dot) Bind(_ *nn.Tape, m *interaction.Model) interaction.Head {
	logits := func(t *nn.Tape, b *interaction.Batch) (pairs, tags *nn.Var) {
		products := t.PairDots(b.Students, b.Student, m.Exercises, b.Exercise)
		return t.AddRow(products, m.Param("bias")), nil
	}
	return interaction.Head{Logits: logits}
}

// This example writes a forward pass, and gets its loss and gradients for one right answer, as the host would in a
// step of training. To make it a plugin, call server.Serve(interaction.New(dot{})) in a main function.
func Example() {
	ctx := context.Background()
	model := interaction.New(dot{})
	bank := sdk.Bank{Concepts: []string{"fractions"}}
	bank.Tags.Append(0)

	params, err := model.Init(ctx, &sdk.InitRequest{Width: 2, Bank: bank})
	if err != nil {
		log.Fatal(err)
	}
	vectors := sdk.Vectors{
		Students:  tensor.Wrap(1, 2, []float32{1, 0}),
		Exercises: tensor.Wrap(1, 2, []float32{0, 2}),
		Concepts:  tensor.New(1, 2),
	}
	step, err := model.Step(ctx, &sdk.StepRequest{
		Params:  params,
		Vectors: vectors,
		Bank:    bank,
		Pairs:   sdk.Pairs{Student: []int32{0}, Exercise: []int32{0}},
		Scores:  []float32{1},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("loss %.3f, gradient of the bias %.2f\n", step.Loss, step.Params[0].Data[0])
	// Output: loss 0.693, gradient of the bias -0.50
}
