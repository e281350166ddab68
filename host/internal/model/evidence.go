package model

import "slices"

// EvidenceFor returns a test for the exercises whose answers are evidence on any of the concepts.
func (s *Snapshot) EvidenceFor(concepts []string) func(exercise string) bool {
	asked := make([]bool, len(s.catalog.Concepts))
	for _, id := range concepts {
		for _, concept := range s.under[id] {
			asked[concept] = true
		}
	}
	return func(exercise string) bool {
		index, known := s.ids.exercises[exercise]
		return known && slices.ContainsFunc(s.tags.Row(int(index)), func(concept int32) bool { return asked[concept] })
	}
}

// evidenceOn returns [Diagnoses.EvidenceOn] for a layout.
func (s *Snapshot) evidenceOn(layout *layout) func(places []int32, exercise int32) []int32 {
	return func(places []int32, exercise int32) []int32 {
		start := len(places)
		for _, concept := range s.tags.Row(int(exercise)) {
			for _, place := range layout.counted.Row(int(concept)) {
				// An answer counts once for a parent, however many of its concepts lie under it.
				if !layout.isParent[place] || !slices.Contains(places[start:], place) {
					places = append(places, place)
				}
			}
		}
		return places
	}
}

// hasOneExercise returns [Diagnoses.HasOneExercise] for a layout.
func (s *Snapshot) hasOneExercise(layout *layout) func(place int) bool {
	return func(place int) bool {
		only := int32(-1)
		for _, concept := range s.under[layout.concepts[place].ID] {
			for _, exercise := range s.tested.Row(int(concept)) {
				if only >= 0 && exercise != only {
					return false
				}
				only = exercise
			}
		}
		return true
	}
}

// addEvidence adds the Answers from first on to Evidence and Earned.
func (d *Diagnoses) addEvidence(first int) {
	var places []int32
	for i := first; i < d.Answers.Len(); i++ {
		student := d.Answers.Student[i]
		evidence, earned := d.Evidence.Row(int(student)), d.Earned.Row(int(student))
		places = d.EvidenceOn(places[:0], d.Answers.Exercise[i])
		for _, place := range places {
			evidence[place]++
			earned[place] += d.Answers.Score[i]
		}
	}
}
