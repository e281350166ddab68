package fusion

import (
	"maps"
	"slices"
	"strings"

	"cogdiag/host/internal/message"
	"cogdiag/sdk"
)

// The values of the settings that take a name.
const (
	encoderMLP, encoderGCN, encoderGAT, encoderTransformer = "mlp", "gcn", "gat", "gt"
	featuresFactors, featuresRows, featuresNone            = "factors", "rows", "none"
	edgesBank, edgesBoth, edgesForward                     = "bank", "both", "forward"
	scheduleOneCycle, scheduleConstant                     = "one-cycle", "constant"
)

func coreOptions() []sdk.Option {
	number := func(kind sdk.OptionKind, name, value string, lo, hi float64, help string) sdk.Option {
		return sdk.Option{Name: name, Kind: kind, Default: value, Min: lo, Max: hi, Help: help}
	}
	choice := func(name, help string, choices ...string) sdk.Option {
		return sdk.Option{Name: name, Kind: sdk.KindChoice, Default: choices[0], Choices: choices, Help: help}
	}
	flag := func(name, value, help string) sdk.Option {
		return sdk.Option{Name: name, Kind: sdk.KindBool, Default: value, Help: help}
	}
	return []sdk.Option{
		number(sdk.KindInt, "width", "32", 2, 1024, "length of each student's, exercise's and concept's vector"),
		choice("response_features",
			"what stands for a node's responses: its factors, or its row of the response matrix",
			featuresFactors, featuresRows, featuresNone),
		number(sdk.KindInts, "projector", "0", 0, 4096,
			"widths of the projectors' hidden layers; 0 is the model's width"),
		number(sdk.KindFloat, "dropout", "0.1", 0, 0.9, "dropout in the projectors"),
		number(sdk.KindFloat, "text_dropout", "0.3", 0, 0.9, "dropout on the text features"),
		flag("attention", "true", "weigh text against responses for each node, rather than half and half"),
		choice("encoder", "graph encoder: transformer, attention, convolution, or no messages",
			encoderTransformer, encoderGAT, encoderGCN, encoderMLP),
		number(sdk.KindInt, "layers", "1", 0, 8, "encoder layers"),
		number(sdk.KindInt, "heads", "1", 1, 32, "attention heads; they must divide the width"),
		number(sdk.KindFloat, "mask", "0", 0, 0.9, "share of nodes zeroed before the encoder in training"),
		number(sdk.KindFloat, "encoder_dropout", "0", 0, 0.9, "dropout between encoder layers"),
		choice("edges",
			"who gets messages: bank is exercises and concepts; both adds students; "+
				"forward is only student to exercise to concept",
			edgesBank, edgesBoth, edgesForward),
		flag("surprise", "true", "each answer's edge carries how surprising the answer was"),
		flag("residual", "true", "projectors and encoder layers add to their input"),
		number(sdk.KindInt, "folds", "8", 0, 32,
			"folds that are hidden in turn; 0 predicts answers that are also the input, in batches"),
		number(sdk.KindInt, "steps", "200", 1, 1e6, "training steps, with folds"),
		number(sdk.KindInt, "step_answers", "40000", 1000, 1e9,
			"with folds, a step predicts the hidden answers of students who have about this many answers in all"),
		number(sdk.KindInt, "epochs", "20", 1, 1e4,
			"passes over the answers, without folds; the best on the held-out answers is kept"),
		number(sdk.KindInt, "batch", "1024", 1, 1e6, "answers a step, without folds"),
		number(sdk.KindFloat, "learning_rate", "0.01", 1e-7, 1, "highest learning rate of AdamW"),
		choice("schedule", "how the learning rate changes", scheduleOneCycle, scheduleConstant),
		number(sdk.KindFloat, "weight_decay", "0.1", 0, 1, "weight decay of AdamW"),
		number(sdk.KindFloat, "clip", "1", 0, 1e3, "largest norm of the gradient; 0 is no limit"),
		number(sdk.KindFloat, "tag_weight", "0.2", 0, 10,
			"weight of the loss that asks each tag to predict the answer alone"),
		number(sdk.KindFloat, "distil", "2000", 0, 1e9,
			"each target moves toward the factors' prediction by distil / (distil + responses)"),
		number(sdk.KindFloat, "network_share", "0.5", 0, 1,
			"the network's weight in a prediction for a student with many answers; the factors get the rest"),
		number(sdk.KindFloat, "blend", "10", 0, 1e9,
			"the number of answers at which the network gets half of that weight"),
	}
}

// DefaultRecipe names the recipe that the settings' own defaults make.
const DefaultRecipe = "default"

var recipes = map[string]sdk.Options{
	DefaultRecipe: {},
	"paper": {
		// The features and their projectors.
		"response_features": featuresRows, "text_components": "8192", "offsets": "false", "learning": "false",
		"width": "128", "projector": "512,256", "dropout": "0.5", "text_dropout": "0", "residual": "false",
		// The encoder.
		"layers": "2", "heads": "4", "mask": "0.2", "encoder_dropout": "0.5",
		"edges": edgesForward, "surprise": "false",
		// The interaction, which predicts alone.
		"mlp": "512,256,128", "mlp_dropout": "0.5", "network_share": "1", "blend": "0",
		// The training.
		"folds": "0", "learning_rate": "0.0001", "schedule": scheduleConstant, "weight_decay": "0", "clip": "0",
		"tag_weight": "0", "distil": "0",
	},
}

// Recipes returns the presets' names.
func Recipes() []string { return slices.Sorted(maps.Keys(recipes)) }

// Recipe returns the settings of a named preset. Some are the interaction's: apply those that the model declares.
func Recipe(name string) (sdk.Options, error) {
	preset, ok := recipes[name]
	if !ok {
		return nil, message.Invalid("recipe", "recipe_unknown",
			"{recipe:q} is not one of: {recipes}", name, strings.Join(Recipes(), ", "))
	}
	return maps.Clone(preset), nil
}
