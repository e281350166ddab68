package fusion

import (
	"fmt"

	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/message"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// checkMemory refuses settings that cannot train on the data in the memory of this machine or container.
func checkMemory(a *architecture, request *sdk.FitRequest) error {
	const gigabyte = 1e9
	if need, limit := trainingBytes(a, request), float64(memory.Available()); need > limit {
		return message.Invalid("recipe", "recipe_needs_more_memory",
			"these settings need about {needed} GB for this data, and there are {available} GB; "+
				"use the default recipe, or a smaller width or projector",
			fmt.Sprintf("%.1f", need/gigabyte), fmt.Sprintf("%.1f", limit/gigabyte))
	}
	return nil
}

// trainingBytes roughly counts the arrays that training holds at once.
func trainingBytes(a *architecture, request *sdk.FitRequest) float64 {
	const (
		// A weight has a copy for the step, a gradient in each shard, two moments, a best value so far,
		// and copies on its way to the file.
		copiesOfWeight    = 13
		valuesPerResponse = 24
		bytesPerValue     = 4
	)
	known, weights := sizes(request.Students, &request.Bank), 0.0
	newNetwork(a, known, func(s shape) *nn.Var {
		weights += float64(s.rows) * float64(s.cols)
		return nil
	})
	projector := 0
	for _, hidden := range a.projector {
		projector += 4 * hidden
	}
	perNode := a.textWidth + projector*(1+min(a.textWidth, 1)) + a.width*(8+a.layers*(12+4*a.heads))
	nodes, edges := known[student]+known[exercise]+known[concept], request.Responses.Len()
	if request.Options.Int("folds") > 0 {
		const stepsAtOnce = 2
		stepAnswers := request.Options.Int("step_answers")
		nodes = stepsAtOnce * min(nodes, stepAnswers)
		edges = stepsAtOnce * min(edges, 2*stepAnswers)
	}
	activations := float64(nodes)*float64(perNode) + float64(edges)*float64(4*a.layers*a.heads)
	return bytesPerValue * (copiesOfWeight*weights + activations + valuesPerResponse*float64(request.Responses.Len()))
}
