package client_test

import (
	"fmt"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// These time the transport alone: the plugin does no arithmetic.

func plainBank(exercises, concepts int) sdk.Bank {
	bank := sdk.Bank{Subjective: make([]bool, exercises)}
	for concept := range concepts {
		bank.Concepts = append(bank.Concepts, fmt.Sprint("c", concept))
	}
	for exercise := range exercises {
		bank.Tags.Append(int32(exercise % concepts))
	}
	return bank
}

func BenchmarkStep(b *testing.B) {
	const width, concepts, pairs = 64, 100, 8192
	for _, rows := range []int{1300, 6800} {
		size := (2*rows + concepts) * width * 4
		b.Run(fmt.Sprintf("%.1fMB", float64(size)/1e6), func(b *testing.B) {
			interaction, _, _ := bind(start(b))
			vectors := sdk.Vectors{
				Students:  filled(rows, width, 1),
				Exercises: filled(rows, width, 1),
				Concepts:  filled(concepts, width, 1),
			}
			request := &sdk.StepRequest{
				Bank:    plainBank(rows, concepts),
				Vectors: vectors,
				Pairs:   sdk.Pairs{Student: make([]int32, pairs), Exercise: make([]int32, pairs)},
				Scores:  make([]float32, pairs), Shifts: make([]float32, pairs),
			}
			b.SetBytes(int64(2 * size))
			b.ReportAllocs()
			for b.Loop() {
				must(interaction.Step(b.Context(), request))
			}
		})
	}
}

func BenchmarkDiagnosis(b *testing.B) {
	const width, exercises, concepts = 64, 1000, 60
	interaction, _, _ := bind(start(b))
	scorer := must(interaction.Load(b.Context(), &sdk.InteractionModel{
		Bank:      plainBank(exercises, concepts),
		Exercises: tensor.New(exercises, width),
		Concepts:  tensor.New(concepts, width),
	}))
	query := &sdk.InteractionQuery{
		Vectors:  sdk.Vectors{Students: tensor.New(1, width)},
		Grid:     make([]int32, 600),
		Concepts: make([]int32, concepts),
	}
	b.ReportAllocs()
	for b.Loop() {
		must(scorer.Score(b.Context(), query))
	}
}

func BenchmarkStartAndStop(b *testing.B) {
	for b.Loop() {
		start(b).Stop()
	}
}
