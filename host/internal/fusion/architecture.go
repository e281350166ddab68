package fusion

import (
	"cogdiag/host/internal/message"
	"cogdiag/sdk"
)

// architecture is the settings that shape the network.
type architecture struct {
	width, layers, heads                       int
	projector                                  []int
	encoder, features, edges                   string
	dropout, textDropout, mask, encoderDropout float32
	networkShare, blend                        float32
	attention, surprise, residual              bool
	// rank and textWidth come from the factors and the bank.
	rank, textWidth int
}

func newArchitecture(o sdk.Options, bank *sdk.Bank) (*architecture, error) {
	a := &architecture{
		width:          o.Int("width"),
		layers:         o.Int("layers"),
		heads:          headsOf(o),
		projector:      o.Ints("projector"),
		encoder:        o["encoder"],
		features:       o["response_features"],
		edges:          o["edges"],
		dropout:        float32(o.Float("dropout")),
		textDropout:    float32(o.Float("text_dropout")),
		mask:           float32(o.Float("mask")),
		encoderDropout: float32(o.Float("encoder_dropout")),
		networkShare:   float32(o.Float("network_share")),
		blend:          float32(o.Float("blend")),
		attention:      o.Bool("attention"),
		surprise:       o.Bool("surprise"),
		residual:       o.Bool("residual"),
		rank:           o.Int("rank"),
		textWidth:      bank.ExerciseText.Cols,
	}
	for i, hidden := range a.projector {
		if hidden == 0 {
			a.projector[i] = a.width
		}
	}
	if a.features == featuresNone && a.textWidth == 0 {
		return nil, message.Invalid("response_features", "too_little_text",
			"with none, the model needs text, and these exercises have too little")
	}
	return a, CheckSettings(o)
}

// CheckSettings refuses resolved settings that cannot train on any data.
func CheckSettings(o sdk.Options) error {
	switch heads, width := headsOf(o), o.Int("width"); {
	case heads < 1 || width%heads != 0:
		return message.Invalid("heads", "heads_do_not_divide",
			"{heads} heads do not divide the width of {width}", heads, width)
	case o["response_features"] == featuresNone && o.Int("text_components") == 0:
		return message.Invalid("response_features", "no_features_left",
			"with none, the model needs text; leave text_components above 0")
	case o.Int("folds") == 1:
		return message.Invalid("folds", "one_fold", "one fold would hide every answer; use 0, or 2 or more")
	default:
		return nil
	}
}

// headsOf ignores the setting for an encoder that has no attention.
func headsOf(o sdk.Options) int {
	if encoder := o["encoder"]; encoder == encoderGCN || encoder == encoderMLP {
		return 1
	}
	return o.Int("heads")
}

// sends reports whether messages go from one kind of node to a neighbouring kind.
func (a *architecture) sends(from, to kind) bool {
	switch {
	case a.encoder == encoderMLP || a.layers == 0:
		return false
	case to == student:
		return a.edges == edgesBoth
	default:
		return from < to || a.edges != edgesForward
	}
}

// readsAnswers reports whether a student's vector depends on their answers themselves, beyond theta and their text.
func (a *architecture) readsAnswers() bool {
	return a.features == featuresRows || a.sends(exercise, student)
}
