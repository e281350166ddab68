package fusion

import (
	"github.com/KimMachineGun/automemlimit/memlimit"

	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// checkMemory refuses settings that cannot train on the data in the memory of this machine or container.
func checkMemory(a *architecture, request *sdk.FitRequest) error {
	const gigabyte = 1e9
	limit, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if need := trainingBytes(a, request); err == nil && need > float64(limit) {
		return sdk.Invalid("recipe", "these settings need about %.1f GB for this data, and there are %.1f GB; "+
			"use the default recipe, or a smaller width or projector", need/gigabyte, float64(limit)/gigabyte)
	}
	return nil
}

// trainingBytes roughly counts the arrays that training holds at once.
func trainingBytes(a *architecture, request *sdk.FitRequest) float64 {
	const (
		// A weight has a gradient in each shard, two moments, a best value so far, and copies on its way to the file.
		copiesOfWeight    = 12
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
		stepAnswers := request.Options.Int("step_answers")
		nodes, edges = min(nodes, stepAnswers), min(edges, 2*stepAnswers)
	}
	activations := float64(nodes)*float64(perNode) + float64(edges)*float64(4*a.layers*a.heads)
	return bytesPerValue * (copiesOfWeight*weights + activations + valuesPerResponse*float64(request.Responses.Len()))
}
