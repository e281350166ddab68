package dataset

import "slices"

// Covering returns a test of whether one of some tags is among concepts, or lies under one.
func (d *Dataset) Covering(concepts ...string) func(tags []string) bool {
	children, covered := map[string][]string{}, map[string]bool{}
	for _, concept := range d.Concepts {
		if concept.Parent != "" {
			children[concept.Parent] = append(children[concept.Parent], concept.ID)
		}
	}
	// A model's tree joined with a dataset's may have a cycle.
	for open := slices.Clone(concepts); len(open) > 0; open = open[1:] {
		if concept := open[0]; !covered[concept] {
			covered[concept] = true
			open = append(open, children[concept]...)
		}
	}
	return func(tags []string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return covered[tag] })
	}
}

// Above returns a look-up of the places, among concepts, of those that some tags are or lie under. A concept that is
// repeated has its first place. A result is in ascending order, and lasts until the next call.
func (d *Dataset) Above(concepts []string) func(tags []string) []int {
	placeOf := make(map[string]int, len(concepts))
	for place, id := range slices.Backward(concepts) {
		placeOf[id] = place
	}
	parentOf := map[string]string{}
	for _, concept := range d.Concepts {
		if concept.Parent != "" {
			parentOf[concept.ID] = concept.Parent
		}
	}
	var places []int
	return func(tags []string) []int {
		places = places[:0]
		for _, id := range tags {
			// A model's tree joined with a dataset's may be twice as deep as either, or have a cycle.
			for depth := 0; id != "" && depth <= 2*MaxDepth; depth++ {
				if place, asked := placeOf[id]; asked {
					places = append(places, place)
				}
				id = parentOf[id]
			}
		}
		slices.Sort(places)
		return slices.Compact(places)
	}
}
