package bolt

import (
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store/packed"
)

// manyResponses is where a write is large enough to go straight to its students.
const manyResponses = 1 << 14

// load is a [packed.Loader].
func (r *reader) load(students []string, visit func(student int, history []packed.Response) error) error {
	history := r.spare
	r.spare = nil
	defer func() { r.spare = history }()
	for i, student := range students {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		history = r.history(history[:0], student)
		if err := visit(i, history); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) NewResponseIDs(count int) int64 { return e.header.TakeResponseIDs(count) }

func (e *editor) AddResponses(responses []dataset.Response) error {
	e.header.Responses += len(responses)
	if len(responses) == 0 {
		return nil
	}
	if len(responses) < manyResponses {
		return e.addToJournal(responses, e.Numbered.Pack)
	}
	if err := e.emptyJournal(); err != nil {
		return err
	}
	var (
		buffer []byte
		added  []packed.Response
	)
	students, places := packed.ByStudent(responses)
	for _, student := range students {
		buffer = buffer[:0]
		for _, place := range places[student] {
			buffer = e.Numbered.Pack(buffer, &responses[place])
		}
		added = packed.Split(added[:0], buffer)
		e.noteChange(student, e.header.Revision)
		if err := e.appendToRuns(student, added); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) ReplaceResponses(responses []dataset.Response) error {
	for batch := range slices.Chunk(responses, manyResponses) {
		if err := e.addToJournal(batch, e.Numbered.PackCorrection); err != nil {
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
	students, places := packed.ByStudent(responses)
	for _, student := range students {
		history := e.inRuns(nil, student)
		left := packed.Without(history, responses, places[student])
		if len(left) == len(history) {
			continue
		}
		e.header.Responses -= len(history) - len(left)
		e.noteChange(student, e.header.Revision)
		if err := e.rewriteRuns(student, left); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) ByEvent(events []string) (map[string]dataset.Response, error) {
	var students []string
	for _, event := range events {
		if student := e.studentOfEvent(event); student != "" {
			students = append(students, student)
		}
		students = e.journal().StudentsOfEvent(students, event)
	}
	return e.FindEvents(events, students)
}
