package model

import (
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/sdk"
)

// Review returns warnings about scoring data with this model, a sentence each.
func (s *Snapshot) Review(data *dataset.Dataset) []string {
	_, setAside := data.Counted(attempts(s.model.Card.Settings))
	d := s.compare(data)
	warnings := slices.Concat(
		setAsideWarning(setAside, s.model.Card.Settings),
		listWarning("exercises whose concepts or text have changed are used as they were in training, until you train again", d.exercises),
		listWarning("concepts whose names or parents have changed are used as they were in training, until you train again", d.concepts),
	)
	if len(data.Exercises) > 0 && !slices.ContainsFunc(data.Exercises, func(e dataset.Exercise) bool { return s.trained.Knows(e.ID) }) {
		warnings = append(warnings, "the model was trained on none of these exercises; check that it is the right model")
	}
	return warnings
}

// differences is the known ids that a dataset describes otherwise than training did. Text left out is no difference.
type differences struct {
	exercises, concepts []string
	// described counts the known exercises that were compared.
	described int
}

func (s *Snapshot) compare(data *dataset.Dataset) differences {
	var d differences
	changed := func(now, then string) bool { return now != "" && then != "" && now != then }
	trained := s.trained
	for _, now := range data.Exercises {
		if now.Undescribed {
			continue
		}
		if index, ok := trained.ids.exercises[now.ID]; ok {
			d.described++
			if then := trained.catalog.Exercises[index]; !slices.Equal(now.Concepts, then.Concepts) || changed(now.Text, then.Text) {
				d.exercises = append(d.exercises, now.ID)
			}
		}
	}
	for _, now := range data.Concepts {
		if then, ok := trained.concept(now.ID); ok && (changed(now.Name, then.Name) || now.Parent != "" && now.Parent != then.Parent) {
			d.concepts = append(d.concepts, now.ID)
		}
	}
	return d
}

// checkSameBank refuses data in which most known ids mean something else. known is the size of the trained bank.
func (d differences) checkSameBank(known int) error {
	// A request may describe just the few exercises that were edited.
	const fewEdits = 4
	if differing := len(d.exercises); 2*differing > d.described && differing > min(fewEdits, known/2) {
		return sdk.Invalid("exercises", "this looks like another bank: %d of the %d exercises whose ids the model knows have other concepts "+
			"or text (%s); use the model that was trained on it, or train again", differing, d.described, listing.Quoted(d.exercises))
	}
	return nil
}
