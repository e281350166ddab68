// The dina plugin serves DINA, DINO and G-DINA, in which a student either has a concept or lacks it.
//
// A student's profile is the set of concepts they have. Under DINA and DINO an exercise has a rule that a profile meets
// or not: all of its concepts, all those of any one strategy, or any one concept. Those who meet it answer wrongly with
// probability slip, and the others rightly with probability guess. Under G-DINA each set of an exercise's concepts has
// a chance of its own.
//
//   - groups.go puts the three in one form: an exercise sorts students into groups, each with a chance.
//   - lattice.go merges the profiles that no exercise tells apart into classes, and links them in a tree.
//   - posterior.go walks that tree to get each student's posterior, in log space.
//   - em.go fits the chances and the share of each class, within constraints.go and around known.go's file.
//   - fit.go runs EM twice: for the maximum likelihood that the report shows, and with the priors of
//     priors.go for the parameters that diagnose, since a share or a guess of 0 would rule some students out.
//   - report.go has standard errors from information.go, fit from goodness.go, and classification.go's accuracy.
//   - scorer.go, intervals.go and explain.go answer questions from the posterior.
package main

import (
	"cogdiag/sdk"
	"cogdiag/sdk/server"
)

func main() { server.Serve(dina, dino, gdina) }

const (
	// maxConcepts bounds the profiles, whose number doubles with each concept, and with them time and memory.
	maxConcepts = 12
	// maxTags bounds the concepts of one exercise under G-DINA, whose parameters double with each.
	maxTags = 6
)

const (
	toleranceOption     = "tolerance"
	maxIterationsOption = "max_iterations"
	parametersOption    = "parameters"
	restrictionOption   = "restriction"
	additiveRestriction = "additive"
)

// estimator is one of the three models.
type estimator struct {
	name, summary string
	// rule is nil for G-DINA.
	rule func(bank *sdk.Bank, exercise int) rule
}

var (
	dina = estimator{
		name:    "dina",
		summary: "An exercise needs all of its concepts, or all those of one of its strategies",
		rule:    conjunctive,
	}
	dino  = estimator{name: "dino", summary: "Any one of an exercise's concepts is enough", rule: disjunctive}
	gdina = estimator{name: "gdina", summary: "Each set of an exercise's concepts has its own chance of a right answer"}
)

// isBinary reports whether every exercise has just a guess and a slip.
func (e estimator) isBinary() bool { return e.rule != nil }

func (e estimator) Describe() sdk.Description {
	description := sdk.Description{
		Name:    e.name,
		Summary: e.summary + "; with no notion of time, it counts one recent try per exercise by default.",
		Options: []sdk.Option{
			{
				Name: sdk.PassMarkOption, Kind: sdk.KindFloat, Default: "0", Min: 0, Max: 1,
				Help: "the lowest score that counts as right; with 0, partial credit is refused",
			},
			{
				Name: parametersOption, Kind: sdk.KindFile,
				Help: "a CSV file of exercises' known parameters, which are then not estimated",
			},
			{
				Name: toleranceOption, Kind: sdk.KindFloat, Default: "1e-5", Min: 1e-6, Max: 0.1,
				Help: "EM stops once a step moves no parameter by more than this",
			},
			{
				Name: maxIterationsOption, Kind: sdk.KindInt, Default: "2000", Min: 1, Max: 1_000_000,
				Help: "the most EM steps",
			},
		},
		// Partial credit must reach the model for pass_mark to apply.
		Capabilities: sdk.Capabilities{
			PartialCredit: true, PassMark: true, OwnPrior: true,
			NewStudents: true, NewExercises: true, NewConcepts: true, KeepsNewcomers: true,
		},
		Limits:       sdk.Limits{MaxConcepts: maxConcepts},
		StateVersion: 1,
	}
	if !e.isBinary() {
		description.Limits.MaxTags = maxTags
		description.Options = append(description.Options, sdk.Option{
			Name: restrictionOption, Kind: sdk.KindChoice, Default: "none",
			Choices: []string{"none", additiveRestriction},
			Help:    "with additive, each concept adds its own amount to the chance of a right answer",
		})
	}
	return description
}
