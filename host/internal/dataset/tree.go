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
		if !covered[open[0]] {
			covered[open[0]], open = true, append(open, children[open[0]]...)
		}
	}
	return func(tags []string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return covered[tag] })
	}
}
