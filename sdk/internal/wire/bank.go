package wire

import (
	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
)

// Extent is how many exercises and concepts there are: the limits of a request's indexes.
type Extent struct{ Exercises, Concepts int }

// ExtentOf measures a whole bank.
func ExtentOf(bank *sdk.Bank) Extent { return Extent{}.with(bank) }

func (e Extent) with(added *sdk.Bank) Extent {
	return Extent{Exercises: e.Exercises + added.Tags.Len(), Concepts: e.Concepts + len(added.Concepts)}
}

func encodeBank(bank *sdk.Bank) *pb.Bank {
	message := &pb.Bank{
		Concepts:       bank.Concepts,
		Exercises:      bank.Exercises,
		Tags:           encodeLists(bank.Tags),
		Subjective:     make([]byte, len(bank.Subjective)),
		KnownConcepts:  uint32(bank.KnownConcepts),
		KnownExercises: uint32(bank.KnownExercises),
		ExerciseText:   EncodeMatrix(bank.ExerciseText),
		ConceptText:    EncodeMatrix(bank.ConceptText),
	}
	for exercise, subjective := range bank.Subjective {
		if subjective {
			message.Subjective[exercise] = 1
		}
	}
	for exercise, strategies := range bank.Strategies {
		for _, strategy := range strategies {
			message.Strategies = append(message.Strategies,
				&pb.Strategy{Exercise: uint32(exercise), Name: strategy.Name, Concepts: raw(strategy.Concepts)})
		}
	}
	return message
}

// bank decodes a bank whose tags may also index the concepts of the model that it is added to.
func (d *decoder) bank(message *pb.Bank, model Extent) sdk.Bank {
	concepts := model.Concepts + len(message.GetConcepts())
	bank := sdk.Bank{
		Concepts:       message.GetConcepts(),
		Exercises:      message.GetExercises(),
		Tags:           d.lists("tags", message.GetTags(), concepts),
		Subjective:     convert(message.GetSubjective(), func(flag byte) bool { return flag != 0 }),
		KnownConcepts:  int(message.GetKnownConcepts()),
		KnownExercises: int(message.GetKnownExercises()),
		ExerciseText:   d.matrix("exercise text", message.GetExerciseText()),
		ConceptText:    d.matrix("concept text", message.GetConceptText()),
	}
	exercises := bank.Tags.Len()
	d.optionalLength("exercise ids", len(bank.Exercises), exercises)
	d.optionalLength("subjective", len(bank.Subjective), exercises)
	d.optionalLength("exercise text", bank.ExerciseText.Rows, exercises)
	d.optionalLength("concept text", bank.ConceptText.Rows, len(bank.Concepts))
	if len(message.GetStrategies()) > 0 {
		bank.Strategies = make([][]sdk.Strategy, exercises)
	}
	for _, strategy := range message.GetStrategies() {
		exercise := int(strategy.GetExercise())
		d.index("strategy exercises", exercise, exercises)
		if d.err != nil {
			break
		}
		needs := d.indexes("strategy concepts", strategy.GetConcepts(), concepts)
		decoded := sdk.Strategy{Name: strategy.GetName(), Concepts: needs}
		bank.Strategies[exercise] = append(bank.Strategies[exercise], decoded)
	}
	return bank
}

func encodePairs(pairs sdk.Pairs) *pb.Pairs {
	return &pb.Pairs{Student: raw(pairs.Student), Exercise: raw(pairs.Exercise)}
}

func (d *decoder) pairs(message *pb.Pairs, students, exercises int) sdk.Pairs {
	pairs := sdk.Pairs{
		Student:  d.indexes("students", message.GetStudent(), students),
		Exercise: d.indexes("exercises", message.GetExercise(), exercises),
	}
	d.length("exercises", len(pairs.Exercise), pairs.Len())
	return pairs
}
