package model

import (
	"maps"
	"slices"

	"cogdiag/host/internal/dataset"
)

// ancestorsOf returns the concepts above those of the catalog that are not in it themselves, sorted by id.
func (c catalog) ancestorsOf(describe func(id string) dataset.Concept) []dataset.Concept {
	own := catalog{Concepts: c.Concepts}.index().concepts
	found := map[string]dataset.Concept{}
	for _, concept := range c.Concepts {
		for id := concept.Parent; id != ""; id = found[id].Parent {
			_, listed := own[id]
			if _, seen := found[id]; listed || seen {
				break
			}
			found[id] = describe(id)
		}
	}
	return sortedConcepts(slices.Collect(maps.Values(found)))
}

// conceptsUnder lists, for each concept that has an exercise on or under it, those of the catalog's concepts.
func (s *Snapshot) conceptsUnder() map[string][]int32 {
	under := make(map[string][]int32, len(s.catalog.Concepts))
	for index, concept := range s.catalog.Concepts {
		for id := concept.ID; id != HiddenConcept; {
			// A model's tree joined with a dataset's may have a cycle, though neither has one alone.
			if list := under[id]; len(list) > 0 && list[len(list)-1] == int32(index) {
				break
			}
			under[id] = append(under[id], int32(index))
			current, _ := s.concept(id)
			id = current.Parent
		}
	}
	return under
}
