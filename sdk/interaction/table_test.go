package interaction_test

import (
	"math/rand/v2"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

// gapFunction has all three parts of a Gap.
type gapFunction struct{ isFinal bool }

func (gapFunction) Describe() sdk.Description {
	return sdk.Description{Name: "gap", Options: interaction.PositiveMLPOptions()}
}

func (gapFunction) Init(request *sdk.InitRequest) ([]sdk.Param, error) {
	params := interaction.InitPositiveMLP(request.Random(), request)
	for i, param := range params {
		params[i].Value = nn.Normal(request.Random(), param.Value.Rows, param.Value.Cols, 1)
	}
	return params, nil
}

func (g gapFunction) Bind(t *nn.Tape, m *interaction.Model) interaction.Head {
	gap := interaction.Gap{
		Abilities: func(t *nn.Tape, students *nn.Var, student, concept []int32) *nn.Var {
			return t.PairDots(students, student, m.Concepts, concept)
		},
		Difficulty:     t.EdgeDots(m.Exercises, m.Concepts, m.Bank.Tags),
		Discrimination: t.Sigmoid(nn.Constant(m.Exercises.Value.ColRange(0, 1).Clone())),
	}
	if g.isFinal {
		return gap.FinalHead(t, m)
	}
	return gap.Head(t, m)
}

func TestAFinalHeadScoresATableAsItsLogitsWould(t *testing.T) {
	const exercises, width = 150, 4
	random := rand.New(rand.NewPCG(1, 1))
	bank := sdk.Bank{Concepts: []string{"a", "b", "c", "d", "e"}}
	var grid []int32
	for exercise := range int32(exercises) {
		bank.Tags.Append([][]int32{{1}, {0, 3}, {4}, {1, 3, 4}}[random.IntN(4)]...)
		if exercise%5 != 0 {
			grid = append(grid, exercise)
		}
	}
	model := sdk.InteractionModel{Bank: bank}
	model.Exercises = nn.Normal(random, exercises, width, 1)
	model.Concepts = nn.Normal(random, len(bank.Concepts), width, 1)

	for _, layers := range []string{"16", "7,3"} {
		model.Options = sdk.Options{"mlp": layers, "mlp_dropout": "0.5"}
		model.Params, _ = gapFunction{}.Init(&sdk.InitRequest{Options: model.Options, Bank: bank})
		for _, students := range []int{1, 7, 40, 600} {
			query := &sdk.InteractionQuery{Grid: grid}
			query.Vectors.Students = nn.Normal(random, students, width, 1)
			want, got := gridOf(t, gapFunction{}, &model, query), gridOf(t, gapFunction{isFinal: true}, &model, query)
			if got.Rows != students || got.Cols != len(grid) {
				t.Fatalf("the table is %d by %d", got.Rows, got.Cols)
			}
			for i := range want.Data {
				if got.Data[i] != want.Data[i] {
					t.Fatalf("mlp=%s, %d students: got %v, want %v", layers, students, got.Data[i], want.Data[i])
				}
			}
		}
	}
}

func gridOf(t *testing.T, f gapFunction, model *sdk.InteractionModel, query *sdk.InteractionQuery) tensor.Matrix {
	t.Helper()
	scorer, err := interaction.New(f).Load(t.Context(), model)
	if err != nil {
		t.Fatal(err)
	}
	logits, err := scorer.Score(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	return logits.Grid
}
