package dataset

import "cogdiag/internal/kernel"

// Answered marks the exercises that have a response.
func (d *Dataset) Answered() []bool {
	answered := make([]bool, len(d.Exercises))
	for _, exercise := range d.Responses.Exercise {
		answered[exercise] = true
	}
	return answered
}

// WithoutUnanswered returns the dataset without the exercises that have no response and that keep rejects, and their ids.
func (d *Dataset) WithoutUnanswered(keep func(exercise string) bool) (_ *Dataset, dropped []string) {
	rest, answered, places := *d, d.Answered(), make([]int32, len(d.Exercises))
	rest.Exercises = nil
	for i, exercise := range d.Exercises {
		if places[i] = int32(len(rest.Exercises)); answered[i] || keep(exercise.ID) {
			rest.Exercises = append(rest.Exercises, exercise)
		} else {
			dropped = append(dropped, exercise.ID)
		}
	}
	rest.Responses.Exercise = kernel.Pick(places, d.Responses.Exercise)
	return &rest, dropped
}
