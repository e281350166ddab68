// Package packed is the form in which every store keeps responses, and the reading of it.
//
// A [Response] takes 24 bytes or a few more. It leaves out its student, and knows its exercise by a number that the
// [Bank] gives. A run is some responses of one student, end to end and in order of id.
//
// A batch of answers is by many students, so adding it to their runs would rewrite a page for each. A store therefore
// puts it at the end of the dataset's journal, and moves a full journal to the runs in one go. A [Journal] is the index
// of that in memory. A student's history is their runs, and then their entries in the journal.
//
// A store supplies histories through a [Loader], and a [Reader] answers every question about responses from those.
package packed
