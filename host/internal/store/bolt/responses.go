package bolt

import (
	"maps"
	"slices"

	"cogdiag/host/internal/dataset"
)

// manyResponses is where a write is large enough to go straight to its students.
const manyResponses = 1 << 14

func (r *reader) Histories(students []string, visit func(student int, history []dataset.Response) error) error {
	// A caller may well ask for one student at a time, so the memory is kept. visit may call this again.
	stored, history := r.sparePacked, r.spareHistory
	r.sparePacked, r.spareHistory = nil, nil
	defer func() { r.sparePacked, r.spareHistory = stored, history }()
	for i, student := range students {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		stored = r.history(stored[:0], student)
		history = slices.Grow(history[:0], len(stored))[:len(stored)]
		for j, p := range stored {
			history[j].Sitting = history[max(j-1, 0)].Sitting
			p.unpack(&history[j], student, r.bank)
		}
		if err := visit(i, history); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) CountResponses(students []string, matches func(exercise string) bool) ([]int, error) {
	counted := make([]bool, len(r.bank.ids))
	for number, id := range r.bank.ids {
		counted[number] = matches == nil || id != "" && matches(id)
	}
	counts := make([]int, len(students))
	var history []packed
	for i, student := range students {
		history = r.history(history[:0], student)
		for _, p := range history {
			if counted[p.exercise()] {
				counts[i]++
			}
		}
	}
	return counts, r.ctx.Err()
}

func (e *editor) NewResponseIDs(count int) int64 {
	first := e.header.LastResponse + 1
	e.header.LastResponse += int64(count)
	return first
}

func (e *editor) AddResponses(responses []dataset.Response) error {
	e.header.Responses += len(responses)
	if len(responses) == 0 {
		return nil
	}
	if len(responses) < manyResponses {
		return e.addToJournal(responses, 0)
	}
	if err := e.emptyJournal(); err != nil {
		return err
	}
	var (
		buffer []byte
		added  []packed
	)
	return eachStudent(responses, func(student string, places []int) error {
		buffer, added = buffer[:0], added[:0]
		for _, place := range places {
			r := &responses[place]
			buffer = pack(buffer, r, e.bank.numbers[r.Exercise], 0)
		}
		added = slices.AppendSeq(added, eachPacked(buffer))
		e.noteChange(student, e.header.Revision)
		return e.appendToRuns(student, added)
	})
}

// eachStudent visits the students among some responses in order of id, each with the places of their own.
func eachStudent(responses []dataset.Response, visit func(student string, places []int) error) error {
	places := map[string][]int{}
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
	for _, student := range slices.Sorted(maps.Keys(places)) {
		if err := visit(student, places[student]); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) ReplaceResponses(responses []dataset.Response) error {
	for batch := range slices.Chunk(responses, manyResponses) {
		if err := e.addToJournal(batch, corrects); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) RemoveResponses(responses []dataset.Response) error {
	if len(responses) == 0 {
		return nil
	}
	if err := e.emptyJournal(); err != nil {
		return err
	}
	return eachStudent(responses, func(student string, places []int) error {
		removed := make(map[int64]bool, len(places))
		for _, place := range places {
			removed[responses[place].ID] = true
		}
		history := e.inRuns(nil, student)
		before := len(history)
		history = slices.DeleteFunc(history, func(p packed) bool { return removed[p.id()] })
		e.header.Responses -= before - len(history)
		if len(history) < before {
			e.noteChange(student, e.header.Revision)
		}
		return e.rewriteRuns(student, history)
	})
}

func (e *editor) Related(responses []dataset.Response) (map[string][]dataset.Response, error) {
	related := map[string][]dataset.Response{}
	var (
		history   []packed
		exercises []int32
	)
	err := eachStudent(responses, func(student string, places []int) error {
		exercises = exercises[:0]
		for _, place := range places {
			if number, ok := e.bank.numbers[responses[place].Exercise]; ok {
				exercises = append(exercises, number)
			}
		}
		slices.Sort(exercises)
		history = e.history(history[:0], student)
		var own []dataset.Response
		for _, p := range history {
			if _, found := slices.BinarySearch(exercises, p.exercise()); found {
				own = append(own, dataset.Response{})
				p.unpack(&own[len(own)-1], student, e.bank)
			}
		}
		if own != nil {
			related[student] = own
		}
		return nil
	})
	return related, err
}

func (e *editor) ByEvent(events []string) (map[string]dataset.Response, error) {
	wanted, students := make(map[string]bool, len(events)), map[string]bool{}
	for _, event := range events {
		wanted[event] = true
		if student := e.studentOfEvent(event); student != "" {
			students[student] = true
		}
		for _, student := range e.journal().byEvent[event] {
			students[student] = true
		}
	}
	found := map[string]dataset.Response{}
	var history []packed
	for student := range students {
		history = e.history(history[:0], student)
		for _, p := range history {
			if p.has(hasTexts) && wanted[string(p.event())] {
				var response dataset.Response
				p.unpack(&response, student, e.bank)
				found[response.Event] = response
			}
		}
	}
	return found, nil
}
