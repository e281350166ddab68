package main

import (
	"fmt"
	"net/http"
	"strings"
)

// weeklyQuiz returns a quiz of 20 questions for 30 new students, as a form. firstMark is the mark in its first cell.
func weeklyQuiz(firstMark int) ([]byte, []string) {
	const students, questions = 30, 20
	headings := each(questions, func(q int) string { return fmt.Sprint("Q", q+1) })
	sheet := fileOf("student,"+strings.Join(headings, ","), students, func(s int) string {
		marks := each(questions, func(q int) string { return fmt.Sprint(mark(s*questions + q)) })
		if s == 0 {
			marks[0] = fmt.Sprint(firstMark)
		}
		return fmt.Sprint("pupil", s, ",", strings.Join(marks, ","))
	})
	return formOfFiles(map[string]string{"week1.csv": sheet})
}

// timeQuiz adds a quiz, corrects it and takes it back, which leaves the dataset as it was.
func (t *tour) timeQuiz() {
	if _, canUndo := t.routes["undo-change"]; !canUndo {
		return // The program is a release from before quizzes.
	}
	var receipt struct{ Change int }
	undo := func(change int, note string) {
		t.names["change"] = fmt.Sprint(change)
		t.once(request{operation: "undo-change", note: note})
	}
	send := func(firstMark int, note string) {
		form, header := weeklyQuiz(firstMark)
		t.once(request{
			operation: "upload-files", note: note, query: "untagged=true", body: form, header: header, into: &receipt,
		})
	}
	send(0, "a quiz of 600 marks")
	upload := receipt.Change
	send(1, "a quiz's correction")
	undo(receipt.Change, "of a correction")

	t.names["quiz"] = "week1"
	t.each("list-quizzes", "list-changes")
	t.once(request{operation: "edit-quiz", body: []byte(`{"name": "Week 1"}`)})
	enrolled := t.names["student"]
	t.names["student"] = "pupil1"
	merge := []byte(`{"student": "pupil2", "prefer": "kept"}`)
	t.once(request{operation: "merge-students", body: merge, into: &receipt})
	t.names["student"] = enrolled
	undo(receipt.Change, "of a merge")
	t.once(request{operation: "delete-quiz", into: &receipt})
	undo(receipt.Change, "of a quiz's deletion")
	undo(upload, "of a quiz")
}

// timeConcepts adds two concepts, and removes one by merging and the other by deleting.
func (t *tour) timeConcepts() {
	t.call(http.MethodPatch, dataset, []byte(`{"concepts": [{"id": "newcomer"}, {"id": "twin"}]}`), nil)
	t.names["concept"] = "newcomer"
	t.once(request{operation: "merge-concepts", body: []byte(`{"concept": "twin"}`)})
	t.once(request{operation: "delete-concept"})
}
