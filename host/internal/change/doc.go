// Package change decides what an upload does to a dataset, and how to take that back. It reads and writes nothing:
// the commands, the routes and a platform's connection all hand it the same three things.
//
//	what is known + what was read + the user's answers -> a change, or questions
//
// [Decide] takes the sheets one after another, and each sees what those before it did:
//
//   - students.go says who each row is: by ids.go, then by namesakes.go, with the index in roster.go.
//   - candidates.go finds the quizzes that have its headings. evidence.go and likeness.go compare its times and marks
//     with each of their sittings.
//   - renamed.go finds, by their marks, the headings and the names that were retyped.
//   - decision.go says from that whether it is a correction, classes.go whether it is another class's sitting, and
//     retakes.go whether it is a retake. Otherwise it is a new quiz.
//   - exercises.go gives its columns their exercises. marks.go finds the attempt that each row is, and cells.go
//     puts its marks into the student's history.
//
// Answers that come one to a row name their own students and exercises, and logs.go has the few rules for those.
// tags.go asks which quiz is meant by tags that come alone.
//
// Where the evidence is plain the [Statement] says what was decided, and why. Otherwise it has a [Question], and the
// change must not be stored. A name alone decides nothing, though it may confirm other evidence or raise a question.
//
// A [Change] does not hold its responses, which may be many millions. It works out one student's at a time.
//
// A platform's connection knows its students and its quizzes by their ids, and has nobody to ask. members.go says who
// its members are, and [DecideSync] what its attempts change: sync_questions.go gives its questions their exercises,
// and sync_reports.go finds the attempts that an upload has stored already. connected.go is for the other order.
//
// undo.go has what is recorded of a stored change, and what undoing it reverts. merge.go makes two students one.
package change
