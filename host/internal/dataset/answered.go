package dataset

// Answered marks the exercises that have a response.
func (d *Dataset) Answered() []bool {
	answered := make([]bool, len(d.Exercises))
	for _, exercise := range d.Responses.Exercise {
		answered[exercise] = true
	}
	return answered
}
