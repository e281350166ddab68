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
