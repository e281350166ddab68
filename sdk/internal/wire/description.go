package wire

import (
	"slices"
	"strings"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
)

// The values of a description's interface field.
const (
	Interaction = "interaction"
	Estimator   = "estimator"
	Text        = "text"
)

var optionKinds = []sdk.OptionKind{
	sdk.KindInt, sdk.KindFloat, sdk.KindBool, sdk.KindChoice, sdk.KindText, sdk.KindInts, sdk.KindFile,
}

// EncodeDescription describes an implementation of the named interface.
func EncodeDescription(description sdk.Description, implements string) *pb.Description {
	can, limits := description.Capabilities, description.Limits
	return &pb.Description{
		Name:      description.Name,
		Interface: implements,
		Summary:   description.Summary,
		Options:   convert(description.Options, encodeOption),
		Capabilities: &pb.Capabilities{
			PartialCredit: can.PartialCredit, NewStudents: can.NewStudents, NewExercises: can.NewExercises,
			NewConcepts: can.NewConcepts, HoldsStudents: can.HoldsStudents, KeepsNewcomers: can.KeepsNewcomers,
			ReadsOrder: can.ReadsOrder, EveryStep: can.EveryStep, PassMark: can.PassMark, OwnPrior: can.OwnPrior,
		},
		Limits: &pb.Limits{
			MaxConcepts: uint32(limits.MaxConcepts), MaxTags: uint32(limits.MaxTags), MaxPairs: uint32(limits.MaxPairs),
		},
		StateVersion: uint32(description.StateVersion),
		HostDefaults: description.HostDefaults,
	}
}

func encodeOption(o sdk.Option) *pb.Option {
	return &pb.Option{
		Name: o.Name, Kind: string(o.Kind), Default: o.Default, Help: o.Help, Choices: o.Choices,
		Min: o.Min, Max: o.Max,
	}
}

// DecodeDescription checks the name, the interface and the options.
func DecodeDescription(message *pb.Description) (*sdk.Description, error) {
	d := new(decoder)
	name, can, limits := message.GetName(), message.GetCapabilities(), message.GetLimits()
	if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		d.failf("the model name %q is not lower-case letters, digits and hyphens", name)
	}
	if !slices.Contains([]string{Interaction, Estimator, Text}, message.GetInterface()) {
		d.failf("model %s has the unknown interface %q", name, message.GetInterface())
	}
	return result(d, &sdk.Description{
		Name:    name,
		Summary: message.GetSummary(),
		Options: convert(message.GetOptions(), d.option),
		Capabilities: sdk.Capabilities{
			PartialCredit:  can.GetPartialCredit(),
			NewStudents:    can.GetNewStudents(),
			NewExercises:   can.GetNewExercises(),
			NewConcepts:    can.GetNewConcepts(),
			HoldsStudents:  can.GetHoldsStudents(),
			KeepsNewcomers: can.GetKeepsNewcomers(),
			ReadsOrder:     can.GetReadsOrder(),
			EveryStep:      can.GetEveryStep(),
			PassMark:       can.GetPassMark(),
			OwnPrior:       can.GetOwnPrior(),
		},
		Limits: sdk.Limits{
			MaxConcepts: int(limits.GetMaxConcepts()),
			MaxTags:     int(limits.GetMaxTags()),
			MaxPairs:    int(limits.GetMaxPairs()),
		},
		StateVersion: int(message.GetStateVersion()),
		HostDefaults: message.GetHostDefaults(),
	})
}

func (d *decoder) option(o *pb.Option) sdk.Option {
	name, kind := "option "+o.GetName(), sdk.OptionKind(o.GetKind())
	if !slices.Contains(optionKinds, kind) {
		d.failf("%s has the unknown kind %q", name, kind)
	}
	return sdk.Option{
		Name: o.GetName(), Kind: kind, Default: o.GetDefault(), Help: o.GetHelp(), Choices: o.GetChoices(),
		Min: d.finiteNumber(name, o.GetMin()), Max: d.finiteNumber(name, o.GetMax()),
	}
}
