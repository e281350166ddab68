package analysis

import (
	"math"
	"slices"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// Scope limits a question to the answers of one quiz, or of some dates. Its zero value keeps them all.
type Scope struct {
	// Quiz is the id or the name of a quiz.
	Quiz   string
	Period dataset.Period
	// Zone is the school's, and nil means UTC. An answer that has only a date is on that day in any zone.
	Zone *time.Location
}

// IsWhole reports whether the scope keeps every answer.
func (s Scope) IsWhole() bool { return s.Quiz == "" && !s.hasDates() }

func (s Scope) hasDates() bool { return !s.Period.Since.IsZero() || !s.Period.AsOf.IsZero() }

// Within returns the class with only the answers in a scope. It keeps every student.
func (c Class) Within(scope Scope) (Class, error) {
	c.scope, c.Filter.Period = scope, scope.Period
	if scope.Quiz != "" {
		quiz, err := findQuiz(c.Bank, scope.Quiz)
		if err != nil {
			return c, err
		}
		c.quiz, c.Data = quiz, answersTo(c.Data, quiz)
	}
	if scope.Zone != nil && scope.hasDates() {
		c.Filter.Period, c.Data = scope.widened(), scope.trim(c.Data)
	}
	return c, nil
}

func findQuiz(bank *dataset.Dataset, idOrName string) (*dataset.Quiz, error) {
	index, found := bank.QuizIndex(idOrName)
	if !found {
		index = slices.IndexFunc(bank.Quizzes, func(quiz dataset.Quiz) bool { return quiz.Name == idOrName })
	}
	if index < 0 {
		return nil, message.Invalid("quiz", "quiz_not_in_data", "there is no quiz {quiz:q}; pick another", idOrName)
	}
	return &bank.Quizzes[index], nil
}

func answersTo(data *dataset.Dataset, quiz *dataset.Quiz) *dataset.Dataset {
	sittings := map[string]bool{}
	for _, sitting := range quiz.Sittings {
		sittings[sitting.ID] = true
	}
	return data.Where(func(i int) bool { return sittings[data.Response(i).Sitting] })
}

// A bare date is held as midnight in UTC, so away from UTC no one span of time picks both the right bare dates and the
// right times of day. The model is given a span that covers both, and trim takes out what that lets in by mistake.

// days returns the period as the school's clocks show it, which is what a bare date compares with.
func (s Scope) days() dataset.Period {
	return dataset.Period{Since: onClock(s.Period.Since, s.Zone), AsOf: onClock(s.Period.AsOf, s.Zone)}
}

func (s Scope) widened() dataset.Period {
	wide, days := s.Period, s.days()
	if days.Since.Before(wide.Since) {
		wide.Since = days.Since
	}
	if days.AsOf.After(wide.AsOf) {
		wide.AsOf = days.AsOf
	}
	return wide
}

func (s Scope) trim(data *dataset.Dataset) *dataset.Dataset {
	wide, days := s.widened(), s.days()
	return data.Where(func(i int) bool {
		// The rest are left for the model to cut, since an undated answer goes with the dated one before it.
		if at := data.Responses.TimeOf(i); at == 0 || !wide.Contains(at) {
			return true
		}
		response := data.Response(i)
		if response.DateOnly {
			return days.Contains(response.Time)
		}
		return s.Period.Contains(response.Time)
	})
}

// onClock returns the time in UTC that reads as a moment does in a zone. It leaves the zero time as it is.
func onClock(moment time.Time, zone *time.Location) time.Time {
	if moment.IsZero() || zone == nil {
		return moment
	}
	_, offset := moment.In(zone).Zone()
	return moment.UTC().Add(time.Duration(offset) * time.Second)
}

// dayAt returns the school's date at a moment, as in 2026-09-14, or "" for the zero time.
func (s Scope) dayAt(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return onClock(moment, s.Zone).UTC().Format(time.DateOnly)
}

// dayOf returns the school's date of an answer that has a time, in days since 1970.
func (s Scope) dayOf(response dataset.Response) int64 {
	moment := response.When()
	if !response.DateOnly {
		moment = onClock(moment, s.Zone)
	}
	return int64(math.Floor(float64(moment.UnixMilli()) / float64(oneDay)))
}

// dayText writes a day since 1970 as in 2026-09-14.
func dayText(day int64) string { return time.UnixMilli(day * oneDay).UTC().Format(time.DateOnly) }

// dayTexts remembers what [dayText] has written, since a history has many answers on each day.
type dayTexts map[int64]string

func (d dayTexts) of(day int64) string {
	if d[day] == "" {
		d[day] = dayText(day)
	}
	return d[day]
}
