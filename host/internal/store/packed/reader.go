package packed

import (
	"bytes"
	"maps"
	"slices"

	"cogdiag/host/internal/dataset"
)

// Loader calls visit for each of the students in turn, with their place in the list and their history in order of id.
// The history is valid only during that call. visit may call the Loader again.
type Loader func(students []string, visit func(student int, history []Response) error) error

// Reader has the methods of a store.Reader and a store.Editor that follow from histories.
type Reader struct {
	Numbered *Bank
	Load     Loader
	// spare is the memory of [Reader.Histories].
	spare []dataset.Response
}

// Bank implements store.Reader.
func (r *Reader) Bank() *dataset.Dataset { return &r.Numbered.Dataset }

// Histories implements store.Reader.
func (r *Reader) Histories(students []string, visit func(student int, history []dataset.Response) error) error {
	// A caller may well ask for one student at a time, so the memory is kept. visit may call this again.
	history := r.spare
	r.spare = nil
	defer func() { r.spare = history }()
	return r.Load(students, func(student int, stored []Response) error {
		history = slices.Grow(history[:0], len(stored))[:len(stored)]
		for i, p := range stored {
			// Most have the sitting of the one before, whose string is then shared.
			history[i].Sitting = history[max(i-1, 0)].Sitting
			p.unpack(&history[i], students[student], r.Numbered)
		}
		return visit(student, history)
	})
}

// CountResponses implements store.Reader.
func (r *Reader) CountResponses(students []string, matches func(exercise string) bool) ([]int, error) {
	counted := make([]bool, len(r.Numbered.ids))
	for number, id := range r.Numbered.ids {
		counted[number] = matches == nil || id != "" && matches(id)
	}
	counts := make([]int, len(students))
	err := r.Load(students, func(student int, history []Response) error {
		for _, p := range history {
			if counted[p.exercise()] {
				counts[student]++
			}
		}
		return nil
	})
	return counts, err
}

// CountInSittings implements store.Reader.
func (r *Reader) CountInSittings(students []string, add func(student int, sitting string, responses int)) error {
	return r.Load(students, func(student int, history []Response) error {
		for len(history) > 0 {
			sitting, length := history[0].sitting(), 1
			for length < len(history) && bytes.Equal(history[length].sitting(), sitting) {
				length++
			}
			if len(sitting) > 0 {
				add(student, string(sitting), length)
			}
			history = history[length:]
		}
		return nil
	})
}

// Related implements store.Editor.
func (r *Reader) Related(responses []dataset.Response) (map[string][]dataset.Response, error) {
	related := map[string][]dataset.Response{}
	students, places := ByStudent(responses)
	var exercises []int32
	err := r.Load(students, func(i int, history []Response) error {
		student := students[i]
		exercises = exercises[:0]
		for _, place := range places[student] {
			if number, ok := r.Numbered.numbers[responses[place].Exercise]; ok {
				exercises = append(exercises, number)
			}
		}
		slices.Sort(exercises)
		var own []dataset.Response
		for _, p := range history {
			if _, found := slices.BinarySearch(exercises, p.exercise()); found {
				own = append(own, dataset.Response{})
				p.unpack(&own[len(own)-1], student, r.Numbered)
			}
		}
		if own != nil {
			related[student] = own
		}
		return nil
	})
	return related, err
}

// FindEvents returns the responses that have these events, among those of some students. It sorts the students.
func (r *Reader) FindEvents(events, students []string) (map[string]dataset.Response, error) {
	wanted := make(map[string]bool, len(events))
	for _, event := range events {
		wanted[event] = true
	}
	slices.Sort(students)
	students = slices.Compact(students)
	found := map[string]dataset.Response{}
	err := r.Load(students, func(student int, history []Response) error {
		for _, p := range history {
			if p.has(hasTexts) && wanted[string(p.Event())] {
				var response dataset.Response
				p.unpack(&response, students[student], r.Numbered)
				found[response.Event] = response
			}
		}
		return nil
	})
	return found, err
}

// ByStudent returns the students among some responses in order of id, and the places of each one's own.
func ByStudent(responses []dataset.Response) (students []string, places map[string][]int) {
	places = map[string][]int{}
	for start := 0; start < len(responses); {
		// Responses mostly come student by student, and then this looks each student up once.
		student := responses[start].Student
		end := start + 1
		for end < len(responses) && responses[end].Student == student {
			end++
		}
		own := slices.Grow(places[student], end-start)
		for ; start < end; start++ {
			own = append(own, start)
		}
		places[student] = own
	}
	return slices.Sorted(maps.Keys(places)), places
}

// Without removes from a history the responses that have the ids of those at some places in a list.
func Without(history []Response, responses []dataset.Response, places []int) []Response {
	removed := make(map[int64]bool, len(places))
	for _, place := range places {
		removed[responses[place].ID] = true
	}
	return slices.DeleteFunc(history, func(p Response) bool { return removed[p.ID()] })
}
