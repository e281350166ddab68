package dataset

import "slices"

// Covers reports whether one of tags is a concept, or lies under it.
func (d *Dataset) Covers(concept string, tags []string) bool {
	return slices.ContainsFunc(tags, func(tag string) bool {
		// A model's tree joined with a dataset's may have a cycle.
		for range d.Concepts {
			index, ok := d.ConceptIndex(tag)
			if tag == concept || !ok {
				break
			}
			tag = d.Concepts[index].Parent
		}
		return tag == concept
	})
}
