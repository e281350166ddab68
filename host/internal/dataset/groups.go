package dataset

import (
	"maps"
	"slices"
)

// Groups returns every group that has a student, sorted.
func (d *Dataset) Groups() []string {
	groups := map[string]bool{}
	for _, student := range d.Students {
		for _, group := range student.Groups {
			groups[group] = true
		}
	}
	return slices.Sorted(maps.Keys(groups))
}
