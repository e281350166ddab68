package dataset

import (
	"cmp"
	"unicode/utf8"

	"cogdiag/host/internal/message"
)

// The lines between verdicts, unless a dataset has its own.
const (
	DefaultNeedsWorkBelow = 0.5
	DefaultSecureFrom     = 0.8
)

// longestTitle is repeated by the maxLength tag.
const longestTitle = 100

// Settings is what a school may choose about a dataset: what people call it, and how its students are judged. A field
// that is 0 or empty takes its default.
type Settings struct {
	Title          string  `json:"title,omitempty" maxLength:"100" doc:"What the console calls the dataset, such as Year 7 maths. The default is its name."`
	NeedsWorkBelow float64 `json:"needs_work_below,omitzero" required:"false" doc:"A concept can need work when the expected score is under this line. The default is 0.5."`
	SecureFrom     float64 `json:"secure_from,omitzero" required:"false" doc:"A concept can be secure when the expected score is at this line or above. The default is 0.8."`
}

// WithDefaults returns the settings with both lines.
func (s Settings) WithDefaults() Settings {
	return s.Or(Settings{NeedsWorkBelow: DefaultNeedsWorkBelow, SecureFrom: DefaultSecureFrom})
}

// Or returns the settings with each field that is 0 taken from others.
func (s Settings) Or(others Settings) Settings {
	return Settings{
		Title:          cmp.Or(s.Title, others.Title),
		NeedsWorkBelow: cmp.Or(s.NeedsWorkBelow, others.NeedsWorkBelow),
		SecureFrom:     cmp.Or(s.SecureFrom, others.SecureFrom),
	}
}

// Check refuses too long a title, and lines that are not shares of full marks, or that cross.
func (s Settings) Check() error { return s.WithDefaults().CheckGiven() }

// CheckGiven is Check for settings whose every field a user has given, so that 0 is a mistake and not the default.
func (s Settings) CheckGiven() error {
	if utf8.RuneCountInString(s.Title) > longestTitle {
		return message.Invalid("title", "title_too_long",
			"the name has over {limit} characters; shorten it", longestTitle)
	}
	if err := checkLine("needs_work_below", s.NeedsWorkBelow); err != nil {
		return err
	}
	if err := checkLine("secure_from", s.SecureFrom); err != nil {
		return err
	}
	if s.NeedsWorkBelow > s.SecureFrom {
		return message.Invalid("needs_work_below", "lines_crossed",
			"{needs_work_below} is above {secure_from}, where secure begins; lower the one or raise the other",
			s.NeedsWorkBelow, s.SecureFrom)
	}
	return nil
}

func checkLine(field string, line float64) error {
	if line > 0 && line <= 1 {
		return nil
	}
	return message.Invalid(field, "line_out_of_range", "{line} is not above 0 and at most 1; write 60% as 0.6", line)
}
